"""Workloads: the shipped suite, or any case file."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from ..core import Refusal
from ..core.files import FileError
from ..core.names import unknown_name
from ..graph import infer_shapes, load_case, validate
from .reshaping import RESHAPING
from .workload import FOLDER, Workload, family_of


def shipped() -> dict[str, Path]:
    return {path.stem: path for path in sorted(FOLDER.glob("*.json"))}


def select_workloads(words: Sequence[str]) -> list[Workload]:
    """Loads what each word names: a file, or the shipped workloads whose names start so. No words mean all."""
    makers = {name: partial(load_workload, path) for name, path in shipped().items()}
    makers |= {name: partial(make, name) for name, make in RESHAPING.items()}
    chosen: dict[Path | str, partial[Workload]] = {}
    for word in words or [""]:
        if Path(word).is_file():
            chosen[Path(word).resolve()] = partial(load_workload, Path(word))
        elif matching := {name: make for name, make in makers.items() if name.startswith(word)}:
            chosen.update(matching.items())
        elif Path(word).is_dir():
            raise FileError(word, "it is a folder, not a case file or a model")
        else:
            raise FileError(word, f"no such file; {unknown_name('workload', word, [*makers, *map(family_of, makers)])}")
    return [make() for make in chosen.values()]


def load_workload(path: Path) -> Workload:
    """Loads a case file as a workload, with its first step only."""
    case = load_case(path)
    if not case.steps:
        raise FileError(path, "a workload needs a step")
    try:
        validate(case.subgraph)
        infer_shapes(case.subgraph, case.steps[0].shapes)
    except Refusal as refusal:
        raise FileError(path, f"a workload must be valid, but {refusal.message}") from refusal
    return Workload(path.stem, replace(case, steps=case.steps[:1]))
