"""Results in xarray and matplotlib, which are imported only when they are asked for."""

from __future__ import annotations

import importlib
import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ._options import listed

if TYPE_CHECKING:
    from ._result import Result

PER_SYSTEM = ("ok", "ending", "t_reached", "steps", "rejections", "rhs_calls", "jacobians")
MOST_PANELS = 12
PANELS_IN_A_ROW = 3


def optional(module: str, package: str = "") -> Any:
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        package = package or module.partition(".")[0]
        raise ModuleNotFoundError(f"this needs {package}: pip install {package}") from error


def to_xarray(result: Result) -> Any:
    model, host = result.model, result._host
    variables = {
        "y": (("system", "time", "state"), host(result.y)),
        "params": (("system", "param")[-result.params.ndim :], host(result.params)),
        **{name: (("system",), host(getattr(result, name))) for name in PER_SYSTEM},
    }
    coordinates: dict[str, Any] = {
        "state": [result._label(quantity) for quantity in result.columns],
        "param": list(model.param_names or range(model.n_params)),
    }
    if result.t.ndim == 1:
        coordinates["time"] = result.t
    else:
        coordinates["t"] = (("system", "time"), host(result.t))
    attributes = {"method": result.method, "device": result.report.device_name}
    return optional("xarray").Dataset(variables, coordinates, attributes)


def _draw_bands(axis: Any, t: NDArray[Any], values: NDArray[Any], bands: Sequence[float]) -> None:
    levels = [0.5, *(0.5 + side * share / 2 for share in bands for side in (-1, 1))]
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "All-NaN slice")  # a time that no system reached
        median, *edges = np.nanquantile(values, levels, axis=0)
    for share, low, high in zip(bands, edges[::2], edges[1::2]):
        alpha = 0.6 - 0.45 * share
        axis.fill_between(t, low, high, color="C0", alpha=alpha, lw=0, label=f"{share:.0%}")
    axis.plot(t, median, color="navy", label="median")


def plot(result: Result, states: Any, samples: int, bands: Sequence[float], axes: Any) -> Any:
    if states is None:
        states = result.columns[:MOST_PANELS]
    if not (states := listed(states)):
        raise ValueError("states is empty; name at least one")
    if not all(0 <= share <= 1 for share in bands):
        raise ValueError(f"bands is {bands!r}; use shares from 0 to 1, such as (0.5, 0.9)")
    if axes is None:
        columns = min(len(states), PANELS_IN_A_ROW)
        rows = -(-len(states) // columns)
        size = (4 * columns, 3 * rows)
        figure = optional("matplotlib.pyplot").figure(figsize=size, layout="constrained")
        axes = [figure.add_subplot(rows, columns, i + 1) for i in range(len(states))]
    axes = np.ravel(axes)
    if len(axes) < len(states):
        raise ValueError(f"there are {len(axes)} axes for {len(states)} states")
    t = result._host(result.t)
    shown = np.random.default_rng(0).choice(len(result), min(samples, len(result)), replace=False)
    for axis, state in zip(axes, states):
        values = result._host(result[state])
        axis.plot((t if t.ndim == 1 else t[shown]).T, values[shown].T, color="0.3", lw=0.6)
        if t.ndim == 1 and len(result) > 1:  # quantiles need common times
            _draw_bands(axis, t, values, bands)
        label = state if isinstance(state, str) else result._label(state)
        axis.set(xlabel="t", ylabel=label)
    if t.ndim == 1 and len(result) > 1:
        failed = result.report.failures
        axes[0].legend(title=f"{failed:,} failed: left out once they stop" if failed else None)
    return axes
