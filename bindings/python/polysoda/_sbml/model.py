"""A model read from SBML: sweeps by name, and results by id."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from .._arrays import Array, host_doubles
from .._graph import Graph
from .._inputs import common_library
from .._model import DEFAULT_ATOL, Model
from .description import Description, Species
from .equations import Equations, leaf_of
from .events import Events
from .layout import Layout, as_concentration
from .mathml import Translator
from .start import Source, Start, Target
from .tape import NUMBERS, TIME, Leaf, Tape

if TYPE_CHECKING:
    from .._result import Result

ARGUMENTS = {"state": "y0", "param": "params"}
ROUNDING = 1e-14
SMALLEST_SCALE = 1e-30


class ConstraintWarning(RuntimeWarning):
    """Some systems broke a constraint of their SBML model."""


def _scales(y0: Array, slopes: Iterable[float]) -> Array:
    """Each state's magnitude, up to 1. A file in mol and litres may have none above 1e-12.

    If all start at 0, what they gain in a unit of time has to serve.
    """
    sizes = np.abs(y0)
    known = [x for x in sizes if x > 0] or [abs(x) for x in slopes if abs(x) > 0] or [1.0]
    return np.clip(np.where(sizes > 0, sizes, np.median(known)), SMALLEST_SCALE, 1.0)


class SbmlModel(Model):
    """See Model.from_sbml."""

    def __init__(self, described: Description, storage: str | None = None) -> None:
        layout = Layout(described)
        self._names = layout.names
        graph = Graph(len(layout.names["state"]), len(layout.names["param"]))
        self._tape = Tape(graph.steps)
        translator = Translator(graph, described.functions)
        equations = at_start = Equations(described, layout, translator)
        if layout.first_sizes:
            at_start = Equations(described, layout, translator, at_start=True)
        self._start = Start(at_start)
        rates = [graph.expr(equations.derivatives.get(x, 0.0)) for x in self._leaves("state")]
        for index, rate in enumerate(rates):
            graph.set_derivative(index, rate)
        events = Events(equations, self._tape)
        self.root_names = tuple(events.names)
        self._first_constraint = len(described.events)
        self._event_params = [leaf.position for leaf in events.changed if leaf.kind == "param"]
        self._lacking = self._find_lacking(graph)
        quantities = equations.quantities()
        self._quantities = {name: value.id for name, value in quantities.items()}
        for name in layout.names["state"]:
            quantities.pop(name, None)
        for index, value in enumerate(quantities.values()):
            graph.set_observable(index, value)
        values = self._start.compute(self._tape, {}, 0.0, NUMBERS)
        super().__init__(
            graph,
            {},
            state_names=layout.names["state"],
            param_names=layout.names["param"],
            observable_names=list(quantities),
            root_rules=events.rules or None,
            y0=[values[leaf] for leaf in self._leaves("state")],
            params=[values[leaf] for leaf in self._leaves("param")],
            storage=storage,
        )
        start = {**values, TIME: 0.0}
        slopes = (self._tape.evaluate(rate.id, start.__getitem__, NUMBERS) for rate in rates)
        self.atol = DEFAULT_ATOL * _scales(self.y0, slopes)
        sized = (x for x in described.variables.values() if as_concentration(x))
        self._sizes = {cast(Species, species).compartment for species in sized}
        self._event_columns = self._extra_columns(())

    def _leaves(self, kind: str) -> list[Leaf]:
        return [Leaf(kind, position) for position in range(len(self._names[kind]))]

    def _find_lacking(self, graph: Graph) -> list[Leaf]:
        """The slots that the file gives no value, although the integration needs one."""
        sources = self._start.sources
        nodes = [x for step in graph.steps if step.method.startswith("set_") for x in step.operands]
        nodes += [node for source in sources.values() for node in source.expressions]
        used = {*self._tape.leaves(nodes), *self._leaves("state")}
        return [x for x, y in sources.items() if x in used and y.value is None and not y.formula]

    def _initial_values(self, y0: Any, params: Any, t0: Any) -> tuple[Any, Any]:
        is_plain = y0 is None and params is None and type(t0) is float and t0 == 0
        if is_plain and not self._lacking:
            return None, None
        y0, params = super()._initial_values(y0, params, t0)
        given: dict[Leaf, Source] = {}
        for source in (*self._sources("state", y0), *self._sources("param", params)):
            if given.setdefault(source.target.leaf, source) is not source:
                name = self._start.name_of(source.target.leaf)
                raise ValueError(f"y0 and params give {name} more than once")
        if lacking := [self._start.name_of(leaf) for leaf in self._lacking if leaf not in given]:
            raise ValueError(
                f"the SBML model gives no value for {', '.join(lacking)}; "
                "give one by name in y0 or params"
            )
        start = host_doubles("t0", t0)
        shapes = {start.shape, *(source.value.shape for source in given.values())} - {(), (1,)}
        if len(shapes) > 1 or any(len(shape) > 1 for shape in shapes):
            raise ValueError(
                f"y0, params and t0 have columns of shapes {sorted(shapes)}; "
                "each needs one value for each system, or one for all"
            )
        values = self._start.compute(self._tape, given, start, NUMBERS)
        if params is not None and type(params) is not dict:
            self._check_derived(host_doubles("params", params), values)
        library = common_library((("y0", y0), ("params", params)))
        with library.scope():
            y0, params = (library.from_numpy(self._rows(kind, values)) for kind in ARGUMENTS)
        return y0, params

    def _rows(self, kind: str, values: Mapping[Leaf, Any]) -> Array:
        columns = [values[leaf] for leaf in self._leaves(kind)]
        rows = np.empty((*np.broadcast_shapes(*set(map(np.shape, columns))), len(columns)))
        for position, column in enumerate(columns):
            rows[..., position] = column
        return rows

    def _sources(self, kind: str, given: Any) -> Iterator[Source]:
        """What the caller's y0 or params sets."""
        what, leaves = ARGUMENTS[kind], self._leaves(kind)
        if type(given) is dict:
            for name, column in given.items():
                yield Source(self._target(what, name), host_doubles(f"{what}[{name!r}]", column))
        elif given is not None:
            rows = np.atleast_1d(host_doubles(what, given))
            if rows.ndim > 2 or rows.shape[-1] != len(leaves):
                raise ValueError(
                    f"{what} has shape {rows.shape}; it needs ({len(leaves)},) or "
                    f"(systems, {len(leaves)}), or to be a dict by name"
                )
            for leaf in leaves:
                if kind == "state" or not self._start.sources[leaf].expressions:
                    yield Source(Target(leaf), rows[..., leaf.position])

    def _target(self, what: str, name: str) -> Target:
        if name in self._start.targets:
            return self._start.targets[name]
        if name in self._quantities:
            raise ValueError(f"{what} has the name {name!r}, which the model computes")
        known = ", ".join(self._start.targets) or "none"
        raise ValueError(f"{what} has the name {name!r}; the model's names are {known}")

    def _check_derived(self, rows: Array, values: Mapping[Leaf, Any]) -> None:
        """A whole row cannot say whether it means to replace an initial assignment."""
        assert self.params is not None
        for leaf in self._leaves("param"):
            if self._start.sources[leaf].expressions:
                column = np.atleast_1d(rows)[..., leaf.position]
                kept = np.isclose(column, self.params[leaf.position], ROUNDING, 0, equal_nan=True)
                if not np.all(kept | np.isclose(column, values[leaf], ROUNDING, 0)):
                    raise ValueError(
                        f"params changes {self._start.name_of(leaf)}, which the model computes "
                        "at t0; to replace that, give params as a dict by name"
                    )

    def _computed_at_start(self) -> list[tuple[str, int]]:
        leaves = (leaf for leaf, source in self._start.sources.items() if source.expressions)
        return sorted((ARGUMENTS[kind], position) for kind, position in leaves)

    def _start_source(self) -> str:
        graph = Graph(self.n_states + self.n_params, self.n_params)
        sources = self._start.sources
        given = {
            leaf: Source(source.target, leaf_of(graph, leaf))
            for leaf, source in sources.items()
            if not source.expressions
        }
        values = self._start.compute(self._tape, given, graph.time(), graph)
        for index, leaf in enumerate(self._leaves("state") + self._leaves("param")):
            graph.set_derivative(index, values[leaf])
        return Model.from_graph(graph).to_c()

    def _extra_columns(self, scheduled_params: Sequence[int]) -> list[int]:
        for name in self._sizes.intersection(self._names["param"][k] for k in scheduled_params):
            raise ValueError(
                f"the schedule changes the size of {name!r}, which would not keep its species' "
                "amounts; change it with an event in the SBML model"
            )
        changing = dict.fromkeys([*self._event_params, *scheduled_params])
        return [self._quantity_index(self._names["param"][position]) for position in changing]

    def _review(self, result: Result) -> None:
        if self._first_constraint == self.n_roots or "events" not in result._outputs:
            return
        broken = (result._host(result.event_roots) >= self._first_constraint).any(axis=1)
        if broken.any():
            warnings.warn(
                f"{broken.sum()} of {len(result)} systems broke a constraint of the SBML model, "
                f"such as system {broken.argmax()}; .events(i) tells when",
                ConstraintWarning,
                stacklevel=3,
            )

    def _read(self, result: Result, name: str) -> Array:
        if name not in self._quantities or self._quantity_index(name) in result.columns:
            return super()._read(result, name)
        host = result._host

        def column(leaf: Leaf) -> Array:
            if leaf == TIME:
                return host(result.t)
            source = self._start.name_of(leaf)
            stored = result._stored(self._quantity_index(source))
            if stored is not None:
                return host(stored)
            if leaf.kind == "state":
                raise KeyError(f"the result holds neither {name} nor {source}; see solve's columns")
            return host(result.params[..., leaf.position])[..., None]

        values = self._tape.evaluate(self._quantities[name], column, NUMBERS)
        # A state is NaN only at times that were not reached; an observable may be so anywhere.
        state = next((x for x in result.columns if x < self.n_states), None)
        with result._library.scope():
            probe = result.y if state is None else result[state][:, :, None]
            reached = ~np.isnan(host(probe)).all(axis=2)
            return result._library.from_numpy(np.where(reached, values, np.nan))
