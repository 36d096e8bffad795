"""The kernels, compiled with other flags in a folder of their own. Meson says how each file is compiled."""

import importlib
import json
import shlex
import shutil
import subprocess
import sys
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[2]
#: Where the tools keep their builds and what they find.
WORK_FOLDER = REPOSITORY / "build-fuzz"

#: A file, relative to the repository, and a line number.
Line = tuple[str, int]

#: Threads share the counters, and gcov derives most counts from the others: a lost one would invent executions.
COVERAGE_FLAGS = "-Og --coverage -fprofile-update=atomic"

_PACKAGE = "kernels/xnn_conform_kernels"


@dataclass(frozen=True)
class Unit:
    """One C file compiled for one instruction set."""

    #: None for the executor and the thread pool, which serve them all.
    isa: str | None
    base: str | None
    source: str
    output: str
    command: tuple[str, ...]

    @classmethod
    def of(cls, entry: Mapping[str, str]) -> "Unit":
        words = shlex.split(entry["command"])
        macros = dict(word[2:].partition("=")[::2] for word in words if word.startswith("-D"))
        flags = words[: words.index("-MD")]
        return cls(macros.get("ISA"), macros.get("BASE_ISA"), entry["file"], entry["output"], tuple(flags))


class Build:
    """Compiles a copy of the sources, which a tool may edit, in `build-fuzz/NAME`."""

    def __init__(self, name: str, flags: str) -> None:
        self.sources = WORK_FOLDER / name
        self.folder = self.sources / "build"
        self.flags = shlex.split(flags)
        for part in ("kernels", "xnn_conform"):
            shutil.rmtree(self.sources / part, ignore_errors=True)
            shutil.copytree(REPOSITORY / part, self.sources / part)  # Keeps the times, so ninja does only what is new.
        for part in ("meson.build", "pytest_xnn_conform.py"):
            shutil.copy2(REPOSITORY / part, self.sources / part)
        self.folder.mkdir(exist_ok=True)
        self._run("meson", "setup", "--reconfigure", "--buildtype=plain", f"-Dc_args={flags}", ".", "..")
        entries = json.loads((self.folder / "compile_commands.json").read_bytes())
        self.units = [Unit.of(entry) for entry in entries if entry["output"].startswith("kernels/")]  # Not the runner.
        # Meson puts ccache first, where that is installed.
        self.compiler = list(takewhile(lambda word: not word.startswith("-"), self.units[0].command))

    def units_of(self, isa: str) -> list[Unit]:
        """What running `isa` needs: its own units, those that it borrows from its base, and the executor."""
        own = [unit for unit in self.units if unit.isa == isa]
        if not own:
            raise SystemExit(f"no instruction set named {isa} is built on this machine")
        return [unit for unit in self.units if unit.isa in (isa, own[0].base, None)]

    def make(self, units: Collection[Unit], jobs: int) -> None:
        self._run("ninja", f"-j{jobs}", f"{_PACKAGE}/__init__.py", *(unit.output for unit in units))
        self.link(unit.output for unit in units)

    def compile(self, unit: Unit, output: str) -> bool:
        """Compiles a unit as its sources are now, leaving its usual object alone. Says whether that worked."""
        command = [*unit.command, "-Werror=return-type", "-c", unit.source, "-o", output]
        return subprocess.run(command, cwd=self.folder, capture_output=True).returncode == 0

    def link(self, objects: Iterable[str]) -> None:
        library = f"{_PACKAGE}/libkernels.so"
        self._run(*self.compiler, *self.flags, "-shared", "-pthread", "-o", library, *objects, "-lm")

    def activate(self) -> None:
        """Loads simd from here into this process, which must not have loaded it yet."""
        import xnn_conform

        assert "xnn_conform.simd" not in sys.modules
        xnn_conform.__path__.insert(0, str(self.sources / "xnn_conform"))
        sys.path.insert(0, str(self.folder / "kernels"))
        importlib.import_module("xnn_conform.simd")

    def take_line_counts(self, units: Iterable[Unit]) -> dict[Unit, Counter[Line]]:
        """How often each line of each unit has run since the last call. The build needs `COVERAGE_FLAGS`."""
        counts: dict[Unit, Counter[Line]] = {}
        for unit in units:
            counts[unit] = Counter()
            report = json.loads(self._run("gcov", "--json-format", "--stdout", unit.output))
            for file in report["files"]:
                path = (self.folder / file["file"]).resolve()
                if path.is_relative_to(self.sources):
                    name = path.relative_to(self.sources).as_posix()
                    for line in file["lines"]:
                        counts[unit][name, line["line_number"]] += line["count"]
        self.reset_line_counts()
        return counts

    def reset_line_counts(self) -> None:
        for data in self.folder.rglob("*.gcda"):
            data.unlink()

    def _run(self, *command: str) -> str:
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
        if done.returncode:
            raise SystemExit(f"{shlex.join(command)} failed:\n{done.stdout}{done.stderr}")
        return done.stdout


def without_replaced(isa: str, counts: Mapping[Unit, Counter[Line]]) -> dict[Unit, Counter[Line]]:
    """Leaves out the units of the base that never ran because `isa` has its own build of the same file."""
    own = {unit.source for unit in counts if unit.isa == isa}
    return {unit: lines for unit, lines in counts.items() if unit.isa == isa or unit.source not in own or lines.total()}
