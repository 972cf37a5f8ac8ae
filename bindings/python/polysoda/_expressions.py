"""Symbolic numbers, and arrays of them, that behave as NumPy's do."""

from __future__ import annotations

import functools
import numbers
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NoReturn, TypeAlias

import numpy as np

from . import _numpy_rules as rules

if TYPE_CHECKING:
    from ._graph import Graph

Operand: TypeAlias = "Expr | float"

BRANCH = """Python cannot branch on t, y or p, which have no values while the model is traced.
    a if x > 0 else b    ->  np.where(x > 0, a, b)     (an if statement or a mask likewise)
    max(a, b)            ->  np.maximum(a, b)
    0 < x < 1            ->  (0 < x) & (x < 1)
    c and d, or, not     ->  c & d, c | d, ~c"""

NUMBER = """t, y and p have no values while the model is traced, so they cannot become numbers.
    math.sin(x)          ->  np.sin(x)
    float(x), int(x)     ->  x, np.trunc(x)
    spline(x)            ->  np.interp(x, knots, spline(knots))
    table[int(x)]        ->  np.interp(x, knots, table)
    an array of floats   ->  np.zeros_like(y), or a list, to hold expressions"""

SUM_OF_TRUTHS = """NumPy adds two comparisons as "or" and Python as numbers, so say which you mean.
    (a > 0) + (b > 0)    ->  (a > 0) | (b > 0), or 1.0 * (a > 0) + (b > 0)"""


class TraceError(ValueError):
    """A Python function did something that cannot become part of a graph."""


def _apply_rule(graph: Graph, name: str, *operands: Any) -> Expr:
    if name in ("add", "subtract") and all(isinstance(x, (Truth, np.bool_)) for x in operands):
        raise TraceError(SUM_OF_TRUTHS)
    result = rules.UFUNCS[name](graph, *map(graph.expr, operands))
    return Truth(graph, result.id) if name in rules.GIVE_TRUTH else result


def _operator(name: str, reflected: bool = False) -> Callable[[Expr, Operand], Expr]:
    def method(self: Expr, other: Operand) -> Any:
        if isinstance(other, (Expr, float, int, numbers.Real, np.bool_)):
            operands = (other, self) if reflected else (self, other)
            return _apply_rule(self.graph, name, *operands)
        if isinstance(other, (np.ndarray, list, tuple)):
            return getattr(np, name)(*((other, self) if reflected else (self, other)))
        return NotImplemented

    return method


class Expr:
    """A double in a Graph. It takes Python's operators and NumPy's functions.

    A comparison gives 1 or 0, and &, | and ~ are logical.
    """

    __slots__ = ("graph", "id")

    def __init__(self, graph: Graph, id: int) -> None:
        self.graph = graph
        self.id = id

    @property
    def value(self) -> float | None:
        """The number that it folded to, if it did."""
        return self.graph.handle.constant_value(self.id)

    __add__, __radd__ = _operator("add"), _operator("add", True)
    __sub__, __rsub__ = _operator("subtract"), _operator("subtract", True)
    __mul__, __rmul__ = _operator("multiply"), _operator("multiply", True)
    __truediv__, __rtruediv__ = _operator("divide"), _operator("divide", True)
    __floordiv__, __rfloordiv__ = _operator("floor_divide"), _operator("floor_divide", True)
    __mod__, __rmod__ = _operator("remainder"), _operator("remainder", True)
    __pow__, __rpow__ = _operator("power"), _operator("power", True)
    __and__ = __rand__ = _operator("logical_and")
    __or__ = __ror__ = _operator("logical_or")
    __xor__ = __rxor__ = _operator("logical_xor")
    __lt__, __le__ = _operator("less"), _operator("less_equal")
    __gt__, __ge__ = _operator("greater"), _operator("greater_equal")
    __eq__, __ne__ = _operator("equal"), _operator("not_equal")  # type: ignore[assignment]

    def __neg__(self) -> Expr:
        return self.graph.apply("negate", self)

    def __pos__(self) -> Expr:
        return self

    def __abs__(self) -> Expr:
        return self.graph.apply("fabs", self)

    def __round__(self, digits: int = 0) -> Expr:
        return self.graph.apply("rint", self * 10.0**digits) / 10.0**digits

    def __divmod__(self, other: Operand) -> tuple[Expr, Expr]:
        return self // other, self % other

    def __invert__(self) -> Expr:
        return _apply_rule(self.graph, "invert", self)

    def _known(self, rewrite: str) -> float:
        if self.value is None:
            self.graph.refusal = TraceError(rewrite)
            raise self.graph.refusal
        return self.value

    def __bool__(self) -> bool:
        return bool(self._known(BRANCH))

    def __float__(self) -> float:
        return self._known(NUMBER)

    def __index__(self) -> NoReturn:
        raise TraceError(NUMBER)

    def __repr__(self) -> str:
        return f"<Expr #{self.id}>" if self.value is None else f"<Expr {self.value}>"

    def __deepcopy__(self, memo: object) -> Expr:
        return self

    def __getattr__(self, name: str) -> Callable[..., Any]:
        # On a plain array of objects, np.exp(x) calls each element's exp method.
        if name not in rules.UFUNCS:
            raise AttributeError(f"an expression has no attribute {name!r}")
        return lambda *others: getattr(np, name)(self, *others)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        return _apply_ufunc(ufunc, method, inputs, options)

    def __array_function__(self, function: Any, types: Any, args: Any, options: Any) -> Any:
        return _apply_function(function, args, options)


