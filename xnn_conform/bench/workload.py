"""A workload: a named case to time."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from ..core import Shape
from ..graph import Case
from ..graph.layers import Layer

#: Holds the shipped workloads that are case files.
FOLDER = Path(__file__).with_name("workloads")
#: There are over a thousand layers, and most take microseconds.
_LAYER_SECONDS = 0.008


@dataclass(frozen=True)
class Workload:
    #: What comes before its first dot is its family.
    name: str
    #: Its steps are judged, and the invoke of the first is timed.
    case: Case
    #: If there are any, what is timed instead is a whole `run` on each of these in turn, but for the first.
    shapes: Sequence[Mapping[str, Shape]] = ()
    #: How long it is timed, unless the user says.
    seconds: float = 0.5
    #: The operator and datatype, if it is one of the built-in layers.
    cell: tuple[str, str] | None = None

    @classmethod
    def of_layer(cls, layer: Layer, seed: int) -> Self:
        op, datatype = layer.cell
        return cls(layer.name, layer.case(seed), seconds=_LAYER_SECONDS, cell=(op, str(datatype)))
