"""Building a model's equations operation by operation."""

from __future__ import annotations

import numbers
import operator
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from . import _core
from ._expressions import Expr, Operand, TraceError


class Step(NamedTuple):
    """A call of a method of the C graph, with its plain arguments first."""

    method: str
    arguments: tuple[Any, ...]
    operands: tuple[int, ...]
    result: int


def replay(n_states: int, n_params: int, steps: Sequence[Step]) -> _core.Graph:
    """Builds a graph again, as a model does when it is unpickled."""
    graph = _core.Graph(n_states, n_params)
    ids: dict[int, int] = {}
    for method, arguments, operands, result in steps:
        ids[result] = getattr(graph, method)(*arguments, *(ids[old] for old in operands))
    return graph


class Graph:
    """Equations under construction, for programs that generate them.

    >>> graph = Graph(n_states=1, n_params=1)
    >>> graph.set_derivative(0, -graph.param(0) * np.tanh(graph.state(0)))
    >>> model = Model.from_graph(graph)
    """

    def __init__(self, n_states: int, n_params: int = 0) -> None:
        self.n_states = operator.index(n_states)
        self.n_params = operator.index(n_params)
        self.handle = _core.Graph(self.n_states, self.n_params)
        self.steps: list[Step] = []
        self.refusal: TraceError | None = None  # of a request for a value, even if it was caught
        self._known: set[int] = set()

    def _call(self, method: str, arguments: tuple[Any, ...], *operands: Operand) -> Expr:
        ids = tuple([self.expr(operand).id for operand in operands])
        result = getattr(self.handle, method)(*arguments, *ids)
        if result == 0 or result not in self._known:  # 0: the method gives no expression
            self._known.add(result)
            self.steps.append(Step(method, arguments, ids, result))
        return Expr(self, result)

    def expr(self, value: Operand) -> Expr:
        """A number as a constant; an expression of this graph as it is."""
        if isinstance(value, Expr):
            if value.graph is not self:
                raise ValueError("this expression belongs to another graph or trace")
            return value
        if not isinstance(value, (float, int, numbers.Real, np.bool_)):
            raise ValueError(f"{value!r} is neither a real number nor an expression")  # noqa: TRY004
        return self._call("constant", (float(value),))

    def time(self) -> Expr:
        return self._call("time", ())

    def state(self, index: int) -> Expr:
        return self._call("state", (operator.index(index),))

    def param(self, index: int) -> Expr:
        return self._call("param", (operator.index(index),))

    def apply(self, name: str, x: Operand, y: Operand | None = None) -> Expr:
        """An operation with its meaning in C.

        The name is one from math.h, one of + - * / < <= > >= == !=, or "negate", "not", "and",
        "or" or "to_float". "hold" gives x, but as a constant in lsoda's Newton matrix.
        """
        if y is None:
            return self._call("unary", (name,), x)
        return self._call("binary", (name,), x, y)

    def select(self, condition: Operand, yes: Operand, no: Operand) -> Expr:
        """The branch that is not taken may be NaN or infinite, and has no effect."""
        return self._call("select", (), condition, yes, no)

    def set_derivative(self, index: int, value: Operand) -> None:
        self._call("set_derivative", (operator.index(index),), value)

    def set_root(self, index: int, value: Operand) -> None:
        """A function whose changes of sign are events. No index below the highest may be unset."""
        self._call("set_root", (operator.index(index),), value)

    def set_observable(self, index: int, value: Operand) -> None:
        """A derived quantity that solve can output or summarise."""
        self._call("set_observable", (operator.index(index),), value)

    def fired(self, root: int) -> Expr:
        """Whether that root acts now. Only new states and new parameters may depend on it."""
        return self._call("fired", (operator.index(root),))

    def set_new_state(self, index: int, value: Operand) -> None:
        """What a state becomes when any root acts, from the old states and parameters."""
        self._call("set_new_state", (operator.index(index),), value)

    def set_new_param(self, index: int, value: Operand) -> None:
        self._call("set_new_param", (operator.index(index),), value)
