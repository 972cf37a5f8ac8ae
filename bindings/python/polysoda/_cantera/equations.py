"""The equations of an adiabatic ideal-gas reactor.

Values are made when they are first needed and added up at once, so that few are alive together.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .._graph import Graph
from . import rates, thermo
from .mechanism import (
    GAS_CONSTANT,
    Amounts,
    Chebyshev,
    Falloff,
    Mechanism,
    Plog,
    Reaction,
    Step,
    ThirdBody,
)

LARGEST_LOG_RATIO = 690.0  # of reverse to forward rate constant, as in Cantera


def _product(graph: Graph, factor: Callable[[int], Any], orders: Amounts) -> Any:
    """A power that is not whole counts as 0 at and below 0, as in Cantera."""
    total: Any = 1.0
    for k, order in orders:
        x = factor(k)
        whole = order >= 0 and float(order).is_integer()
        total = total * (x**order if whole else graph.select(x > 0.0, x**order, 0.0))
    return total


def _changes(step: Step) -> Amounts:
    net: defaultdict[int, float] = defaultdict(float, step.products)
    for k, count in step.reactants:
        net[k] -= count
    return tuple((k, count) for k, count in net.items() if count)


def _by_step(reactions: Sequence[Reaction]) -> list[tuple[Step, list[Reaction]]]:
    """In an order that keeps the steps of each rare species together."""
    groups: defaultdict[Step, list[Reaction]] = defaultdict(list)
    for reaction in reactions:
        groups[reaction.step].append(reaction)
    uses = Counter(k for step in groups for k, _ in step.reactants + step.products)

    def rarest_first(step: Step) -> list[tuple[int, int]]:
        return sorted((uses[k], k) for k, _ in step.reactants + step.products)

    return [(step, groups[step]) for step in sorted(groups, key=rarest_first)]


class Gas:
    """The mixture in a graph whose states are the mass fractions and then T."""

    def __init__(self, graph: Graph, mechanism: Mechanism, fixed_volume: bool) -> None:
        self.graph, self.species = graph, mechanism.species
        self.potentials = thermo.Potentials(mechanism, GAS_CONSTANT)
        self.t = thermo.Temperature(graph.state(len(self.species)))
        self.moles = self._held(sum(map(self._moles_of, range(len(self.species)))))
        if fixed_volume:
            self.density = graph.param(0)
            self.total = self.density * self.moles
            self.log_pressure = np.log(GAS_CONSTANT * self.total) + self.t.log
        else:
            self.total = graph.param(0) / GAS_CONSTANT * self.t.inverse
            self.density = self.total / self.moles
            self.log_pressure = np.log(graph.param(0))

    def _held(self, value: Any) -> Any:
        """Sums over the major species change slowly, and would fill the Newton matrix."""
        return self.graph.apply("hold", value)

    def _moles_of(self, k: int) -> Any:
        """For each kilogram of the mixture."""
        return self.graph.state(k) / self.species[k].weight

    def _concentration(self, k: int) -> Any:
        return self.density * self._moles_of(k)

    def _colliders(self, third_body: ThirdBody) -> Any:
        """A collider that stands alone may be a radical, which is too fast to hold."""
        default, efficiencies = third_body
        extra = sum((x - default) * self._moles_of(k) for k, x in efficiencies if x != default)
        return default * self.total + self.density * (self._held(extra) if default else extra)

    def _rate_constant(self, reaction: Reaction) -> Any:
        rate = reaction.rate
        colliders = self._colliders(reaction.third_body) if reaction.third_body else 1.0
        if isinstance(rate, Falloff):
            return rates.falloff(self.t, rate, colliders)
        if isinstance(rate, Plog):
            return colliders * rates.plog(self.t, rate, self.log_pressure)
        if isinstance(rate, Chebyshev):
            return colliders * rates.chebyshev(self.t, rate, self.log_pressure)
        return colliders * rates.arrhenius(self.t, rate)

    def _driving_force(self, step: Step) -> Any:
        """The net rate of progress over the forward rate constant."""
        graph, potentials = self.graph, self.potentials
        forward = _product(graph, self._concentration, step.orders)
        if not step.reversible:
            return forward
        if not potentials.can_share(step):
            log_ratio = sum(
                count * thermo.piecewise(self.t, potentials.plain[k], thermo.gibbs)
                for k, count in _changes(step)
            )
            ratio = np.exp(np.fmin(log_ratio, LARGEST_LOG_RATIO))
            return forward - ratio * _product(graph, self._concentration, step.products)

        def exponential(k: int) -> Any:
            return np.exp(thermo.piecewise(self.t, potentials.centred[k], thermo.gibbs))

        def activity(k: int) -> Any:
            return self._concentration(k) * exponential(k)

        gap = _product(graph, activity, step.reactants) - _product(graph, activity, step.products)
        for k, count in step.reactants:
            gap = gap * (1.0 / exponential(k)) ** count
        return gap

    def production(self, reactions: Sequence[Reaction]) -> list[Any]:
        """Of each species, in kmol / (m^3 s)."""
        totals: list[Any] = [0.0] * len(self.species)
        for step, group in _by_step(reactions):
            constant = sum(each.multiplier * self._rate_constant(each) for each in group)
            progress = constant * self._driving_force(step)
            for k, count in _changes(step):
                totals[k] = totals[k] + count * progress
        return totals


def set_equations(graph: Graph, mechanism: Mechanism, fixed_volume: bool) -> None:
    """The graph's first parameter is the density at fixed volume, and else the pressure."""
    gas = Gas(graph, mechanism, fixed_volume)
    production = gas.production(mechanism.reactions)
    volume = 1.0 / gas.density
    heat: Any = 0.0
    capacity: Any = 0.0
    for k, species in enumerate(mechanism.species):
        change = production[k] * (species.weight * volume)
        graph.set_derivative(k, change)
        molar = thermo.at_constant_volume(species) if fixed_volume else species
        specific = thermo.scaled(molar, 1.0 / species.weight)
        heat = heat - change * thermo.piecewise(gas.t, specific, thermo.enthalpy)
        capacity = capacity + graph.state(k) * thermo.piecewise(
            gas.t, specific, thermo.heat_capacity
        )
    graph.set_derivative(len(mechanism.species), heat / capacity)
