"""The values at t0: the file's, the caller's, and those that follow from them."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

from .description import Species
from .equations import Equations
from .layout import concentration_name
from .mathml import in_order
from .tape import TIME, Arithmetic, Leaf, Tape


class Target(NamedTuple):
    """Where a named value goes, and how it gets into the units of its slot."""

    leaf: Leaf
    operation: str = ""  # "*" or "/", by size
    size: int = 0  # an expression's id


class Source(NamedTuple):
    """Either a value or an expression's id; neither, if the file gives no value."""

    target: Target
    value: Any = None
    formula: int = 0

    @property
    def expressions(self) -> list[int]:
        return [node for node in (self.formula, self.target.size) if node]


class Start:
    def __init__(self, equations: Equations) -> None:
        self.targets: dict[str, Target] = {}
        self.sources: dict[Leaf, Source] = {}
        described, layout = equations.described, equations.layout
        self._names = layout.names
        self.sources[Leaf("state", 0)] = Source(Target(Leaf("state", 0)), 0.0)  # if it has none
        for name, slot in layout.slots.items():
            variable = described.variables[name]
            in_formulas = in_file = self.targets[name] = Target(slot.leaf)
            self.targets[slot.name] = in_formulas
            if isinstance(variable, Species):
                self._add_species(variable, slot.leaf, equations.values[variable.compartment].id)
                if variable.value is not None:
                    given_as = concentration_name(name) if variable.value_is_concentration else name
                    in_file = self.targets[given_as]
            self.sources[slot.leaf] = Source(in_file, variable.value)
            if name in described.initial_assignments:
                formula = equations.translate(described.initial_assignments[name])
                self.sources[slot.leaf] = Source(in_formulas, formula=formula.id)
        for compartment, leaf in layout.first_sizes.items():
            self.sources[leaf] = Source(Target(leaf), formula=equations.values[compartment].id)

    def _add_species(self, species: Species, leaf: Leaf, size: int) -> None:
        amount = concentration = Target(leaf)
        if species.means_concentration:
            amount = Target(leaf, "/", size)
        elif species.has_size:
            concentration = Target(leaf, "*", size)
        self.targets |= {species.id: amount, concentration_name(species.id): concentration}

    def name_of(self, leaf: Leaf) -> str:
        return "time" if leaf == TIME else self._names[leaf.kind][leaf.position]

    def compute(
        self, tape: Tape, given: Mapping[Leaf, Source], t0: Any, arithmetic: Arithmetic
    ) -> dict[Leaf, Any]:
        """What every slot holds. A given value replaces the file's, or its initial assignment."""
        sources = {**self.sources, **given}
        derived = {self.name_of(x): x for x, source in sources.items() if source.expressions}
        values = {TIME: t0}
        for leaf, source in sources.items():
            values[leaf] = math.nan if source.value is None else source.value
        needs = {
            name: [self.name_of(x) for x in tape.leaves(sources[leaf].expressions) if x != TIME]
            for name, leaf in derived.items()
        }
        for name in in_order(needs, "initial assignments"):
            (leaf, operation, size), _, formula = sources[derived[name]]
            if formula:
                values[leaf] = tape.evaluate(formula, values.__getitem__, arithmetic)
            if size:
                factor = tape.evaluate(size, values.__getitem__, arithmetic)
                values[leaf] = arithmetic.apply(operation, values[leaf], factor)
        del values[TIME]
        return values
