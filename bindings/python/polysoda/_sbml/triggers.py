"""Turns a condition into a root function that is positive exactly where the condition holds.

The function is never zero, which the solver would count as a crossing whether or not the comparison
is strict. Its size is the distance to the nearest change, so the solver can home in on that.
"""

from __future__ import annotations

import enum
from typing import NamedTuple

from .._expressions import Expr
from .._graph import Graph, Step
from .equations import leaf_of
from .tape import TIME, Leaf, Tape

FAR = 1e100  # the distance of a condition that only a jump can change
NEAREST = 1e-200
# The solver stops where a comparison in t changes, and looks from a few ulps beyond. So that
# t >= 5 and t > 5 still differ there, an instant lasts this share of t, and this long at t = 0.
INSTANT, SHORTEST_INSTANT = 1e-12, 1e-20
BEYOND = 1e-15  # those few ulps, as a share of t

INEQUALITIES = ("<", "<=", ">", ">=")
EQUALITIES = ("==", "!=")
LOGIC = ("and", "or", "not")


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
        if name in (*INEQUALITIES, *EQUALITIES, *LOGIC, "floor", "ceil", "trunc"):
            return min(most, Variation.STEPS_IN_TIME) if most <= linear else Variation.JUMPS
        stays_linear = (
            name in ("+", "-", "negate", "fabs", "fmin", "fmax")
            or (name == "*" and x != y)
            or (name in ("/", "fmod") and y != linear)
        )
        return Variation.FLOWS if linear in (x, y) and (most > linear or not stays_linear) else most

    def select(self, condition: Variation, yes: Variation, no: Variation) -> Variation:
        return self.apply("+", self.apply("not", condition), self.apply("+", yes, no))


class Condition(NamedTuple):
    holds: Expr
    distance: Expr  # positive where it holds, but for the boundary itself


def _operation(step: Step) -> str:
    return step.arguments[0] if step.method in ("unary", "binary") else step.method


class Triggers:
    def __init__(self, graph: Graph, tape: Tape) -> None:
        self._graph, self._tape = graph, tape

    def condition(self, truth: Expr, where: str) -> Condition:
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

    def just_after(self, holds: Expr) -> Expr:
        """holds as the root function sees it at a stop, where on_root has the exact time."""
        return self._shifted(holds, BEYOND / INSTANT)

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
        graph, gap = self._graph, right - left if name in ("<", "<=") else left - right
        holds, variation = graph.apply(name, left, right), self._variation(gap)
        is_timed = variation in (Variation.STEPS_IN_TIME, Variation.LINEAR_IN_TIME)
        if name in INEQUALITIES:
            if is_timed:
                held = self._shifted(holds, -1.0)
                holds = holds | held if name.endswith("=") else holds & held
            return self._abrupt(holds) if variation == Variation.FIXED else Condition(holds, gap)
        if variation == Variation.FLOWS:
            raise ValueError(
                f"{where} tests a continuously changing value for equality, which rounding "
                "would decide; use >= or <="
            )
        if variation == Variation.LINEAR_IN_TIME:
            later = self._shifted(gap, 1.0)
            is_past = ((gap >= 0.0) & (later >= gap)) | ((gap <= 0.0) & (later <= gap))
            scale = abs(left) + abs(right) + abs(graph.time())
            equal = is_past & (abs(gap) <= INSTANT * scale + SHORTEST_INSTANT)
            holds = equal if name == "==" else ~equal
        return self._abrupt(holds)

    def _variation(self, x: Expr) -> Variation:
        def of_leaf(leaf: Leaf) -> Variation:
            return LEAF_VARIATIONS.get(leaf.kind, Variation.FIXED)

        return Variation(self._tape.evaluate(x.id, of_leaf, Variations()))

    def _shifted(self, x: Expr, direction: float) -> Expr:
        """x an instant later or earlier."""
        graph, t = self._graph, self._graph.time()
        then = t + direction * (INSTANT * abs(t) + SHORTEST_INSTANT)
        return graph.expr(
            self._tape.evaluate(x.id, lambda at: then if at == TIME else leaf_of(graph, at), graph)
        )
