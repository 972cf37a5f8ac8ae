"""NumPy's functions in terms of the graph's operations, which are C's."""

from __future__ import annotations

import functools
import itertools
import math
import operator
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from ._expressions import Expr
    from ._graph import Graph

LARGEST_MATRIX = 32  # that depends on t, y or p, and is to be inverted

SAME_NAME = (
    *("sqrt", "cbrt", "exp", "exp2", "expm1", "log", "log2", "log10", "log1p", "erf", "erfc"),
    *("sin", "cos", "tan", "sinh", "cosh", "tanh", "fabs", "floor", "ceil", "trunc", "rint"),
    *("hypot", "fmod", "fmin", "fmax", "copysign"),
)

C_NAMES = {
    **{name: name for name in SAME_NAME},
    **{f"arc{name}": f"a{name}" for name in ("sin", "cos", "tan", "tan2", "sinh", "cosh", "tanh")},
    "add": "+",
    "subtract": "-",
    "multiply": "*",
    "divide": "/",
    "power": "pow",
    "float_power": "pow",
    "negative": "negate",
    "absolute": "fabs",
    "less": "<",
    "less_equal": "<=",
    "greater": ">",
    "greater_equal": ">=",
    "equal": "==",
    "not_equal": "!=",
    "logical_and": "and",
    "bitwise_and": "and",
    "logical_or": "or",
    "bitwise_or": "or",
    "logical_not": "not",
    "invert": "not",
    "gamma": "tgamma",
    "gammaln": "lgamma",
}


def _direct(name: str) -> Callable[..., Expr]:
    return lambda graph, *operands: graph.apply(name, *operands)


def _either(graph: Graph, take_b: Expr, a: Expr, b: Expr) -> Expr:
    """Unlike C's fmin and fmax, NumPy's minimum and maximum pass a NaN on."""
    is_number = b.value is not None and not math.isnan(b.value)
    return graph.select(take_b if is_number else take_b | (b != b), b, a)  # noqa: PLR0124


def _maximum(graph: Graph, a: Expr, b: Expr) -> Expr:
    return _either(graph, a < b, a, b)


def _minimum(graph: Graph, a: Expr, b: Expr) -> Expr:
    return _either(graph, a > b, a, b)


def _remainder(graph: Graph, a: Expr, b: Expr) -> Expr:
    """It has the sign of b, where C's fmod has that of a."""
    rest = graph.apply("fmod", a, b)
    return graph.select(graph.select(b < 0, rest > 0, rest < 0), rest + b, rest)


def _floor_divide(graph: Graph, a: Expr, b: Expr) -> Expr:
    return graph.apply("rint", (a - _remainder(graph, a, b)) / b)


def _sign(graph: Graph, x: Expr) -> Expr:
    return graph.select(x > 0, 1, graph.select(x < 0, -1, 0 * x))


def _heaviside(graph: Graph, x: Expr, at_zero: Expr) -> Expr:
    return graph.select(x > 0, 1, graph.select(x < 0, 0, at_zero + 0 * x))


def _logaddexp(graph: Graph, a: Expr, b: Expr) -> Expr:
    return _maximum(graph, a, b) + graph.apply("log1p", graph.apply("exp", -abs(a - b)))


UFUNCS: dict[str, Callable[..., Expr]] = {
    **{name: _direct(c_name) for name, c_name in C_NAMES.items()},
    "positive": lambda graph, x: x,
    "conjugate": lambda graph, x: x,
    "square": lambda graph, x: x * x,
    "reciprocal": lambda graph, x: 1 / x,
    "deg2rad": lambda graph, x: x * (math.pi / 180),
    "radians": lambda graph, x: x * (math.pi / 180),
    "rad2deg": lambda graph, x: x * (180 / math.pi),
    "degrees": lambda graph, x: x * (180 / math.pi),
    "isnan": lambda graph, x: graph.apply("!=", x, x),
    "isinf": lambda graph, x: abs(x) == math.inf,
    "isfinite": lambda graph, x: abs(x) < math.inf,
    "expit": lambda graph, x: 1 / (1 + graph.apply("exp", -x)),
    "logit": lambda graph, x: graph.apply("log", x / (1 - x)),
    "exprel": lambda graph, x: graph.select(x, graph.apply("expm1", x) / x, 1),
    "logical_xor": lambda graph, a, b: ~a != ~b,
    "bitwise_xor": lambda graph, a, b: ~a != ~b,
    "clip": lambda graph, x, low, high: _minimum(graph, _maximum(graph, x, low), high),
    "maximum": _maximum,
    "minimum": _minimum,
    "remainder": _remainder,
    "floor_divide": _floor_divide,
    "sign": _sign,
    "heaviside": _heaviside,
    "logaddexp": _logaddexp,
}

