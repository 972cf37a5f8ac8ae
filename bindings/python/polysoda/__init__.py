"""Ensembles of independent ODE systems on a GPU or on CPU threads."""

from . import _core, _nvrtc
from ._core import Ending, Method
from ._expressions import Expr, TraceError
from ._graph import Graph
from ._model import Model, ModelInfo, RootRule
from ._result import Report, Result, Summary
from ._sbml.model import ConstraintWarning
from ._schedule import Change
from ._solve import FailureWarning, solve

__all__ = [
    "Change",
    "ConstraintWarning",
    "Ending",
    "Expr",
    "FailureWarning",
    "Graph",
    "Method",
    "Model",
    "ModelInfo",
    "Report",
    "Result",
    "RootRule",
    "Summary",
    "TraceError",
    "solve",
]
__version__ = _core.version()

_nvrtc.use_pip_package()
