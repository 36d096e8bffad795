"""Shrinking a failing case. It works on the case itself, so it serves files and models as well as generated cases."""

from .search import ESSENTIALS, OUTLINE, POLISH, Shrinker

__all__ = ["ESSENTIALS", "OUTLINE", "POLISH", "Shrinker"]
