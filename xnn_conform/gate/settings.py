"""From the settings of a marker to the batches of a campaign."""

import os
import shlex
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from ..backends import backend_names, choose_backend
from ..core import CELL_DATATYPES
from ..core.files import conform
from ..core.names import check_names
from ..findings import FaultClass, chosen_classes
from ..findings.known import load_known
from ..ops import OPS
from ..runtime.lifecycle import MAX_THREADS
from ..scheduling.tasks import SourceName, Task, plan, runs, select_cells
from ..strategies import Scope

#: The label of the batch that replays the known failures.
KNOWN_FAILURES = "known-failures"


class _MarkerSettings(Struct):
    """Named as the options of `xnn-conform run` are."""

    backend: str | None = None
    library: str | None = None
    against: str | None = None
    launcher: str | None = None
    runner: str | None = None
    isa: str | None = None
    threads: Annotated[int, Meta(ge=1, le=MAX_THREADS)] | None = None
    known: str | None = None
    ops: tuple[str, ...] = ()
    datatypes: tuple[str, ...] = ()
    examples: Annotated[int, Meta(ge=1)] = 25
    seed: int = 0
    source: SourceName | None = None
    fail_on: tuple[str, ...] = ()


class Gate:
    """The campaign of one marked test. Paths are relative to `folder`. Raises ValueError or FileError."""

    def __init__(self, name: str, given: Mapping[str, object], folder: Path) -> None:
        check_names("setting", given, _MarkerSettings.__struct_fields__)
        plain = {key: os.fspath(one) if isinstance(one, os.PathLike) else one for key, one in given.items()}
        settings = conform(plain, _MarkerSettings)
        check_names("backend", filter(None, [settings.backend]), backend_names())
        check_names("operator", settings.ops, OPS)
        check_names("datatype", settings.datatypes, CELL_DATATYPES)
        check_names("class", settings.fail_on, list(FaultClass))
        if not settings.runner:  # A runner's libraries are on its own machine.
            settings.library = settings.library and str(folder / settings.library)
            settings.against = settings.against and str(folder / settings.against)
        settings.known = settings.known and str(folder / settings.known)

        self.name, self.seed, self.command = name, settings.seed, _command(settings)
        self.backend = choose_backend(
            settings.backend,
            settings.library,
            settings.launcher,
            settings.isa,
            settings.threads,
            settings.runner,
            settings.against,
        )
        if self.backend.name == "xnnpack" and settings.isa == "all":
            raise ValueError("a gate tests one isa: mark a test for each")
        self.known = load_known(settings.known) if settings.known else ()
        self.fail_on = chosen_classes(settings.fail_on)
        self.named = sorted({*settings.ops, *settings.datatypes})
        self.cells = select_cells(settings.ops, settings.datatypes)
        # Collecting must not start the backend, so a task gets its true scope when it runs.
        widest = Scope(cells=frozenset(filter(runs, self.cells)))
        source = settings.source or "stream"
        self.tasks = _by_label(plan(self.cells, widest, seed=settings.seed, examples=settings.examples, source=source))
        self.labels = [*self.tasks, *([KNOWN_FAILURES] if self.known else [])]


def _by_label(tasks: list[Task]) -> dict[str, Task]:
    batches = Counter(task.label for task in tasks)
    return {f"{task.label}.{task.batch + 1}" if batches[task.label] > 1 else task.label: task for task in tasks}


def _command(settings: _MarkerSettings) -> str:
    """Gives the command line that runs the same cases."""
    words = ["xnn-conform", "run"]
    for key, given in msgspec.structs.asdict(settings).items():
        if isinstance(given, tuple):
            words += [word for one in given for word in (f"--{key.removesuffix('s').replace('_', '-')}", one)]
        elif given is not None:
            words += [f"--{key}", str(given)]
    return shlex.join(words)
