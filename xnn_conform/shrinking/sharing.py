"""Candidates with fewer runtimes, which share less and are made in more usual ways."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import partial

from ..graph import CacheKind, Case, CaseRuntime
from ..judge import Fault
from .edits import clone, delete_values, unshared, used_values
from .passes import Edit


def fewer_runtimes(case: Case, fault: Fault) -> Iterator[Edit]:
    numbers = range(len(case.runtimes))
    if case.runtimes == (CaseRuntime(),):
        return
    for number in numbers if fault.step is None else [case.steps[fault.step].runtime]:
        yield partial(_with_runtimes, case, [number])
    if len(numbers) > 1:
        yield partial(replace, case, runtimes=(CaseRuntime(),), steps=[replace(step, runtime=0) for step in case.steps])
    for number in numbers if len(numbers) > 2 else ():
        yield partial(_with_runtimes, case, [other for other in numbers if other != number])


def less_sharing(case: Case, fault: Fault) -> Iterator[Edit]:
    if plain := unshared(case):
        yield lambda: plain
    if case.weights_cache:
        yield partial(replace, case, weights_cache=None)
    if case.weights_cache not in (None, CacheKind.soft):
        yield partial(replace, case, weights_cache=CacheKind.soft)
    if case.shared_workspace:
        yield partial(replace, case, shared_workspace=False)
    if case.shared_subgraph:
        yield partial(replace, case, shared_subgraph=False)
    if case.reshapes_first:
        yield partial(replace, case, reshapes_first=False)
    for function in sorted(case.entry_points):
        yield partial(replace, case, entry_points=case.entry_points - {function})
    for number, runtime in enumerate(case.runtimes):
        for plainer in (replace(runtime, made_late=False), replace(runtime, deleted_early=False)):
            if plainer != runtime:
                yield partial(replace, case, runtimes=(*case.runtimes[:number], plainer, *case.runtimes[number + 1 :]))


def _with_runtimes(case: Case, numbers: Collection[int]) -> Case:
    """Only these runtimes, with their steps and their nodes."""
    edited, renumbered = clone(case), {old: new for new, old in enumerate(numbers)}
    kept = {node for number in numbers for node in edited.part(number).nodes}
    edited.subgraph.nodes = [node for node in edited.subgraph.nodes if node in kept]
    edited.steps = [replace(one, runtime=renumbered[one.runtime]) for one in edited.steps if one.runtime in renumbered]
    edited.runtimes = tuple(case.runtimes[number] for number in numbers) if len(numbers) > 1 else (CaseRuntime(),)
    return delete_values(edited, used_values(case) - used_values(edited))
