"""What `xnn-conform model` adds to the results: how much of a model was judged, and what became of the rest."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec import Struct, field

from ..findings import Subject
from ..judge import Verdict

#: With less of a model's arithmetic judged, or fewer of its nodes, a run is incomplete.
_LEAST_ARITHMETIC, _FEWEST_NODES = 1 / 2, 1 / 4
#: The runs that round legally are a sample, so rounding explains this many times the largest difference among them.
MARGIN = 3


class Remark(Struct, frozen=True):
    """Says what became of some of the file's nodes, which have one operator or one reason."""

    #: Several are joined by commas.
    op: str
    count: int
    #: The first of them, and what there is to say of it.
    node: str
    reason: str


class NodeRow(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One node that the backend was given, at the first size. Numbers are in stored units."""

    number: int
    part: int
    #: The file's node, and what XNNPACK computes for it.
    origin: str
    operator: str
    output: str
    verdict: Verdict
    #: More words on the verdict, such as the other nodes that a fault needs.
    remark: str = ""
    #: The largest difference from golden on the same inputs, and for a node that passes, its share of the bound.
    error: float | None = None
    of_bound: float | None = None
    #: The largest difference from the reference's run of the whole model, and the largest number in that run.
    drift: float | None = None
    size: float = 0.0
    #: Whether one of the two runs has a NaN or an infinity that the other lacks, or another shape.
    is_unlike: bool = False
    seconds: float | None = None


class Outlier(Struct, frozen=True):
    """An element that is further from golden's than its limit."""

    index: tuple[int, ...]
    given: float
    golden: float
    limit: float


class Difference(Struct, kw_only=True):
    """How far one of the user's outputs is from golden's, and how far runs that round legally are."""

    output: str
    largest: float
    rms: float
    runs: int
    largest_by_rounding: float
    rms_by_rounding: float
    #: Elements where one side is NaN or infinite, and no run is like the user's.
    not_finite: int
    is_rounding: bool
    #: The output is within the limits of rounding, but a wrong one could be too.
    is_undecided: bool = False
    #: It is undecided because it is unlike the runs, and not because the output of another input is like them.
    is_unusual: bool = False
    #: How many elements are beyond their own limits, and the furthest of them. Shared results leave that one out.
    outliers: int = 0
    worst: Outlier | None = None
    #: Rounding in the file's datatypes does not explain the output, but rounding in fp16 does.
    fits_fp16: bool = False
    #: The file's node that overflows fp16, if a run in fp16 with that overflow explains the output.
    overflow: str = ""
    #: Where the output came from, if the user gave several versions of one.
    file: str = ""


class ModelRun(Subject, kw_only=True):
    """One signature of a model. The counts are those of its first sizes."""

    file: str
    signature: str = ""
    sizes: list[dict[str, int]] = field(default_factory=list)
    nodes: int
    judged_nodes: int
    multiply_adds: int
    judged_multiply_adds: int
    #: The layers that keep the model from loading.
    refused: list[Remark] = field(default_factory=list)
    hosted: list[Remark] = field(default_factory=list)
    #: Those that the backend was given, without a verdict.
    unjudged: list[Remark] = field(default_factory=list)
    #: Those that were tested in another form than the file's.
    substituted: list[Remark] = field(default_factory=list)
    #: The nodes from which a part strays far from its nodes run one by one, although no bound proves a fault.
    suspects: list[str] = field(default_factory=list)
    differences: list[Difference] = field(default_factory=list)
    #: Of the nodes on the host, those that the format's runtime was seen to keep from XNNPACK.
    kept_nodes: int = 0
    kept_multiply_adds: int = 0
    rows: list[NodeRow] = field(default_factory=list)
    #: Whose run of the model the drift is measured from.
    reference: str = "golden"
    #: The nodes of the earliest fault, in words.
    first_fault: str = ""
    #: Clauses on what makes the model wrong although it has no finding, and on what kept it from being tested.
    faults: list[str] = field(default_factory=list)
    obstacles: list[str] = field(default_factory=list)


class Share(NamedTuple):
    """How much was judged, of some signatures together."""

    nodes: int
    judged_nodes: int
    #: Of the multiply-adds, or None if there are none.
    arithmetic: float | None
    #: The nodes that never reach XNNPACK, and the share that was judged of the other nodes' multiply-adds.
    kept_nodes: int
    of_handed_over: float | None

    @staticmethod
    def of(models: Sequence[ModelRun]) -> "Share":
        products, judged = sum(one.multiply_adds for one in models), sum(one.judged_multiply_adds for one in models)
        nodes, judged_nodes = sum(one.nodes for one in models), sum(one.judged_nodes for one in models)
        kept, handed_over = (
            sum(one.kept_nodes for one in models),
            products - sum(one.kept_multiply_adds for one in models),
        )
        shares = (judged / whole if whole else None for whole in (products, handed_over))
        return Share(nodes, judged_nodes, next(shares), kept, next(shares))

    @property
    def is_all_kept(self) -> bool:
        return 0 < self.kept_nodes == self.nodes

    @property
    def is_little(self) -> bool:
        """Whether too little was judged of what XNNPACK may get."""
        of_nodes = self.judged_nodes / max(self.nodes - self.kept_nodes, 1)
        of_arithmetic = of_nodes if self.of_handed_over is None else self.of_handed_over
        return not self.is_all_kept and (of_nodes < _FEWEST_NODES or of_arithmetic < _LEAST_ARITHMETIC)


def shares_of(models: Sequence[ModelRun]) -> dict[tuple[str, str], Share]:
    """Gives the share that was judged, by file and subject."""
    keys = dict.fromkeys((one.file, one.subject) for one in models)
    return {key: Share.of([one for one in models if (one.file, one.subject) == key]) for key in keys}
