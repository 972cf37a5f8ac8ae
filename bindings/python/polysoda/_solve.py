"""The call that integrates a batch."""

from __future__ import annotations

import functools
import re
import warnings
from collections.abc import Callable
from typing import Any

from . import _core
from ._arrays import NUMPY, Array, Library, host_doubles
from ._inputs import Batch, common_library
from ._model import Model, choose
from ._progress import Bar
from ._result import Report, Result


class FailureWarning(RuntimeWarning):
    """Some systems of a batch did not reach their last output time."""


def solve(
    model: Model,
    y0: Array = None,
    t_eval: Array = None,
    params: Array = None,
    *,
    t0: Array = 0.0,
    rtol: Array = 1e-6,
    atol: Array = 1e-9,
    method: str = "auto",
    device: str = "auto",
    first_step: float | None = None,
    min_step: float | None = None,
    max_step: float | None = None,
    max_steps: int | None = None,
    max_adams_order: int | None = None,
    max_bdf_order: int | None = None,
    threads: int | None = None,
    memory_limit: int | None = None,
    progress: bool | Callable[[int, int], object] | None = None,
) -> Result:
    """Integrates every system from t0, and returns the states at t_eval.

    y0, params, t_eval: one row for all systems, or a 2-D array with a row for each. y0 and params
        may be dicts of columns by name, and default to the model's.
    t0: a number, or one for each system.
    rtol, atol: each step's error in y[i] is kept under rtol |y[i]| + atol. A number, or one for
        each state.
    method: "auto", "lsoda" or "onestep".
    device: "auto", "cpu", "cuda" or "cuda:1". "auto" follows inputs that are on a GPU.
    first_step, min_step, max_step: magnitudes, whichever way time runs.
    max_steps: for each system; a million by default.
    max_adams_order, max_bdf_order: for lsoda; 12 and 5 by default.
    threads: on the CPU; by default one for each core.
    memory_limit: bytes of GPU memory that the solver may take; by default what is free.
    progress: True or False for a bar, or a function of (finished, total) that may raise to
        cancel. By default a long solve shows a bar on a terminal or in a notebook.

    Bad arguments raise ValueError. Failed systems raise nothing: the call gives one
    FailureWarning, and the result tells which and why.
    """
    if not isinstance(model, Model):
        raise ValueError("model must be a Model; for a function, use Model.from_python")  # noqa: TRY004
    if t_eval is None:
        raise ValueError("t_eval is missing; give the times at which you want the states")
    y0, params = model._initial_values(y0, params)
    library = common_library((("y0", y0), ("params", params), ("t_eval", t_eval), ("t0", t0)))
    # By the names of the C fields; see call_fields in solve.cpp.
    call = {
        "method": choose("method", _core.Method, method),
        "first_step": first_step,
        "min_step": min_step,
        "max_step": max_step,
        "max_steps": _whole(max_steps),
        "max_adams_order": max_adams_order,
        "max_bdf_order": max_bdf_order,
        "threads": threads,
        "memory_limit": _whole(memory_limit),
    }
    call["device"], call["cuda_index"], memory = _place(str(device), library)
    _add_tolerances(call, rtol, atol, model.n_states)
    with library.scope():
        batch = Batch(memory)
        batch.add_named_rows("y0", y0, model.n_states, model.state_names, model.y0)
        params = batch.add_named_rows(
            "params", params, model.n_params, model.param_names, model.params
        )
        batch.add_scalars("t0", "t0", t0)
        times = batch.add_rows("times", "t_eval", t_eval, None)
        count, n_times = batch.n_systems, times.shape[-1]
        call["n_systems"], call["n_times"] = count, n_times
        outputs = {
            "y": memory.empty((count, n_times, model.n_states), "float64"),
            "outcomes": memory.empty((count, _core.OUTCOME_BYTES), "uint8"),
        }
        _add_arrays(call, batch, outputs)
        report = _run(model, call, progress)
        if memory is not library:
            outputs = {name: library.from_numpy(array) for name, array in outputs.items()}
    result = Result(model, report, times, params, outputs)
    if report.failures:
        warnings.warn(result._describe_failures(), FailureWarning, stacklevel=2)
    return result


def _whole(value: Any) -> Any:
    """Lets a count be written as 1e6."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


@functools.lru_cache
def _place(device: str, library: Library) -> tuple[_core.Device, int, Library]:
    """The device, its index, and the library whose arrays the solver reads and writes."""
    match = re.fullmatch(r"auto|cpu|cuda(?::([0-9]+))?", device)
    if not match:
        raise ValueError(f"device is {device!r}; use 'auto', 'cpu', 'cuda' or one such as 'cuda:1'")
    if library.gpu is None or device == "cpu":
        return _core.Device[device.partition(":")[0]], int(match[1] or 0), NUMPY
    if match[1] and int(match[1]) != library.gpu:
        raise ValueError(f"device is {device!r}, but the inputs are on cuda:{library.gpu}")
    return _core.Device.cuda, library.gpu, library


def _add_tolerances(call: dict[str, Any], rtol: Any, atol: Any, n_states: int) -> None:
    for name, value in (("rtol", rtol), ("atol", atol)):
        if type(value) is float:
            call[name] = value
            continue
        array = host_doubles(name, value)
        if array.shape == ():
            call[name] = float(array)
        elif array.shape == (n_states,):
            call[name + "s"] = array
        else:
            raise ValueError(f"{name} has shape {array.shape}; it needs () or ({n_states},)")
    if call.get("rtol") == 0 and call.get("atol") == 0:  # in C that asks for the defaults
        raise ValueError("rtol and atol are both 0, which no double can meet; raise either")


def _add_arrays(call: dict[str, Any], batch: Batch, outputs: dict[str, Array]) -> None:
    for name, array in batch.shared.items():
        call["shared." + name] = array
    arrays = {"per_system." + name: array for name, array in batch.per_system.items()} | outputs
    if batch.memory is not NUMPY:
        # An array's library makes our stream wait for its own work, on recycled memory too.
        stream = call["stream"] = batch.memory.stream()
        arrays = {name: array.__dlpack__(stream=stream) for name, array in arrays.items()}
    call.update(arrays)


def _run(model: Model, call: dict[str, Any], progress: Any) -> Report:
    if callable(progress) or progress is False:
        call["progress"] = progress or None
        return Report(*_core.solve(model._handle, call))
    bar = call["progress"] = Bar(always=bool(progress))
    try:
        return Report(*_core.solve(model._handle, call))
    finally:
        bar.erase()
