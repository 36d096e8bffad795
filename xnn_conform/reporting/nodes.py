"""A model's nodes as a table, and as a plot of the error along the model."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from ..judge import Verdict
from ..results import ModelRun, Results
from ..results.models import NodeRow
from .tables import TextTable

_HEADERS = ["node", "part", "from", "operator", "output", "error", "of bound", "drift", "time (us)", "verdict"]
#: The columns that hold words. The others hold numbers.
WORDY = ("from", "operator", "output", "verdict")
#: The plot's size and margins, and the powers of ten that it spans. Smaller errors lie on its floor.
WIDTH, HEIGHT, LEFT, TOP, BOTTOM = 900, 240, 56, 14, 26
_LEAST_POWER, _MOST_POWER = -8, 1


def title_of(run: ModelRun) -> str:
    return f"The nodes of {run.file}{run.signature and f', signature {run.signature},'} on {run.subject}"


def verdicts_of(results: Results, subject: str) -> dict[Verdict, int]:
    return dict(Counter(row.verdict for run in results.models if run.subject == subject for row in run.rows))


def node_table(run: ModelRun, most: int | None = None) -> TextTable:
    """Has a row for each node, or for the `most` that matter: those with a remark, then those nearest their bounds."""
    chosen = sorted(run.rows, key=lambda row: (row.verdict is not Verdict.FAIL, not row.remark, -(row.of_bound or 0)))
    rows = [_texts(row) for row in sorted(chosen[:most], key=lambda row: row.number)]
    filled = [at for at in range(len(_HEADERS)) if any(row[at] for row in rows)]
    caption = (
        "A node's error is its largest difference from golden on the same inputs. "
        f"Its drift is that from the whole model's run on {run.reference}."
    )
    if any(row.verdict is Verdict.FAIL for row in run.rows):
        caption += " A fault that takes several nodes, or other inputs, need not show in either."
    if len(rows) < len(run.rows):
        caption += f" These are {len(rows)} of {len(run.rows):,} nodes, and report.html has them all."
    return TextTable([_HEADERS[at] for at in filled], [[row[at] for at in filled] for row in rows], caption)


def _texts(row: NodeRow) -> list[str]:
    verdict = (
        f"FAIL: {row.remark}" if row.verdict is Verdict.FAIL else ", ".join(filter(None, [row.verdict, row.remark]))
    )
    return [
        str(row.number),
        str(row.part),
        row.origin,
        row.operator,
        row.output,
        "" if row.error is None else f"{row.error:.1e}",
        "" if row.of_bound is None else f"{row.of_bound:.0%}",
        "inf" if row.is_unlike else "" if row.drift is None else f"{row.drift:.1e}",
        "" if row.seconds is None else f"{row.seconds * 1e6:,.1f}",
        verdict,
    ]


class Point(NamedTuple):
    row: NodeRow
    x: float
    #: None where nothing was measured.
    drift: float | None
    error: float | None


class Plot(NamedTuple):
    points: list[Point]
    #: The height and the label of each line of the grid.
    grid: list[tuple[float, str]]


def error_plot(rows: Sequence[NodeRow]) -> Plot:
    """Places each node's drift and error, as shares of its largest number, on a logarithmic scale."""

    def height(difference: float | None, size: float) -> float | None:
        return None if difference is None else _height(math.log10(max(difference / (size or 1), 10**_LEAST_POWER)))

    step = (WIDTH - LEFT) / max(len(rows), 1)
    points = [
        Point(
            row,
            round(LEFT + step * (at + 0.5), 1),
            _height(_MOST_POWER) if row.is_unlike else height(row.drift, row.size),
            height(row.error, row.size),
        )
        for at, row in enumerate(rows)
    ]
    return Plot(points, [(_height(power), f"1e{power}" if power else "1") for power in range(_LEAST_POWER, 1, 2)])


def _height(power: float) -> float:
    share = (_MOST_POWER - min(power, _MOST_POWER)) / (_MOST_POWER - _LEAST_POWER)
    return round(TOP + share * (HEIGHT - TOP - BOTTOM), 1)
