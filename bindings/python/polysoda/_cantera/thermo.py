"""NASA polynomials, and the Gibbs energies from which equilibrium constants are made."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .._expressions import Expr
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

    def evaluate(self, terms: Sequence[Any]) -> Any:
        """The terms multiply 1, T, ... T^5, and then ln T, 1 / T, ln T / T and 1 / T^2."""
        total: Any = 0.0
        for coefficient in reversed(terms[:6]):
            total = _add_product(coefficient, self.value, total)
        others = self.log, self.inverse, self.log * self.inverse, self.inverse * self.inverse
        for coefficient, factor in zip(terms[6:], others):
            total = _add_product(total, factor, coefficient)
        return total


def _add_product(total: Any, factor: Any, coefficient: Any) -> Any:
    """The graph would keep a product with 0, in case the factor is NaN."""
    is_zero = isinstance(coefficient, float) and coefficient == 0.0
    return total if is_zero else total + factor * coefficient


def heat_capacity(a: Sequence[float]) -> list[float]:
    """cp / R"""
    return [*a[2:7], 0.0, 0.0, a[1], 0.0, a[0]]


def enthalpy(a: Sequence[float]) -> list[float]:
    """h / R"""
    return [a[7], a[2], a[3] / 2, a[4] / 3, a[5] / 4, a[6] / 5, a[1], -a[0], 0.0, 0.0]


def gibbs(a: Sequence[float]) -> list[float]:
    """g / (R T)"""
    powers = [a[2] - a[8], -a[3] / 2, -a[4] / 6, -a[5] / 12, -a[6] / 20, 0.0]
    return [*powers, -a[2], a[7] + a[1], a[1], -a[0] / 2]


def piecewise(
    t: Temperature, species: Species, function: Callable[[Sequence[float]], list[float]]
) -> Any:
    """Chooses the coefficients and not the results, so that only one range is evaluated."""
    select = t.value.graph.select if isinstance(t.value, Expr) else np.where
    terms: list[Any] = function(species.ranges[0])
    for bound, coefficients in zip(species.bounds, species.ranges[1:]):
        above = t.value > bound
        terms = [
            old if isinstance(old, float) and old == new else select(above, new, old)
            for new, old in zip(function(coefficients), terms)
        ]
    return t.evaluate(terms)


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
