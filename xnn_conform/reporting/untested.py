"""What a run did not look at, so that nobody takes a pass for more than it is."""

from collections.abc import Iterator

from ..core import CELL_DATATYPES
from ..judge import Verdict
from ..ops import OPS
from ..results import Results, Run
from .plain_text import count, some


def untested(results: Results) -> list[str]:
    """Gives a sentence for each thing that was left out. Each completes "Not tested:"."""
    if not results.tallies:
        return []
    return [*_kernels(results.runs), *(() if results.models else _operators(results)), *_functions(results)]


def _kernels(runs: list[Run]) -> Iterator[str]:
    for backend in dict.fromkeys(run.backend for run in runs):
        own = [run for run in runs if run.backend == backend]
        if backend == "simd":
            yield f"simd's kernels for other instruction sets than {some(run.variant for run in own)}."
        elif backend == "litert":
            yield "XNNPACK's kernels for other processors. Only those that it picks for this one ran."
        elif backend == "xnnpack":
            isas = dict.fromkeys(run.identity.get("isa", "the processor's own") for run in own)
            hint = "" if len(isas) > 1 else "--isa all adds the others of x86, and "
            yield f"Instruction sets other than {some(isas)}: {hint}--runner reaches another processor."


def _operators(results: Results) -> Iterator[str]:
    ops, datatypes = {cell.op for cell in results.cells}, {cell.datatype for cell in results.cells}
    if absent := [op for op in OPS if op not in ops]:
        yield f"{len(absent)} of the {len(OPS)} operators, as single nodes" + (
            "." if absent[3:] else f": {some(absent)}."
        )
    if absent := [str(datatype) for datatype in CELL_DATATYPES if datatype not in datatypes]:
        yield f"Single nodes in {some(absent)}."
    labels = {cell.label for cell in results.cells}
    if skipped := len(ops) * len(datatypes) - len(labels):  # As in a timed run, or in one shard.
        yield f"{count(skipped, 'other operator-datatype pair')}, of which no case was run."
    judged = {cell.label for cell in results.cells if cell.verdict not in (Verdict.UNSUPPORTED, Verdict.INCONCLUSIVE)}
    if others := labels - judged:
        yield f"{count(len(others), 'operator-datatype pair')} that the backend lacks, or that could not be judged."


def _functions(results: Results) -> Iterator[str]:
    for library, calls in results.calls.items():
        if never := sum(not cases for cases in calls.values()):
            yield f"{never} of the {len(calls)} public functions of the library {library}, and its operator API."
