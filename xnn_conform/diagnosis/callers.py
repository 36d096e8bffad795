"""Testing one signature of a model as the runtime that the user runs would call the backend."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Protocol

from ..core.file_kinds import FileKind
from ..graph import CacheKind, Case
from ..importers.partition import PartitionedModel
from ..triage.triage import Triage
from .distances import FINITE
from .examination import Examination
from .invokes import Request, later_invokes
from .kinds import Kinds
from .overflow import first_overflow
from .records import Diagnosis

_OPERATOR_API = (
    "ONNX Runtime calls XNNPACK's operator API, one node at a time. So only a node that fails alone can explain its "
    "results, and a fault of fusion cannot."
)


class AnyExamination(Protocol):
    diagnosis: Diagnosis

    def run(self) -> None: ...

    def part_cases(self) -> Iterator[Case]: ...


def examination_of(
    request: Request, triage: Triage, kinds: Kinds, settings: Case, progress: Callable[[float, int], None]
) -> AnyExamination:
    """Prepares the test, with the flags and threads of `settings`. Raises ValueError if the sizes do not fit."""
    backend, kind = triage.tester.backend, request.source.kind
    examination: AnyExamination
    if backend.name == "litert" and kind is FileKind.tflite:
        from .litert import FileExamination, has_state  # They need LiteRT.

        turns = request.with_state() if has_state(request.source) else request.turns(None)
        invokes = [*turns, *request.with_other_seeds(turns[0], None)]
        examination = FileExamination(invokes, request.invokes, triage, settings, progress)
    else:
        if backend.name == "xnnpack":
            request = replace(request, source=request.source.handed_to_xnnpack())
            settings = _as_called(settings, request)
        turns = request.turns(kinds.has)
        others = [*request.with_other_seeds(turns[0], kinds.has), *later_invokes(turns[0])]
        examination = Examination(turns, others, triage, kinds, settings, progress)
        examination.diagnosis.obstacles += filter(None, [request.source.obstacle])
        examination.diagnosis.notes += [_OPERATOR_API] * (backend.name == "xnnpack" and kind is FileKind.onnx)
    if "force_fp16_inference" in settings.flags:
        _note_overflow(examination.diagnosis, turns[0], is_users_input=request.has_all_inputs)
    return examination


def _as_called(settings: Case, request: Request) -> Case:
    """LiteRT and ExecuTorch give all their runtimes one workspace, and may give them a weights cache of their own."""
    if request.source.kind is FileKind.onnx:
        return settings
    flags = settings.flags | request.source.flags
    return replace(settings, flags=flags, shared_workspace=True, weights_cache=CacheKind.provider)


def _note_overflow(diagnosis: Diagnosis, model: PartitionedModel, *, is_users_input: bool) -> None:
    """The bounds allow any result after an overflow, so the nodes pass while the model is ruined."""
    if origin := first_overflow(model):
        clause = f"{origin.plain} overflows fp16"
        if is_users_input:
            diagnosis.faults.append(clause)
        else:
            diagnosis.obstacles.append(f"{clause} on seeded inputs; give your own with --input")


def note_ruined_outputs(diagnosis: Diagnosis) -> None:
    """Fails a model whose output is not finite where the reference's is, even if the bounds leave that open."""
    ruins = [got for output in diagnosis.outputs for got, right in output.special if right == FINITE]
    first = next((check.place for check in diagnosis.nodes if check.drift == math.inf), None)
    if ruins and first and not diagnosis.culprits and not diagnosis.faults:
        diagnosis.faults.append(
            f"an output has {ruins[0]} where {diagnosis.reference} has a number, and they part at {first.plain_label}"
        )
