"""Finding out what a backend runs, so that graphs can be built from that."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from ..core import Value
from ..graph import Case, Step, Subgraph
from ..judge import Verdict, judge_against
from ..strategies.scope import OUTSIDE_TFLITE, Scope
from ..triage.tester import Tester
from .batch import FIRST_DRAWS, LONGEST_WAIT
from .tasks import CellKey, SourceName, Task, runs

#: A cell is left out of graphs once this many of its cases have failed and none has passed.
_FAILING_PROBES = 3
#: A converter leaves out dead nodes, and a value that is both input and output becomes two tensors.
NOT_IN_TFLITE = frozenset(
    [OUTSIDE_TFLITE, "dead_nodes", "input_output", "least_alignment", "pack_to_fp16", "rank_changes", "refused_steps"]
)


def scope_of(
    tester: Tester, cells: Sequence[CellKey], seed: int, examples: int, source: SourceName = "stream"
) -> Scope:
    """Gives what graphs may use: those of `cells` in which the backend passes one of the first few cases."""
    cells = list(filter(runs, cells))
    if tester.worker.profile.complete:
        return Scope(cells=frozenset(cells))
    waited, lacking = tester.waited, Scope(avoid=_lacking_features(tester))
    # A backend that keeps us waiting so long will do so in those cells' own tasks too, which then end the run.
    tasks = (Task(cell, seed, examples, 0, lacking, source) for cell in cells if tester.waited - waited < LONGEST_WAIT)
    passing = (task.target for task in tasks if _passes_one(tester, task))
    return replace(lacking, cells=frozenset(cell for cell in passing if not isinstance(cell, str)))


def _passes_one(tester: Tester, task: Task) -> bool:
    """Runs the first cases of a cell's own task, so a failure that shows here is reported there."""
    failures = 0
    for index in range(FIRST_DRAWS):
        case = task.case(index)
        verdict = judge_against(tester.expect(case), tester.run(case, alone=False, patient=False)).verdict
        if verdict is Verdict.PASS:
            return True
        if verdict is Verdict.FAIL:
            tester.worker.renew()
            failures += 1
            if failures == min(task.examples, _FAILING_PROBES):
                break
    return False


def _lacking_features(tester: Tester) -> frozenset[str]:
    """Gives each way of holding a second operand that the backend refuses, and what no TFLite file has."""
    if tester.reads_tflite:
        return NOT_IN_TFLITE
    operands: dict[str, Callable[[Subgraph], Value]] = {
        "persistent": lambda graph: graph.persistent("second", "fp32", (1,)),
        "input_output": lambda graph: graph.input_output("second", "fp32", (1,)),
        "pack_to_fp16": lambda graph: graph.constant([1.0], pack_to_fp16=True),
    }
    return frozenset(feature for feature, define in operands.items() if _refuses_operand(tester, define))


def _refuses_operand(tester: Tester, define: Callable[[Subgraph], Value]) -> bool:
    subgraph = Subgraph()
    second = define(subgraph)
    total = subgraph.add(subgraph.input("x", second.datatype, (1,)), second, out=second if second.is_state else None)
    subgraph.output("y", subgraph.negate(total))
    step = Step({value.name: np.ones(1, second.datatype.storage) for value in subgraph.inputs})
    return tester.run(Case(subgraph, [step]), patient=False).status is not None
