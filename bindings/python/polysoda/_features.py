"""The optional parts of a call: ragged times, schedules and roots."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from . import _core, _schedule
from ._arrays import Array, host_doubles
from ._inputs import Batch
from ._model import Model
from ._schedule import Change

# By default events get about 64 MB, within these bounds for each system.
EVENTS_IN_ALL, FEWEST_EVENTS, MOST_EVENTS = 2**22, 16, 10_000


def add_times(batch: Batch, t_eval: Any, time_counts: Any) -> Array:
    """Rows of different lengths are padded with NaN."""
    is_nested = type(t_eval) in (list, tuple) and len(t_eval) > 1 and np.ndim(t_eval[0]) == 1
    if is_nested and time_counts is None and len({np.shape(row) for row in t_eval}) > 1:
        rows = [host_doubles("t_eval", row).ravel() for row in t_eval]
        time_counts = [len(row) for row in rows]
        t_eval = np.full((len(rows), max(time_counts)), np.nan)
        t_eval[np.arange(t_eval.shape[1]) < np.array(time_counts)[:, None]] = np.concatenate(rows)
    times = batch.add_rows("times", "t_eval", t_eval, None)
    if time_counts is not None:
        counts, most = host_doubles("time_counts", time_counts), times.shape[-1]
        if counts.ndim != 1 or not np.all(counts == np.clip(np.floor(counts), 1, most)):
            raise ValueError(f"each system needs 1 to {most} times, but the counts are {counts}")
        batch.count("time_counts", counts.shape)
        batch.time_counts = counts.astype(np.intc)
    return times


def _runs_backwards(batch: Batch) -> Array:
    given = batch.shared | batch.per_system
    times, t0 = given["times"], host_doubles("t0", given.get("t0", 0.0))
    if batch.time_counts is None:
        last = host_doubles("t_eval", times[..., -1:])[..., 0]
    else:
        rows = np.atleast_2d(host_doubles("t_eval", times))
        last = np.take_along_axis(rows, batch.time_counts[:, None] - 1, axis=1)[:, 0]
    return np.atleast_1d(last < t0)


def scheduled_params(model: Model, schedule: Sequence[Change]) -> list[int]:
    kinds = (_core.ChangeKind.set_param, _core.ChangeKind.linear_param)
    return [model._param_index(change.target) for change in schedule if change.kind in kinds]


def add_schedule(
    call: dict[str, Any], batch: Batch, model: Model, changes: list[Change], breakpoints: Any
) -> None:
    if breakpoints is not None:
        changes = [*changes, Change.breakpoint(breakpoints)]
    lines = _schedule.merge(changes, model)
    if len(lines) != 1:
        batch.count("the schedule", lines.shape)
    if lines.size == 0 or batch.n_systems == 0:
        return
    lines = _schedule.in_order(lines, _runs_backwards(batch))
    if lines.size == 0:
        return
    if len(lines) == 1:
        call["shared.n_changes"] = lines.size
        batch.shared["schedule"] = lines.view(np.uint8)
    else:
        call["per_system.n_changes"] = lines.shape[1]
        batch.per_system["schedule"] = batch.memory.from_numpy(lines.view(np.uint8))


def add_events(
    call: dict[str, Any], batch: Batch, model: Model, max_events: Any, event_y: bool
) -> None:
    if max_events is None:
        bytes_each = _core.EVENT_BYTES + 8 * model.n_states * bool(event_y)
        share = EVENTS_IN_ALL * _core.EVENT_BYTES // (bytes_each * max(batch.n_systems, 1))
        max_events = min(max(share, FEWEST_EVENTS), MOST_EVENTS)
    if not isinstance(max_events, (int, np.integer)) or max_events < 0:
        raise ValueError(f"max_events is {max_events!r}; use a whole number, or 0 to only count")
    batch.add_output("event_counts", (), "int32")
    if max_events > 0:
        call["max_events"] = room = int(max_events)
        batch.add_output("events", (room, _core.EVENT_BYTES), "uint8")
        if event_y:
            batch.add_output("event_y", (room, model.n_states))
