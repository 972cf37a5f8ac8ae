"""The call that integrates a batch."""

from __future__ import annotations

import functools
import re
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from . import _core, _features
from ._arrays import NUMPY, Array, Library, host_doubles
from ._inputs import Batch, common_library
from ._model import Model, RootRule, choose
from ._progress import Bar
from ._result import Report, Result, Summary
from ._schedule import Change


class FailureWarning(RuntimeWarning):
    """Some systems of a batch failed, or had more events than there was room for."""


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
    breakpoints: Array = None,
    schedule: Sequence[Change] | Change | None = None,
    nonnegative: Sequence[str | int] | None = None,
    root_rules: Sequence[RootRule] | RootRule | None = None,
    max_events: int | None = None,
    steady_time: float | None = None,
    time_counts: Array = None,
    columns: Sequence[str | int] | None = None,
    summarise: Sequence[str | int] | None = None,
    final_y: bool = False,
    event_y: bool = False,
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
    breakpoints: times at which the model jumps or kinks, for all systems or a row for each.
    schedule: doses and other changes. An output at the time of a change sees the state after it.
    nonnegative: states, by name or index, that may not go below zero.
    root_rules: what the roots do; by default the model's rules.
    max_events: room for each system's events; by default 16 to 10,000, by the size of the batch.
    steady_time: a system ends once it has stayed within the tolerances of one state for this long.
    time_counts: how many of its times each system has. Or give t_eval as a list of unequal rows.
    columns: the states and observables that the result's y holds; by default all states.
    summarise: states and observables whose integral, minimum and maximum the result holds.
    final_y, event_y: also keep all states where each system ended, and at each event.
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
    schedule = None if schedule is None else _features.listed(schedule)
    y0, params = model._initial_values(y0, params, t0)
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
        "steady_time": steady_time,
        "threads": threads,
        "memory_limit": _whole(memory_limit),
    }
    call["device"], call["cuda_index"], memory = _place(str(device), library)
    _add_tolerances(call, rtol, atol, model.n_states)
    if nonnegative is not None:
        _add_indices(call, "nonnegative", nonnegative, model._state_index)
    with library.scope():
        batch = Batch(memory)
        batch.add_named_rows("y0", y0, model.n_states, model.state_names, model.y0)
        params = batch.add_named_rows(
            "params", params, model.n_params, model.param_names, model.params
        )
        batch.add_scalars("t0", "t0", t0)
        times = _features.add_times(batch, t_eval, time_counts)
        _features.add_schedule(call, batch, model, schedule, breakpoints)
        _features.add_roots(call, batch, model, root_rules, _whole(max_events), event_y)
        call["n_times"] = times.shape[-1]
        extra = model._extra_columns(_features.scheduled_params(model, schedule))
        chosen = _add_outputs(call, batch, model, columns, extra, summarise, final_y)
        _add_arrays(call, batch)
        report = _run(model, call, progress)
        outputs = batch.outputs
        if memory is not library:
            outputs = {name: library.from_numpy(array) for name, array in outputs.items()}
    result = Result(model, report, times, params, outputs, *chosen)
    if report.failures or report.full_event_buffers:
        warnings.warn(result._describe_trouble(), FailureWarning, stacklevel=2)
    model._review(result)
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


def _add_indices(
    call: dict[str, Any], field: str, keys: Any, find: Callable[[Any], int]
) -> tuple[int, ...]:
    found = tuple(map(find, _features.listed(keys)))
    if found:
        call[field], call["n_" + field] = np.array(found, dtype=np.intc), len(found)
    return found


def _add_outputs(
    call: dict[str, Any],
    batch: Batch,
    model: Model,
    columns: Any,
    extra: Sequence[int],
    summarise: Any,
    final_y: bool,
) -> tuple[Sequence[int], Sequence[int], Sequence[int]]:
    """Returns the quantities that y holds, those stored after them, and those summarised."""
    held: Sequence[int] = range(model.n_states)
    summarised: Sequence[int] = ()
    if columns is not None:
        held = _add_indices(call, "columns", columns, model._quantity_index)
        if not held:
            raise ValueError("columns is empty; name at least one state or observable")
    if summarise is not None:
        summarised = _add_indices(call, "summarised", summarise, model._quantity_index)
    if extra := [quantity for quantity in extra if quantity not in held]:
        _add_indices(call, "columns", [*held, *extra], model._quantity_index)
    batch.add_output("y", (call["n_times"], len(held) + len(extra)))
    batch.add_output("outcomes", (_core.OUTCOME_BYTES,), "uint8")
    if summarised:
        batch.add_output("summaries", (len(summarised), len(Summary._fields)))
    if final_y:
        batch.add_output("final_y", (model.n_states,))
    return held, extra, summarised


def _add_arrays(call: dict[str, Any], batch: Batch) -> None:
    call["n_systems"] = batch.n_systems
    for name, array in batch.shared.items():
        call["shared." + name] = array
    arrays = {"per_system." + name: array for name, array in batch.per_system.items()}
    arrays.update(batch.outputs)
    if batch.time_counts is not None:
        arrays["time_counts"] = batch.memory.from_numpy(batch.time_counts)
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
