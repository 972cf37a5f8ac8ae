"""Rate constants as expressions, with as few exponentials and logarithms as will do."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from .._expressions import Expr
from .mechanism import Arrhenius, Chebyshev, Falloff, Plog
from .thermo import Temperature

TINY = 1e-300  # Cantera's floor under what it takes the logarithm of
LN_10 = math.log(10.0)
LARGEST_WHOLE_POWER = 4
COLDEST = 100.0  # exp(-T / T3) is 0 above this for the tiny T3 by which files switch a term off


def _exponent(t: Temperature, rate: Arrhenius) -> Any:
    return rate.exponent * t.log - rate.activation * t.inverse


def arrhenius(t: Temperature, rate: Arrhenius) -> Any:
    """Rates that differ only in their factor, or by a whole power of T, share an exponential."""
    if not float(rate.exponent).is_integer() or abs(rate.exponent) > LARGEST_WHOLE_POWER:
        return rate.factor * np.exp(_exponent(t, rate))
    power = (t.value if rate.exponent > 0 else t.inverse) ** abs(rate.exponent)
    return rate.factor * power * (np.exp(-rate.activation * t.inverse) if rate.activation else 1.0)


def _decay(t: Temperature, scale: float) -> Any:
    """exp(-T / scale)"""
    return 0.0 if 0.0 <= scale < COLDEST / 750 else np.exp(-1.0 / scale * t.value)


def _log(x: Any) -> Any:
    return np.log(np.fmax(x, TINY))


def _troe(t: Temperature, coefficients: Sequence[float], log10_ratio: Any) -> Any:
    a, t3, t1, t2 = (*coefficients, 0.0)[:4]
    terms = [share * _decay(t, scale) for share, scale in ((1.0 - a, t3), (a, t1)) if share]
    log_centre = _log(sum(terms) + (np.exp(-t2 * t.inverse) if t2 else 0.0))
    offset = log10_ratio - 0.4 - 0.67 / LN_10 * log_centre
    width = (0.75 - 1.27 / LN_10 * log_centre - 0.14 * offset) ** 2
    return np.exp(log_centre * width / (width + offset**2))


def _sri(t: Temperature, coefficients: Sequence[float], log10_ratio: Any) -> Any:
    a, b, c, d, e = (*coefficients, 1.0, 0.0)[:5]
    log_base = _log(a * np.exp(-b * t.inverse) + _decay(t, c))
    return d * np.exp(log_base / (1.0 + log10_ratio**2) + e * t.log)


def falloff(t: Temperature, rate: Falloff, colliders: Any) -> Any:
    low, high = rate.low, rate.high
    if low.factor == 0.0 or high.factor == 0.0:
        return 0.0
    quotient = Arrhenius(
        low.factor / high.factor, low.exponent - high.exponent, low.activation - high.activation
    )
    ratio = colliders * arrhenius(t, quotient)
    limit = arrhenius(t, low) if rate.chemically_activated else arrhenius(t, high) * ratio
    if rate.shape == "Lindemann":
        return limit / (1.0 + ratio)
    # Reactions with the same efficiencies share the logarithm.
    log_ratio = _log(colliders) + (math.log(quotient.factor) + _exponent(t, quotient))
    broadening = _troe if rate.shape == "Troe" else _sri
    log10_ratio = np.fmax(log_ratio, math.log(TINY)) / LN_10
    return limit / (1.0 + ratio) * broadening(t, rate.coefficients, log10_ratio)


def plog(t: Temperature, rate: Plog, log_pressure: Expr) -> Any:
    """Levels with one term blend their coefficients, which a fixed pressure does only once."""
    knots = [math.log(pressure) for pressure in rate.pressures]
    passed: list[Any] = [
        np.fmin(np.fmax((log_pressure - low) / (high - low), 0.0), 1.0)
        for low, high in itertools.pairwise(knots)
    ]
    log_factor: Any = 0.0
    exponent: Any = 0.0
    activation: Any = 0.0
    sums: Any = 0.0
    for terms, (before, after) in zip(rate.rates, itertools.pairwise([1.0, *passed, 0.0])):
        weight = before - after
        if len(terms) == 1 and terms[0].factor > 0.0:
            log_factor += weight * math.log(terms[0].factor)
            exponent += weight * terms[0].exponent
            activation += weight * terms[0].activation
        else:
            sums += weight * _log(sum(arrhenius(t, term) for term in terms))
    return np.exp(log_factor + _exponent(t, Arrhenius(1.0, exponent, activation)) + sums)


def _chebyshev_basis(x: Any, ends: Sequence[float], count: int) -> list[Any]:
    reduced = (2.0 * x - (ends[0] + ends[1])) / (ends[1] - ends[0])
    basis = [1.0, reduced]
    while len(basis) < count:
        basis.append(2.0 * reduced * basis[-1] - basis[-2])
    return basis


def chebyshev(t: Temperature, rate: Chebyshev, log_pressure: Expr) -> Any:
    rows = rate.coefficients
    in_t = _chebyshev_basis(t.inverse, [1.0 / x for x in rate.temperatures], len(rows))
    in_p = _chebyshev_basis(log_pressure, [math.log(x) for x in rate.pressures], len(rows[0]))
    weights = [sum(LN_10 * x * term for x, term in zip(row, in_p)) for row in rows]
    return np.exp(sum(weight * term for weight, term in zip(weights, in_t)))
