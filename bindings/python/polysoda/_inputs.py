"""Checks and broadcasts the arrays of a call."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._arrays import NUMPY, PLAIN, Array, Library, Spec, host_doubles, library_of
from ._labels import by_name


def common_library(inputs: Iterable[tuple[str, Any]]) -> Library:
    """The library of the results: the first on a GPU, or else the first that is not NumPy."""
    common = NUMPY
    for name, value in inputs:
        if type(value) in PLAIN:
            continue
        if type(value) is dict:
            library = common_library((f"{name}[{key!r}]", item) for key, item in value.items())
        else:
            library = library_of(name, value)
        if None not in (common.gpu, library.gpu) and common.gpu != library.gpu:
            raise ValueError(
                f"{name} is on cuda:{library.gpu}, but another input on cuda:{common.gpu}"
            )
        if common is NUMPY or (common.gpu is None and library.gpu is not None):
            common = library
    return common


class Batch:
    """Gathers the inputs of psoda_batch, where the solver will read them.

    An input with one row is shared by all systems, and is kept on the host.
    """

    time_counts: Array = None  # on the host
    n_systems = 1
    _counted_from: tuple[str, tuple[int, ...]] | None = None

    def __init__(self, memory: Library) -> None:
        self.memory = memory
        self.shared: dict[str, Any] = {}
        self.per_system: dict[str, Array] = {}
        self.outputs: dict[str, Spec] = {}

    def count(self, name: str, shape: tuple[int, ...]) -> None:
        if self._counted_from and shape[0] != self.n_systems:
            other, its = self._counted_from
            raise ValueError(
                f"{name} has shape {shape}, but {other} has shape {its}; "
                "each input needs one row for each system, or one for all"
            )
        self.n_systems, self._counted_from = shape[0], (name, shape)

    def _doubles(self, name: str, value: Any, row_axes: int) -> Array:
        """Per-system values in the solver's memory; shared ones on the host, as one row."""
        memory = self.memory
        native = memory is not NUMPY and library_of(name, value) is memory
        array = value if native else host_doubles(name, value)
        if array.ndim != row_axes + 1:
            return host_doubles(name, array) if native else array
        shape = tuple(array.shape)
        if shape[0] == 1:
            return host_doubles(name, array).reshape(shape[1:])
        self.count(name, shape)
        if memory is NUMPY:
            return array
        return memory.doubles(name, array) if native else memory.from_numpy(array)

    def add_output(self, field: str, row: tuple[int, ...], dtype: str = "float64") -> None:
        """After every input, since they decide the number of systems."""
        self.outputs[field] = (self.n_systems, *row), dtype

    def add_scalars(self, field: str, name: str, value: Any) -> Array:
        """One number for each system."""
        array = self._doubles(name, value, 0)
        if array.ndim > 1:
            raise ValueError(f"{name} has shape {array.shape}; it needs () or (systems,)")
        (self.per_system if array.ndim else self.shared)[field] = array
        return array

    def add_rows(self, field: str, name: str, value: Any, length: int | None) -> Array:
        """One row for each system, of that length if one is given."""
        array = self._doubles(name, value, 1)
        if (axes := array.ndim) == 0:
            array = array.reshape(1)
        if axes > 2 or (length is not None and length != array.shape[-1]):
            needed = "times" if length is None else length
            raise ValueError(
                f"{name} has shape {tuple(np.shape(value))}; "
                f"it needs ({needed},) or (systems, {needed})"
            )
        (self.per_system if axes == 2 else self.shared)[field] = array
        return array

    def add_named_rows(
        self, name: str, value: Any, length: int, names: Sequence[str] | None, default: Any
    ) -> Array:
        """As add_rows; the value may also be None for the default, or a dict of columns."""
        if value is None:
            if default is None and length > 0:
                raise ValueError(f"{name} is missing, and the model has no default for it")
            value = default if length > 0 else np.empty(0)
        elif type(value) is dict:
            value = self._stack(name, value, names or (), default)
        return self.add_rows(name, name, value, length)

    def _stack(self, name: str, given: Any, names: Sequence[str], default: Any) -> Array:
        columns = {} if default is None else dict(zip(names, default))
        known = set(names)
        for key, column in given.items():
            if key not in known:
                choices = ", ".join(names) or "none"
                raise ValueError(f"{name} has the name {key!r}; the model's names are {choices}")
            columns[key] = self._doubles(f"{name}[{key!r}]", column, 0)
            if columns[key].ndim > 1:
                shape = columns[key].shape
                raise ValueError(f"{name}[{key!r}] has shape {shape}; it needs () or (systems,)")
        if missing := [key for key in names if key not in columns]:
            raise ValueError(f"{name} lacks {', '.join(missing)}, and the model has no default")
        ordered = [columns[key] for key in names]
        if not any(column.ndim for column in ordered):
            return np.array(ordered)
        memory = self.memory
        placed = [x if x.ndim else memory.from_numpy(np.asarray(x)) for x in ordered]
        return memory.xp.stack([memory.xp.broadcast_to(x, (self.n_systems,)) for x in placed], 1)


def host_rows(
    name: str, value: Any, names: Sequence[str] | None, default: Any
) -> NDArray[np.float64]:
    """Labelled values are put in the order of the names. The caller checks the shape."""
    value = by_name(value, names)
    if type(value) is not dict:
        return host_doubles(name, value)
    names = names or ()
    rest = None if default is None else np.resize(default, len(names))
    return np.asarray(Batch(NUMPY).add_named_rows(name, value, len(names), names, rest))
