"""Telling whether a case takes clearly longer on one build than on another, in a way that noise cannot cause."""

from collections.abc import Iterable
from statistics import median

from ..graph import Case
from ..isolation.worker import Worker
from ..judge import Fault
from ..ops import OPS
from ..runtime import FaultKind

#: Where a linker happens to put a layer's loop can change its time by a third, so less than this is not clear.
_LAYER_FACTOR = 1.5
#: Other operators may have a loop of one cycle, which takes two if it lies across a boundary of instruction fetch.
_SHORT_LOOP_FACTOR = 2.25
#: Smaller differences, in seconds, are within what a call and a clock cost.
_LEAST_DIFFERENCE = 2e-6
#: Each round times both builds, each in a new process.
_ROUNDS = 30
#: So many of the rounds may fail to show half of the factor's excess.
_DISSENTING_ROUNDS = 3


def clear_factor(ops: Iterable[str]) -> float:
    """Gives the factor by which these operators must slow down before linking cannot be the cause."""
    return _LAYER_FACTOR if any(op in OPS and OPS[op].is_layer for op in ops) else _SHORT_LOOP_FACTOR


def slowdown(worker: Worker, reference: Worker, case: Case) -> Fault | None:
    """Gives a fault if the build is slower both at its best and in nearly every round.

    Noise only ever adds time, so one undisturbed round clears a build. Most are cleared by the first.
    """
    factor = clear_factor(case.ops)
    ours: list[float] = []
    theirs: list[float] = []
    for number in range(_ROUNDS):
        for one, times in [(worker, ours), (reference, theirs)][:: -1 if number % 2 else 1]:
            times.append(one.time_invoke(case))
        is_clear = min(ours) >= max(factor * min(theirs), min(theirs) + _LEAST_DIFFERENCE)
        if not is_clear and (number or ours[0] < theirs[0] * 1.1):  # The reference's first time may be the noisy one.
            return None
    ratios = sorted(new / old for new, old in zip(ours, theirs, strict=True))
    if ratios[_DISSENTING_ROUNDS] < (1 + factor) / 2:
        return None
    summary = (
        f"An invoke takes {median(ratios):.1f} times as long as on the reference, at the median of {_ROUNDS} rounds. "
        f"At best it takes {min(ours) * 1e6:,.1f} µs, against {min(theirs) * 1e6:,.1f} µs."
    )
    return Fault(FaultKind.slower, summary, takes_further_runs=True)
