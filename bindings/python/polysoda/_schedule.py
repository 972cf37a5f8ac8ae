"""Things that happen at known times: breakpoints, doses and changes of parameters."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arrays import host_doubles
from ._core import ChangeKind

if TYPE_CHECKING:
    from ._model import Model

# psoda_change
LINE = np.dtype(
    [
        ("t", "f8"),
        ("kind", "i4"),
        ("index", "i4"),
        ("value", "f8"),
        ("duration", "f8"),
        ("period", "f8"),
        ("count", "i8"),
    ]
)


@dataclasses.dataclass(frozen=True, eq=False)
class Change:
    """Lines of a schedule. Make them with the static methods, whose numbers broadcast together.

    Shape () or (lines,) applies to all systems, and (systems, lines) to each its own. A line whose
    t is NaN is left out, which lets systems have schedules of different lengths. With a period, a
    line happens again that much later, count times in all or, if count is 0, without end.
    """

    kind: ChangeKind
    t: ArrayLike
    target: str | int = 0
    value: ArrayLike = 0.0
    duration: ArrayLike = 0.0
    period: ArrayLike = 0.0
    count: ArrayLike = 0

    @staticmethod
    def breakpoint(t: ArrayLike, *, period: ArrayLike = 0, count: ArrayLike = 0) -> Change:
        """The model jumps or kinks at t."""
        return Change(ChangeKind.breakpoint, t, period=period, count=count)

    @staticmethod
    def bolus(
        t: ArrayLike,
        state: str | int,
        amount: ArrayLike,
        *,
        period: ArrayLike = 0,
        count: ArrayLike = 0,
    ) -> Change:
        """Adds the amount to a state."""
        return Change(ChangeKind.bolus, t, state, amount, period=period, count=count)

    @staticmethod
    def infusion(
        t: ArrayLike,
        state: str | int,
        rate: ArrayLike,
        duration: ArrayLike,
        *,
        period: ArrayLike = 0,
        count: ArrayLike = 0,
    ) -> Change:
        """Adds the rate to a state's derivative for a while."""
        return Change(ChangeKind.infusion, t, state, rate, duration, period, count)

    @staticmethod
    def set_state(
        t: ArrayLike,
        state: str | int,
        value: ArrayLike,
        *,
        period: ArrayLike = 0,
        count: ArrayLike = 0,
    ) -> Change:
        return Change(ChangeKind.set_state, t, state, value, period=period, count=count)

    @staticmethod
    def set_param(
        t: ArrayLike,
        param: str | int,
        value: ArrayLike,
        *,
        period: ArrayLike = 0,
        count: ArrayLike = 0,
    ) -> Change:
        """With several times, this is a table with step interpolation."""
        return Change(ChangeKind.set_param, t, param, value, period=period, count=count)

    @staticmethod
    def linear_param(t: ArrayLike, param: str | int, value: ArrayLike) -> Change:
        """A table with linear interpolation."""
        return Change(ChangeKind.linear_param, t, param, value)


def _lines(change: Change, model: Model) -> NDArray[Any]:
    """With shape (1, lines) or (systems, lines)."""
    what = f"a schedule's {change.kind.name}"
    fields = {
        name: host_doubles(f"{name} of {what}", getattr(change, name))
        for name in ("t", "value", "duration", "period", "count")
    }
    shapes = ", ".join(f"{name} {array.shape}" for name, array in fields.items() if array.ndim)
    try:
        _, _ = shape = np.broadcast_shapes((1, 1), *(array.shape for array in fields.values()))
    except ValueError:
        raise ValueError(
            f"{what} has shapes {shapes}; they need (lines,) or (systems, lines)"
        ) from None
    if fields["value"].ndim == 1 and fields["value"].size > 1 and fields["t"].size == 1:
        raise ValueError(f"{what} has one time and {shapes}; for a value per system use [:, None]")
    if not np.all(fields["count"] == np.clip(np.floor(fields["count"]), 0, 2.0**62)):
        raise ValueError(f"count of {what} must be a whole number, and not negative")
    lines = np.zeros(shape, LINE)
    for name, array in fields.items():
        lines[name] = array
    lines["kind"] = np.where(np.isnan(lines["t"]), ChangeKind.nothing.value, change.kind.value)
    if change.kind in (ChangeKind.set_param, ChangeKind.linear_param):
        lines["index"] = model._param_index(change.target)
    elif change.kind != ChangeKind.breakpoint:
        lines["index"] = model._state_index(change.target)
    return lines


def merge(changes: Sequence[Change], model: Model) -> NDArray[Any]:
    """All lines, in the order given, with shape (1, lines) or (systems, lines)."""
    for change in changes:
        if not isinstance(change, Change):
            raise ValueError(f"a schedule holds polysoda.Change objects, not {change!r}")  # noqa: TRY004
    parts = [_lines(change, model) for change in changes]
    counts = {len(part) for part in parts} - {1}
    if len(counts) > 1:
        shapes = " and ".join(str(part.shape) for part in parts if len(part) != 1)
        raise ValueError(f"the schedule has shapes {shapes}; each needs one row for each system")
    rows = max(counts, default=1)
    return np.concatenate([np.broadcast_to(x, (rows, x.shape[1])) for x in parts], axis=1)


def in_order(lines: NDArray[Any], backwards: NDArray[np.bool_]) -> NDArray[Any]:
    """Sorts each row the way its system runs, with the empty lines last and ties as given."""
    if backwards.all() or not backwards.any():
        backwards = backwards[:1]
    keys = np.where(backwards[:, None], -lines["t"], lines["t"])
    order = np.argsort(keys, axis=1, kind="stable")
    used = np.count_nonzero(~np.isnan(keys), axis=1).max(initial=0)
    ordered = np.take_along_axis(np.broadcast_to(lines, keys.shape), order[:, :used], axis=1)
    ordered[ordered["kind"] == ChangeKind.nothing.value] = 0
    return np.ascontiguousarray(ordered)
