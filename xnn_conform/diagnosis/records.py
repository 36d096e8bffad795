"""What has been learnt about one signature of a model on one backend. It is whole at every moment, for Ctrl-C."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import NamedTuple

from ..core import Node
from ..findings import Form
from ..graph import Case
from ..importers.builder import Origin
from ..importers.partition import PartitionedModel
from ..judge import Fault, Judgement


class Place(NamedTuple):
    """A node at any size. `row` is its index at the first, or that of the nearest node there."""

    row: int
    node: Node
    origin: Origin

    @property
    def label(self) -> str:
        return f"node {self.row} ({self.node.op}, from {self.origin.label})"


class Stage(StrEnum):
    """The ways in which several nodes are run together. Each is a suite in the results."""

    neighbours = auto()
    parts = auto()
    sizes = auto()


@dataclass
class NodeCheck:
    """One node, run alone."""

    place: Place
    judgement: Judgement
    #: The largest difference from golden's own run of the model up to here, in stored numbers.
    drift: float | None = None
    seconds: float | None = None


@dataclass
class GroupCheck:
    stage: Stage
    judgement: Judgement
    #: Whether it gave the very bits that were judged before.
    is_identical: bool


@dataclass
class Culprit:
    """Nodes that fail when they are cut out, as `case`."""

    places: Sequence[Place]
    case: Case
    fault: Fault
    #: The sizes that it takes, in turn.
    sizes: Sequence[dict[str, int]]
    #: None for a node that fails alone.
    stage: Stage | None = None
    forms: list[Form] = field(default_factory=list)


@dataclass
class Refused:
    """A node of a kind that the backend has, or the last of a few that it takes only one by one."""

    place: Place
    status: str
    reason: str


@dataclass
class OutputCheck:
    """One of the file's outputs, against golden's."""

    name: str
    largest_difference: float
    #: How often the backend gave what, in place of what, where either is not finite.
    special: dict[tuple[str, str], int]


@dataclass
class Diagnosis:
    #: At each size in turn.
    models: list[PartitionedModel]
    #: At the first size again, with other seeded inputs.
    redrawn: list[PartitionedModel]
    #: In the first run, and in the others.
    nodes: list[NodeCheck] = field(default_factory=list)
    repeated_nodes: list[NodeCheck] = field(default_factory=list)
    groups: list[GroupCheck] = field(default_factory=list)
    #: The rows of each part.
    parts: list[list[int]] = field(default_factory=list)
    #: How many nodes stayed on their runtime through all sizes.
    lasting: int = 0
    culprits: list[Culprit] = field(default_factory=list)
    refused: list[Refused] = field(default_factory=list)
    #: Nodes from which a part strays far from its nodes run one by one, though no bound proves a fault.
    suspects: list[Place] = field(default_factory=list)
    outputs: list[OutputCheck] = field(default_factory=list)
    host_failures: list[str] = field(default_factory=list)

    @property
    def earliest(self) -> Culprit | None:
        return min(self.culprits, key=lambda culprit: culprit.places[-1].row, default=None)
