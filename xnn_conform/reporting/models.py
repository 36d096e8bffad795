"""What every report says of a model."""

import math
from collections.abc import Iterator

from ..results import Difference, Results
from ..results.models import MARGIN, Share, shares_of
from .plain_text import count


def share_text(share: Share) -> str:
    nodes = f"{share.judged_nodes:,} of the file's {count(share.nodes, 'node')}"
    # Rounded down, so that 100% means all.
    return nodes if share.arithmetic is None else f"{nodes} and {math.floor(100 * share.arithmetic)}% of its arithmetic"


def difference_text(one: Difference) -> str:
    special = f" Elements that differ by being NaN or infinite: {one.not_finite:,}." if one.not_finite else ""
    return (
        f"Expected {one.output!r}: {'rounding' if one.is_rounding else 'NOT rounding'}. "
        f"It is at most {one.largest:.3g} from golden ({one.rms:.3g} rms), and {one.runs} runs that round legally "
        f"are at most {one.largest_by_rounding:.3g} from it ({one.rms_by_rounding:.3g} rms). "
        f"The limit is {MARGIN} times that, plus the output's own rounding.{special}"
    )


def model_notices(results: Results) -> Iterator[str]:
    for run in results.models:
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
