"""Gives a formula's jumps in time the value that they have at the very instant of the jump.

The solver stops where a comparison in t changes, and looks from a few ulps beyond. So that t >= 5
and t > 5 still differ there, an instant is made to last a little while.
"""

from __future__ import annotations

import enum
from typing import NamedTuple

from .._expressions import Expr
from .._graph import Graph
from .equations import leaf_of
from .tape import TIME, Leaf, Tape

INSTANT, SHORTEST_INSTANT = 1e-12, 1e-20  # as a share of t, and at t = 0
BEYOND = 1e-3  # those few ulps, as a share of an instant

INEQUALITIES = ("<", "<=", ">", ">=")
EQUALITIES = ("==", "!=")
LOGIC = ("and", "or", "not")
ROUNDINGS = ("floor", "ceil", "trunc")


class Variation(enum.IntEnum):
    """How an expression changes between events."""

    FIXED = 0
    STEPS_IN_TIME = 1
    LINEAR_IN_TIME = 2  # piecewise
    JUMPS = 3  # is piecewise constant, and only integration can tell where
    FLOWS = 4


LEAF_VARIATIONS = {"time": Variation.LINEAR_IN_TIME, "state": Variation.FLOWS}


class Variations:
    """The arithmetic of Variation."""

    def expr(self, _: float) -> Variation:
        return Variation.FIXED

    def apply(self, name: str, x: Variation, y: Variation | None = None) -> Variation:
        y = y or Variation.FIXED
        most, linear = max(x, y), Variation.LINEAR_IN_TIME
        if name in (*INEQUALITIES, *EQUALITIES, *LOGIC, *ROUNDINGS):
            return min(most, Variation.STEPS_IN_TIME) if most <= linear else Variation.JUMPS
        stays_linear = (
            name in ("+", "-", "negate", "fabs", "fmin", "fmax")
            or (name == "*" and x != y)
            or (name in ("/", "fmod") and y != linear)
        )
        return Variation.FLOWS if linear in (x, y) and (most > linear or not stays_linear) else most

    def select(self, condition: Variation, yes: Variation, no: Variation) -> Variation:
        return self.apply("+", self.apply("not", condition), self.apply("+", yes, no))


def variation(tape: Tape, x: Expr) -> Variation:
    def of_leaf(leaf: Leaf) -> Variation:
        return LEAF_VARIATIONS.get(leaf.kind, Variation.FIXED)

    return Variation(tape.evaluate(x.id, of_leaf, Variations()))


class Span(NamedTuple):
    """An expression now, and at the two ends of the instant. No jump lies between the three."""

    value: Expr
    first: Expr
    last: Expr

    @staticmethod
    def constant(x: Expr) -> Span:
        return Span(x, x, x)


class Spans:
    """The arithmetic of Span. What jumps within the instant has its value on the threshold."""

    def __init__(self, graph: Graph, tape: Tape) -> None:
        self._graph, self._tape = graph, tape

    def expr(self, value: float) -> Span:
        return Span.constant(self._graph.expr(value))

    def select(self, condition: Span, yes: Span, no: Span) -> Span:
        return Span(*map(self._graph.select, condition, yes, no))

    def apply(self, name: str, x: Span, y: Span | None = None) -> Span:
        graph = self._graph
        plain = Span(*(graph.apply(name, a, b) for a, b in zip(x, y or (None,) * len(x))))
        _, first, last = plain
        if first.id == last.id:
            return plain
        if name in INEQUALITIES:
            return Span.constant(first | last if name.endswith("=") else first & last)
        if name in ("floor", "ceil"):
            return Span.constant(graph.apply("fmax" if name == "floor" else "fmin", first, last))
        if name == "trunc":
            return Span.constant(graph.select(abs(first) > abs(last), first, last))
        if y is None:
            return plain
        if name == "fmod":
            has_wrapped = abs(last - first) > 0.5 * abs(y.value)
            return self.select(Span.constant(has_wrapped), self.expr(0.0), plain)
        if name in EQUALITIES and variation(self._tape, x.last - y.last) != Variation.FLOWS:
            equal = self.apply("<=", x, y).value & self.apply(">=", x, y).value
            return Span.constant(equal if name == "==" else ~equal)
        return plain


def at_instant(tape: Tape, x: Expr, in_action: bool) -> Expr:
    """x for a root function, or for on_root, which has the exact time and must see the same."""
    graph, t = x.graph, x.graph.time()
    length = INSTANT * abs(t) + SHORTEST_INSTANT
    last = t + BEYOND * length if in_action else t

    def of_leaf(leaf: Leaf) -> Span:
        return Span(t, last - length, last) if leaf == TIME else Span.constant(leaf_of(graph, leaf))

    span: Span = tape.evaluate(x.id, of_leaf, Spans(graph, tape))
    return span.value
