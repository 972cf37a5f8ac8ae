"""What an SBML file says, as plain data."""

from __future__ import annotations

import dataclasses
from typing import NamedTuple


class Term(NamedTuple):
    """A step of a formula. It takes its operands from the values of the steps before it."""

    kind: str  # "number", "name", "time", "rateOf", "call" or "operator"
    name: str = ""
    arity: int = 0
    value: float = 0.0


class Formula(NamedTuple):
    terms: tuple[Term, ...]  # in postfix order, so that no depth needs recursion
    where: str  # for messages


class Function(NamedTuple):
    arguments: tuple[str, ...]
    body: Formula


@dataclasses.dataclass(frozen=True)
class Variable:
    """A compartment, parameter, species or stoichiometry. A local parameter's id is reaction.id."""

    id: str
    value: float | None
    constant: bool


@dataclasses.dataclass(frozen=True)
class Species(Variable):
    compartment: str
    has_size: bool  # of its compartment
    value_is_concentration: bool
    means_concentration: bool  # in formulas
    boundary: bool
    conversion_factor: str


class Flow(NamedTuple):
    """One side of a reaction's effect on one species."""

    species: str
    reaction: str
    sign: int
    stoichiometry: Formula


class Event(NamedTuple):
    name: str
    trigger: Formula
    fires_at_start: bool
    persistent: bool
    uses_trigger_values: bool
    delay: Formula | None
    assignments: dict[str, Formula]


@dataclasses.dataclass
class Description:
    variables: dict[str, Variable] = dataclasses.field(default_factory=dict)
    functions: dict[str, Function] = dataclasses.field(default_factory=dict)
    kinetic_laws: dict[str, Formula] = dataclasses.field(default_factory=dict)
    flows: list[Flow] = dataclasses.field(default_factory=list)
    assignment_rules: dict[str, Formula] = dataclasses.field(default_factory=dict)
    rate_rules: dict[str, Formula] = dataclasses.field(default_factory=dict)
    initial_assignments: dict[str, Formula] = dataclasses.field(default_factory=dict)
    events: list[Event] = dataclasses.field(default_factory=list)
    constraints: list[Formula] = dataclasses.field(default_factory=list)


def unsupported(feature: str, where: str) -> ValueError:
    return ValueError(f"SBML {feature} are not supported, and there is one in {where}")
