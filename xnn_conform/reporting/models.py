"""What every report says of a model."""

import math
from collections.abc import Iterator, Sequence

from ..results import Difference, Results
from ..results.models import MARGIN, Share, shares_of
from .plain_text import count, some


def share_text(share: Share) -> str:
    nodes = f"{share.judged_nodes:,} of the file's {count(share.nodes, 'node')}"
    # Rounded down, so that 100% means all.
    arithmetic = "" if share.arithmetic is None else f" and {math.floor(100 * share.arithmetic)}% of its arithmetic"
    others = "the others" if share.judged_nodes + share.kept_nodes == share.nodes else f"{share.kept_nodes:,} others"
    return nodes + arithmetic + (f" (the delegate does not take {others})" if share.kept_nodes else "")


def difference_text(one: Difference) -> str:
    verdict = "undecided" if one.is_undecided else "rounding" if one.is_rounding else "NOT rounding"
    sentences = [
        f"Expected {one.output!r}{one.file and f' of {one.file}'}: {verdict}.",
        f"It is at most {one.largest:.3g} from golden ({one.rms:.3g} rms), and {one.runs} runs that round legally "
        f"are at most {one.largest_by_rounding:.3g} from it ({one.rms_by_rounding:.3g} rms).",
    ]
    if one.outliers:
        sentences.append(f"Elements beyond their own limits: {one.outliers:,}.")
    elif not one.is_rounding and not one.not_finite:
        sentences.append(f"The limit is {MARGIN} times that, plus the output's own rounding.")
    if worst := one.worst:
        sentences.append(
            f"Element {list(worst.index)} is {worst.given:.8g}, where golden has {worst.golden:.8g} "
            f"and rounding explains a difference of {worst.limit:.3g}."
        )
    if one.not_finite:
        sentences.append(f"Elements that differ by being NaN or infinite: {one.not_finite:,}.")
    if one.is_unusual:
        sentences.append("Each element is within its limit, but together they are unlike any of those runs.")
    elif one.is_undecided:
        sentences.append("Rounding can move this output so far that it would explain a wrong one too.")
    if one.fits_fp16:
        sentences.append(
            "Rounding in fp16 explains it. If the device computes in fp16, give --flag force_fp16_inference."
        )
    if one.overflow:
        sentences.append(f"It fits a run in fp16, where {one.overflow} overflows.")
    return " ".join(sentences)


def expected_verdict(differences: Sequence[Difference]) -> str:
    """Says in a clause whether rounding explains each version of the user's outputs."""
    clauses = []
    for file in dict.fromkeys(one.file for one in differences):
        version, source = [one for one in differences if one.file == file], file and f" of {file}"
        if wrong := [one for one in version if not one.is_rounding]:
            cause = ", but fp16 arithmetic would" * all(one.fits_fp16 for one in wrong)
            cause += wrong[0].overflow and f", but it fits a run in which {wrong[0].overflow} overflows fp16"
            clauses.append(f"rounding does not explain {some(repr(one.output) for one in wrong)}{source}{cause}")
        elif unusual := [repr(one.output) for one in version if one.is_unusual]:
            clauses.append(f"rounding is unlikely to explain {some(unusual)}{source}")
        elif undecided := [repr(one.output) for one in version if one.is_undecided]:
            clauses.append(f"rounding could explain almost any {some(undecided)}{source}")
        else:
            clauses.append(f"rounding explains {file or 'the expected outputs'}")
    return "; ".join(clauses)


def model_notices(results: Results) -> Iterator[str]:
    for run in results.models:
        if run.first_fault:
            yield f"The first fault of {run.file} on {run.subject} is in {run.first_fault}."
        yield from (f"With {run.file} on {run.subject}, {clause}." for clause in (*run.faults, *run.obstacles))
        for one in run.refused:
            yield f"{run.file} does not load on {run.subject}, which refuses {one.node}: {one.reason}."
        for node in run.suspects:
            yield f"From {node} on, {run.file} strays on {run.subject} from its nodes run one by one."
    for (file, subject), share in shares_of(results.models).items():
        yield f"Of {file}, {subject} was judged on {'only ' * share.is_little}{share_text(share)}."
    yield from (difference_text(one) for run in results.models for one in run.differences)


def remark_rows(results: Results) -> list[list[str]]:
    return [
        [one.op, run.subject, f"{one.count:,}", fate, f"{one.node}: {one.reason}"]
        for run in results.models
        for fate, remarks in {
            "refused": run.refused,
            "on the host": run.hosted,
            "without a verdict": run.unjudged,
            "in another form": run.substituted,
        }.items()
        for one in remarks
    ]


def spoiled_text(results: Results) -> str:
    """Gives the headline for a model whose verdict does not follow from its findings. It is empty for any other."""
    clauses = [clause for run in results.models for clause in run.faults]
    if results.beyond_rounding:
        clauses.append(expected_verdict(results.beyond_rounding))
    if results.models and all(share.is_all_kept for share in shares_of(results.models).values()):
        clauses.append("the delegate gives XNNPACK no node of the model")
    return clauses[0][0].upper() + clauses[0][1:] if clauses else ""
