"""The call that integrates a batch."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from . import _core, _features
from ._arrays import NUMPY, Array
from ._inputs import Batch, common_library
from ._model import Model, RootRule
from ._options import (
    DEFAULT_RTOL,
    SolveOptions,
    add_indices,
    add_numbers,
    listed,
    place,
    solver_options,
    whole,
)
from ._progress import Bar
from ._result import Report, Result, Summary
from ._schedule import Change

if TYPE_CHECKING:
    from typing_extensions import Unpack


class FailureWarning(RuntimeWarning):
    """Some systems of a batch failed, or had more events than there was room for."""


def solve(
    model: Model,
    y0: Array = None,
    t_eval: Array = None,
    params: Array = None,
    *,
    t0: Array = 0.0,
    rtol: Array = DEFAULT_RTOL,
    atol: Array = None,
    method: str = "auto",
    device: str = "auto",
    breakpoints: Array = None,
    schedule: Sequence[Change] | Change | None = None,
    nonnegative: Sequence[str | int] | None = None,
    root_rules: Sequence[RootRule] | RootRule | None = None,
    max_events: int | None = None,
    time_counts: Array = None,
    columns: Sequence[str | int] | None = None,
    summarise: Sequence[str | int] | None = None,
    final_y: bool = False,
    event_y: bool = False,
    progress: bool | Callable[[int, int], object] | None = None,
    **options: Unpack[SolveOptions],
) -> Result:
    """Integrates every system from t0, and returns the states at t_eval.

    y0, params, t_eval: one row for all systems, or a 2-D array with a row for each. y0 and params
        may be dicts or tables of columns by name, and default to the model's.
    t0: a number, or one for each system.
    rtol, atol: each step's error in y[i] is kept under rtol |y[i]| + atol. A number, one for
        each state, or a dict by name. atol is by default 1e-9, and less for an SBML model's
        small states.
    method: "auto", "lsoda" or "onestep".
    device: "auto", "cpu", "cuda" or "cuda:1". "auto" follows inputs that are on a GPU, and
        otherwise keeps a small batch on the CPU.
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
    launch_attempts: splits a GPU's work into launches of that many attempts; negative for never.
        By default only a GPU that drives a display does so.
    progress: True or False for a bar, or a function of (finished, total) that may raise to
        cancel. By default a long solve shows a bar on a terminal or in a notebook.

    Bad arguments raise ValueError. Failed systems raise nothing: the call gives one
    FailureWarning, and the result tells which and why.
    """
    if not isinstance(model, Model):
        raise ValueError("model must be a Model; for a function, use Model.from_python")  # noqa: TRY004
    if t_eval is None:
        raise ValueError("t_eval is missing; give the times at which you want the states")
    schedule = None if schedule is None else listed(schedule)
    y0, params = model._initial_values(y0, params, t0)
    library = common_library((("y0", y0), ("params", params), ("t_eval", t_eval), ("t0", t0)))
    call = solver_options(model, method, rtol, atol, nonnegative, root_rules)
    if options:
        add_numbers(call, "solve", SolveOptions, options)
    call["device"], call["cuda_index"], memory = place(str(device), library)
    with library.scope():
        batch = Batch(memory)
        batch.add_named_rows("y0", y0, model.n_states, model.state_names, model._y0)
        params = batch.add_named_rows(
            "params", params, model.n_params, model.param_names, model._params
        )
        if type(t0) is not float or t0 != 0:
            batch.add_scalars("t0", "t0", t0)
        times = _features.add_times(batch, t_eval, time_counts)
        if schedule or breakpoints is not None:
            _features.add_schedule(call, batch, model, schedule or [], breakpoints)
        if model.n_roots > 0:
            _features.add_events(call, batch, model, whole(max_events), event_y)
        call["n_times"] = times.shape[-1]
        extra = model._event_columns
        if schedule:
            extra = model._extra_columns(_features.scheduled_params(model, schedule))
        chosen = _add_outputs(call, batch, model, columns, extra, summarise, final_y)
        outputs = _add_arrays(call, batch)
        report = _run(model, call, progress)
        if memory is not library:
            outputs = {name: library.from_numpy(array) for name, array in outputs.items()}
    result = Result(model, report, times, params, outputs, *chosen)
    if report.failures or report.full_event_buffers:
        warnings.warn(result._describe_trouble(), FailureWarning, stacklevel=2)
    model._review(result)
    return result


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
        held = add_indices(call, "columns", columns, model._quantity_index)
        if not held:
            raise ValueError("columns is empty; name at least one state or observable")
    if summarise is not None:
        summarised = add_indices(call, "summarised", summarise, model._quantity_index)
    if extra and (extra := [quantity for quantity in extra if quantity not in held]):
        add_indices(call, "columns", [*held, *extra], model._quantity_index)
    batch.add_output("y", (call["n_times"], len(held) + len(extra)))
    batch.add_output("outcomes", (_core.OUTCOME_BYTES,), "uint8")
    if summarised:
        batch.add_output("summaries", (len(summarised), len(Summary._fields)))
    if final_y:
        batch.add_output("final_y", (model.n_states,))
    return held, extra, summarised


def _add_arrays(call: dict[str, Any], batch: Batch) -> dict[str, Array]:
    """Returns the outputs, which it allocates."""
    memory, inputs = batch.memory, batch.per_system
    exported = outputs = memory.empty(batch.outputs)
    counts = None if batch.time_counts is None else memory.from_numpy(batch.time_counts)
    if memory is not NUMPY:
        # Outputs wait too, since their memory may be recycled.
        stream = call["stream"] = memory.stream()
        inputs = {name: memory.export(array, stream) for name, array in inputs.items()}
        exported = {name: memory.export(array, stream) for name, array in outputs.items()}
        counts = None if counts is None else memory.export(counts, stream)
    call["shared"], call["per_system"], call["outputs"] = batch.shared, inputs, exported
    call["n_systems"], call["time_counts"] = batch.n_systems, counts
    return outputs


def _run(model: Model, call: dict[str, Any], progress: Any) -> Report:
    if progress is None or (progress and not callable(progress)):
        bar = call["progress"] = Bar(progress is not None)
        try:
            return Report._make(_core.solve(model._handle, call))
        finally:
            bar.erase()
    call["progress"] = progress if callable(progress) else None
    return Report._make(_core.solve(model._handle, call))
