"""Telling from the coverage points that were reached which lines of the source ran. LLVM's tools read the library.

The lines at a point's own address are not enough, since clang gives no point to a block whose execution follows from
that of others. So the machine code is cut into *pieces* at every point, jump and target of a jump. A piece without a
point has run if it lies on a path from a reached point to another, or to the function's end, with no point in between.
"""

import os
import re
import shutil
import subprocess
import tempfile
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from ...xnnpack.symbols import FunctionSymbol
from .client import Client, Module
from .coverage import CoveragePoint, place_of

_TOOLS = ("llvm-objdump", "llvm-dwarfdump", "llvm-symbolizer")
#: A jump or a return of x86 or AArch64, its target if it names one, any padding, and the next instruction's address.
_JUMP = re.compile(
    r"^ *(?P<address>[0-9a-f]+): *\t(?:notrack\s+|rep\s+)?(?P<name>j\w+|ret\w*|b|b\.\w+|br|[ct]bn?z)\b"
    r"(?:[^\n*]*0x(?P<target>[0-9a-f]+) <)?.*\n(?:.*\tnop.*\n)*(?= *(?P<next>[0-9a-f]+):)?",
    re.MULTILINE,
)
_UNCONDITIONAL = re.compile(r"jmp\w?|ret\w*|br?")
#: The successor of a piece that leaves its function.
_END = -1


class SourceLine(NamedTuple):
    file: str
    number: int
    #: The function in whose source it stands, which may have been inlined. Empty if the line tables do not say.
    function: str


class CodeMap:
    """The pieces of the functions that have coverage points. A piece is known by the address at which it starts."""

    def __init__(self, client: Client, addresses: Sequence[int], named: Sequence[CoveragePoint]) -> None:
        #: The file and the function of each point.
        self.blocks = [(point.file, point.function) for point in named]
        #: The piece of each point.
        self.points = list(addresses)
        self.successors: dict[int, list[int]] = {}
        #: The lines of each piece, with those of the calls through which it was inlined.
        self.lines: dict[int, set[SourceLine]] = defaultdict(set)
        self._counted = set(addresses)
        #: Why there are no lines, if there are none.
        self.lack = ""
        if missing := [tool for tool in _TOOLS if not shutil.which(tool)]:
            self.lack = f"{missing[0]} is not on the PATH (install LLVM)"
            return
        modules: dict[Module, dict[FunctionSymbol, set[int]]] = defaultdict(lambda: defaultdict(set))
        for address in addresses:
            if place := place_of(client, address):
                modules[place[0]][place[1]].add(address - place[0].base)
        try:
            for module, functions in modules.items():
                with tempfile.NamedTemporaryFile() as file:
                    file.write(client.image(module))
                    file.flush()
                    self._read(file.name, module.base, functions)
        except subprocess.CalledProcessError as error:
            self.lines.clear()
            self.lack = f"{error.cmd[0]} could not read the library: {error.stderr.strip()[-200:]}"
        if not self.lines and not self.lack:
            self.lack = "the library has no line tables (build it with -g1, and do not strip it)"

    def pieces_run(self, reached: int) -> set[int]:
        """Gives the pieces that have run, from one bit for each point."""
        hit = {piece for piece, bit in zip(self.points, f"{reached:b}"[::-1], strict=False) if bit == "1"}
        predecessors = defaultdict(list)
        for piece, successors in self.successors.items():
            for successor in successors:
                predecessors[successor].append(piece)
        return hit | self._spread(hit, self.successors) & self._spread({*hit, _END}, predecessors)

    def points_near(self, pieces: Iterable[int]) -> int:
        """Gives one bit for each point that is one of the pieces, or comes next after one that has no point."""
        own = set(pieces)
        between = self._spread(own - self._counted, self.successors)
        near = own.union(*(self.successors.get(piece, ()) for piece in between))
        return int("".join("01"[piece in near] for piece in reversed(self.points)), 2)

    def _spread(self, start: set[int], edges: Mapping[int, list[int]]) -> set[int]:
        """Gives `start`, and the pieces to which `edges` lead from there without meeting a point."""
        found, waiting = set(start), list(start)
        while waiting:
            new = set(edges.get(waiting.pop(), ())) - self._counted - found
            found |= new
            waiting += new
        return found

    def _read(self, path: str, base: int, functions: Mapping[FunctionSymbol, set[int]]) -> None:
        rows = re.findall(r"^0x([0-9a-f]{16}) ", _output("llvm-dwarfdump", "--debug-line", path), re.MULTILINE)
        if not rows:
            return
        row_starts = sorted({int(row, 16) for row in rows})
        listing = _output("llvm-objdump", "--disassemble", "--no-show-raw-insn", path)
        jumps = {int(jump["address"], 16): jump for jump in _JUMP.finditer(listing)}
        jump_starts = sorted(jumps)
        asked: dict[int, tuple[int, str]] = {}
        for function, points in functions.items():
            pieces = _cut(function, points, {at: jumps[at] for at in _within(jump_starts, function)})
            for piece, successors in pieces.items():
                self.successors[base + piece] = [one if one == _END else base + one for one in successors]
            starts = sorted(pieces)
            for address in (*starts, *_within(row_starts, function)):
                asked[address] = base + starts[bisect_right(starts, address) - 1], function.name
        questions = "".join(f"{address:#x}\n" for address in asked)
        answers = _output("llvm-symbolizer", "--inlines", "--functions=short", f"--obj={path}", given=questions)
        for (piece, symbol), answer in zip(asked.values(), answers.split("\n\n"), strict=False):
            frames = re.findall(r"(.*)\n(.*):(\d+):\d+$", answer, re.MULTILINE)
            for depth, (name, file, number) in enumerate(frames, start=1):
                if int(number):
                    own = symbol if depth == len(frames) else name  # With -g1, only inlined functions are named.
                    self.lines[piece].add(SourceLine(os.path.normpath(file), int(number), own))


def _cut(function: FunctionSymbol, points: set[int], jumps: Mapping[int, re.Match[str]]) -> dict[int, list[int]]:
    """Cuts a function into pieces, and gives the successors of each."""
    inside = range(function.start, function.end)
    targets = {at: int(jump["target"], 16) for at, jump in jumps.items() if jump["target"]}
    cuts = {function.start, *points, *targets.values(), *(int(jump["next"] or "0", 16) for jump in jumps.values())}
    starts = sorted(cut for cut in cuts if cut in inside)
    successors = {start: [after] for start, after in pairwise([*starts, _END])}
    through_table = []
    for at, jump in jumps.items():
        own = successors[starts[bisect_right(starts, at) - 1]]
        if _UNCONDITIONAL.fullmatch(jump["name"]):
            own.clear()
        if at in targets or jump["name"].startswith("ret"):
            own.append(targets[at] if targets.get(at, _END) in inside else _END)
        else:
            through_table.append(own)
    cases = set(starts[1:]).difference(*successors.values())  # Nothing else leads to the cases of a switch.
    for own in through_table:
        own += cases or [_END]
    return successors


def _within(addresses: Sequence[int], function: FunctionSymbol) -> Sequence[int]:
    return addresses[bisect_right(addresses, function.start - 1) : bisect_right(addresses, function.end - 1)]


def _output(*command: str, given: str = "") -> str:
    return subprocess.run(command, input=given, capture_output=True, text=True, errors="replace", check=True).stdout
