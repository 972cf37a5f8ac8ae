"""Models: equations, with optional names and default values."""

from __future__ import annotations

import contextlib
import ctypes
import dataclasses
import enum
import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias, TypedDict, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core, _graph, _tracing
from ._arrays import Array
from ._graph import Graph
from ._inputs import host_rows
from ._labels import by_name, checked_names, count_of, index_of

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack

    from ._cantera import Reactor
    from ._result import Result

DEFAULT_ATOL = 1e-9

Choice = TypeVar("Choice", bound=enum.Enum)
Values: TypeAlias = "ArrayLike | Mapping[str, float]"


def choose(name: str, choices: type[Choice], value: str) -> Choice:
    try:
        return choices[value]
    except (KeyError, TypeError):
        known = ", ".join(map(repr, choices.__members__))
        raise ValueError(f"{name} is {value!r}; use one of {known}") from None


@dataclasses.dataclass(frozen=True)
class RootRule:
    """What a root does.

    action: "record", "change" (call on_root and go on), "stop" or "ignore". The default is
        "change" if the model has on_root, else "record".
    direction: 1 only when the function rises as the integration goes on, -1 only when it falls.
    at_start: also at t0, if it is already past zero in that direction.
    """

    action: str = "default"
    direction: int = 0
    at_start: bool = False

    def __post_init__(self) -> None:
        choose("action", _core.RootAction, self.action)
        if self.direction not in (-1, 0, 1):
            raise ValueError(f"direction is {self.direction!r}; use -1, 0 or 1")


def rules_for(rules: Sequence[RootRule] | RootRule, n_roots: int) -> tuple[RootRule, ...]:
    listed = (rules,) * max(n_roots, 1) if isinstance(rules, RootRule) else tuple(rules)
    if len(listed) != n_roots or not all(isinstance(rule, RootRule) for rule in listed):
        raise ValueError(f"root_rules needs a RootRule for all or each of the {n_roots} roots")
    return listed


class ModelOptions(TypedDict, total=False):
    """What every way of making a model accepts."""

    state_names: Sequence[str] | None
    param_names: Sequence[str] | None
    observable_names: Sequence[str] | None
    root_rules: Sequence[RootRule] | RootRule | None
    y0: Values | None  # defaults for solve; a dict's keys may serve as the names
    params: Values | None
    storage: str | None  # where a GPU thread keeps its arrays: "auto", "local" or "strided"


@dataclasses.dataclass(frozen=True)
class ModelInfo:
    """What the library found in a model. Costs are estimated floating-point operations."""

    n_states: int
    n_params: int
    n_roots: int
    n_observables: int
    any_size: bool
    has_on_root: bool
    has_edges: bool
    opaque_reason: str | None
    autonomous: bool
    holds_values: bool
    jacobian: str
    matrix: str
    nonzeros: int
    rhs_cost: float
    jacobian_cost: float
    factor_cost: float
    solve_cost: float


class Functions(NamedTuple):
    """Keeps a model's function pointers alive."""

    rhs: Any
    jacobian: Any
    user_data: Any


def _address(name: str, pointer: Any) -> int:
    if isinstance(pointer, np.ndarray):
        return pointer.ctypes.data
    if not isinstance(pointer, (str, bytes)):  # ctypes would take the text's address
        with contextlib.suppress(ctypes.ArgumentError):
            return ctypes.cast(getattr(pointer, "ctypes", pointer), ctypes.c_void_p).value or 0
    raise ValueError(f"{name} must be a ctypes pointer or an address, not {pointer!r}")


def _default(
    what: str, values: Values | None, names: Sequence[str] | None, count: int
) -> NDArray[np.float64] | None:
    if values is None:
        return None
    array = np.array(host_rows(what, values, names, None), ndmin=1)
    if array.shape != (count,):
        raise ValueError(f"the default {what} has shape {array.shape}; the model needs ({count},)")
    return array


def _read_only(array: NDArray[np.float64] | None) -> NDArray[np.float64] | None:
    return None if array is None else np.broadcast_to(array, array.shape)


