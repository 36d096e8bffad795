"""Deciding whether a backend may refuse a valid case because it lacks something, or whether that is a fault."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache

from ..core import Datatype, Status
from ..findings.conditions import cell_of, conditions_of
from ..graph import Case
from ..graph.examples import example_case
from ..judge import Depth, Expectation, Fault, Judgement, caveats_of, judge_against
from ..judge.review import changes_a_rank, fault_of_incident
from ..ops import OPS
from ..runtime import FaultKind, Outcome
from ..shrinking.edits import can_expose, exposed, has_history, step_alone, unshared
from ..xnnpack.required import UNTESTED_CONDITIONS, must_run_all_of_fp32, must_run_example
from .running import CaseRunner

#: The channels and the side of the examples that a backend must run all or none of.
_ORDINARY_SIZES = ((1, 3), (5, 3), (32, 4), (19, 7))
#: The statuses with which a plug-in says that it lacks something. It may give them in any call, even in invoke.
LACKING = (Status.unsupported_parameter, Status.unsupported_hardware)


def needless_refusal(
    runner: CaseRunner, expectation: Expectation, outcome: Outcome, judgement: Judgement
) -> Fault | None:
    """Gives the fault in a refusal of a valid case, if the backend has shown that it can do what it refused."""
    case, step = expectation.case, judgement.refused_step
    if outcome.was_never_asked:
        return None
    if step is None and "force_fp16_inference" in case.flags:  # Creating the runtime may fail (xnnpack.h:51).
        return None
    if step is not None and not expectation.profile.changes_ranks and changes_a_rank(case, case.steps[step]):
        return None
    status = outcome.status if step is None else outcome.steps[step].status
    refusal = f"The backend refuses {'this valid graph' if step is None else f'the valid step {step}'} with {status}"

    def fault(why: str, other: Case | None = None) -> Fault:
        return Fault(FaultKind.wrong_status, f"{refusal}, {why}.", step, status=status, other_case=other)

    is_in_invoke = step is not None and outcome.steps[step].refused_in == "invoke"
    if is_in_invoke and (runner.backend.name == "xnnpack" or status not in LACKING):
        return fault("when it is invoked after a good reshape and setup")
    if runner.is_xnnpack and _is_plain_fp32(case):
        return fault("although XNNPACK's own tests run such a node")
    for way, other, other_step in _other_ways(case, step):
        result = runner.run(other)
        if result.incident and _is_fault(runner, other, result):
            died = fault_of_incident(result.incident, f", when it is run {way}")
            return replace(died, summary=f"{refusal}. {died.summary}", step=step, other_case=other)
        steps = result.steps if other_step is None else result.steps[other_step : other_step + 1]
        if any(one.outputs is not None for one in steps):
            return fault(f"yet runs it {way}")
    if (cell := cell_of(case)) and (failing := _failing_examples(runner, *cell)):
        if _outline(case) in map(_outline, failing):
            return fault("although it is an ordinary node, which the backend must run")
        return fault("and fails on an ordinary node of this operator", failing[0])
    return None


@cache
def _failing_examples(runner: CaseRunner, op: str, datatype: Datatype) -> list[Case]:
    """Gives the examples of an operator on which the backend crashes, or which it has no right to refuse."""
    examples = _examples(op, datatype)
    outcomes = [runner.worker.run(case, alone=True) for case in examples]
    has_operator = any(step.outputs is not None for one in outcomes for step in one.steps)

    def fails(case: Case, outcome: Outcome) -> bool:
        status = outcome.status or next((step.status for step in outcome.steps if step.status), None)
        if status is None or outcome.incident or outcome.was_never_asked:
            return outcome.incident is not None and _is_fault(runner, case, outcome)
        if runner.backend.name == "xnnpack":
            return has_operator or (runner.is_xnnpack and must_run_example(op, datatype, status))
        # A plug-in may lack any operator. But one that calls the plainest fp32 node invalid has lost it.
        return has_operator or (
            status not in LACKING and datatype is Datatype.fp32 and must_run_example(op, datatype, status)
        )

    return [case for case, outcome in zip(examples, outcomes, strict=True) if fails(case, outcome)]


def _is_fault(runner: CaseRunner, case: Case, ended: Outcome) -> bool:
    """Says whether a crash counts. The backend's profile may exempt the case."""
    return judge_against(runner.expect(case), ended, Depth.SHAPES).fault is not None


@cache
def _examples(op: str, datatype: Datatype) -> list[Case]:
    sizes = _ORDINARY_SIZES if datatype in OPS[op].datatypes else ()
    return [example_case(op, datatype, channels, side) for channels, side in sizes]


def _outline(case: Case) -> object:
    """Gives all of a case of one node but its names and its numbers."""
    (node,) = case.subgraph.nodes
    values = [(one.datatype, one.role, one.shape, one.scale, one.zero_point) for one in (*node.inputs, *node.outputs)]
    return node.params, values, [list(step.shapes.values()) for step in case.steps], conditions_of(case)


def _is_plain_fp32(case: Case) -> bool:
    if not (cell := cell_of(case)) or not must_run_all_of_fp32(cell[0]) or case.flags:
        return False
    is_fp32 = all(value.datatype is Datatype.fp32 for value in case.subgraph.values.values())
    return is_fp32 and not caveats_of(case) and UNTESTED_CONDITIONS.isdisjoint(conditions_of(case))


def _other_ways(case: Case, step: int | None) -> Iterator[tuple[str, Case, int | None]]:
    """Yields cases that ask for the same computation, each with the step that stands for `step`."""
    if plain := unshared(case):
        yield "through the usual calls, on runtimes that share nothing", plain, step
    if step is not None and has_history(case):
        yield "on a new runtime declared with that step's shapes", step_alone(case, step), 0
    if any(map(can_expose, case.subgraph.values.values())):
        yield "with its intermediate values as outputs", exposed(case), step