GIVE_TRUTH = frozenset(
    name
    for name in UFUNCS
    if name.startswith(("less", "greater", "equal", "not_", "logical", "bitwise", "invert", "is"))
)


def _is_zero(x: Any) -> bool:
    return isinstance(x, (int, float)) and x == 0


def matmul(a: Any, b: Any) -> Any:
    """Leaves out the zeros of a constant matrix, so that the Jacobian is as sparse as it is."""
    if not (0 < a.ndim <= 2 and 0 < b.ndim <= 2 and a.shape[-1] == b.shape[0]):
        return np.matmul(a, b)
    product = np.empty(a.shape[:-1] + b.shape[1:], dtype=object)
    for index in np.ndindex(product.shape):
        row, column = a[index[: a.ndim - 1]], b.T[index[a.ndim - 1 :]]
        terms = [x * y for x, y in zip(row, column) if not (_is_zero(x) or _is_zero(y))]
        product[index] = functools.reduce(operator.add, terms) if terms else 0.0
    return product[()]


def _dot(graph: Graph, a: Any, b: Any) -> Any:
    a, b = np.asarray(a, dtype=object), np.asarray(b, dtype=object)
    return matmul(a, b) if 0 < a.ndim <= 2 and 0 < b.ndim <= 2 else np.dot(a, b)


def _where(graph: Graph, *operands: Any) -> Any:
    if len(operands) != 3:
        raise ValueError("only np.where(condition, a, b) can be traced")
    with np.errstate(all="ignore"):
        return np.frompyfunc(graph.select, 3, 1)(*(np.asarray(x, dtype=object) for x in operands))


def _select(graph: Graph, condlist: Any, choicelist: Any, default: Any = 0.0) -> Any:
    for condition, choice in reversed(list(zip(condlist, choicelist, strict=True))):
        default = _where(graph, condition, choice, default)
    return default


def _interp(graph: Graph, x: Any, xp: Any, fp: Any, left: Any = None, right: Any = None) -> Any:
    if len(xp) != len(fp) or len(xp) == 0:
        raise ValueError(f"np.interp has {len(xp)} knots and {len(fp)} values")

    def one(at: Expr) -> Expr:
        # The piece's numbers are chosen first, so that only one line is evaluated.
        knot, value, slope = xp[0], fp[0] if left is None else left, graph.expr(0)
        for i in range(len(xp) - 1):
            inside = at >= xp[i]
            knot, value = graph.select(inside, xp[i], knot), graph.select(inside, fp[i], value)
            rise = graph.expr(fp[i + 1]) - fp[i]
            slope = graph.select(inside, rise / (xp[i + 1] - xp[i]), slope)
        line = graph.select(at >= xp[-1], fp[-1], value + slope * (at - knot))
        return line if right is None else graph.select(at > xp[-1], right, line)

    with np.errstate(all="ignore"):
        return np.frompyfunc(lambda at: one(graph.expr(at)), 1, 1)(np.asarray(x, dtype=object))


def _norm(graph: Graph, x: Any, ord: Any = None, axis: Any = None, keepdims: bool = False) -> Any:
    is_vector = np.ndim(x) == 1 or isinstance(axis, int)
    if ord is None or (is_vector and ord == 2):
        return np.sqrt(np.sum(np.square(x), axis=axis, keepdims=keepdims))
    if not is_vector or ord not in (1, math.inf):
        raise ValueError(f"this np.linalg.norm of order {ord!r} cannot be traced; write it out")
    return (np.sum if ord == 1 else np.max)(np.abs(x), axis=axis, keepdims=keepdims)


