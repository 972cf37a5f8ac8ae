"""Advancing the cells of a simulation in place, and replaying one system step by step."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import NUMPY, Array, Jax, library_of
from ._inputs import Batch, common_library, host_rows
from ._model import Model, RootRule
from ._options import DEFAULT_RTOL, StepOptions, add_numbers, place, solver_options, whole
from ._result import Outcomes
from ._solve import FailureWarning

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Counts(NamedTuple):
    """Of the cells of one call."""

    failed: int
    paused: int


class Stepper:
    """Advances cells in place, again and again. It serves one thread and one stream at a time.

    like: an array of NumPy, CuPy or PyTorch with a row for each cell. It sets the most cells of a
        call, and the library and device of every later array.
    hints: each cell carries its formula and step size to the next call, in the array `hints`.
    pauses: lets advance pause and resume.
    callers_scratch: each call brings `scratch_bytes` of scratch, and the stepper takes none.

    The other options are those of solve. All kernels are compiled here.
    """

    _continues = False  # one integration through all its calls

    def __init__(
        self,
        model: Model,
        like: Array,
        *,
        rtol: Array = DEFAULT_RTOL,
        atol: Array = None,
        method: str = "auto",
        hints: bool = True,
        pauses: bool = False,
        callers_scratch: bool = False,
        nonnegative: Sequence[str | int] | None = None,
        root_rules: Sequence[RootRule] | RootRule | None = None,
        **options: Unpack[StepOptions],
    ) -> None:
        library = self._library = library_of("like", like)
        if isinstance(library, Jax):
            raise ValueError("arrays of JAX cannot change in place; use solve")  # noqa: TRY004
        if np.ndim(like) != 2:
            raise ValueError(f"like has shape {tuple(np.shape(like))}; it needs (cells, states)")
        if model.root_names and not self._continues:
            raise ValueError("an SBML model's events would start afresh in each call; use solve")
        self.model, self.max_cells = model, len(like)
        call = solver_options(model, method, rtol, atol, nonnegative, root_rules)
        add_numbers(call, "Stepper", StepOptions, options)
        call["n_systems"] = self.max_cells
        call["device"], call["cuda_index"], _ = place("auto", library)
        self._handle = _core.Stepper(model._handle, call, bool(pauses), bool(callers_scratch))
        facts = self._handle.describe()
        self.device_name, first, self.scratch_bytes, record_length, self.short_launches = facts
        self.method = first.name
        self._n_cells = self.max_cells  # in the last call
        with library.scope():
            self._outcomes = self._zeros(_core.OUTCOME_BYTES)
            self.hints = self._zeros(_core.HINT_BYTES) if hints else None
            self._records = self._zeros(8 * record_length) if pauses else None
            self._params = None if model._params is None else library.from_numpy(model._params)

    def _zeros(self, bytes_each: int) -> Array:
        array = self._library.empty({"bytes": ((self.max_cells, bytes_each), "uint8")})["bytes"]
        array[...] = 0
        return array

    def _checked(self, name: str, array: Array, dtype: str, *shapes: tuple[int, ...]) -> Array:
        """An array that is used where it is, since a copy could not be captured or written."""
        library = self._library
        if library_of(name, array) is not library or not hasattr(array, "__dlpack__"):
            raise ValueError(f"{name} must be an array of the stepper's library, on its device")
        if array.dtype != library.dtype(dtype) or array.shape not in shapes:
            raise ValueError(
                f"{name} has type {array.dtype} and shape {tuple(array.shape)}; "
                f"it needs {dtype} and {' or '.join(map(str, shapes))}"
            )
        if library is NUMPY and name in ("y", "reached", "scratch") and not array.flags.writeable:
            raise ValueError(f"{name} is read-only, but advance writes to it")
        return array

    def _given_params(self, params: Array, n_cells: int) -> Array:
        count = self.model.n_params
        if params is None:
            if self._params is None and count > 0:
                raise ValueError("params is missing, and the model has no default for it")
            return self._params
        if library_of("params", params) is NUMPY and np.ndim(params) < 2:
            row = host_rows("params", params, self.model.param_names, self.model._params)
            params = self._library.from_numpy(row)
        return self._checked("params", params, "float64", (count,), (n_cells, count))

    def advance(
        self,
        y: Array,
        t0: float = 0.0,
        t1: float | None = None,
        params: Array = None,
        *,
        active: Array = None,
        sizes: Array = None,
        times: Array = None,
        reached: Array = None,
        scratch: Array = None,
        pause_after: int | None = None,
        pause_at: float | None = None,
        resume: bool = False,
        wait: bool = True,
    ) -> Counts | None:
        """Advances y from t0 to t1. A cell that fails or pauses keeps its values.

        y, params: doubles with a row for each cell, and any strides. params may be one row for all.
        active: a bool for each cell; nothing of the others is read or written.
        sizes: an int32 for each cell, for a model of any size.
        times: in place of t0 and t1, an array of the two, or of two for each cell.
        reached: laid out like y, it gets the states at t_reached, however a cell ends.
        pause_after, pause_at: cells pause after that many attempts, or the step that reaches then.
        resume: goes on with the paused cells, with the bits of an unbroken call. Give the same
            arrays and times.
        wait: returns wait(). If False, the work is only queued on the library's current stream.
        """
        if (t1 is None) == (times is None):
            raise ValueError("give either t1 or times")
        if self._records is None and (resume or pause_after is not None or pause_at is not None):
            raise ValueError("to pause or resume, make the Stepper with pauses=True")
        library, count = self._library, len(y)
        rows = (count, self.model.n_states)
        arrays = {"outcomes": self._outcomes, "hints": self.hints, "pause.records": self._records}
        with library.scope():
            arrays["params"] = self._given_params(params, count)
            for name, array, dtype, *shapes in (
                ("y", y, "float64", rows),
                ("reached", reached, "float64", rows),
                ("active", active, "bool", (count,)),
                ("sizes", sizes, "int32", (count,)),
                ("times", times, "float64", (2,), (count, 2)),
                ("scratch", scratch, "uint8", (self.scratch_bytes,)),
            ):
                if array is not None:
                    arrays[name] = self._checked(name, array, dtype, *shapes)
            stream = self._stream()
            cells = {key: library.export(x, stream) for key, x in arrays.items() if x is not None}
        cells |= {
            "n_cells": count,
            "time_stride": 2 if times is not None and times.ndim == 2 else 0,
            "pause.attempts": whole(pause_after),
            "pause.at_time": pause_at is not None,
            "pause.t": pause_at,
            "pause.resume": bool(resume),
        }
        self._handle.advance(cells, float(t0), float(t1 or 0), stream)
        self._n_cells = count
        return self._wait() if wait else None

    def _stream(self) -> int:
        return 0 if self._library.gpu is None else self._library.stream()

    def _wait(self) -> Counts:
        with self._library.scope():
            counts = Counts(*self._handle.wait(self._stream()))
        if counts.failed:
            message = (
                f"{counts.failed} of {self._n_cells} cells failed; see the stepper's outcomes()"
            )
            warnings.warn(message, FailureWarning, stacklevel=3)
        return counts

    def wait(self) -> Counts:
        """Waits for the current stream, and counts the last call's cells. Failed ones warn."""
        return self._wait()

    def outcomes(self) -> Outcomes:
        """A copy of how each cell ended, and what it cost, when it was last active."""
        with self._library.scope():
            return Outcomes(self._outcomes[: self._n_cells] + 0)


