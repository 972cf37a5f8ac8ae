"""Runs a Python right-hand side once, on expressions, to get its graph."""

from __future__ import annotations

import functools
import inspect
import types
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ._expressions import NUMBER, Expr, TraceError, symbolic
from ._graph import Graph

Function = Callable[..., Any]
Names = tuple[Sequence[str], Sequence[str]]  # of the states, and of the parameters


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
    **{id(f): _filled(f) for f in (np.zeros, np.ones, np.full, np.eye, np.identity)},
    **{id(f): _filled(f) for f in (np.zeros_like, np.ones_like, np.full_like)},
    **{id(f): _unset(f) for f in (np.empty, np.empty_like)},
    **{id(f): _collected(f) for f in (np.array, np.asarray)},
}
# To these a list is not one array.
TAKE_SEVERAL = ("block", "piecewise", "select")


class _TakesLists:
    """A function of NumPy, which by itself would not notice expressions in a list."""

    def __init__(self, function: Function) -> None:
        self._function = function

    def __getattr__(self, name: str) -> Any:
        value = getattr(self._function, name)
        return _TakesLists(value) if name in ("reduce", "accumulate", "outer") else value

    def __call__(self, *args: Any, **options: Any) -> Any:
        return self._function(*map(self._as_array, args), **options)

    def _as_array(self, value: Any) -> Any:
        if not isinstance(value, (list, tuple)) or self._function.__name__ in TAKE_SEVERAL:
            return value
        try:
            array = np.array(value, dtype=object)
        except ValueError:  # arrays of unlike shapes
            return value
        is_regular = all(np.isscalar(x) for x in array.flat)
        return (
            symbolic(array)
            if is_regular and any(isinstance(x, Expr) for x in array.flat)
            else value
        )


class _TracingNumpy:
    def __init__(self, module: types.ModuleType) -> None:
        self._module = module

    def __getattr__(self, name: str) -> Any:
        return _stand_in(getattr(self._module, name))


def _stand_in(value: Any) -> Any:
    """What a traced function sees in place of NumPy, or of a part of it."""
    if value is np or value is np.linalg:
        return _TracingNumpy(value)
    value = CREATORS.get(id(value), value)
    return _TakesLists(value) if isinstance(value, (np.ufunc, type(np.where))) else value


def _uncompiled(value: Any) -> Any:
    """The Python function behind one that Numba compiles."""
    return (
        value.py_func
        if hasattr(type(value), "inspect_llvm") and hasattr(value, "py_func")
        else value
    )


def _with_tracing_numpy(function: Any) -> Any:
    """A copy of the function, and of its module's helpers, whose NumPy has the CREATORS."""
    function = _uncompiled(function)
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
    copies: dict[int, Any] = {}

    def copy(value: Any) -> Any:
        value = _uncompiled(value)
        if id(value) in copies:
            return copies[id(value)]
        if (
            not isinstance(value, types.FunctionType)
            or value.__globals__ is not function.__globals__
        ):
            return _stand_in(value)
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


def _call(function: Function, graph: Graph, names: Names, *more: Any) -> tuple[Any, Any, Any]:
    """function(t, y, p, *more), or without p if there is none; and y and p as it left them."""
    if not callable(function):
        raise TraceError(f"{function!r} is not a function")
    y = _array(graph.state, graph.n_states)
    p = _array(graph.param, graph.n_params)
    y.names, p.names = names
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
        if list(inspect.signature(function).parameters)[1:2] == ["t"]:
            raise TraceError(
                f"{error}; t comes first, so pass lambda t, y, p: f(y, t, p)"
            ) from error
        raise TraceError(
            f"{error}\ny and p hold expressions, which only Python's operators and NumPy's "
            "functions take; for a sparse matrix A, use A.toarray() @ y"
        ) from error
    except ValueError as error:
        if "object arrays" not in str(error):  # SciPy's words for what is not numbers
            raise
        raise TraceError(NUMBER) from error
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
    names: Names,
    rhs: Function,
    roots: Function | None,
    on_root: Function | None,
    observe: Function | None,
) -> None:
    derivatives = _call(rhs, graph, names)[0]
    count = np.array(derivatives, dtype=object).size
    if derivatives is not None and count != graph.n_states:
        raise TraceError(f"the function returned {count} values for {graph.n_states} states")
    _set_all(graph.set_derivative, derivatives)
    n_roots = _set_all(graph.set_root, _call(roots, graph, names)[0]) if roots else 0
    if observe:
        _set_all(graph.set_observable, _call(observe, graph, names)[0])
    if on_root:
        if n_roots == 0:
            raise ValueError("on_root is given, but no roots")
        returned, y, p = _call(on_root, graph, names, _array(graph.fired, n_roots))
        if returned is not None:
            raise TraceError("on_root must assign to elements of y and p, and return nothing")
        _set_all(graph.set_new_state, y)
        _set_all(graph.set_new_param, p)
