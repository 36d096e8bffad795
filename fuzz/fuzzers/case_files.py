"""Fuzzes the reader of case files, and simd, guided by coverage:  python -m fuzz.fuzzers.case_files --seconds 900

A file must be refused with a FileError, or run without an incident under AddressSanitizer and UBSan.
"""

import gc
import inspect
import json
import os
import random
import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import atheris
import click

from xnn_conform.core import Datatype, Role
from xnn_conform.core.files import FileError, write_text
from xnn_conform.core.limits import TENSOR_BYTES
from xnn_conform.graph import RUNTIME_FLAGS, load_case
from xnn_conform.graph.case_writer import case_text
from xnn_conform.ops import OPS
from xnn_conform.runtime import execute

from ..support.builds import WORK_FOLDER
from ..support.default_run import default_tasks
from ..support.options import jobs_option, seed_option
from .sanitizer_builds import fenced_runtime, restart_under

_FOLDER = WORK_FOLDER / "case-files"
_GUIDES = tuple(f"xnn_conform.{part}." for part in ("graph", "ops", "runtime", "simd"))
_MOST_FILE_BYTES, _MOST_TENSOR_BYTES, _MOST_THREADS = 8192, 2**18, 3

_EDGES = [2**bits + step for bits in (0, 1, 2, 4, 6, 7, 8, 16, 31, 32, 63, 64) for step in (-1, 0, 1)]
_INTEGERS = [*_EDGES, *(-edge for edge in _EDGES[:18:2]), -(2**31)]
_REALS = [-0.0, 0.5, 1e-45, 1.2e-38, 1e-20, 65504.0, 1e20, 3.4e38, -3.4e38, 1e300, "nan", "inf", "-inf"]
_ODDITIES: list[Any] = [None, True, "", "\ud800", [], {}, [[]], 1.5]
_VOCABULARIES: list[list[str]] = [list(OPS), list(Datatype), list(Role)]


def _places(parent: Any) -> Iterator[tuple[Any, Any]]:
    """Each container and key in a document. Elements count as one place, or they would get nearly every edit."""
    for key, child in parent.items() if isinstance(parent, dict) else enumerate(parent):
        yield parent, key
        if isinstance(child, dict | list) and key != "data":
            yield from _places(child)


def _edit(document: dict[str, Any], dice: random.Random) -> None:
    places = list(_places(document))
    parent, key = dice.choice(places)
    old = parent[key]
    if dice.random() < 0.05:
        parent[key] = json.loads(json.dumps(dice.choice(_ODDITIES)))
    elif dice.random() < 0.1:
        del parent[key]
    elif isinstance(old, int):
        parent[key] = dice.choice([old + 1, old - 1, 2 * old, dice.randrange(40), dice.choice(_INTEGERS)])
    elif isinstance(old, float):
        parent[key] = dice.choice(_REALS)
    elif isinstance(old, str):
        names = [name for container, name in places if container is document.get("values")]
        parent[key] = dice.choice(next((words for words in _VOCABULARIES if old in words), names) or [""])
    elif isinstance(old, list) and key == "data" and old:
        old[dice.randrange(len(old))] = dice.choice([*_INTEGERS, *_REALS])
    elif isinstance(old, list):
        old.insert(dice.randint(0, len(old)), json.loads(json.dumps(dice.choice(old or [1]))))
    elif isinstance(old, dict) and (op := OPS.get(str(old.get("op")))):
        if op.params and isinstance(params := old.setdefault("params", {}), dict):
            params[dice.choice(op.params).name] = dice.choice(_INTEGERS)
        old["flags"] = dice.sample(op.flags, dice.randint(0, len(op.flags)))
    else:
        document["flags"] = dice.sample(RUNTIME_FLAGS, dice.randint(0, 2))


def mutate(data: bytes, most_bytes: int, seed: int) -> bytes:
    """Mostly edits the JSON as a tree: a changed byte seldom gets past the parser."""
    dice = random.Random(seed)
    try:
        document = json.loads(data)
    except (ValueError, RecursionError):
        document = None
    if not isinstance(document, dict) or dice.random() < 0.1:
        return bytes(atheris.Mutate(data, most_bytes))
    if dice.random() < 0.5:  # The reader then fills tensors in, so that any shape will do.
        for parent, key in list(_places(document)):
            if key == "data":
                del parent[key]
    for _ in range(dice.choice((1, 1, 2, 4))):
        if document:
            _edit(document, dice)
    return json.dumps(document, separators=(",", ":")).encode()[:most_bytes]


def _write_seeds(corpus: Path, seed: int) -> None:
    for task in default_tasks(seed, examples=4):
        texts = [text for text in map(case_text, task.cases()) if len(text) <= _MOST_FILE_BYTES]
        if texts:
            write_text(corpus / f"{task.label}.{task.batch}.json", texts[-1])


@click.command()
@click.option("--seconds", type=click.IntRange(min=1), default=900, show_default=True)
@click.option("--isa", default="portable", show_default=True, help="The sanitizers do not see into masked loads.")
@click.argument("files", nargs=-1, type=click.Path(exists=True))
@seed_option
@jobs_option
def main(seconds: int, isa: str, files: tuple[str, ...], seed: int, jobs: int) -> None:
    """Fuzzes, keeping the corpus and any crash in build-fuzz/case-files. With FILES, only runs those."""
    # gcc's libasan has stubs for libFuzzer's coverage hooks, which would leave the fuzzer blind.
    # libFuzzer looks for a custom mutator only as it is loaded, and goes without it in silence.
    (mutator,) = Path(atheris.__file__).parent.glob("custom_mutator.*.so")
    restart_under("address", [isa], jobs, [f"{atheris.path()}/asan_with_fuzzer.so", str(mutator)])
    create = partial(fenced_runtime(), isa=isa)
    if not (corpus := _FOLDER / "corpus").exists():
        _write_seeds(corpus, seed)
    object.__setattr__(TENSOR_BYTES, "default", _MOST_TENSOR_BYTES)  # A large tensor is only slow.
    for function in gc.get_objects():  # They are imported already, and many sit in tables.
        if inspect.isfunction(function) and str(function.__module__).startswith(_GUIDES):
            atheris.instrument_func(function)

    scratch = _FOLDER / f"{os.getpid()}.json"

    def run_file(data: bytes) -> None:
        scratch.write_bytes(data)
        try:
            case = load_case(scratch)
        except FileError:
            return
        case = replace(case, threads=min(case.threads, _MOST_THREADS))
        incident = execute(case, create).incident
        assert not incident, incident

    options = {"max_total_time": seconds, "seed": seed + 1, "max_len": _MOST_FILE_BYTES, "timeout": 60}
    words = [f"-{name}={given}" for name, given in options.items()] + [f"-artifact_prefix={_FOLDER}/"]
    atheris.Setup([sys.argv[0], *words, *(files or [str(corpus)])], run_file, custom_mutator=mutate)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
