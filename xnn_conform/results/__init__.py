"""What a run found, as `results.json` stores it."""

from .coverage import Coverage
from .merging import merge
from .models import Difference, ModelRun, Remark
from .schema import Cell, Replay, ReplayOutcome, Results, Run, Suite, Tally, Timing, describe_run
from .storing import load_results, results_file, results_text

__all__ = [
    "Cell",
    "Coverage",
    "Difference",
    "ModelRun",
    "Remark",
    "Replay",
    "ReplayOutcome",
    "Results",
    "Run",
    "Suite",
    "Tally",
    "Timing",
    "describe_run",
    "load_results",
    "merge",
    "results_file",
    "results_text",
]
