"""Runs a Python right-hand side once, on expressions, to get its graph."""

from __future__ import annotations

import functools
import inspect
import types
from collections.abc import Callable
from typing import Any

import numpy as np

from ._expressions import Expr, TraceError, symbolic
from ._graph import Graph

Function = Callable[..., Any]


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


class _TakesLists:
    """A function of NumPy, which by itself would not notice expressions in a list."""

    def __init__(self, function: Function) -> None:
        self._function = function

    def __getattr__(self, name: str) -> Any:
        return getattr(self._function, name)

    def __call__(self, *args: Any, **options: Any) -> Any:
        return self._function(*map(self._as_array, args), **options)

    @staticmethod
    def _as_array(value: Any) -> Any:
        items = value if isinstance(value, (list, tuple)) else ()
        kinds = [isinstance(x, Expr) for x in items if isinstance(x, Expr) or np.isscalar(x)]
        is_vector = any(kinds) and len(kinds) == len(items)
        return symbolic(np.array(value, dtype=object)) if is_vector else value


class _TracingNumpy:
    def __getattr__(self, name: str) -> Any:
        value = CREATORS.get(name) or getattr(np, name)
        return _TakesLists(value) if isinstance(value, (np.ufunc, type(np.where))) else value


def _with_tracing_numpy(function: Any) -> Any:
    """A copy of the function, and of its module's helpers, whose NumPy has the CREATORS."""
    if isinstance(function, types.MethodType):
        return types.MethodType(_with_tracing_numpy(function.__func__), function.__self__)
    if isinstance(function, functools.partial):
        inner = _with_tracing_numpy(function.func)
        return functools.partial(inner, *function.args, **function.keywords)
    if not isinstance(function, types.FunctionType):
        call = inspect.getattr_static(type(function), "__call__", None)
        is_python = isinstance(call, types.FunctionType)
        return types.MethodType(_with_tracing_numpy(call), function) if is_python else function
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


def _call(function: Function, graph: Graph, *more: Any) -> tuple[Any, Any, Any]:
    """function(t, y, p, *more), or without p if there is none; and y and p as it left them."""
    y = _array(graph.state, graph.n_states)
    p = _array(graph.param, graph.n_params)
    arguments = [graph.time(), y, p, *more]
    if graph.n_params == 0 and _takes(function, len(arguments) - 1):
        del arguments[2]
    elif not _takes(function, len(arguments)):
        raise TraceError(
            f"the function must take (t, y, p{', fired' * len(more)}), but takes "
            f"{inspect.signature(function)}; for separate parameters, pass "
            "lambda t, y, p: f(t, y, *p)"
        )
    try:
        returned = _with_tracing_numpy(function)(*arguments)
    except IndexError as error:
        sizes = f"y has {graph.n_states} values and p has {graph.n_params}"
        raise TraceError(f"{error}; {sizes}") from error
    except TypeError as error:
        raise TraceError(
            f"{error}\ny and p hold expressions, which only Python's operators and NumPy's "
            "functions take; for a sparse matrix A, use A.toarray() @ y"
        ) from error
    if graph.refusal:  # the function caught it, and went a way that numbers might not
        raise graph.refusal
    return returned, y, p


def _array(element: Callable[[int], Any], length: int) -> Any:
    return symbolic(np.array([element(i) for i in range(length)], dtype=object))


def _set_all(setter: Callable[[int, Any], None], values: Any) -> int:
    flat = [np.asarray(value).item() for value in np.array(values, dtype=object).flat]
    for index, value in enumerate(flat):
        if value is None:
            raise TraceError(f"the function returned no value at index {index}")
        setter(index, value)
    return len(flat)


def trace(
    graph: Graph,
    rhs: Function,
    roots: Function | None,
    on_root: Function | None,
    observe: Function | None,
) -> None:
    derivatives = _call(rhs, graph)[0]
    count = np.array(derivatives, dtype=object).size
    if derivatives is not None and count != graph.n_states:
        raise TraceError(f"the function returned {count} values for {graph.n_states} states")
    _set_all(graph.set_derivative, derivatives)
    n_roots = _set_all(graph.set_root, _call(roots, graph)[0]) if roots else 0
    if observe:
        _set_all(graph.set_observable, _call(observe, graph)[0])
    if on_root:
        if n_roots == 0:
            raise ValueError("on_root is given, but no roots")
        returned, y, p = _call(on_root, graph, _array(graph.fired, n_roots))
        if returned is not None:
            raise TraceError("on_root must assign to elements of y and p, and return nothing")
        _set_all(graph.set_new_state, y)
        _set_all(graph.set_new_param, p)
