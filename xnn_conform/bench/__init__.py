"""Timing backends side by side, on workloads whose results have been judged first."""

from .quick import quick_timings
from .session import BenchSession
from .suite import select_workloads
from .summary import family_means
from .workload import Workload

__all__ = ["BenchSession", "Workload", "family_means", "quick_timings", "select_workloads"]
