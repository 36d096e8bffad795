"""A workload: a named case to time."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..core import Shape
from ..graph import Case

#: Holds the shipped workloads that are case files.
FOLDER = Path(__file__).with_name("workloads")


@dataclass(frozen=True)
class Workload:
    #: What comes before its first dot is its family.
    name: str
    #: Its steps are judged, and the invoke of the first is timed.
    case: Case
    #: If there are any, what is timed instead is a whole `run` on each of these in turn, but for the first.
    shapes: Sequence[Mapping[str, Shape]] = ()


def family_of(name: str) -> str:
    return name.partition(".")[0]
