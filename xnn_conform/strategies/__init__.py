"""Hypothesis strategies that draw cases: of one operator, of whole graphs, and invalid ones."""

from .graphs import graph_cases
from .invalid import invalid_cases
from .operators import operator_cases
from .scope import FEATURES, Scope

__all__ = ["FEATURES", "Scope", "graph_cases", "invalid_cases", "operator_cases"]
