"""Copies a Cantera phase into a Mechanism, and refuses what that cannot hold."""

from __future__ import annotations

import math
import os
from collections.abc import Mapping
from typing import Any

from .mechanism import (
    GAS_CONSTANT,
    Amounts,
    Arrhenius,
    Chebyshev,
    Falloff,
    Mechanism,
    Plog,
    Reaction,
    Species,
    Step,
    ThirdBody,
)

FALLOFF_SHAPES = ("Lindemann", "Troe", "SRI")


def load(source: Any, phase: str | None) -> Any:
    """A cantera.Solution, from itself or from a file's name."""
    try:
        import cantera
    except ImportError as error:
        raise ImportError("from_cantera needs Cantera: pip install 'polysoda[cantera]'") from error
    if isinstance(source, cantera.ThermoPhase):
        if phase is not None:
            raise ValueError("phase applies only to a file, not to a Solution")
        return source
    if not isinstance(source, (str, os.PathLike)):
        raise ValueError(f"{source!r} is neither a file's name nor a cantera.Solution")  # noqa: TRY004
    try:
        return cantera.Solution(os.fspath(source), phase or "", transport_model=None)
    except cantera.CanteraError as error:
        message = str(error).strip("* \n")
        raise ValueError(f"Cantera cannot read {source}: {message}") from None


def read(gas: Any) -> Mechanism:
    if gas.thermo_model != "ideal-gas":
        raise ValueError(f"the phase's thermo model is {gas.thermo_model}; only ideal-gas is read")
    kinetics = getattr(gas, "kinetics_model", "none")
    if kinetics not in ("bulk", "gas", "none"):
        raise ValueError(f"the phase's kinetics model is {kinetics}; only gas kinetics is read")
    places = {name: index for index, name in enumerate(gas.species_names)}
    reactions = [] if kinetics == "none" else gas.reactions()
    return Mechanism(
        tuple(map(_species, gas.species(), gas.molecular_weights.tolist())),
        tuple(_reaction(each, places, gas.multiplier(i)) for i, each in enumerate(reactions)),
        gas.reference_pressure,
    )


def _species(species: Any, weight: float) -> Species:
    model = species.thermo.input_data.get("model", type(species.thermo).__name__)
    if model not in ("NASA7", "NASA9"):
        raise ValueError(
            f"species {species.name} has {model} thermo; only NASA7 and NASA9 are read"
        )
    values = species.thermo.coeffs.tolist()
    if model == "NASA7":
        bounds = [values[0]]
        ranges = [(0.0, 0.0, *values[8:15]), (0.0, 0.0, *values[1:8])]
    else:
        # Each zone is two temperatures and nine coefficients. A bound belongs to the zone above.
        zones = [values[start : start + 11] for start in range(1, len(values), 11)]
        bounds = [math.nextafter(zone[0], 0.0) for zone in zones[1:]]
        ranges = [tuple(zone[2:]) for zone in zones]
    return Species(species.name, weight, dict(species.composition), tuple(bounds), tuple(ranges))


def _amounts(values: Mapping[str, float], places: Mapping[str, int]) -> Amounts:
    # A file may let orders and efficiencies name species that the phase lacks.
    return tuple(sorted((places[name], x) for name, x in values.items() if name in places))


def _reaction(reaction: Any, places: Mapping[str, int], multiplier: float) -> Reaction:
    step = Step(
        _amounts(reaction.reactants, places),
        _amounts(reaction.products, places),
        _amounts({**reaction.reactants, **reaction.orders}, places),
        reaction.reversible,
    )
    rate = _rate(reaction)
    collider = reaction.third_body
    third_body = None
    if collider is not None and (collider.mass_action or isinstance(rate, Falloff)):
        third_body = ThirdBody(collider.default_efficiency, _amounts(collider.efficiencies, places))
    return Reaction(step, rate, third_body, multiplier)


def _arrhenius(rate: Any) -> Arrhenius:
    activation = rate.activation_energy / GAS_CONSTANT
    return Arrhenius(rate.pre_exponential_factor, rate.temperature_exponent, activation)


def _rate(reaction: Any) -> Arrhenius | Falloff | Plog | Chebyshev:
    rate = reaction.rate
    kind = rate.sub_type or rate.type
    if kind == "Arrhenius":
        return _arrhenius(rate)
    if kind in FALLOFF_SHAPES:
        low, high = _arrhenius(rate.low_rate), _arrhenius(rate.high_rate)
        coefficients = tuple(rate.falloff_coeffs.tolist())
        return Falloff(low, high, kind, coefficients, rate.chemically_activated)
    if kind == "pressure-dependent-Arrhenius":
        pressures = sorted({pressure for pressure, _ in rate.rates})
        levels = [[_arrhenius(k) for at, k in rate.rates if at == level] for level in pressures]
        return Plog(tuple(pressures), tuple(map(tuple, levels)))
    if kind == "Chebyshev":
        rows = tuple(map(tuple, rate.data.tolist()))
        return Chebyshev(tuple(rate.temperature_range), tuple(rate.pressure_range), rows)
    raise ValueError(
        f"reaction {reaction.equation} has a {kind} rate; only Arrhenius, three-body, Lindemann, "
        "Troe, SRI, PLOG and Chebyshev rates are read"
    )
