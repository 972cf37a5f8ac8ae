"""A mechanism as plain data, in Cantera's units: kmol, m, s, K and Pa."""

from __future__ import annotations

from typing import NamedTuple

GAS_CONSTANT = 8314.46261815324  # J / (kmol K)

Amounts = tuple[tuple[int, float], ...]  # a number for each of some species, by rising index


class Species(NamedTuple):
    name: str
    weight: float
    atoms: dict[str, float]
    bounds: tuple[float, ...]  # the temperatures above which each later range applies
    ranges: tuple[tuple[float, ...], ...]  # nine NASA coefficients each


class Arrhenius(NamedTuple):
    """factor T^exponent exp(-activation / T)"""

    factor: float
    exponent: float
    activation: float


class Falloff(NamedTuple):
    low: Arrhenius
    high: Arrhenius
    shape: str  # "Lindemann", "Troe" or "SRI"
    coefficients: tuple[float, ...]
    chemically_activated: bool


class Plog(NamedTuple):
    pressures: tuple[float, ...]  # rising
    rates: tuple[tuple[Arrhenius, ...], ...]  # to be added, at each pressure


class Chebyshev(NamedTuple):
    temperatures: tuple[float, float]
    pressures: tuple[float, float]
    coefficients: tuple[tuple[float, ...], ...]  # a row for each degree in temperature


class ThirdBody(NamedTuple):
    default: float
    efficiencies: Amounts


class Step(NamedTuple):
    """What a reaction does. Duplicates, and reactions with other colliders, share one."""

    reactants: Amounts
    products: Amounts
    orders: Amounts  # of the forward rate
    reversible: bool


class Reaction(NamedTuple):
    step: Step
    rate: Arrhenius | Falloff | Plog | Chebyshev
    third_body: ThirdBody | None
    multiplier: float


class Mechanism(NamedTuple):
    species: tuple[Species, ...]
    reactions: tuple[Reaction, ...]
    reference_pressure: float
