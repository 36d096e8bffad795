"""What a run found, as `results.json` stores it."""

from ..triage.findings import BadOutput, Finding
from .coverage import Coverage
from .merging import merge
from .models import Difference, ModelRun, Remark
from .provenance import describe_run
from .schema import Cell, Replay, ReplayOutcome, Results, Run, Suite, Tally, Timing, load_results, results_text

__all__ = [
    "BadOutput",
    "Cell",
    "Coverage",
    "Difference",
    "Finding",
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
    "results_text",
]
