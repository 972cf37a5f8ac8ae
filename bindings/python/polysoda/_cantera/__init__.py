"""Ideal-gas reactors from Cantera mechanisms. Only read.py needs Cantera itself."""

from .reactor import Reactor

__all__ = ["Reactor"]
