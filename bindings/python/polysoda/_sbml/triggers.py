"""Turns a condition into a root function that is positive exactly where the condition holds.

The function is never zero, which the solver would count as a crossing whether or not the comparison
is strict. Its size is the distance to the nearest change, so the solver can home in on that.
"""

from __future__ import annotations

from typing import NamedTuple

from .._expressions import Expr
from .._graph import Graph, Step
from .instants import EQUALITIES, INEQUALITIES, LOGIC, Variation, at_instant, variation
from .tape import Tape

FAR = 1e100  # the distance of a condition that only a jump can change
NEAREST = 1e-200


class Condition(NamedTuple):
    holds: Expr
    distance: Expr  # positive where it holds, but for the boundary itself


def _operation(step: Step) -> str:
    return step.arguments[0] if step.method in ("unary", "binary") else step.method


class Triggers:
    def __init__(self, graph: Graph, tape: Tape) -> None:
        self._graph, self._tape = graph, tape

    def condition(self, truth: Expr, where: str) -> Condition:
        truth = at_instant(self._tape, truth, in_action=False)
        found: dict[int, Condition] = {}
        connectives = (*LOGIC, "select")
        for step in self._tape.needed([truth.id], lambda x: _operation(x) in connectives):
            name = _operation(step)
            if name in connectives:
                found[step.result] = self._connect(name, *(found[x] for x in step.operands))
            elif name in (*INEQUALITIES, *EQUALITIES):
                left, right = (Expr(self._graph, x) for x in step.operands)
                found[step.result] = self._compare(name, left, right, where)
            else:
                found[step.result] = self._abrupt(Expr(self._graph, step.result))
        return found[truth.id]

    def root(self, condition: Condition) -> Expr:
        graph, size = self._graph, abs(condition.distance)
        # A state that an event leaves on a strict threshold must count as well short of it.
        short = graph.select(size > 0.0, -size, -1.0)
        return graph.select(condition.holds, graph.apply("fmax", size, NEAREST), short)

    def _abrupt(self, holds: Expr) -> Condition:
        return Condition(holds, self._graph.select(holds, FAR, -FAR))

    def _connect(self, name: str, *parts: Condition) -> Condition:
        if name == "not":
            return Condition(~parts[0].holds, -parts[0].distance)
        if name == "select":
            test, yes, no = parts
            otherwise = self._connect("and", self._connect("not", test), no)
            return self._connect("or", self._connect("and", test, yes), otherwise)
        x, y = parts
        distance = self._graph.apply("fmin" if name == "and" else "fmax", x.distance, y.distance)
        return Condition(self._graph.apply(name, x.holds, y.holds), distance)

    def _compare(self, name: str, left: Expr, right: Expr, where: str) -> Condition:
        gap = right - left if name in ("<", "<=") else left - right
        holds, changes = self._graph.apply(name, left, right), variation(self._tape, gap)
        if name in INEQUALITIES:
            return self._abrupt(holds) if changes == Variation.FIXED else Condition(holds, gap)
        if changes == Variation.FLOWS:
            raise ValueError(
                f"{where} tests a continuously changing value for equality, which rounding "
                "would decide; use >= or <="
            )
        return self._abrupt(holds)
