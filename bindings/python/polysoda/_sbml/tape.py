"""Goes through a graph's expressions again: with arrays, or with other expressions as leaves."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from .._graph import Graph, Step


class Leaf(NamedTuple):
    kind: str  # "time", "state" or "param", as Graph names them
    position: int = 0


TIME = Leaf("time")
LEAF_METHODS = ("time", "state", "param", "fired")


class Arithmetic(Protocol):
    """Graph is one."""

    def expr(self, value: float, /) -> Any: ...
    def apply(self, name: str, x: Any, y: Any = None, /) -> Any: ...
    def select(self, condition: Any, yes: Any, no: Any, /) -> Any: ...


class Tape:
    """Looks up expressions by id. It follows a list of steps that is still growing."""

    def __init__(self, steps: Sequence[Step]) -> None:
        self._steps = steps
        self._places: dict[int, int] = {}
        self._seen = 0

    def _place(self, node: int) -> int:
        for place in range(self._seen, len(self._steps)):
            self._places[self._steps[place].result] = place
        self._seen = len(self._steps)
        return self._places[node]

    def needed(
        self, nodes: Iterable[int], descends: Callable[[Step], bool] = lambda _: True
    ) -> list[Step]:
        """The steps that lead to the nodes, operands first."""
        places: set[int] = set()
        waiting = list(nodes)
        while waiting:
            place = self._place(waiting.pop())
            if place not in places and descends(self._steps[place]):
                waiting.extend(self._steps[place].operands)
            places.add(place)
        return [self._steps[place] for place in sorted(places)]

    def leaves(self, nodes: Iterable[int]) -> list[Leaf]:
        steps = self.needed(nodes)
        return [Leaf(x.method, *x.arguments) for x in steps if x.method in LEAF_METHODS]

    def evaluate(self, node: int, leaf: Callable[[Leaf], Any], arithmetic: Arithmetic) -> Any:
        steps = self.needed([node])
        last_use = {operand: step.result for step in steps for operand in step.operands}
        values: dict[int, Any] = {}
        for method, arguments, operands, result in steps:
            if method in LEAF_METHODS:
                values[result] = leaf(Leaf(method, *arguments))
            else:
                name = {"constant": "expr", "select": "select"}.get(method, "apply")
                values[result] = getattr(arithmetic, name)(*arguments, *map(values.get, operands))
            for operand in operands:
                if last_use[operand] == result:  # an array may be as large as a whole result
                    values.pop(operand, None)
        return values[node]


def _gamma(x: Any) -> Any:
    values, places = np.unique(x, return_inverse=True)
    # NumPy has none, and Python's raises at poles.
    folded = [Graph(1).apply("tgamma", value).value for value in values]
    return np.array(folded)[places].reshape(np.shape(x))


# Those that formulas can give, where NumPy's name is not C's.
NUMPY_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
    "==": np.equal,
    "!=": np.not_equal,
    "and": np.logical_and,
    "or": np.logical_or,
    "not": np.logical_not,
    "negate": np.negative,
    "pow": np.power,
    "tgamma": _gamma,
    **{"a" + x: getattr(np, "arc" + x) for x in ("sin", "cos", "tan", "sinh", "cosh", "tanh")},
}


class Numbers:
    """Arithmetic on NumPy arrays of doubles."""

    def expr(self, value: Any) -> Any:
        return np.asarray(value, dtype=np.float64)

    def apply(self, name: str, x: Any, y: Any = None) -> Any:
        function = NUMPY_FUNCTIONS.get(name) or getattr(np, name)
        with np.errstate(all="ignore"):  # a branch that is not taken may be anything
            return self.expr(function(x) if y is None else function(x, y))

    def select(self, condition: Any, yes: Any, no: Any) -> Any:
        return np.where(condition != 0, yes, no)


NUMBERS = Numbers()
