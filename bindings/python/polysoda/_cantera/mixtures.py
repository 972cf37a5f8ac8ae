"""Compositions by name, and mixtures of a fuel and an oxidizer."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._arrays import host_doubles
from .._labels import by_name
from .mechanism import Species

Composition: TypeAlias = "str | Mapping[str, float] | ArrayLike"
Doubles: TypeAlias = NDArray[np.float64]

# Atoms of oxygen that an atom takes when it burns to CO2, H2O or SO2.
OXYGEN_DEMAND = {"C": 2.0, "H": 0.5, "S": 2.0, "O": -1.0}
# A name may itself hold commas, as in C4H6-1,3.
PART = r"\s*([^\s:]+)\s*:\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)\s*(?:,|$|(?<=\s))"


def _parsed(what: str, text: str) -> dict[str, float]:
    if ":" not in text:
        return {text.strip(): 1.0}
    parts = re.findall(PART, text)
    if re.sub(PART, "", text).strip() or len(dict(parts)) != len(parts):
        raise ValueError(f'{what} is {text!r}; name each species once, as in "O2:1, N2:3.76"')
    return {name: float(amount) for name, amount in parts}


def mole_fractions(what: str, composition: Composition, species: Sequence[Species]) -> Doubles:
    names = [each.name for each in species]
    given = _parsed(what, composition) if isinstance(composition, str) else composition
    amounts = by_name(given, names)
    if not isinstance(amounts, dict):
        if np.shape(amounts) != (len(names),):
            raise ValueError(
                f"{what} must be a string, a dict of moles, or one number for each of the "
                f"{len(names)} species, not {amounts!r}"
            )
        amounts = dict(zip(names, amounts))
    for name in amounts.keys() - names:
        raise ValueError(f"{what} names {name!r}, which is not a species of this mechanism")
    moles = host_doubles(what, [amounts.get(name, 0.0) for name in names])
    if not (np.all(moles >= 0) and 0 < moles.sum() < np.inf):
        raise ValueError(f"{what} is {composition!r}; its amounts must be >= 0, and not all 0")
    return np.asarray(moles / moles.sum())


def blend(fuel: Doubles, oxidizer: Doubles, phi: Doubles, species: Sequence[Species]) -> Doubles:
    """Moles, with phi times the fuel for each mole of oxidizer that would burn completely."""
    demand = [sum(OXYGEN_DEMAND.get(e, 0.0) * n for e, n in s.atoms.items()) for s in species]
    needed, offered = fuel @ demand, -oxidizer @ demand
    if needed <= 0 or offered <= 0:
        raise ValueError("the fuel must need oxygen, and the oxidizer must have some to spare")
    return np.asarray(np.outer(phi * offered, fuel) + needed * oxidizer)