class Model:
    """The equations of one system. Make one with a from_ method.

    A model can be pickled and shared between threads. It keeps its compiled kernels and their
    scratch memory until it is deleted or released.
    """

    atol: Array = DEFAULT_ATOL  # what solve uses if it is given none
    root_names: tuple[str, ...] | None = None  # of an SBML model's events and constraints
    _event_columns: Sequence[int] = ()  # _extra_columns, if there is no schedule

    def __init__(
        self,
        equations: str | Graph | Functions,
        c_options: dict[str, Any],
        **options: Unpack[ModelOptions],
    ) -> None:
        for name in options.keys() - ModelOptions.__optional_keys__:
            raise TypeError(f"a model has no option {name!r}")
        storage = options.get("storage")
        self._c_options = {
            **c_options,
            "storage": storage and choose("storage", _core.Storage, storage),
        }
        if isinstance(equations, Graph):
            self._recipe: Any = equations.n_states, equations.n_params, tuple(equations.steps)
            self._handle = _core.model_from_graph(equations.handle, self._c_options)
        elif isinstance(equations, Functions):
            self._recipe = equations
            rhs, jacobian, self._c_options["user_data"] = map(
                _address, equations._fields, equations
            )
            self._handle = _core.model_from_functions(rhs, jacobian, self._c_options)
        else:
            self._recipe = equations
            self._handle = _core.model_from_source(equations, self._c_options)
        facts = self._handle.describe()
        self.info = ModelInfo(**{key: getattr(x, "name", x) for key, x in facts.items()})
        self.n_states, self.n_params = self.info.n_states, self.info.n_params
        y0, params = options.get("y0"), options.get("params")
        self.state_names = checked_names(
            "state_names", options.get("state_names"), self.n_states, y0
        )
        self.param_names = checked_names(
            "param_names", options.get("param_names"), self.n_params, params
        )
        self.n_roots, self.n_observables = self.info.n_roots, self.info.n_observables
        self.observable_names = checked_names(
            "observable_names", options.get("observable_names"), self.n_observables
        )
        for name in set(self.state_names or ()).intersection(self.observable_names or ()):
            raise ValueError(f"{name!r} is the name of both a state and an observable")
        rules = options.get("root_rules")
        self.root_rules = None if rules is None else rules_for(rules, self.n_roots)
        self._y0 = _default("y0", y0, self.state_names, self.n_states)
        self._params = _default("params", params, self.param_names, self.n_params)

    @property
    def y0(self) -> NDArray[np.float64] | None:
        """The default initial states, which cannot be changed; pass a changed copy to solve."""
        return _read_only(self._y0)

    @property
    def params(self) -> NDArray[np.float64] | None:
        """The default parameters, which cannot be changed; pass a changed copy to solve."""
        return _read_only(self._params)

    @classmethod
    def from_c(
        cls,
        source: str,
        n_states: int,
        n_params: int = 0,
        n_roots: int = 0,
        *,
        n_observables: int = 0,
        file_name: str | None = None,
        opaque: bool = False,
        any_size: bool = False,
        autonomous: bool = False,
        band: tuple[int, int] | None = None,
        pattern: Sequence[tuple[int, int]] | None = None,
        **options: Unpack[ModelOptions],
    ) -> Self:
        """From C source that defines rhs. The source is trusted native code.

        opaque compiles it as it stands, without reading it into a graph. For such a model,
        autonomous, band (lower, upper) and pattern (row, column pairs) tell what a graph shows.
        With any_size, rhs is a psoda_rhs_function, and n_states only the largest size.
        """
        if not isinstance(source, str) or "\0" in source:
            raise ValueError("source must be C text, as a str with no NUL characters")
        c_options = {
            "n_states": n_states,
            "n_params": n_params,
            "n_roots": n_roots,
            "n_observables": n_observables,
            "file_name": file_name,
            "opaque": bool(opaque),
            "any_size": bool(any_size),
            "autonomous": bool(autonomous),
            "band": band,
            "pattern": pattern,
        }
        return cls(source, c_options, **options)

    @classmethod
    def from_functions(
        cls,
        rhs: Any,
        n_states: int,
        n_params: int = 0,
        *,
        jacobian: Any = None,
        user_data: Any = None,
        autonomous: bool = False,
        **options: Unpack[ModelOptions],
    ) -> Self:
        """From a compiled psoda_rhs_function: one of ctypes, a Numba cfunc, or an address.

        The model has any size up to n_states, runs on the CPU, and needs no compiler. user_data
        is a NumPy array, a ctypes pointer or an address. Several threads call the functions at once.
        """
        c_options = {"n_states": n_states, "n_params": n_params, "autonomous": bool(autonomous)}
        return cls(Functions(rhs, jacobian, user_data), c_options, **options)

    @classmethod
    def from_graph(cls, graph: Graph, **options: Unpack[ModelOptions]) -> Self:
        """From a Graph, which may be changed afterwards."""
        return cls(graph, {}, **options)

    @classmethod
    def from_python(
        cls,
        function: Callable[..., Any],
        n_states: int | None = None,
        n_params: int | None = None,
        *,
        roots: Callable[..., Any] | None = None,
        on_root: Callable[..., Any] | None = None,
        observe: Callable[..., Any] | None = None,
        **options: Unpack[ModelOptions],
    ) -> Self:
        """From function(t, y, p), which returns dy/dt. It is called once, with expressions.

        The sizes may be left to the names or the default values, and p["k"] picks by name.
        roots(t, y, p) and observe(t, y, p) return root functions and derived quantities.
        on_root(t, y, p, fired) assigns to elements of y and p; fired[k] tells whether root k acts.
        """
        n_states = count_of(n_states, options.get("state_names"), options.get("y0"))
        n_params = count_of(n_params, options.get("param_names"), options.get("params"))
        if n_states is None:
            raise ValueError("the number of states is unknown; give n_states, state_names or y0")
        graph = Graph(n_states, n_params or 0)
        states = checked_names(
            "state_names", options.get("state_names"), n_states, options.get("y0")
        )
        params = checked_names(
            "param_names", options.get("param_names"), graph.n_params, options.get("params")
        )
        _tracing.trace(graph, (states or (), params or ()), function, roots, on_root, observe)
        return cls.from_graph(graph, **options)

    @staticmethod
    def from_cantera(
        mechanism: Any,
        phase: str | None = None,
        *,
        constant: str = "pressure",
        ignition: bool = False,
        **options: Unpack[ModelOptions],
    ) -> Reactor:
        """An adiabatic ideal-gas reactor, from a Cantera file or Solution.

        y is the mass fractions, then T in K. p is the pressure in Pa, or with constant="volume"
        the density in kg/m^3. ignition adds a parameter, the temperature at which a system stops.
        """
        from ._cantera import Reactor

        return Reactor._load(mechanism, phase, constant, ignition, options)

    @staticmethod
    def from_sbml(source: str | os.PathLike[str], *, storage: str | None = None) -> Model:
        """From an SBML file, which may be compressed, or from its text. Needs python-libsbml.

        y0 and params default to the file's. As dicts they set values by id, and initial assignments
        follow. result[id] is any variable, reaction rate or species' amount; result["[id]"] is a
        concentration. What cannot be simulated, such as a delay, raises ValueError.
        """
        from ._sbml import document, model

        return model.SbmlModel(document.read(source), storage)

    def to_c(self) -> str:
        """The model as a C file, for from_c or for polysoda_add_model in CMake."""
        return self._handle.write_source()

    def export(self, path: str | os.PathLike[str], *, fortran: bool = False) -> list[Path]:
        """Writes to_c() to NAME.c, and beside it the names, default values and root rules.

        Returns the files. fortran adds a module that declares what NAME_setup.h does.
        """
        from ._export import export

        return export(self, Path(path), fortran)

    def release(self) -> None:
        """Frees the kernels and scratch memory. The next solve gets them again."""
        self._handle.release()

    def _initial_values(self, y0: Any, params: Any, t0: Any) -> tuple[Any, Any]:
        """solve's y0 and params. A subclass may compute the one from the other."""
        return by_name(y0, self.state_names), by_name(params, self.param_names)

    def _computed_at_start(self) -> list[tuple[str, int]]:
        """The entries of y0 and params that _initial_values computes."""
        return []

    def _start_source(self) -> str:
        """If there are any: a C model whose rhs gives all of y0, then params."""
        raise NotImplementedError

    def _extra_columns(self, scheduled_params: Sequence[int]) -> list[int]:
        """Quantities that _read needs besides those in a result's y."""
        return []

    def _review(self, result: Result) -> None:
        """Lets a subclass warn about a new result."""

    def _read(self, result: Result, name: str) -> Array:
        """result[name]. A subclass may add quantities."""
        try:
            quantity = self._quantity_index(name)
        except ValueError as error:
            raise KeyError(str(error)) from None
        return result[quantity]

    def _state_index(self, key: str | int) -> int:
        return index_of("state", key, self.state_names or (), self.n_states)

    def _param_index(self, key: str | int) -> int:
        return index_of("parameter", key, self.param_names or (), self.n_params)

    def _quantity_index(self, key: str | int) -> int:
        """Observables follow the states."""
        count = self.n_states + self.n_observables
        return index_of("state or observable", key, self._quantity_names(), count)

    def _quantity_names(self) -> tuple[str, ...]:
        """Empty for a quantity that has none."""
        states = self.state_names or ("",) * self.n_states
        return states + (self.observable_names or ("",) * self.n_observables)

    def __getstate__(self) -> dict[str, Any]:
        if isinstance(self._recipe, Functions):
            raise TypeError(
                "a model of function pointers cannot be pickled; make one in each process"
            )
        return {name: value for name, value in vars(self).items() if name != "_handle"}

    def __setstate__(self, state: Mapping[str, Any]) -> None:
        vars(self).update(state)
        if isinstance(self._recipe, str):
            self._handle = _core.model_from_source(self._recipe, self._c_options)
        else:
            self._handle = _core.model_from_graph(_graph.replay(*self._recipe), self._c_options)

    def __repr__(self) -> str:
        info = self.info
        opaque = f"; opaque: {info.opaque_reason}" if info.opaque_reason else ""
        return (
            f"<polysoda.Model: {info.n_states} states, {info.n_params} parameters, "
            f"{info.matrix} Jacobian ({info.jacobian}){opaque}>"
        )
