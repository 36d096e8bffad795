"""From a `.pte` file to a source for each of its methods."""

from pathlib import Path

from ...core.files import FileError
from ..builder import DECLINED
from ..source import ImportFailure, Source
from ..tensors import Unsupported
from .dynamic import source_of
from .method import Method
from .program import Program


def read_pte(path: Path, data: bytes) -> list[Source]:
    if data[4:8] != b"ET12":
        raise FileError(path, "it is not an ExecuTorch model of a known version: the identifier ET12 is missing")
    try:
        program = Program(memoryview(data), path.with_suffix(".ptd"))
        methods = [Method(program, plan) for plan in program.root.execution_plan]
        # A method with no instructions only returns a constant, such as the size of a vocabulary.
        sources = [
            source_of(method) for method in sorted(methods, key=lambda method: method.name != "forward") if method.calls
        ]
    except Unsupported as error:
        raise ImportFailure([str(error)]) from error
    except DECLINED as error:
        raise FileError(path, "the ExecuTorch model is truncated or damaged") from error
    if not sources:
        raise FileError(path, "the ExecuTorch model has no method that computes anything")
    return sources
