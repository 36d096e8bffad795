"""Which part of a baseline, the results of an earlier run, stands for what is tested now."""

import hashlib
from collections.abc import Sequence

from ..findings import Subject
from .schema import Results, Run


def counterpart(tested: Subject, runs: Sequence[Run], baseline: Results) -> str:
    """Gives the subject of the baseline with which a subject of `runs` is compared, or else the subject itself.

    A rebuilt library has a new hash, so the backend's only variant will do, or its only one for that instruction set.
    """
    everything = (*baseline.tallies, *baseline.forms, *baseline.timings)
    candidates = {one.subject for one in everything if one.backend == tested.backend}
    if len(candidates) > 1 and tested.subject not in candidates:
        isas = {run.identity.get("isa") for run in runs if run.subject == tested.subject}
        candidates &= {run.subject for run in baseline.runs if run.identity.get("isa") in isas}
    return candidates.pop() if len(candidates) == 1 else tested.subject


def case_digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()[:16]
