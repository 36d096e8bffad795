"""Short patterns of nodes of the kinds that graph rewrites look for, each with the near misses that they must not take."""

from . import algebra, chains, layers, layout, normalization, state
from .table import MOTIFS, Motif

__all__ = ["MOTIFS", "Motif", "algebra", "chains", "layers", "layout", "normalization", "state"]
