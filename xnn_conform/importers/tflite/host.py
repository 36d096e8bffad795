"""Running one TFLite operator with LiteRT's own kernels, as the only operator of a model made for it."""

import copy
import os
from collections.abc import Sequence
from functools import cached_property
from multiprocessing import get_context
from multiprocessing.connection import Connection, Pipe
from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter, OpResolverType

from ...core import Array
from ..tensors import Unsupported
from .storage import TfliteFile, listed


class LitertOperator:
    def __init__(self, file: TfliteFile, graph: Any, operator: Any, fed: Sequence[int]) -> None:
        """`fed` are the operands that the caller supplies. The others are the file's constants and zeroed state."""
        self._file, self._graph, self._operator, self._fed = file, graph, operator, fed
        self._model = schema.ModelT(version=3, operatorCodes=[], subgraphs=[], buffers=[schema.BufferT()])
        self._tensors: dict[int, Any] = {}

    def __call__(self, *operands: Array) -> list[Array]:
        """Runs the operator in a child process, since LiteRT trusts the file, and some public files crash it."""
        ours, theirs = Pipe(duplex=False)
        child = get_context("fork").Process(target=_invoke, args=(self._content, operands, theirs), daemon=True)
        with ours:
            with theirs:
                child.start()
            try:
                answer: list[Array] | str = ours.recv()
            except EOFError:
                answer = "LiteRT crashes on it"
            finally:
                child.kill()
                child.join()
        if isinstance(answer, str):
            raise Unsupported(answer)
        return answer

    @cached_property
    def _content(self) -> bytes:
        operator = self._copied_operator(self._operator)
        for role in ("inputs", "outputs", "intermediates"):
            setattr(operator, role, [self._renumbered(index) for index in listed(getattr(operator, role))])
        inputs = [self._renumbered(index) for index in self._fed]
        graph = schema.SubGraphT(list(self._tensors.values()), inputs, operator.outputs, [operator])
        self._model.subgraphs.append(graph)
        options = [table for table in (operator.builtinOptions, operator.builtinOptions2) if table]
        if any("SubgraphIndex" in name for table in options for name in vars(table)):  # Control flow.
            self._model.subgraphs += map(self._copied_graph, self._file.model.subgraphs[1:])
        builder = flatbuffers.Builder()
        builder.Finish(self._model.Pack(builder), b"TFL3")
        return bytes(builder.Output())

    def _renumbered(self, index: int) -> int:
        if index < 0:
            return index
        if index not in self._tensors:
            entry = self._tensors[index] = self._copied_tensor(self._graph.tensors[index])
            if entry.quantization and isinstance(entry.quantization.details, schema.BlockwiseQuantizationT):
                entry.quantization = copy.deepcopy(entry.quantization)
                blocks = entry.quantization.details
                blocks.scales, blocks.zeroPoints = self._renumbered(blocks.scales), self._renumbered(blocks.zeroPoints)
        return list(self._tensors).index(index)

    def _copied_graph(self, graph: Any) -> Any:
        twin = copy.copy(graph)
        twin.tensors = list(map(self._copied_tensor, graph.tensors))
        twin.operators = list(map(self._copied_operator, graph.operators))
        return twin

    def _copied_operator(self, operator: Any) -> Any:
        twin = copy.copy(operator)
        twin.opcodeIndex = len(self._model.operatorCodes)
        self._model.operatorCodes.append(self._file.model.operatorCodes[operator.opcodeIndex])
        return twin

    def _copied_tensor(self, entry: Any) -> Any:
        twin = copy.copy(entry)
        twin.buffer = 0
        if self._file.has_data(entry) and not entry.isVariable:
            twin.buffer = len(self._model.buffers)
            self._model.buffers.append(schema.BufferT(data=self._file.data_of(entry)))
        return twin


def _invoke(content: bytes, operands: Sequence[Array], answer: Connection) -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)  # What it has to say comes as an exception too.
    try:
        resolver = OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES
        interpreter = Interpreter(model_content=content, experimental_op_resolver_type=resolver, num_threads=1)
        inputs = [entry["index"] for entry in interpreter.get_input_details()]
        for index, array in zip(inputs, operands, strict=True):
            interpreter.resize_tensor_input(index, array.shape)
        interpreter.allocate_tensors()
        for index, array in zip(inputs, operands, strict=True):
            interpreter.set_tensor(index, np.asarray(array, order="C"))
        interpreter.invoke()
        answer.send([interpreter.get_tensor(entry["index"]) for entry in interpreter.get_output_details()])
    except (RuntimeError, ValueError) as error:
        answer.send(f"LiteRT says: {str(error).strip().partition(chr(10))[0]}")
