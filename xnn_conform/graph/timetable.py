"""The order in which a case makes, runs and deletes its runtimes. Whatever the case holds, it is a legal one."""

from enum import StrEnum, auto
from typing import NamedTuple

from ..core import Role
from .case import CacheKind, Case


class Action(StrEnum):
    make = auto()
    #: The weights cache, if there is one. Runtimes that are made afterwards are late.
    finalize = auto()
    #: That of a runtime's first step, ahead of its turn. The step then goes on from its setup, or counts as refused.
    reshape = auto()
    step = auto()
    delete = auto()


class Event(NamedTuple):
    action: Action
    runtime: int = 0
    #: The step that is run or reshaped for, or that a late runtime is made for.
    step: int | None = None


def timetable(case: Case) -> list[Event]:
    numbers = range(len(case.runtimes))
    events = [Event(Action.make, number) for number in numbers if not is_late(case, number)]
    events.append(Event(Action.finalize))
    last_steps = {step.runtime: index for index, step in enumerate(case.steps)}
    idle = [event.runtime for event in events[:-1] if event.runtime not in last_steps]
    events += [Event(Action.delete, number) for number in idle if case.runtimes[number].deleted_early]
    events += [Event(Action.reshape, case.steps[index].runtime, index) for index in reshaped_ahead(case)]
    for index, step in enumerate(case.steps):
        if is_late(case, step.runtime) and case.step_before(index) is None:
            events.append(Event(Action.make, step.runtime, index))
        events.append(Event(Action.step, step.runtime, index))
        if case.runtimes[step.runtime].deleted_early and index == last_steps[step.runtime]:
            events.append(Event(Action.delete, step.runtime))
    return events + [Event(Action.delete, number) for number in numbers if not case.runtimes[number].deleted_early]


def is_late(case: Case, runtime: int) -> bool:
    """Whether it is made just before its first step. The first runtime never is, nor one without steps."""
    return runtime > 0 and case.runtimes[runtime].made_late and any(step.runtime == runtime for step in case.steps)


def reshaped_ahead(case: Case) -> list[int]:
    """The steps whose reshapes come before all steps."""
    if not case.reshapes_first:
        return []
    firsts = (index for index in range(len(case.steps)) if case.step_before(index) is None)
    return [index for index in firsts if not is_late(case, case.steps[index].runtime)]


def earlier_twin(case: Case, runtime: int) -> int | None:
    """The first runtime that has the same nodes, and is made before this one and before the cache is finalized."""
    before = range(len(case.runtimes) if is_late(case, runtime) else runtime)
    early = (number for number in before if not is_late(case, number))
    return next((number for number in early if case.part(number).nodes == case.part(runtime).nodes), None)


def may_find_cache_closed(case: Case, runtime: int) -> bool:
    """Says whether a runtime has weights for a finalized cache. A soft one only refuses new ones (xnnpack.h:2323)."""
    if case.weights_cache not in (CacheKind.soft, CacheKind.hard) or not is_late(case, runtime):
        return False
    return case.weights_cache == CacheKind.hard or earlier_twin(case, runtime) is None


def shares_workspace(case: Case) -> bool:
    """Says whether the runtimes share a workspace. With persistent values they do not, as those are kept in it."""
    return case.shared_workspace and all(value.role is not Role.persistent for value in case.subgraph.values.values())
