"""What a solve returns."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _core, _views
from ._arrays import Array, Library, library_of
from ._core import Ending
from ._model import Model

UNSIGNED_32 = 0xFFFFFFFF


class Report(NamedTuple):
    """Where and how a batch ran."""

    device: str  # "cpu" or "cuda"
    device_name: str
    reason: str  # why that device
    method: str  # the family that went first
    failures: int
    seconds: float  # wall time in the library, less compile_seconds
    compile_seconds: float


def _outcome(name: str, dtype: str, doc: str) -> cached_property[Array]:
    """A field of psoda_outcome, read where the results are when it is first asked for."""
    offset, size = _core.OUTCOME_LAYOUT[name]
    stored = {1: "uint8", 4: "int32", 8: "float64"}[size]  # PyTorch has little use for uint32

    def read(self: Result) -> Array:
        with self._library.scope():
            column = self._library.column(self._outputs["outcomes"], stored, offset // size, dtype)
            return column & UNSIGNED_32 if stored == "int32" else column

    read.__doc__ = doc
    return cached_property(read)


class Result:
    """The states of every system, and how each ended.

    y has shape (systems, times, states), and is NaN at times that a system did not reach. It and
    the arrays with one entry for each system are of the same kind as the inputs.
    """

    def __init__(
        self, model: Model, report: Report, t: Array, params: Array, outputs: dict[str, Array]
    ) -> None:
        self.model = model
        self.report = report
        self.t = t.copy() if t.ndim == 1 else t  # (times,) in NumPy, or (systems, times)
        self.params = params  # (parameters,) in NumPy, or (systems, parameters); not a copy
        self.y = outputs["y"]
        self._outputs = outputs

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
        """Whether each system reached its end with finite values that passed the error test."""
        return self.ending == int(Ending.SUCCESS)

    @property
    def device(self) -> str:
        return self.report.device

    @property
    def method(self) -> str:
        return self.report.method

    @property
    def _library(self) -> Library:
        return library_of("outcomes", self._outputs["outcomes"])

    def _host(self, array: Array) -> NDArray[Any]:
        return library_of("the result", array).to_numpy(array)

    def message(self, system: int) -> str:
        """The cause, time and remedy in words."""
        record = self._outputs["outcomes"][range(len(self))[operator.index(system)]]
        return _core.outcome_message(self._host(record).tobytes())

    def failures(self) -> dict[Ending, NDArray[np.intp]]:
        """The indices of the systems that failed, by cause."""
        ending = self._host(self.ending)
        causes = np.unique(ending[~self._host(self.ok)])
        return {Ending(int(cause)): np.flatnonzero(ending == cause) for cause in causes}

    def _describe_failures(self) -> str:
        lines = [f"{self.report.failures} of {len(self)} systems failed; see .ok and .message(i)"]
        for cause, systems in self.failures().items():
            name, first = cause.name.lower().replace("_", " "), systems[0]
            lines.append(f"  {name}: {len(systems)}, such as system {first}: {self.message(first)}")
        return "\n".join(lines)

    def __len__(self) -> int:
        return len(self.y)

    __iter__ = None  # indexing picks a state, not a system

    def __getitem__(self, state: str | int) -> Array:
        """One state, by name or index, with shape (systems, times)."""
        if isinstance(state, str):
            return self.model._read(self, state)
        with self._library.scope():
            return self.y[:, :, range(self.y.shape[2])[operator.index(state)]]

    def __repr__(self) -> str:
        report, (systems, times, states) = self.report, self.y.shape
        lines = [
            f"polysoda.Result: {systems:,} systems, {times:,} times, {states:,} states",
            f"{report.method} on {report.device_name}: {1e3 * report.seconds:.3g} ms",
        ]
        if report.compile_seconds > 0:
            lines[-1] += f", after {report.compile_seconds:.2g} s to compile or load"
        if systems > 0:
            steps = self._host(self.steps)
            lines.append(f"steps: median {np.median(steps):,.0f}, most {steps.max():,}")
        lines.append(self._describe_failures() if report.failures else "all succeeded")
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
