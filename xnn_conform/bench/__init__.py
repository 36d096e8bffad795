"""Timing backends side by side, on workloads whose results have been judged first."""

from .quick import quick_timings
from .session import BenchSession
from .suite import choice_of, choose_workloads, select_workloads
from .workload import Workload

__all__ = ["BenchSession", "Workload", "choice_of", "choose_workloads", "quick_timings", "select_workloads"]
