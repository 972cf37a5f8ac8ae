"""Ensembles of independent ODE systems on a GPU or on CPU threads."""

from . import _core, _nvrtc
from ._cells import Counts, Stepper, Trace, replay
from ._core import Ending, Method, gpu_count
from ._expressions import Expr, TraceError
from ._graph import Graph
from ._model import Model, ModelInfo, RootRule
from ._result import Outcomes, Report, Result, Summary
from ._sbml.model import ConstraintWarning
from ._schedule import Change
from ._solve import FailureWarning, solve

__all__ = [
    "Change",
    "ConstraintWarning",
    "Counts",
    "Ending",
    "Expr",
    "FailureWarning",
    "Graph",
    "Method",
    "Model",
    "ModelInfo",
    "Outcomes",
    "Report",
    "Result",
    "RootRule",
    "Stepper",
    "Summary",
    "Trace",
    "TraceError",
    "gpu_count",
    "replay",
    "solve",
]
__version__ = _core.version()

_nvrtc.use_pip_package()