def _piecewise(graph: Graph, x: Any, condlist: Any, funclist: Any, *args: Any, **named: Any) -> Any:
    """Later conditions win, and one more function than conditions serves for the rest."""
    if not isinstance(condlist, (list, tuple)) and np.ndim(condlist) <= np.ndim(x):
        condlist = [condlist]
    if len(funclist) - len(condlist) not in (0, 1):
        raise ValueError(f"np.piecewise has {len(condlist)} conditions and {len(funclist)} pieces")
    pieces = [f(x, *args, **named) if callable(f) else f for f in funclist]
    rest = np.full(np.shape(x), pieces.pop() if len(pieces) > len(condlist) else 0.0, dtype=object)
    return _select(graph, condlist[::-1], pieces[::-1], rest)


def _eliminate(graph: Graph, a: Any, b: Any) -> tuple[Any, Any, Expr]:
    """Makes a upper triangular, exchanging rows by the values at run time. Also gives the sign."""
    a, b = np.asarray(a, dtype=object), np.asarray(b, dtype=object)
    if a.ndim != 2 or b.ndim != 2 or not len(a) == len(a.T) == len(b):
        raise ValueError(
            f"np.linalg needs one square matrix and a fitting right side, not {a.shape}"
        )
    n, sign = len(a), graph.expr(1.0)
    if n > LARGEST_MATRIX:
        raise ValueError(f"np.linalg can be traced for up to {LARGEST_MATRIX} rows, not {n}")
    rows = np.frompyfunc(graph.expr, 1, 1)(np.hstack([a, b]))
    for k in range(n):
        below = [i for i in range(k + 1, n) if rows[i, k].value != 0]
        for i in below:
            is_larger = abs(rows[i, k]) > abs(rows[k, k])
            rows[[k, i], k:] = _where(graph, is_larger, rows[[i, k], k:], rows[[k, i], k:])
            sign = graph.select(is_larger, -sign, sign)
        pivot = graph.select(rows[k, k], rows[k, k], 1.0)  # if it is 0, so is all below it
        for i in below:
            factor = rows[i, k] / pivot
            for j in range(k + 1, rows.shape[1]):
                if rows[k, j].value != 0:
                    rows[i, j] -= factor * rows[k, j]
    return rows[:, :n], rows[:, n:], sign


def _solve(graph: Graph, a: Any, b: Any) -> Any:
    b = np.asarray(b, dtype=object)
    if all(graph.expr(x).value is not None for x in np.asarray(a, dtype=object).flat):
        return matmul(np.linalg.inv(np.array(a, dtype=float)).astype(object), b)
    upper, x, _ = _eliminate(graph, a, b[:, None] if b.ndim == 1 else b)
    for i, column in itertools.product(reversed(range(len(x))), range(x.shape[1])):
        known = sum(u * y for u, y in zip(upper[i, i + 1 :], x[i + 1 :, column]) if u.value != 0)
        x[i, column] = (x[i, column] - known) / upper[i, i]
    return x.reshape(b.shape)


def _determinant(graph: Graph, a: Any) -> Any:
    upper, _, sign = _eliminate(graph, a, np.empty((len(a), 0)))
    return math.prod(upper.diagonal(), start=sign)


def _nan_to_num(
    graph: Graph, x: Any, copy: bool = True, nan: Any = 0.0, posinf: Any = None, neginf: Any = None
) -> Any:
    if not copy:
        raise ValueError("np.nan_to_num cannot be traced in place; use its result")
    largest = np.finfo(float).max
    ends = largest if posinf is None else posinf, -largest if neginf is None else neginf
    return _select(graph, [np.isnan(x), x == np.inf, x == -np.inf], [nan, *ends], x)


FUNCTIONS: dict[str, Callable[..., Any]] = {
    "dot": _dot,
    "where": _where,
    "select": _select,
    "interp": _interp,
    "norm": _norm,
    "piecewise": _piecewise,
    "solve": _solve,
    "inv": lambda graph, a: _solve(graph, a, np.eye(len(a))),
    "det": _determinant,
    "nan_to_num": _nan_to_num,
}
