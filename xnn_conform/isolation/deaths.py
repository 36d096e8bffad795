"""From how a process died, and what it printed, to an incident. Foreign text is parsed here and nowhere else."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby
from pathlib import PurePosixPath
from typing import NamedTuple

from ..runtime import FaultKind, Incident
from .errors import WorkerError

_FROM_OUTSIDE = ("SIGKILL", "SIGTERM", "SIGINT", "SIGHUP")
_HEAP_COMPLAINT = re.compile(r"free\(\)|malloc|munmap_chunk|realloc\(\)|corrupt|fastbin|tcache")
#: As glibc, musl and Android put it.
_FAILED_ASSERTION = re.compile(r"Assertion [`']?(.*?)'? failed|Assertion failed: (.*) \(|assertion \"(.*)\" failed")
_TELLING_LINE = re.compile(r"Assertion|SUMMARY|runtime error|what\(\)|Fatal", re.IGNORECASE)
_SANITIZER_SUMMARY = re.compile(r"SUMMARY: (\w+Sanitizer): ([\w-]+)")
_SANITIZER_FRAME = re.compile(r"\s*#(\d+) (0x[0-9a-f]+) +(?:in (\S+))?.*?(?:\((\S+)\+(0x[0-9a-f]+)\).*)?")
_HEAP_REPORTS = ("heap-buffer-overflow", "heap-use-after-free", "double-free", "bad-free", "alloc-dealloc-mismatch")
_MEMORY_REPORTS = ("allocation-size-too-big", "out-of-memory")
_SYSTEM_MODULE = re.compile(r"(lib(c|m|pthread|gcc_s|stdc\+\+|c\+\+|unwind|[a-z]+san|clang_rt)|ld|linux-vdso)[.-]")
#: In a static program, only their names tell the functions of libc, of sanitizers and of the runner.
_SYSTEM_FUNCTION = re.compile(
    r"_[^Z].*|_ZN\d+__\w*san.*|runner_.*|abort|raise|gsignal|pthread_kill|start_thread|clone3?|mem(cpy|move|set|cmp)"
    r"|(m|c|re|aligned_)alloc|(posix_)?memalign|free"
)


class Frame(NamedTuple):
    #: The name of its program or library, without folders. Empty if it is not known.
    module: str
    function: str | None
    offset: int


@dataclass
class Death:
    """How a child ended without finishing a case."""

    #: The call and the step that were under way.
    call: str
    step: int | None
    last_words: str = ""
    signal: str | None = None
    exit_status: int | None = None
    #: `hang` or `runaway_memory`, if it was stopped at a limit. A hang has the signal SIGKILL if the clock ran out.
    limit: FaultKind | None = None
    #: What the runner's heap saw: it completes "corrupted the heap: ...".
    heap_damage: str | None = None
    stack: tuple[str, ...] = ()


def incident_of(death: Death) -> Incident:
    """Raises WorkerError if something other than the backend ended the child."""
    if death.signal in _FROM_OUTSIDE and not death.limit:
        raise WorkerError(f"a worker was killed from outside, by {death.signal}")
    if death.limit:
        detail = "did not return" if death.limit is FaultKind.hang else "kept taking memory until it was stopped"
        return Incident(death.limit, detail, death.call, death.step, signal=death.signal)
    words = _telling_line(death.last_words)
    failed = _FAILED_ASSERTION.search(words)
    assertion = failed[failed.lastindex or 0] if failed else None
    if death.heap_damage:
        kind, detail = FaultKind.heap_corruption, f"corrupted the heap ({death.heap_damage})"
    elif report := _SANITIZER_SUMMARY.search(death.last_words):
        kind, detail = _kind_of_report(report[2]), f"was stopped by {report[1]} ({report[2]})"
    elif death.signal == "SIGABRT" and not assertion and _HEAP_COMPLAINT.search(words):
        kind, detail = FaultKind.heap_corruption, f"corrupted the heap ({words})"
    elif death.signal == "SIGABRT":
        kind, detail = FaultKind.abort, f"aborted ({words})" if words else "aborted"
    else:
        kind, detail = FaultKind.crash, f"died of {death.signal or f'exit status {death.exit_status}'}"
    return Incident(kind, detail, death.call, death.step, signal=death.signal, assertion=assertion, stack=death.stack)


def stack_of(frames: Iterable[Frame]) -> tuple[str, ...]:
    """The backend's own functions. One without a name is its module and an offset."""
    names = (
        # A compiler's copies of a function, such as `f.cold` or `f.isra.0`, are that function.
        frame.function.partition(".")[0] if frame.function else f"{frame.module}+{frame.offset:#x}"
        for frame in frames
        if not _SYSTEM_MODULE.match(frame.module) and not _SYSTEM_FUNCTION.fullmatch(frame.function or "")
    )
    return tuple(name for name, _ in groupby(names))


def sanitizer_frames(text: str) -> list[tuple[int, Frame]]:
    """The first stack in a sanitizer's report: each frame's address, and what the report says of it."""
    frames: list[tuple[int, Frame]] = []
    for found in filter(None, map(_SANITIZER_FRAME.fullmatch, text.splitlines())):
        number, address, function, path, offset = found.groups()
        if int(number) != len(frames):
            break
        frames.append((int(address, 16), Frame(PurePosixPath(path or "").name, function, int(offset or address, 16))))
    return frames


def _kind_of_report(name: str) -> FaultKind:
    if name in _HEAP_REPORTS:
        return FaultKind.heap_corruption
    return FaultKind.runaway_memory if name in _MEMORY_REPORTS else FaultKind.crash


def _telling_line(text: str) -> str:
    """Without the program's name and the folders of source files: they describe a machine, not the fault."""
    lines = text.strip().splitlines() or [""]
    line = next(filter(_TELLING_LINE.search, lines), lines[-1])
    line = re.sub(r"^[^\s:]+: (?=\S+:\d+: )", "", line)
    return re.sub(r"(?<![\w)\]])\.{0,2}/(?:[\w.+-]+/)+", "", line)[:400]
