"""The value and the rate of change of each id, as expressions of t, y and p."""

from __future__ import annotations

import operator
from functools import reduce
from typing import cast

from .._expressions import Expr
from .._graph import Graph
from .description import Description, Formula, Species, Term
from .layout import Layout, as_concentration, concentration_name
from .mathml import Translator, in_order
from .tape import TIME, Leaf


def leaf_of(graph: Graph, leaf: Leaf) -> Expr:
    return graph.time() if leaf == TIME else cast(Expr, getattr(graph, leaf.kind)(leaf.position))


def _key(term: Term) -> str:
    return _rate_key(term.name) if term.kind == "rateOf" else term.name


def _rate_key(name: str) -> str:
    return f"rateOf({name})"


def _keys(*formulas: Formula) -> list[str]:
    terms = (term for formula in formulas for term in formula.terms)
    return [_key(term) for term in terms if term.kind in ("name", "rateOf")]


class Equations:
    """at_start gives those that hold at t0, where each compartment has its first size."""

    def __init__(
        self, described: Description, layout: Layout, translator: Translator, at_start: bool = False
    ) -> None:
        self.graph = translator.graph
        self.described, self.layout = described, layout
        self.values: dict[str, Expr] = {}  # what ids and rateOf mean in formulas
        self.derivatives: dict[Leaf, Expr] = {}
        self._translator, self._at_start = translator, at_start
        self._formulas = described.assignment_rules | described.kinetic_laws
        rates = {_rate_key(name): name for name in layout.slots}
        needs = {name: _keys(formula) for name, formula in self._formulas.items()}
        needs |= {name: self._compartment_that_dilutes(name) for name in layout.slots}
        needs |= {key: self._needed_for_rate(name) for key, name in rates.items()}
        for key in in_order(needs, "rules and kinetic laws"):
            if key in self._formulas:
                self.values[key] = self.translate(self._formulas[key])
            elif key in rates:
                self._add_rate(rates[key])
            else:
                self.values[key] = self.held(key) * self.dilution(key)

    def translate(self, formula: Formula) -> Expr:
        return self._translator.translate(formula, lambda term: self.values.get(_key(term)))

    def held(self, name: str) -> Expr:
        return leaf_of(self.graph, self.layout.slots[name].leaf)

    def _compartment_that_dilutes(self, name: str) -> list[str]:
        species = as_concentration(self.described.variables[name])
        return [species.compartment] if species and self.layout.slots[name].first_size else []

    def dilution(self, name: str) -> Expr:
        """An id's value over what its slot holds."""
        first_size = self.layout.slots[name].first_size
        if first_size is None or self._at_start:
            return self.graph.expr(1.0)
        (compartment,) = self._compartment_that_dilutes(name)
        return leaf_of(self.graph, first_size) / self.values[compartment]

    def _needed_for_rate(self, name: str) -> list[str]:
        variable, needs = self.described.variables[name], [name]
        if name in self.described.rate_rules:
            needs += _keys(self.described.rate_rules[name])
        elif isinstance(variable, Species):
            for flow in self.layout.flows.get(name, ()):
                needs += [flow.reaction, variable.conversion_factor, *_keys(flow.stoichiometry)]
            needs += [variable.compartment] * variable.means_concentration
        return needs + list(map(_rate_key, self._compartment_that_dilutes(name)))

    def _add_rate(self, name: str) -> None:
        slot, rate = self.layout.slots[name], self.graph.expr(0.0)
        if name in self.described.rate_rules:
            rate = self.derivatives[slot.leaf] = self.translate(self.described.rate_rules[name])
        elif name in self.layout.flows:
            species = cast(Species, self.described.variables[name])
            rate = self.derivatives[slot.leaf] = self._production(species)
        for compartment in self._compartment_that_dilutes(name):
            growth = self.values.get(_rate_key(compartment))
            if growth is None:  # SBML defines no rateOf through an assignment rule
                return
            thinning = self.values[name] * growth / self.values[compartment]
            rate = rate * self.dilution(name) - thinning
        self.values[_rate_key(name)] = rate

    def _production(self, species: Species) -> Expr:
        """The rate at which reactions change a species' slot."""
        terms = [
            flow.sign * self.translate(flow.stoichiometry) * self.values[flow.reaction]
            for flow in self.layout.flows[species.id]
        ]
        rate = reduce(operator.add, terms)
        if species.conversion_factor:
            factor = Term("name", species.conversion_factor)
            rate *= self.translate(Formula((factor,), f"the conversion factor of {species.id!r}"))
        if not species.means_concentration:
            return rate
        first_size = self.layout.slots[species.id].first_size
        if first_size is None or self._at_start:
            return rate / self.values[species.compartment]
        return rate / leaf_of(self.graph, first_size)

    def quantities(self) -> dict[str, Expr]:
        """All that a result can give, by name. A species' id is here always its amount."""
        found = {name: self.values[name] for name in self.described.kinetic_laws}
        for name, variable in self.described.variables.items():
            found[name] = value = self.values[name]
            if not isinstance(variable, Species):
                continue
            size, slot = self.values[variable.compartment], self.layout.slots.get(name)
            if not variable.means_concentration:
                found[concentration_name(name)] = value / size if variable.has_size else value
                continue
            found[concentration_name(name)], found[name] = value, value * size
            if slot and slot.first_size:
                found[slot.name] = self.held(name)
                found[name] = self.held(name) * leaf_of(self.graph, slot.first_size)
        for leaf in self.layout.first_sizes.values():
            found[self.layout.names["param"][leaf.position]] = leaf_of(self.graph, leaf)
        return found
