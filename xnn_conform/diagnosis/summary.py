"""Turning a diagnosis into results, which the usual reports and a baseline understand."""

import dataclasses
import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import groupby

from msgspec.structs import replace

from ..core import Datatype
from ..importers.builder import Origin
from ..judge import Deviation, Verdict, sum_deviations
from ..results import Cell, Difference, ModelRun, Remark, Results, Run, Suite
from .records import Diagnosis, Stage
from .rows import culprit_text, rows_of

_CUT_OFF = "nothing runs it, since the type or the shape of an earlier result is unknown"
_HOST_FAILED = "The host cannot run it either, so its results are seeded"
#: Messages quote every name. What the format's own runtime says follows no such rule, so all of it goes.
_NAMES = re.compile(rf"""(?<!\w)('[^']*'|"[^"]*")|(?<={_HOST_FAILED}: ).*""", re.DOTALL)


def results_of(diagnosis: Diagnosis, file: str, run: Run) -> Results:
    """Counts each node as a case of its cell. The results have no `runs`, since a run may test several signatures."""
    cells: dict[tuple[str, Datatype], Cell] = {}
    suites = {stage: Suite(backend=run.backend, variant=run.variant, name=stage) for stage in Stage}
    others = Suite(backend=run.backend, variant=run.variant, name="other operators")
    checks = [*diagnosis.nodes, *diagnosis.repeated_nodes]
    for check in checks:
        if key := check.place.cell:
            cells.setdefault(key, Cell(backend=run.backend, variant=run.variant, op=key[0], datatype=str(key[1])))
        (cells[key] if key else others).add(check.judgement)
    for group in diagnosis.groups:
        suites[group.stage].add(group.judgement)
    forms = []
    for culprit in diagnosis.culprits:
        cell = culprit.places[-1].cell
        tally = suites[culprit.stage] if culprit.stage else cells[cell] if cell else others
        forms += [replace(form, seen_in=(tally.label,)) for form in culprit.forms]
    return Results(
        cells=list(cells.values()),
        suites=[suite for suite in (*suites.values(), others) if suite.examples],
        forms=forms,
        deviations={run.subject: sum_deviations(one for check in checks for one in check.judgement.deviations)},
        models=[_model_run(diagnosis, file, run)],
    )


def without_names(results: Results) -> Results:
    """Gives a copy that may be shared: its remarks quote no name or number from a model. Its forms have none anyway."""

    def plain(text: str) -> str:
        return _NAMES.sub("…", text)

    def remarks(given: list[Remark]) -> list[Remark]:
        return [replace(one, node=plain(one.node), reason=plain(one.reason)) for one in given]

    files = list(dict.fromkeys(one.file for run in results.models for one in run.differences))

    def numbered(given: list[Difference]) -> list[Difference]:
        names = list(dict.fromkeys(one.output for one in given))
        return [
            replace(
                one,
                output=f"output {names.index(one.output) + 1}",
                file=one.file and f"version {files.index(one.file) + 1}",
                worst=None,
            )
            for one in given
        ]

    def general(one: Deviation) -> Deviation:
        example = f"{one.op}({', '.join(one.operands)}) gives {one.got}, not {one.expected}"
        return dataclasses.replace(one, example=example.replace("_infinity", " infinity"))

    models = [
        replace(
            run,
            **{name: remarks(getattr(run, name)) for name in ("refused", "hosted", "unjudged", "substituted")},
            suspects=list(map(plain, run.suspects)),
            faults=list(map(plain, run.faults)),
            differences=numbered(run.differences),
        )
        for run in results.models
    ]
    return replace(
        results,
        models=models,
        cells=[replace(cell, reason=plain(cell.reason)) for cell in results.cells],
        suites=[replace(suite, reason=plain(suite.reason)) for suite in results.suites],
        deviations={subject: tuple(map(general, found)) for subject, found in results.deviations.items()},
    )


def _model_run(diagnosis: Diagnosis, file: str, run: Run) -> ModelRun:
    places, hosted = diagnosis.places, diagnosis.hosted
    checks, decided = [*diagnosis.nodes, *diagnosis.repeated_nodes], (Verdict.PASS, Verdict.FAIL)
    judged = {check.place.key for check in checks if check.judgement.verdict in decided}
    # One of the file's nodes is judged if all that it became are. An output may need a transposition of its own.
    origins = {place.origin for place in places if place.origin.op != "output"} | set(hosted)
    unjudged = set(hosted) | {place.origin for place in places if place.key not in judged and not place.rides_along}
    settled = judged | {one.place.key for one in diagnosis.refused}
    others = [check for check in diagnosis.nodes if check.place.key not in settled]
    kept, first = [origin for origin in hosted if origin.is_kept], diagnosis.earliest
    return ModelRun(
        backend=run.backend,
        variant=run.variant,
        file=file,
        signature=diagnosis.source.signature,
        sizes=[sizes for sizes, _ in groupby(diagnosis.sizes) if sizes],
        nodes=len(origins),
        judged_nodes=len(origins - unjudged),
        multiply_adds=sum(place.multiply_adds for place in places) + sum(origin.multiply_adds for origin in hosted),
        judged_multiply_adds=sum(place.multiply_adds for place in places if place.key in judged),
        kept_nodes=len(kept),
        kept_multiply_adds=sum(origin.multiply_adds for origin in kept),
        rows=rows_of(diagnosis),
        reference=diagnosis.reference,
        first_fault=culprit_text(diagnosis, first, first.places[-1].plain_label) if first else "",
        faults=diagnosis.faults,
        obstacles=diagnosis.obstacles,
        refused=_by_operator(
            (one.place.origin, f"{one.place.kind} gets {one.status}: {one.reason}") for one in diagnosis.refused
        ),
        hosted=[
            *_by_operator((origin, _host_reason(origin)) for origin in hosted if not origin.is_cut_off),
            *_by_operator(((origin, _CUT_OFF) for origin in hosted if origin.is_cut_off), apart=True),
        ],
        unjudged=_by_operator((check.place.origin, check.judgement.reason) for check in others),
        suspects=[place.label for place in diagnosis.suspects],
        substituted=_by_operator(
            ((origin, note) for origin in dict.fromkeys(one.origin for one in places) for note in origin.substitutions),
            apart=True,
        ),
    )


def _host_reason(origin: Origin) -> str:
    return origin.host_reason + (origin.host_failure and f". {_HOST_FAILED}: {origin.host_failure}")


def _by_operator(entries: Iterable[tuple[Origin, str]], *, apart: bool = False) -> list[Remark]:
    """Gives one remark for each of the file's operators, with its first node's reason. `apart` groups by reason."""
    firsts: dict[object, tuple[Origin, str]] = {}
    ops: dict[object, list[str]] = defaultdict(list)
    for origin, reason in entries:
        key = reason if apart else (origin.op, bool(origin.host_failure))
        firsts.setdefault(key, (origin, reason))
        ops[key].append(origin.op)
    return [
        Remark(", ".join(dict.fromkeys(ops[key])), len(ops[key]), origin.label, reason)
        for key, (origin, reason) in firsts.items()
    ]
