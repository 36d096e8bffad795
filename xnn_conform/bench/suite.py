"""Workloads: the shipped suite, or any case file."""

from collections.abc import Sequence
from dataclasses import replace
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
    """Each word is a file, or the start of shipped names. With no words, the whole suite."""
    suite = shipped()
    paths: list[Path] = []
    reshaping: list[str] = []
    for word in words or [""]:
        if Path(word).is_file():
            paths.append(Path(word))
        elif any(name.startswith(word) for name in (*suite, *RESHAPING)):
            paths += [path for name, path in suite.items() if name.startswith(word)]
            reshaping += [name for name in RESHAPING if name.startswith(word) and name not in reshaping]
        elif Path(word).is_dir():
            raise FileError(word, "it is a folder, not a case file or a model")
        else:
            known = [*suite, *RESHAPING, *map(family_of, (*suite, *RESHAPING))]
            raise FileError(word, f"no such file; {unknown_name('workload', word, known)}")
    by_name: dict[str, Path] = {}
    for path in paths:
        if not by_name.setdefault(path.stem, path).samefile(path):
            raise FileError(path, f"another workload is named {path.stem} too, so a report could not tell them apart")
    return [load_workload(path) for path in by_name.values()] + [RESHAPING[name](name) for name in reshaping]


def load_workload(path: Path) -> Workload:
    """Only the first step is timed."""
    case = load_case(path)
    if not case.steps:
        raise FileError(path, "a workload needs a step")
    try:
        validate(case.subgraph)
        infer_shapes(case.subgraph, case.steps[0].shapes)
    except Refusal as refusal:
        raise FileError(path, f"a workload must be valid, but {refusal.message}") from refusal
    return Workload(path.stem, replace(case, steps=case.steps[:1]))