numbers.Number.register(Expr)  # for np.isscalar


class Truth(Expr):
    """What NumPy would hold as a bool."""

    __slots__ = ()


class ExprArray(np.ndarray[Any, Any]):
    """An array whose elements are expressions or numbers."""

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        return _apply_ufunc(ufunc, method, inputs, options)

    def __array_function__(self, function: Any, types: Any, args: Any, options: Any) -> Any:
        return _apply_function(function, args, options)

    names: Sequence[str] = ()  # of the elements of y or p itself

    def _index(self, key: Any) -> Any:
        if not isinstance(key, str):
            return _checked_index(key)
        if key not in self.names:
            raise TraceError(
                f"{key!r} is not among the names here: {', '.join(self.names) or 'none'}"
            )
        return self.names.index(key)

    def __getitem__(self, key: Any) -> Any:
        return super().__getitem__(self._index(key))

    def __setitem__(self, key: Any, value: Any) -> None:
        super().__setitem__(self._index(key), value)

    def astype(self, dtype: Any, *args: Any, **options: Any) -> Any:
        if np.dtype(dtype) == np.float64:
            return 1.0 * self
        if np.dtype(dtype).kind == "i" and _graph_of(self):
            return np.trunc(self)
        return self.view(np.ndarray).astype(dtype, *args, **options)

    def dot(self, other: Any) -> Any:  # type: ignore[override]
        return np.dot(self, other)


def _checked_index(key: Any) -> Any:
    for part in key if isinstance(key, tuple) else (key,):
        if isinstance(part, (Expr, ExprArray)):
            raise TraceError(NUMBER if isinstance(part, Expr) else BRANCH)
    return key


def symbolic(value: Any) -> Any:
    """Lets an array of doubles or objects hold expressions. Indices and masks stay as they are."""
    if isinstance(value, np.ndarray) and value.dtype in (np.float64, object):
        return value.astype(object, copy=False).view(ExprArray)
    return value


def _graph_of(value: Any) -> Graph | None:
    if isinstance(value, Expr):
        return value.graph
    if isinstance(value, np.ndarray) and value.dtype == object:
        value = value.ravel().tolist()
    if isinstance(value, (list, tuple)):
        return next(filter(None, map(_graph_of, value)), None)
    return None


def _converted(value: Any, convert: Callable[[Any], Any]) -> Any:
    if type(value) in (list, tuple):
        return type(value)(_converted(item, convert) for item in value)
    if isinstance(value, dict):
        return {key: _converted(item, convert) for key, item in value.items()}
    return convert(value) if isinstance(value, (Expr, ExprArray)) else value


