"""The model that Model.from_cantera gives."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from .._arrays import Array, host_doubles
from .._graph import Graph
from .._inputs import host_rows
from .._model import Model, ModelOptions, RootRule
from .._solve import solve
from . import mixtures, read
from .equations import set_equations
from .mechanism import GAS_CONSTANT, Mechanism
from .mixtures import Composition, Doubles

if TYPE_CHECKING:
    from typing_extensions import Unpack


def _checked(name: str, values: ArrayLike, may_be_zero: bool = False) -> Doubles:
    array = host_doubles(name, values)
    if not np.all(np.isfinite(array) & (array >= 0 if may_be_zero else array > 0)):
        raise ValueError(f"{name} must be finite and {'>=' if may_be_zero else '>'} 0")
    return array


def _free_name(name: str, taken: list[str]) -> str:
    """Tritium may be called T."""
    while name in taken:
        name += "_"
    return name


class Reactor(Model):
    """An adiabatic ideal-gas reactor: y is the mass fractions, then T in K.

    p is the pressure in Pa or, at constant volume, the density in kg/m^3. With ignition, a second
    parameter is the temperature at which a system stops.
    """

    def __init__(
        self, mechanism: Mechanism, constant: str, ignition: bool, **options: Unpack[ModelOptions]
    ) -> None:
        if constant not in ("pressure", "volume"):
            raise ValueError(f"constant is {constant!r}; use 'pressure' or 'volume'")
        self._mechanism, self.constant = mechanism, constant
        self._storage = options.get("storage")
        self._igniter: Reactor | None = None
        names = [species.name for species in mechanism.species]
        self.species_names = tuple(names)
        self.molecular_weights = np.array([species.weight for species in mechanism.species])
        graph = Graph(len(names) + 1, 2 if ignition else 1)
        set_equations(graph, mechanism, constant == "volume")
        param_names = ["density" if constant == "volume" else "pressure"]
        if ignition:
            graph.set_root(0, graph.state(len(names)) - graph.param(1))
            param_names.append("T_stop")
            options.setdefault("root_rules", RootRule("stop", direction=1))
        options.setdefault("state_names", [*names, _free_name("T", names)])
        options.setdefault("param_names", param_names)
        super().__init__(graph, {}, **options)

    @classmethod
    def _load(
        cls, source: Any, phase: str | None, constant: str, ignition: bool, options: ModelOptions
    ) -> Reactor:
        return cls(read.read(read.load(source, phase)), constant, ignition, **options)

    def mixture(
        self,
        T: ArrayLike,
        P: ArrayLike,
        X: Composition | None = None,
        *,
        phi: ArrayLike | None = None,
        fuel: Composition | None = None,
        oxidizer: Composition = "O2:1, N2:3.76",
    ) -> tuple[Doubles, Doubles]:
        """y0 and params, with a row for each T (K), P (Pa) and phi after they are broadcast.

        Give either the mole fractions X, or an equivalence ratio phi and a fuel. Compositions are
        in moles, as "CH4:9, C2H6:1", a dict or an array. params has only the pressure or density.
        """
        if (X is None) == (fuel is None) or (phi is None) != (fuel is None):
            raise ValueError("give either X, or both phi and fuel")
        species = self._mechanism.species
        given = _checked("T", T), _checked("P", P), _checked("phi", 1 if phi is None else phi, True)
        temperature, pressure, ratio = (array.ravel() for array in np.broadcast_arrays(*given))
        if fuel is not None:
            moles = mixtures.blend(
                mixtures.mole_fractions("fuel", fuel, species),
                mixtures.mole_fractions("oxidizer", oxidizer, species),
                ratio,
                species,
            )
        else:
            moles = np.outer(ratio, mixtures.mole_fractions("X", {} if X is None else X, species))
        mass = moles @ self.molecular_weights
        y0 = np.column_stack([moles * self.molecular_weights / mass[:, None], temperature])
        density = pressure * mass / (moles.sum(axis=1) * GAS_CONSTANT * temperature)
        return y0, np.array(density if self.constant == "volume" else pressure)[:, None]

    def ignition_delay(
        self, y0: Array, params: Array, *, rise: float = 400.0, t_max: float = 100.0, **options: Any
    ) -> Doubles:
        """For each system, the seconds until T has risen by rise K. The options go to solve.

        It is infinite for a system that has not ignited by t_max, and NaN for one that failed.
        """
        y0, params = np.atleast_2d(
            host_rows("y0", y0, self.state_names, self.y0), host_doubles("params", params)
        )
        if y0.shape[-1] != self.n_states or params.shape[-1] != 1:
            raise ValueError(
                f"y0 and params have shapes {y0.shape} and {params.shape}; they need rows of "
                f"{self.n_states} and 1, as mixture gives"
            )
        if self._igniter is None:
            self._igniter = Reactor(self._mechanism, self.constant, True, storage=self._storage)
        stops = np.column_stack(
            np.broadcast_arrays(params[:, 0], y0[:, -1] + _checked("rise", rise))
        )
        options = {"atol": 1e-12, "max_events": 0, **options}
        result = solve(self._igniter, y0, [_checked("t_max", t_max)], stops, **options)
        delays = np.where(result.event_counts > 0, result.t_reached, np.inf)
        return np.where(result.ok, delays, np.nan)

    def release(self) -> None:
        super().release()
        if self._igniter is not None:
            self._igniter.release()
