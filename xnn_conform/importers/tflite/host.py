"""Asking LiteRT about a few operators of a file: what its own kernels compute, and which its delegate takes."""

import os
from collections.abc import Callable, Collection
from functools import cached_property
from multiprocessing import get_context
from multiprocessing.connection import Connection, Pipe
from typing import TypeVar

from ...core import Array
from ...litert.callers import Interpreted
from ...litert.runtime import delegated_ends
from ..tensors import Unsupported
from .cutting import Cut, OperatorGraph, called_subgraphs, tensor_name

T = TypeVar("T")


class OwnKernels:
    """Runs a cut without the delegate. Raises Unsupported if LiteRT cannot."""

    def __init__(self, cut: Cut) -> None:
        self._cut = cut

    def __call__(self, *operands: Array) -> list[Array]:
        content, inputs = self._content, dict(zip(map(tensor_name, self._cut.inputs), operands, strict=True))

        def invoke() -> list[Array]:
            litert = Interpreted(content, False, 1)
            litert.resize({name: array.shape for name, array in inputs.items()})
            outputs = litert.invoke(inputs)
            return [outputs[tensor_name(index)] for index in self._cut.outputs]

        return _in_child(invoke)

    @cached_property
    def _content(self) -> bytes:
        return self._cut.content({})


def lacking_operators(graph: OperatorGraph) -> dict[int, str]:
    """Finds the custom operators that LiteRT cannot load, with what it says of each."""
    reasons: dict[str, str] = {}
    for number in graph.numbers:
        if graph.file.is_custom(graph.graph.operators[number]) and graph.names[number] not in reasons:
            try:
                delegated_parts(graph, [number])
                reasons[graph.names[number]] = ""
            except Unsupported as error:
                reasons[graph.names[number]] = str(error)
    return {number: reason for number in graph.numbers if (reason := reasons.get(graph.names[number]))}


def delegated_parts(graph: OperatorGraph, among: Collection[int]) -> list[list[int]]:
    """Lists the operators of each part that the delegate makes of a cut. Raises Unsupported if that does not load.

    LiteRT tells only which tensors enter and leave a part. All operators that are linked by other tensors are in it.
    An operator that runs a subgraph is a part by itself, since the delegate is applied to that subgraph too.
    """
    if not among:
        return []
    content, parts = graph.cut(among).content({}), []
    indices = {tensor_name(index): index for index in range(len(graph.graph.tensors))}
    for ends in _in_child(lambda: delegated_ends(Interpreted(content, True, 1))):
        inputs, outputs = ({indices[name] for name in side if name in indices} for side in ends)
        part: set[int] = set()
        pending, borders = [graph.writers[index] for index in outputs - graph.constants], inputs | graph.constants
        while pending:
            if (number := pending.pop()) in part or (number not in among and number not in graph.companions):
                continue
            part.add(number)
            pending += (
                graph.writers[one] for one in graph.operands[number] if one in graph.writers and one not in borders
            )
            pending += (one for index in set(graph.results[number]) - outputs for one in graph.readers[index])
        parts.append(sorted(part - graph.companions))
    taken = {number for part in parts for number in part}
    parts += ([one] for one in among if one not in taken and called_subgraphs(graph.graph.operators[one]))
    return sorted(filter(None, parts))


def _in_child(function: Callable[[], T]) -> T:
    """Calls LiteRT in a child process, since it trusts the file, and some public files crash it."""
    ours, theirs = Pipe(duplex=False)
    child = get_context("fork").Process(target=_answer, args=(function, theirs), daemon=True)
    with ours:
        with theirs:
            child.start()
        try:
            answer: T | Unsupported = ours.recv()
        except EOFError:
            answer = Unsupported("LiteRT crashes on it")
        finally:
            child.kill()
            child.join()
    if isinstance(answer, Unsupported):
        raise answer
    return answer


def _answer(function: Callable[[], object], connection: Connection) -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)  # What it has to say comes as an exception too.
    try:
        connection.send(function())
    except (RuntimeError, ValueError) as error:
        connection.send(Unsupported(f"LiteRT says: {str(error).strip().partition(chr(10))[0]}"))
