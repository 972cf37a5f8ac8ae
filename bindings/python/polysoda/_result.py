"""What a solve returns."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from functools import cached_property, reduce
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from . import _core, _views
from ._arrays import Array, Library, library_of
from ._core import Ending
from ._model import Model

UNSIGNED_32 = 0xFFFFFFFF
GOOD_ENDINGS = [int(ending) for ending in Ending if _core.ended_well(ending)]
EVENT = np.dtype([("t", "f8"), ("root", "i4"), ("direction", "i4")])  # psoda_event


class Report(NamedTuple):
    """Where and how a batch ran."""

    device: str  # "cpu" or "cuda"
    device_name: str
    reason: str  # why that device
    method: str  # the family that went first
    failures: int
    full_event_buffers: int  # systems with more events than max_events
    seconds: float  # wall time in the library, less compile_seconds
    compile_seconds: float


class Summary(NamedTuple):
    """Of one quantity, from t0 to the time reached, with one entry a system; NaN if it failed."""

    integral: Array
    min: Array
    t_min: Array
    max: Array
    t_max: Array


def _outcome(name: str, dtype: str, doc: str) -> cached_property[Array]:
    """A field of psoda_outcome, read where the results are when it is first asked for."""
    offset, size = _core.OUTCOME_LAYOUT[name]
    stored = {1: "uint8", 4: "int32", 8: "float64"}[size]  # PyTorch has little use for uint32

    def read(self: Outcomes) -> Array:
        with self._library.scope():
            column = self._library.column(self._records, stored, offset // size, dtype)
            return column & UNSIGNED_32 if stored == "int32" else column

    read.__doc__ = doc
    return cached_property(read)


class Outcomes:
    """How each system or cell ended, and what it cost, in arrays of the same kind as the inputs."""

    def __init__(self, records: Array) -> None:
        self._records = records

    t_reached = _outcome("t_reached", "float64", "The time at which each system ended.")
    steps = _outcome("steps", "int64", "Accepted steps.")
    rejections = _outcome("rejections", "int64", "Attempts that were not accepted.")
    rhs_calls = _outcome("rhs_calls", "int64", "Including those for difference Jacobians.")
    jacobians = _outcome("jacobians", "int64", "Evaluations of the Jacobian.")
    switches = _outcome("switches", "int64", "Changes between non-stiff and stiff formulas.")
    ending = _outcome("ending", "uint8", "Values of polysoda.Ending.")
    methods = _outcome("method", "uint8", "Values of polysoda.Method: what gave each result.")
    stiff = _outcome("stiff", "bool", "Whether it ended on a stiff formula.")
    retried = _outcome("retried", "bool", "Whether a first attempt failed and it was run again.")

    @cached_property
    def ok(self) -> Array:
        """Whether each system reached its end, or stopped as asked, and passed the error test."""
        return reduce(operator.or_, (self.ending == good for good in GOOD_ENDINGS))

    @property
    def _library(self) -> Library:
        return library_of("outcomes", self._records)

    def _host(self, array: Array) -> NDArray[Any]:
        return library_of("the result", array).to_numpy(array)

    def _system(self, index: int) -> int:
        if not -len(self) <= operator.index(index) < len(self):
            raise IndexError(f"there is no system {index} in a batch of {len(self)}")
        return operator.index(index) % len(self)

    def message(self, system: int) -> str:
        """The cause, time and remedy in words."""
        record = self._records[self._system(system)]
        return _core.outcome_message(self._host(record).tobytes())

    def failures(self) -> dict[Ending, NDArray[np.intp]]:
        """The indices of the systems that failed, by cause."""
        ending = self._host(self.ending)
        causes = np.unique(ending[~self._host(self.ok) & (ending != Ending.PAUSED)])
        return {Ending(int(cause)): np.flatnonzero(ending == cause) for cause in causes}

    def __len__(self) -> int:
        return len(self._records)


class Result(Outcomes):
    """The states of every system, and how each ended.

    y has shape (systems, times, states), and is NaN at times that a system did not reach. It and
    the arrays with one entry for each system are of the same kind as the inputs.
    """

    def __init__(
        self,
        model: Model,
        report: Report,
        t: Array,
        params: Array,
        outputs: dict[str, Array],
        columns: Sequence[int],
        extra_columns: Sequence[int],
        summarised: Sequence[int],
    ) -> None:
        super().__init__(outputs["outcomes"])
        self.model = model
        self.report = report
        self.t = t.copy() if t.ndim == 1 else t  # (times,) in NumPy, or (systems, times)
        # (parameters,) in NumPy, or (systems, parameters), which is not a copy.
        self.params = params.copy() if params.ndim == 1 else params
        self.y = outputs["y"]
        self._extra_columns = extra_columns
        self.columns = columns  # the quantities in y: states, then observables, by index
        self._summarised = summarised
        self._outputs = outputs
        if extra_columns:
            with self._library.scope():
                self.y = self.y[:, :, : len(columns)]

    def _optional(self, name: str, remedy: str) -> Array:
        if name not in self._outputs:
            raise AttributeError(f"this result has no {name}; {remedy}")
        return self._outputs[name]

    @property
    def final_y(self) -> Array:
        """All states at t_reached, with shape (systems, states)."""
        return self._optional("final_y", "solve with final_y=True")

    @property
    def event_counts(self) -> Array:
        """Roots found, even those that there was no room for."""
        return self._optional("event_counts", "the model has no roots")

    @property
    def event_y(self) -> Array:
        """States before any change, with shape (systems, max_events, states)."""
        return self._optional("event_y", "solve a model that has roots with event_y=True")

    def _event_field(self, name: str) -> Array:
        records = self._optional("events", "the model has no roots, or max_events was 0")
        dtype, offset = cast(Any, EVENT.fields)[name]
        with self._library.scope():
            return self._library.column(records, dtype.name, offset // dtype.itemsize, dtype.name)

    @cached_property
    def event_times(self) -> Array:
        """With shape (systems, max_events), and NaN past each system's count."""
        return self._event_field("t")

    @cached_property
    def event_roots(self) -> Array:
        """Which root function each of event_times belongs to."""
        return self._event_field("root")

    @cached_property
    def event_directions(self) -> Array:
        """For each of event_times, 1 if the function rose and -1 if it fell."""
        return self._event_field("direction")

    def events(self, system: int) -> tuple[NDArray[np.float64], NDArray[np.intc]]:
        """The times and root indices of one system's events, as NumPy arrays."""
        system = self._system(system)
        found = np.empty(0, EVENT)
        if self.model.n_roots > 0:
            records = self._optional("events", "max_events was 0")[system]
            found = self._host(records).view(EVENT)[: int(self.event_counts[system]), 0]
        return found["t"].copy(), found["root"].copy()

    def summary(self, quantity: str | int) -> Summary:
        """The integral and extremes of a state or observable."""
        index = self.model._quantity_index(quantity)
        if index not in self._summarised:
            raise ValueError(
                f"{quantity!r} was not summarised; solve with summarise=[{quantity!r}]"
            )
        with self._library.scope():
            values = self._outputs["summaries"][:, self._summarised.index(index)]
            return Summary(*values.T)

    @property
    def device(self) -> str:
        return self.report.device

    @property
    def method(self) -> str:
        return self.report.method

    def _describe_trouble(self) -> str:
        failed, full, lines = self.report.failures, self.report.full_event_buffers, []
        if full:
            most = self._host(self.event_counts).max()
            lines.append(f"{full} of {len(self)} systems lost events; use max_events={most}")
        if failed:
            lines.append(f"{failed} of {len(self)} systems failed; see .ok and .message(i)")
        for cause, systems in self.failures().items():
            name, first = cause.name.lower().replace("_", " "), systems[0]
            lines.append(f"  {name}: {len(systems)}, such as system {first}: {self.message(first)}")
        return "\n".join(lines)

    __iter__ = None  # indexing picks a state, not a system

    def __getitem__(self, state: str | int) -> Array:
        """One state or observable, by name or index, with shape (systems, times)."""
        if isinstance(state, str):
            return self.model._read(self, state)
        index = operator.index(state)
        if (values := self._stored(index)) is None:
            name = self._label(index) if 0 <= index < len(self.model._quantity_names()) else index
            raise KeyError(f"the result does not hold {name}; name it in solve's columns")
        return values

    def _stored(self, quantity: int) -> Array | None:
        stored = [*self.columns, *self._extra_columns]
        with self._library.scope():
            return self._outputs["y"][:, :, stored.index(quantity)] if quantity in stored else None

    def _label(self, quantity: int) -> str:
        n = self.model.n_states
        unnamed = f"y[{quantity}]" if quantity < n else f"observable {quantity - n}"
        return self.model._quantity_names()[quantity] or unnamed

    def __repr__(self) -> str:
        report, (systems, times, states) = self.report, self.y.shape
        lines = [
            f"polysoda.Result: {systems:,} systems, {times:,} times, {states:,} states",
            f"{report.method} on {report.device_name}: {1e3 * report.seconds:,.2f} ms",
        ]
        if report.compile_seconds > 0:
            lines[-1] += f", after {report.compile_seconds:.2g} s to compile or load"
        if systems > 0:
            steps = self._host(self.steps)
            lines.append(f"steps: median {np.median(steps):,.0f}, most {steps.max():,}")
        lines.append(self._describe_trouble() or "all succeeded")
        return "\n".join(lines)

    def to_xarray(self) -> Any:
        """An xarray.Dataset on the host, with dimensions system, time and state."""
        return _views.to_xarray(self)

    def plot(
        self,
        states: str | int | Sequence[str | int] | None = None,
        *,
        samples: int = 10,
        bands: Sequence[float] = (0.5, 0.9),
        axes: Any = None,
    ) -> Any:
        """Draws sample trajectories, the median, and bands that hold those shares of the systems.

        Each state (by default the first 12) gets one of matplotlib's axes; they are returned.
        """
        return _views.plot(self, states, samples, bands, axes)