class _Replayer(Stepper):
    _continues = True


class Trace(NamedTuple):
    """One system after each of its attempts. A rejected one leaves t and y as they were."""

    t: NDArray[np.float64]
    y: NDArray[np.float64]  # (attempts, states)
    steps: NDArray[np.int64]  # so far
    rejections: NDArray[np.int64]
    stiff: NDArray[np.bool_]
    message: str  # how it ended


def replay(
    model: Model, y0: Array, t1: float, params: Array = None, *, t0: float = 0.0, **options: Any
) -> Trace:
    """Runs one system an attempt at a time, on a GPU if y0 or params is a CuPy or PyTorch array there.

    The options are those of Stepper. Name the method that failed: "auto" shows only its first try.
    """
    library = common_library((("y0", y0), ("params", params)))
    library = NUMPY if library.gpu is None else library
    y0, params = model._initial_values(y0, params, t0)
    batch = Batch(NUMPY)
    y0 = batch.add_named_rows("y0", y0, model.n_states, model.state_names, model.y0)
    params = batch.add_named_rows("params", params, model.n_params, model.param_names, model.params)
    if batch.n_systems != 1:
        raise ValueError(f"replay takes one system, but y0 and params give {batch.n_systems}")
    with library.scope():
        y, reached, params = (library.from_numpy(x[None].copy()) for x in (y0, y0, params))
    stepper = _Replayer(model, y, hints=False, pauses=True, **options)
    states: list[NDArray[np.float64]] = []
    records = []
    paused = True
    while paused:
        stepper.advance(
            y, t0, t1, params, reached=reached, pause_after=1, resume=bool(states), wait=False
        )
        paused = stepper._handle.wait(stepper._stream())[1] > 0
        states.append(library.to_numpy(reached).copy())
        records.append(library.to_numpy(stepper._outcomes).copy())
    each = Outcomes(np.concatenate(records))
    return Trace(
        each.t_reached,
        np.concatenate(states),
        each.steps,
        each.rejections,
        each.stiff,
        each.message(-1),
    )