def _call_on_numbers(function: Any, args: Any, options: dict[str, Any]) -> Any:
    """NotImplemented if the function writes to an argument or gives a view, which a copy would lose."""
    copies = []

    def copy(array: Any) -> Any:
        copies.append(np.array(array, dtype=float))
        return copies[-1]

    args, options = _converted((args, options), copy)
    result = function(*args, **options)
    parts = [
        x
        for x in (result if type(result) in (list, tuple) else [result])
        if isinstance(x, np.ndarray)
    ]
    if result is None or any(np.may_share_memory(x, y) for x in parts for y in copies):
        return NotImplemented
    return symbolic(result)


def _objects(value: Any) -> Any:
    return np.asarray(value, dtype=object)


def _apply_ufunc(ufunc: np.ufunc, method: str, inputs: Any, options: dict[str, Any]) -> Any:
    (out,) = options.pop("out", (None,))
    if options.get("where", True) is not True and method == "__call__":
        raise TraceError(f"np.{ufunc.__name__}(..., where=c) cannot be traced; use np.where")
    graph = _graph_of(inputs)
    if method == "at":  # changes its first operand
        target, indices, *others = inputs
        if not isinstance(target, ExprArray):
            raise TraceError(NUMBER)
        in_place = np.frompyfunc(ufunc, ufunc.nin, 1)
        return in_place.at(_objects(target), indices, *map(_objects, others))
    if graph is None:
        result = _call_on_numbers(getattr(ufunc, method), inputs, options)
    elif ufunc is np.matmul:
        result = symbolic(rules.matmul(*map(_objects, _not_all_truths(inputs))))
    else:
        truncates = np.dtype(options.pop("dtype", float)).kind in "iu"
        if truncates and not _are_truths(inputs[0]):
            raise TraceError(NUMBER)
        if method != "__call__" and ufunc.__name__ in ("add", "logical_or", "logical_and"):
            inputs = (_as_numbers(ufunc.__name__, inputs[0]), *inputs[1:])
        each = getattr(_elementwise(graph, ufunc), method)
        with np.errstate(all="ignore"):  # folding a constant may raise a floating-point flag
            result = symbolic(each(*map(_objects, inputs), **options))
    if out is None:
        return result
    out[...] = result
    return out


def _are_truths(values: Any) -> bool:
    return all(isinstance(x, (Truth, bool, np.bool_)) for x in _objects(values).flat)


def _not_all_truths(factors: Any) -> Any:
    if all(map(_are_truths, factors)):
        raise TraceError(SUM_OF_TRUTHS)
    return factors


def _as_numbers(reduction: str, values: Any) -> Any:
    """A sum counts truths, and any or all of a single number is 1 or 0."""
    values = symbolic(_objects(values))
    return 1.0 * values if reduction == "add" else values != 0


def _elementwise(graph: Graph, ufunc: np.ufunc) -> Any:
    name = ufunc.__name__
    if name not in rules.UFUNCS:
        raise TraceError(f"{name} cannot be traced; write it with elementary functions")
    extra: dict[str, Any] = {"identity": ufunc.identity} if ufunc.nin == 2 else {}
    return np.frompyfunc(functools.partial(_apply_rule, graph, name), ufunc.nin, 1, **extra)


def _apply_function(function: Any, args: Any, options: dict[str, Any]) -> Any:
    graph = _graph_of([*args, *options.values()])
    name = function.__name__
    if name in rules.FUNCTIONS and graph is not None:
        if name == "dot":
            _not_all_truths(args)
        args, options = _converted((args, options), lambda value: symbolic(_objects(value)))
        return symbolic(rules.FUNCTIONS[name](graph, *args, **options))
    if (
        graph is None
        and (result := _call_on_numbers(function, args, options)) is not NotImplemented
    ):
        return result
    # NumPy's own code for the rest only moves elements about, or calls ufuncs.
    args = _converted(args, lambda value: symbolic(_objects(value)))
    if name.endswith("_like") and options.get("dtype") in (float, np.float64):
        del options["dtype"]
    try:
        return symbolic(function._implementation(*args, **options))
    except TypeError as error:
        raise TraceError(
            f"{function.__module__}.{name} cannot be traced; write it element by element"
        ) from error
