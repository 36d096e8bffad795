"""Finding the functions and source files of the points that -fsanitize-coverage put in a library."""

import os
import shutil
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from ...xnnpack.symbols import FunctionSymbol
from ..errors import WorkerError
from .client import Client, Module


class CoveragePoint(NamedTuple):
    """A basic block."""

    #: The compiled function that holds it. Empty if the library has no symbol for it.
    function: str
    #: The source file of that function. Empty without line tables (-g1), or without an addr2line to read them.
    file: str


def read_points(client: Client, addresses: Sequence[int]) -> list[CoveragePoint]:
    if not all(addresses):
        raise WorkerError("the library has no table of its coverage points: build it with -fsanitize-coverage=pc-table")
    places = [place_of(client, address) for address in addresses]
    starts: dict[Module, set[int]] = defaultdict(set)
    for module, function in filter(None, places):
        starts[module].add(function.start)
    files = {module: _files(client.image(module), sorted(own)) for module, own in starts.items()}
    points = {
        place: CoveragePoint(place[1].name, files[place[0]].get(place[1].start, "")) for place in set(places) if place
    }
    return [points[place] if place else CoveragePoint("", "") for place in places]


def place_of(client: Client, address: int) -> tuple[Module, FunctionSymbol] | None:
    module = client.module_at(address)
    function = module and client.symbols(module).function_at(address - module.base)
    return (module, function) if module and function else None


def _files(image: bytes, addresses: Sequence[int]) -> dict[int, str]:
    tool = shutil.which("llvm-addr2line") or shutil.which("addr2line")
    if not tool:
        return {}
    with tempfile.NamedTemporaryFile() as file:
        file.write(image)
        file.flush()
        questions = "".join(f"{address:#x}\n" for address in addresses)
        answers = subprocess.run([tool, "-e", file.name], input=questions, capture_output=True, text=True).stdout
    paths = (line.rpartition(":")[0] for line in answers.splitlines())
    return {address: os.path.normpath(path) for address, path in zip(addresses, paths, strict=False) if path.strip("?")}
