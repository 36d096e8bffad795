"""Short patterns of the kinds that graph rewrites look for, with the near misses that they must leave alone."""

from . import algebra, attention, chains, layers, layout, normalization, state
from .table import MOTIFS, Motif

__all__ = ["MOTIFS", "Motif", "algebra", "attention", "chains", "layers", "layout", "normalization", "state"]
