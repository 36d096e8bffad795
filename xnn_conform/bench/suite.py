"""Workloads: the shipped suite, or any case file."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path

from ..core import Refusal
from ..core.files import FileError
from ..core.names import unknown_name
from ..graph import infer_shapes, load_case, validate
from ..graph.layers import all_layers
from .reshaping import RESHAPING
from .workload import FOLDER, Workload

#: The word that stands for all the layers, which leaves out whole networks.
_LAYERS = "layers"

#: A workload's name, and what makes it. The whole suite would take a gigabyte, so each is made when it is needed.
Choice = tuple[str, Callable[[], Workload]]


def choose_workloads(words: Sequence[str], seed: int = 0) -> list[Choice]:
    """Finds what each word names: a file, which is read at once, or some of the suite. No words mean all of that."""
    layers = {layer.name: partial(Workload.of_layer, layer, seed) for layer in all_layers()}
    makers = layers | {path.stem: partial(load_workload, path) for path in sorted(FOLDER.glob("*.json"))}
    makers |= {name: partial(make, name) for name, make in RESHAPING.items()}
    chosen: dict[Path | str, Choice] = {}
    for word in words or [""]:
        if Path(word).is_file():
            chosen[Path(word).resolve()] = choice_of(load_workload(Path(word)))
        elif matching := [name for name in makers if _is_named(name, word) or (word == _LAYERS and name in layers)]:
            chosen.update((name, (name, makers[name])) for name in matching)
        elif Path(word).is_dir():
            raise FileError(word, "it is a folder, not a case file or a model")
        else:
            known = dict.fromkeys([_LAYERS, *(part for name in makers for part in name.split(".")), *makers])
            raise FileError(word, f"no such file; {unknown_name('workload', word, known)}")
    return list(chosen.values())


def select_workloads(words: Sequence[str], seed: int = 0) -> list[Workload]:
    """Makes the workloads that the words name."""
    return [make() for _, make in choose_workloads(words, seed)]


def choice_of(workload: Workload) -> Choice:
    return workload.name, lambda: workload


def _is_named(name: str, word: str) -> bool:
    """Says whether the word is the start of the name, or matches whole parts of it as a shell's pattern would."""
    return name.startswith(word) or fnmatchcase(f".{name}.", f"*.{word}.*")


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
