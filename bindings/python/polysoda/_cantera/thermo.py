"""NASA polynomials, and the Gibbs energies from which equilibrium constants are made."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .._expressions import Expr, Operand
from .mechanism import Amounts, Mechanism, Species, Step

# Products of the species' exponentials must stay within e^LARGEST_EXPONENT at these temperatures,
# which leaves room for concentrations and rate constants.
TEMPERATURES = np.geomspace(100.0, 10_000.0, 25)
LARGEST_EXPONENT = 600.0


class Temperature:
    """T, and the functions of it that everything shares: expressions, or arrays."""

    def __init__(self, value: Any) -> None:
        self.value = value
        self.inverse = 1.0 / value
        self.log = np.log(value)

    def series(self, start: Operand, powers: Sequence[float]) -> Any:
        """start + powers[0] T + powers[1] T^2 + ..."""
        total: Any = 0.0
        for coefficient in reversed(powers):
            total = self.value * (total + coefficient)
        return total + start


def heat_capacity(t: Temperature, a: Sequence[float]) -> Any:
    """cp / R"""
    return t.series(a[2] + t.inverse * (a[1] + a[0] * t.inverse), a[3:7])


def enthalpy(t: Temperature, a: Sequence[float]) -> Any:
    """h / R"""
    powers = [a[2], a[3] / 2, a[4] / 3, a[5] / 4, a[6] / 5]
    return t.series(a[7] - a[0] * t.inverse + a[1] * t.log, powers)


def gibbs(t: Temperature, a: Sequence[float]) -> Any:
    """g / (R T)"""
    start = a[2] - a[8] + t.inverse * (a[7] + a[1] + a[1] * t.log - a[0] / 2 * t.inverse)
    return t.series(start - a[2] * t.log, [-a[3] / 2, -a[4] / 6, -a[5] / 12, -a[6] / 20])


def piecewise(
    t: Temperature, species: Species, function: Callable[[Temperature, Sequence[float]], Any]
) -> Any:
    select = t.value.graph.select if isinstance(t.value, Expr) else np.where
    value = function(t, species.ranges[0])
    for bound, coefficients in zip(species.bounds, species.ranges[1:]):
        value = select(t.value > bound, function(t, coefficients), value)
    return value


def _adjusted(species: Species, changes: Sequence[float]) -> Species:
    return species._replace(
        ranges=tuple(tuple(np.add(a, changes).tolist()) for a in species.ranges)
    )


def scaled(species: Species, factor: float) -> Species:
    return species._replace(ranges=tuple(tuple(factor * x for x in a) for a in species.ranges))


def at_constant_volume(species: Species) -> Species:
    """One whose heat capacity and enthalpy are this one's cv and internal energy."""
    return _adjusted(species, [0, 0, -1, 0, 0, 0, 0, 0, 0])


class Potentials:
    """Species whose gibbs is ln E, where the product of (concentration E)^nu is 1 at equilibrium.

    One exponential for each species then serves all reactions. To keep those in range, the
    centred ones leave out a potential for each atom, which a balanced reaction does not notice.
    """

    def __init__(self, mechanism: Mechanism, gas_constant: float) -> None:
        # ln(R T / p0) turns a concentration into a partial pressure.
        entropy = -1.0 - math.log(gas_constant / mechanism.reference_pressure)
        change = [0, 0, -1, 0, 0, 0, 0, 0, entropy]
        self.plain = [_adjusted(species, change) for species in mechanism.species]
        elements = sorted({element for species in self.plain for element in species.atoms})
        self._atoms = np.array([[s.atoms.get(e, 0.0) for e in elements] for s in self.plain])
        constants = np.array([species.ranges[0][7:] for species in self.plain])
        # Rounded, so that the model does not depend on the last bits of a least-squares solver.
        shifts = self._atoms @ np.linalg.lstsq(self._atoms, constants, rcond=None)[0].round()
        self.centred = [_adjusted(s, [0] * 7 + list(-x)) for s, x in zip(self.plain, shifts)]
        grid = Temperature(TEMPERATURES)
        self._logs = np.array([piecewise(grid, species, gibbs) for species in self.centred])

    def _worst_product(self, side: Amounts) -> float:
        terms = np.array([count * self._logs[k] for k, count in side])
        return float(max(terms.clip(min=0).sum(axis=0).max(), -terms.clip(max=0).sum(axis=0).min()))

    def can_share(self, step: Step) -> bool:
        """Whether the step's reverse rate may be made from the centred exponentials."""
        sides = step.reactants, step.products
        before, after = (sum(count * self._atoms[k] for k, count in side) for side in sides)
        return (
            step.orders == step.reactants
            and all(float(count).is_integer() for side in sides for _, count in side)
            and np.array_equal(before, after)
            and max(map(self._worst_product, sides)) < LARGEST_EXPONENT
        )
