"""The options that solve and Stepper share, by their C names; see call_fields in solve.cpp."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable, Mapping
from typing import Any, TypedDict

import numpy as np

from . import _core
from ._arrays import NUMPY, Library
from ._inputs import host_rows
from ._model import Model, choose, rules_for

DEFAULT_RTOL = 1e-6


class StepOptions(TypedDict, total=False):
    """Numbers that go to C as they are. solve describes them."""

    first_step: float | None
    min_step: float | None
    max_step: float | None
    max_steps: int | None
    max_adams_order: int | None
    max_bdf_order: int | None
    threads: int | None
    launch_attempts: int | None


class SolveOptions(StepOptions, total=False):
    steady_time: float | None
    memory_limit: int | None


def add_numbers(call: dict[str, Any], who: str, kind: Any, options: Mapping[str, Any]) -> None:
    """kind is one of the two classes above."""
    for name, value in options.items():
        if name not in kind.__optional_keys__:
            raise TypeError(f"{who} has no option {name!r}; see help(polysoda.{who})")
        call[name] = whole(value)


def solver_options(
    model: Model, method: str, rtol: Any, atol: Any, nonnegative: Any, root_rules: Any
) -> dict[str, Any]:
    call: dict[str, Any] = {"method": choose("method", _core.Method, method)}
    if atol is None:
        atol = model.atol
    if type(rtol) is float and type(atol) is float:
        call["rtol"], call["atol"] = rtol, atol
    else:
        _add_tolerance(
            call, "rtol", host_rows("rtol", rtol, model.state_names, DEFAULT_RTOL), model
        )
        _add_tolerance(call, "atol", host_rows("atol", atol, model.state_names, model.atol), model)
    if call.get("rtol") == 0 and call.get("atol") == 0:  # in C that asks for the defaults
        raise ValueError("rtol and atol are both 0, which no double can meet; raise either")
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


def _add_tolerance(call: dict[str, Any], name: str, array: Any, model: Model) -> None:
    if array.shape == ():
        call[name] = float(array)
    elif array.shape == (model.n_states,):
        call[name + "s"] = array
    else:
        raise ValueError(f"{name} has shape {array.shape}; it needs () or ({model.n_states},)")


def add_indices(
    call: dict[str, Any], field: str, keys: Any, find: Callable[[Any], int]
) -> tuple[int, ...]:
    found = tuple(map(find, listed(keys)))
    if found:
        call[field], call["n_" + field] = np.array(found, dtype=np.intc), len(found)
    return found
