"""Names of states and parameters, and inputs that bear them, which are never read by position."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ._arrays import PLAIN


def checked_names(
    what: str, names: Sequence[str] | None, count: int, default: Any = None
) -> tuple[str, ...] | None:
    if names is None:
        return checked_names(what, list(default), count) if isinstance(default, Mapping) else None
    if isinstance(names, (str, set, frozenset)) or not all(isinstance(x, str) for x in names):
        raise ValueError(f"{what} must be a list of strings, not {names!r}")
    if len(names) != count or len(set(names)) != count:
        raise ValueError(f"{what} must hold {count} different names, not {list(names)}")
    return tuple(names)


def count_of(count: int | None, *described: Any) -> int | None:
    lengths = (len(list(x)) if np.iterable(x) else 1 for x in described if x is not None)
    return next(lengths, None) if count is None else count


def index_of(what: str, key: str | int, names: Sequence[str], count: int) -> int:
    if isinstance(key, str) and key and key in names:
        return names.index(key)
    if isinstance(key, (int, np.integer)) and not isinstance(key, bool) and 0 <= key < count:
        return int(key)
    named = f" or one of {', '.join(filter(None, names))}" if any(names) else ""
    raise ValueError(f"there is no {what} {key!r}; use an index from 0 and below {count}{named}")


def by_name(value: Any, names: Sequence[str] | None) -> Any:
    """A dict of the columns, if they have labels that could be names; else the value itself.

    A table's labels mean nothing to a model that has no names.
    """
    kind = type(value)
    if kind in PLAIN and (kind is not np.ndarray or not value.dtype.names):
        return value
    if isinstance(value, Mapping):
        return dict(value)
    columns = _columns(value, names) if names else {}
    return columns if any(isinstance(label, str) for label in columns) else value


def _columns(value: Any, names: Sequence[str]) -> dict[Any, Any]:
    if isinstance(value, tuple):
        return dict(zip(getattr(value, "_fields", ()), value))
    if isinstance(value, (np.ndarray, np.void)):
        return {label: value[label] for label in value.dtype.names or ()}
    if hasattr(type(value), "indexes") and value.dims:  # xarray
        named = (dim for dim in value.dims if not set(names).isdisjoint(value.get_index(dim)))
        dim = next(named, value.dims[-1])
        return _unique([(label, value[{dim: k}]) for k, label in enumerate(value.get_index(dim))])
    if hasattr(value, "items"):  # pandas
        return _unique(list(value.items()))
    labels = getattr(value, "column_names", None) or getattr(value, "columns", ())  # Arrow, Polars
    return {label: value[label] for label in labels}


def _unique(pairs: list[tuple[Any, Any]]) -> dict[Any, Any]:
    columns: dict[Any, Any] = {}
    for label, column in pairs:
        if isinstance(label, str) and label in columns:
            raise ValueError(f"a table has more than one column called {label!r}")
        columns[label] = column
    return columns
