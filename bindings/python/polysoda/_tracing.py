"""Runs a Python right-hand side once, on expressions, to get its graph."""

from __future__ import annotations

import functools
import inspect
import types
from collections.abc import Callable
from typing import Any

import numpy as np

from ._expressions import TraceError, symbolic
from ._graph import Graph


def _filled(create: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *args, **options: symbolic(create(*args, **options))


def _collected(create: Callable[..., Any]) -> Callable[..., Any]:
    def collect(values: Any, dtype: Any = None, **options: Any) -> Any:
        if dtype is not None and np.dtype(dtype) == np.float64:
            dtype = object
        return symbolic(create(values, dtype, **options))

    return collect


def _unset(create: Callable[..., Any]) -> Callable[..., Any]:
    def unset(*args: Any, **options: Any) -> Any:
        array = symbolic(create(*args, **options))
        if array.dtype == object:
            array.fill(None)  # so that an element which is never set is noticed
        return array

    return unset


# `dy = np.zeros(3); dy[0] = ...` needs an array that can hold expressions.
CREATORS = {
    **{name: _filled(getattr(np, name)) for name in ("zeros", "ones", "full", "eye", "identity")},
    **{name: _filled(getattr(np, name)) for name in ("zeros_like", "ones_like", "full_like")},
    **{name: _unset(getattr(np, name)) for name in ("empty", "empty_like")},
    **{name: _collected(getattr(np, name)) for name in ("array", "asarray")},
}


class _TracingNumpy:
    def __getattr__(self, name: str) -> Any:
        return CREATORS.get(name) or getattr(np, name)


def _with_tracing_numpy(function: Any) -> Any:
    """A copy of the function, and of its module's helpers, whose NumPy has the CREATORS."""
    if isinstance(function, types.MethodType):
        return types.MethodType(_with_tracing_numpy(function.__func__), function.__self__)
    if isinstance(function, functools.partial):
        inner = _with_tracing_numpy(function.func)
        return functools.partial(inner, *function.args, **function.keywords)
    if not isinstance(function, types.FunctionType):
        return function
    scope: dict[str, Any] = dict(function.__globals__)
    copies: dict[int, Any] = {id(getattr(np, name)): new for name, new in CREATORS.items()}
    copies[id(np)] = _TracingNumpy()

    def copy(value: Any) -> Any:
        if id(value) in copies:
            return copies[id(value)]
        if (
            not isinstance(value, types.FunctionType)
            or value.__globals__ is not function.__globals__
        ):
            return value
        copies[id(value)] = value  # for a closure that refers to itself
        closure = value.__closure__ and tuple(map(copy_cell, value.__closure__))
        new = types.FunctionType(value.__code__, scope, None, value.__defaults__, closure)
        new.__kwdefaults__, new.__dict__ = value.__kwdefaults__, value.__dict__
        copies[id(value)] = new
        return new

    def copy_cell(cell: types.CellType) -> types.CellType:
        if cell == types.CellType():
            return cell
        contents = copy(cell.cell_contents)
        return cell if contents is cell.cell_contents else types.CellType(contents)

    scope.update({name: copy(value) for name, value in scope.items()})
    return copy(function)


def _takes(function: Callable[..., Any], count: int) -> bool:
    try:
        inspect.signature(function).bind(*range(count))
    except TypeError:
        return False
    return True


def evaluate(function: Callable[..., Any], graph: Graph) -> list[Any]:
    """The flattened values of function(t, y, p), or of function(t, y) if there is no p."""
    y = symbolic(np.array([graph.state(i) for i in range(graph.n_states)], dtype=object))
    p = symbolic(np.array([graph.param(i) for i in range(graph.n_params)], dtype=object))
    arguments = [graph.time(), y, p]
    if graph.n_params == 0 and _takes(function, 2):
        arguments.pop()
    elif not _takes(function, 3):
        raise TraceError(
            f"the function must take (t, y, p), but takes {inspect.signature(function)}; "
            "for separate parameters, pass lambda t, y, p: f(t, y, *p)"
        )
    try:
        values = _with_tracing_numpy(function)(*arguments)
    except IndexError as error:
        sizes = f"y has {graph.n_states} values and p has {graph.n_params}"
        raise TraceError(f"{error}; {sizes}") from error
    return [np.asarray(value).item() for value in np.array(values, dtype=object).flat]


def trace(function: Callable[..., Any], n_states: int, n_params: int) -> Graph:
    graph = Graph(n_states, n_params)
    derivatives = evaluate(function, graph)
    if len(derivatives) != n_states:
        raise TraceError(f"the function returned {len(derivatives)} values for {n_states} states")
    for index, value in enumerate(derivatives):
        if value is None:
            raise TraceError(f"the function returned no value for the derivative of y[{index}]")
        graph.set_derivative(index, value)
    return graph
