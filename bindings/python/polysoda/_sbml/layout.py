"""Decides where each variable is kept, and in which units."""

from __future__ import annotations

from collections.abc import Collection
from typing import NamedTuple

from .description import Description, Flow, Species, Variable
from .tape import Leaf

PLACEHOLDER = "(no state)"  # the solver needs one


class Slot(NamedTuple):
    leaf: Leaf
    name: str
    # For a concentration in a compartment that changes: the size at t0. The slot then holds
    # amount / that size, which dilution leaves alone and which is on the scale of the formulas.
    first_size: Leaf | None = None


def concentration_name(species: str) -> str:
    return f"[{species}]"


def as_concentration(variable: Variable) -> Species | None:
    """The variable, if it is a species whose id stands for its concentration in formulas."""
    return variable if isinstance(variable, Species) and variable.means_concentration else None


class Layout:
    """What has a derivative is a state, and the rest is a parameter, unless a rule defines it."""

    def __init__(self, described: Description) -> None:
        self.names: dict[str, list[str]] = {"state": [], "param": []}
        self.slots: dict[str, Slot] = {}
        self.first_sizes: dict[str, Leaf] = {}
        self.flows = _flows_by_species(described)
        self.event_targets = {name for event in described.events for name in event.assignments}
        _check_targets(described, self.flows)
        self._changing = {*described.assignment_rules, *described.rate_rules, *self.event_targets}
        for name, variable in described.variables.items():
            if name not in described.assignment_rules:
                self.slots[name] = self._slot(variable, name in described.rate_rules)
        if not self.names["state"]:
            self._append("state", PLACEHOLDER)

    def _append(self, kind: str, name: str) -> Leaf:
        self.names[kind].append(name)
        return Leaf(kind, len(self.names[kind]) - 1)

    def _slot(self, variable: Variable, has_rate_rule: bool) -> Slot:
        name, first_size = variable.id, None
        if species := as_concentration(variable):
            name, compartment = concentration_name(name), species.compartment
            if compartment in self._changing and not has_rate_rule:
                if compartment not in self.first_sizes:
                    self.first_sizes[compartment] = self._append("param", f"{compartment}(0)")
                name, first_size = f"{species.id}/{compartment}(0)", self.first_sizes[compartment]
        kind = "state" if has_rate_rule or variable.id in self.flows else "param"
        return Slot(self._append(kind, name), name, first_size)


def _flows_by_species(described: Description) -> dict[str, list[Flow]]:
    """Of the species that reactions change."""
    flows: dict[str, list[Flow]] = {}
    for flow in described.flows:
        species = described.variables.get(flow.species)
        if not isinstance(species, Species):
            raise ValueError(f"{flow.species!r} in {flow.reaction!r} is no species")  # noqa: TRY004
        if not species.boundary:
            flows.setdefault(flow.species, []).append(flow)
    return flows


def _check_targets(described: Description, flows: dict[str, list[Flow]]) -> None:
    """Refuses a file that says two things of one variable."""
    for name in described.kinetic_laws.keys() & described.variables.keys():
        raise ValueError(f"{name!r} has more than one definition")
    setters: dict[str, Collection[str]] = {
        "an assignment rule": described.assignment_rules,
        "a rate rule": described.rate_rules,
        "a reaction": flows,
        "an event": {name: None for event in described.events for name in event.assignments},
        "an initial assignment": described.initial_assignments,
    }
    for what, targets in setters.items():
        for name in targets:
            if name not in described.variables:
                raise ValueError(f"{what} sets {name!r}, which is no variable of the model")
            if described.variables[name].constant and targets is not described.initial_assignments:
                raise ValueError(f"{what} changes {name!r}, which is constant")
            if name in described.assignment_rules and targets is not described.assignment_rules:
                raise ValueError(f"both {what} and an assignment rule set {name!r}")
            if name in described.rate_rules and targets is flows:
                raise ValueError(f"both {what} and a rate rule change {name!r}")
