"""The options that solve and Stepper share, by their C names; see call_fields in solve.cpp."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable
from typing import Any

import numpy as np

from . import _core
from ._arrays import NUMPY, Library, host_doubles
from ._model import Model, choose, rules_for


def solver_options(
    model: Model, method: str, rtol: Any, atol: Any, nonnegative: Any, root_rules: Any, **call: Any
) -> dict[str, Any]:
    call["method"] = choose("method", _core.Method, method)
    _add_tolerances(call, rtol, model.atol if atol is None else atol, model.n_states)
    if nonnegative is not None:
        add_indices(call, "nonnegative", nonnegative, model._state_index)
    if rules := model.root_rules if root_rules is None else rules_for(root_rules, model.n_roots):
        rows = [(_core.RootAction[x.action].value, x.direction, x.at_start) for x in rules]
        call["root_rules"] = np.array(rows, dtype=np.intc)
    return call


def listed(values: Any) -> list[Any]:
    return list(values) if np.iterable(values) and not isinstance(values, str) else [values]


def whole(value: Any) -> Any:
    """Lets a count be written as 1e6."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


@functools.lru_cache
def place(device: str, library: Library) -> tuple[_core.Device, int, Library]:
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


def add_indices(
    call: dict[str, Any], field: str, keys: Any, find: Callable[[Any], int]
) -> tuple[int, ...]:
    found = tuple(map(find, listed(keys)))
    if found:
        call[field], call["n_" + field] = np.array(found, dtype=np.intc), len(found)
    return found
