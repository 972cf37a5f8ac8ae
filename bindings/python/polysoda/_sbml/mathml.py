"""Turns formulas into expressions of a graph."""

from __future__ import annotations

import graphlib
import itertools
import math
import operator
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import reduce
from typing import TypeVar

from .._expressions import Expr
from .._graph import Graph
from .description import Formula, Function, Term, unsupported

MOST_EXPANDED_TERMS = 1_000_000
DEEPEST_CALLS = 100

Key = TypeVar("Key", bound=Hashable)

DIRECT = {
    **{name: name for name in ("exp", "floor", "sin", "cos", "tan", "sinh", "cosh", "tanh", "not")},
    **{"arc" + name: "a" + name for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")},
    "abs": "fabs",
    "ceiling": "ceil",
    "ln": "log",
}
RECIPROCALS = {
    "sec": "cos",
    "csc": "sin",
    "cot": "tan",
    "sech": "cosh",
    "csch": "sinh",
    "coth": "tanh",
}
BINARY = {"minus": "-", "divide": "/", "power": "pow", "rem": "fmod"}
RELATIONS = {"eq": "==", "neq": "!=", "gt": ">", "geq": ">=", "lt": "<", "leq": "<="}
# With each one's value when it has no operands.
CHAINS = {
    "plus": ("+", 0.0),
    "times": ("*", 1.0),
    "and": ("and", 1.0),
    "or": ("or", 0.0),
    "max": ("fmax", math.nan),
    "min": ("fmin", math.nan),
}


def in_order(needs: Mapping[Key, Iterable[Key]], what: str) -> list[Key]:
    """The keys, each after those that it needs."""
    try:
        return [key for key in graphlib.TopologicalSorter(needs).static_order() if key in needs]
    except graphlib.CycleError as error:
        cycle = " -> ".join(map(str, reversed(error.args[1])))
        raise ValueError(f"{what} form a cycle: {cycle}") from None


def _one_operand(graph: Graph, name: str, x: Expr) -> Expr | None:
    if name in DIRECT:
        return graph.apply(DIRECT[name], x)
    if name in RECIPROCALS:
        return 1.0 / graph.apply(RECIPROCALS[name], x)
    if name.startswith("arc") and name[3:] in RECIPROCALS:
        return graph.apply("a" + RECIPROCALS[name[3:]], 1.0 / x)
    if name == "factorial":  # tgamma may be an ulp off a whole number
        gamma = graph.apply("tgamma", x + 1.0)
        return graph.select(graph.apply("floor", x) == x, graph.apply("round", gamma), gamma)
    if name in ("minus", "root", "log"):
        return graph.apply({"minus": "negate", "root": "sqrt", "log": "log10"}[name], x)
    return None


def _root(graph: Graph, degree: Expr, x: Expr) -> Expr:
    if degree.value == 2:
        return graph.apply("sqrt", x)
    is_odd = abs(graph.apply("fmod", degree, 2.0)) == 1.0
    real = graph.apply("copysign", graph.apply("pow", abs(x), 1.0 / degree), x)
    return graph.select(is_odd, real, graph.apply("pow", x, 1.0 / degree))


def _two_operands(graph: Graph, name: str, x: Expr, y: Expr) -> Expr | None:
    if name in BINARY:
        return graph.apply(BINARY[name], x, y)
    if name == "quotient":
        return graph.apply("trunc", x / y)
    if name == "implies":
        return ~x | y
    if name == "root":
        return _root(graph, x, y)
    if name == "log":
        is_decimal = x.value == 10
        return (
            graph.apply("log10", y) if is_decimal else graph.apply("log", y) / graph.apply("log", x)
        )
    return None


def _any_operands(graph: Graph, name: str, xs: Sequence[Expr]) -> Expr | None:
    if name in CHAINS:
        symbol, empty = CHAINS[name]
        if not xs or (len(xs) == 1 and name in ("and", "or")):
            xs = [graph.expr(empty), *xs]
        return reduce(lambda x, y: graph.apply(symbol, x, y), xs)
    if name == "xor":
        return reduce(lambda x, y: (x & ~y) | (~x & y), xs, graph.expr(0.0))
    if name in RELATIONS and len(xs) >= 2:
        pairs = itertools.pairwise(xs)
        return reduce(operator.and_, (graph.apply(RELATIONS[name], x, y) for x, y in pairs))
    if name == "piecewise":
        value = xs[-1] if len(xs) % 2 else graph.expr(math.nan)
        for piece, condition in reversed(list(zip(xs[::2], xs[1::2]))):
            value = graph.select(condition, piece, value)
        return value
    return None


def _operate(graph: Graph, name: str, xs: Sequence[Expr], where: str) -> Expr:
    if name == "delay" and len(xs) == 2:
        if xs[1].value != 0:
            raise unsupported("delays", where)
        return xs[0]
    value = _any_operands(graph, name, xs)
    if value is None and len(xs) == 1:
        value = _one_operand(graph, name, xs[0])
    if value is None and len(xs) == 2:
        value = _two_operands(graph, name, xs[0], xs[1])
    if value is None:
        raise ValueError(f"MathML {name!r} with {len(xs)} operands is not supported, in {where}")
    return value


def _calls(formula: Formula) -> list[str]:
    return [term.name for term in formula.terms if term.kind == "call"]


class Translator:
    """Writes out function definitions where they are called."""

    def __init__(self, graph: Graph, functions: Mapping[str, Function]) -> None:
        self.graph = graph
        self._functions = functions
        self._expanded = 0
        self._sizes: dict[str, int] = {}
        depths: dict[str, int] = {}
        calls = {name: _calls(function.body) for name, function in functions.items()}
        for name in in_order(calls, "function definitions"):
            body = functions[name].body
            self._sizes[name] = len(body.terms) + self._size_of_calls(body)
            depths[name] = 1 + max((depths.get(callee, 0) for callee in calls[name]), default=0)
            if depths[name] > DEEPEST_CALLS:
                raise ValueError(f"calls in {body.where} nest more than {DEEPEST_CALLS} deep")

    def _size_of_calls(self, formula: Formula) -> int:
        return sum(self._sizes.get(name, 0) for name in _calls(formula))

    def translate(self, formula: Formula, find: Callable[[Term], Expr | None]) -> Expr:
        """find gives the value of a name, or of a rateOf."""
        self._expanded += self._size_of_calls(formula)
        if self._expanded > MOST_EXPANDED_TERMS:
            raise ValueError(
                f"function definitions expand to more than {MOST_EXPANDED_TERMS:,} terms, "
                f"at {formula.where}"
            )
        return self._run(formula, find)

    def _run(self, formula: Formula, find: Callable[[Term], Expr | None]) -> Expr:
        stack: list[Expr] = []
        for term in formula.terms:
            first = len(stack) - term.arity
            operands = stack[first:]
            if term.kind == "number":
                value = self.graph.expr(term.value)
            elif term.kind == "time":
                value = self.graph.time()
            elif term.kind == "operator":
                value = _operate(self.graph, term.name, operands, formula.where)
            elif term.kind == "call":
                value = self._call(term.name, operands, formula.where)
            elif (found := find(term)) is not None:
                value = found
            else:
                what = repr(term.name) if term.kind == "name" else f"rateOf({term.name})"
                raise ValueError(f"{what} is not defined in {formula.where}")
            stack[first:] = [value]
        return stack[0]

    def _call(self, name: str, operands: Sequence[Expr], where: str) -> Expr:
        if name not in self._functions:
            raise ValueError(f"the function {name!r} is not defined in {where}")
        arguments, body = self._functions[name]
        if len(operands) != len(arguments):
            raise ValueError(
                f"{name!r} takes {len(arguments)} arguments, but has {len(operands)} in {where}"
            )
        bound = {Term("name", argument): x for argument, x in zip(arguments, operands)}
        return self._run(body, bound.get)
