"""What has been learnt about one signature of a model on one backend. It is whole at every moment, for Ctrl-C."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum, auto

import numpy as np

from ..core import Array, Datatype, Node
from ..findings import Form
from ..graph import Case
from ..importers import Source
from ..importers.builder import Origin
from ..importers.partition import kind_text
from ..judge import Fault, Judgement
from ..judge.comparison import largest_difference
from ..ops import cell_of, is_quantizer
from ..ops.work import multiply_adds
from .distances import distance, special_differences


class Place:
    """What is judged as one, and has a row in the table: an operator of a TFLite file, or a node of a subgraph."""

    def __init__(self, row: int, origin: Origin) -> None:
        self.row, self.origin = row, origin
        #: The terminal shows the first. The second has no name of a tensor.
        self.label = self.plain_label = f"operator {row} ({origin.op})"
        #: The same at every size.
        self.key: object = row
        #: What XNNPACK computes and gives, in words, and the cell that it counts for. They are empty until known.
        self.operator = self.kind = self.output = ""
        self.cell: tuple[str, Datatype] | None = None
        self.multiply_adds = origin.multiply_adds
        #: Whether it is judged only together with the node that reads its result.
        self.rides_along = False

    def describe(self, node: Node) -> None:
        output, operands = node.outputs[0], list(dict.fromkeys(value.datatype for value in node.inputs[:2]))
        self.operator = node.op + (f" ({', '.join(operands)})" if operands != [output.datatype] else "")
        self.output = f"{output.datatype} {'x'.join(map(str, output.shape or ()))}"
        self.kind, self.cell = kind_text(node), cell_of(node)


class NodePlace(Place):
    """A node at any size. `row` is its index at the first, or that of the nearest node there."""

    def __init__(self, row: int, origin: Origin, node: Node) -> None:
        super().__init__(row, origin)
        self.node, self.key, self.rides_along = node, node.outputs[0].name, is_quantizer(node)
        self.label, self.plain_label = (f"node {row} ({node.op}, from {one})" for one in (origin.label, origin.plain))
        self.multiply_adds = multiply_adds(node, {one: one.shape or () for one in (*node.inputs, *node.outputs)})
        self.describe(node)


class Stage(StrEnum):
    """The ways in which several nodes are run together. Each is a suite in the results."""

    neighbours = auto()
    parts = auto()
    sizes = auto()
    #: The user's own file, and a copy of it that is loaded from a weight cache.
    file = auto()
    cache = auto()


@dataclass
class NodeCheck:
    """One node, run alone."""

    place: Place
    judgement: Judgement
    #: The largest difference from the reference's run of the model up to here, in stored numbers.
    drift: float | None = None
    #: The largest finite number of the reference there.
    size: float = 0.0
    seconds: float | None = None

    def note_drift(self, pairs: Sequence[tuple[Array, Array]]) -> None:
        """Takes each result of the backend, with that of the reference."""
        self.drift = max(distance(got, right) for got, right in pairs)
        sizes = (abs(right.astype(np.float64)) for _, right in pairs)
        self.size = max(float(np.max(one, initial=0.0, where=np.isfinite(one))) for one in sizes)


@dataclass
class GroupCheck:
    stage: Stage
    judgement: Judgement
    #: Whether it gave the very bits that were judged before.
    is_identical: bool


@dataclass
class Culprit:
    """Nodes that fail when they are cut out, as `case`. They have none if no subgraph can express them."""

    places: Sequence[Place]
    case: Case | None
    fault: Fault
    #: The sizes that it takes, in turn.
    sizes: Sequence[dict[str, int]]
    #: None for a node that fails alone.
    stage: Stage | None = None
    #: A script that holds the file's own operators, if they show the fault and the case does not.
    script: str | None = None
    forms: list[Form] = field(default_factory=list)


@dataclass
class Refused:
    """A node of a kind that the backend has, or the last of a few that it takes only one by one."""

    place: Place
    status: str
    reason: str


@dataclass
class OutputCheck:
    """One of the file's outputs, against the reference's."""

    name: str
    largest_difference: float
    #: How often the backend gave what, in place of what, where either is not finite.
    special: dict[tuple[str, str], int]


@dataclass
class Diagnosis:
    source: Source
    #: The sizes of each turn.
    sizes: list[dict[str, int]]
    #: At the first size, what the backend is to compute, and what runs on the host.
    places: list[Place]
    hosted: list[Origin]
    #: Whose run of the model the backend's is compared with.
    reference: str = "golden"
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
    #: Clauses on what makes the model wrong although no node is to blame, and on what kept it from being tested.
    faults: list[str] = field(default_factory=list)
    obstacles: list[str] = field(default_factory=list)
    #: Sentences on how it was tested.
    notes: list[str] = field(default_factory=list)

    def compare_outputs(self, outputs: Mapping[str, Array], reference: Mapping[str, Array]) -> None:
        for name, got in outputs.items():
            if (right := reference.get(name)) is not None and got.shape == right.shape and got.dtype.kind in "biufV":
                self.outputs.append(OutputCheck(name, largest_difference(got, right), special_differences(got, right)))

    @property
    def earliest(self) -> Culprit | None:
        return min(self.culprits, key=lambda culprit: culprit.places[-1].row, default=None)
