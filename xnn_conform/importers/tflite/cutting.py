"""Cutting operators out of a TFLite file, as a file of their own in which they are spelled as they were."""

import copy
import math
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ai_edge_litert import schema_py_generated as schema

from ...core import Shape
from ...litert.writing import FP16_METADATA, AlignedBuffer, bytes_of, signature_of
from ..tensors import Unsupported
from .storage import TfliteFile, declared, listed

#: The delegate computes these as it loads a model, if their operand is a constant.
_UNPACKING = ("DENSIFY", "DEQUANTIZE")


def tensor_name(index: int) -> str:
    """Gives the name that a tensor of the whole file has in a cut."""
    return f"t{index}"


@dataclass(frozen=True)
class Cut:
    """Operators of one subgraph by their numbers, and the tensors that enter and leave them by their indices."""

    file: TfliteFile
    graph: Any
    numbers: Sequence[int]
    inputs: Sequence[int]
    outputs: Sequence[int]

    @staticmethod
    def of_subgraph(file: TfliteFile, graph: Any) -> "Cut":
        return Cut(file, graph, range(len(graph.operators)), listed(graph.inputs), listed(graph.outputs))

    def content(self, shapes: Mapping[int, Shape]) -> bytes:
        """Writes the file. The tensors in `shapes` are declared with those, and all others as they were."""
        return _Writer(self.file).write(self, shapes)


class OperatorGraph:
    """The operators of one subgraph, and the tensors between them.

    A *companion* is an operator whose result cannot be looked at, such as one that unpacks weights or assigns a
    variable. It goes into every cut that needs it.
    """

    def __init__(self, file: TfliteFile, graph: Any) -> None:
        self.file, self.graph = file, graph
        self.names = list(map(file.op_name, graph.operators))
        self.operands = [[index for index in listed(one.inputs) if index >= 0] for one in graph.operators]
        self.results = [listed(one.outputs) for one in graph.operators]
        self.writers = {index: number for number, results in enumerate(self.results) for index in results}
        self.readers: dict[int, set[int]] = defaultdict(set)
        self.constants = {index for index, entry in enumerate(graph.tensors) if file.has_data(entry)}
        self.companions: set[int] = set()
        for number, (operands, results) in enumerate(zip(self.operands, self.results, strict=True)):
            for index in operands:
                self.readers[index].add(number)
            if self.names[number] in _UNPACKING and self.constants.issuperset(operands):
                self.constants.update(results)
            if not results or self.constants.issuperset(results) or not all(map(self._is_array, results)):
                self.companions.add(number)
        #: The numbers of all other operators.
        self.numbers = [number for number in range(len(self.names)) if number not in self.companions]

    def cut(self, chosen: Collection[int], *, exposed: bool = False) -> Cut:
        """Cuts operators out, with their companions. If `exposed`, every result is an output, and so none is fused."""
        numbers = self._with_companions(chosen)
        given, wanted = listed(self.graph.inputs), listed(self.graph.outputs)
        operands = dict.fromkeys(index for number in sorted(numbers) for index in self.operands[number])
        inputs = [index for index in operands if index in given or self.writers.get(index, -1) not in {-1, *numbers}]
        outputs = [
            index
            for number in sorted(chosen)
            for index in self.results[number]
            if exposed or index in wanted or not self.readers[index] or not self.readers[index] <= numbers
        ]
        return Cut(self.file, self.graph, sorted(numbers), inputs, outputs)

    def has_state(self, numbers: Iterable[int]) -> bool:
        """Says whether these operators may give something else when they are invoked again."""
        return any(
            self.names[number] == "READ_VARIABLE"
            or any(self.graph.tensors[one].isVariable for one in self.operands[number])
            for number in numbers
        )

    def flags(self, numbers: Iterable[int]) -> frozenset[str]:
        """Gives the flags that the delegate sets by itself for these operators."""
        is_sparse = any(self.names[number] == "DENSIFY" for number in numbers)
        return frozenset(["hint_sparse_inference"] if is_sparse else [])

    @property
    def allows_fp16(self) -> bool:
        """Whether the delegate computes it in fp16, on a processor that has such arithmetic."""
        entries = (entry for entry in self.file.model.metadata or () if entry.name == FP16_METADATA.encode())
        return any(re.fullmatch(b"(bf16)?fp16(bf16)?accfp16", self.file.data_of(one).tobytes()) for one in entries)

    def elements(self, indices: Iterable[int]) -> int:
        """Counts the elements that these tensors are declared with."""
        return sum(math.prod(listed(self.graph.tensors[index].shape)) for index in indices)

    def _is_array(self, index: int) -> bool:
        try:
            declared(self.graph.tensors[index])
        except Unsupported:
            return False
        return True

    def _with_companions(self, chosen: Collection[int]) -> set[int]:
        numbers, pending = set(), list(chosen)
        while pending:
            if (number := pending.pop()) in numbers:
                continue
            numbers.add(number)
            pending += self.companions.intersection(self.writers.get(index, -1) for index in self.operands[number])
            if self.names[number] == "VAR_HANDLE" or self.names[number].startswith("HASHTABLE"):
                pending += (other for other in self.companions if self._changes(other, number))
        return numbers

    def _changes(self, number: int, handle: int) -> bool:
        """Says whether an operator may set the variable or the table that the operator `handle` stands for."""
        if self.names[number] != "ASSIGN_VARIABLE":
            return self.names[number] == "CALL_ONCE"
        tables = (
            self.graph.operators[one].builtinOptions
            for one in (self.writers.get(self.operands[number][0], handle), handle)
        )
        return len({getattr(table, "sharedName", None) for table in tables}) == 1


def called_subgraphs(operator: Any) -> list[int]:
    """Lists the subgraphs that an operator of control flow, or a composite, runs."""
    tables = (operator.builtinOptions, operator.builtinOptions2)
    return [getattr(table, name) for table in tables for name in _subgraph_fields(table)]


def _subgraph_fields(table: Any) -> list[str]:
    return [name for name in (vars(table) if table else ()) if name.endswith("SubgraphIndex")]


class _Writer:
    """Copies operators into a new model, with just the codes, buffers and other subgraphs that they use."""

    def __init__(self, file: TfliteFile) -> None:
        self._file = file
        self._model = schema.ModelT(3, [], [None], buffers=[schema.BufferT()])
        #: The new number of each old one.
        self._codes: dict[int, int] = {}
        self._buffers: dict[int, int] = {}
        self._subgraphs: dict[int, int] = {}

    def write(self, cut: Cut, shapes: Mapping[int, Shape]) -> bytes:
        main = self._model.subgraphs[0] = self._graph(cut, shapes)
        names = (map(tensor_name, side) for side in (cut.inputs, cut.outputs))
        self._model.signatureDefs = [signature_of(main, *names)]
        kept = (entry for entry in self._file.model.metadata or () if entry.name == FP16_METADATA.encode())
        self._model.metadata = [schema.MetadataT(entry.name, self._buffer(entry)) for entry in kept]
        return bytes_of(self._model)

    def _graph(self, cut: Cut, shapes: Mapping[int, Shape]) -> Any:
        places: dict[int, int] = {}
        tensors: list[Any] = []

        def renumbered(index: int) -> int:
            if index >= 0 and index not in places:
                places[index] = len(tensors)
                tensors.append(entry := copy.copy(cut.graph.tensors[index]))
                entry.name, entry.buffer = tensor_name(index), 0 if entry.isVariable else self._buffer(entry)
                if index in shapes and shapes[index] != tuple(listed(entry.shape)):
                    entry.shape, entry.shapeSignature = list(shapes[index]), None
                if entry.quantization and isinstance(entry.quantization.details, schema.BlockwiseQuantizationT):
                    entry.quantization = copy.deepcopy(entry.quantization)
                    blocks = entry.quantization.details
                    blocks.scales, blocks.zeroPoints = renumbered(blocks.scales), renumbered(blocks.zeroPoints)
            return places.get(index, index)

        # The delegate defines tensors in the order of their indices, so that order is kept.
        used = (listed(side) for number in cut.numbers for side in _sides(cut.graph.operators[number]))
        for index in sorted({*cut.inputs, *cut.outputs}.union(*used)):
            renumbered(index)
        operators = [self._operator(cut.graph.operators[number]) for number in cut.numbers]
        for one in operators:
            one.inputs, one.outputs, one.intermediates = (list(map(renumbered, listed(side))) for side in _sides(one))
        return schema.SubGraphT(
            tensors, list(map(renumbered, cut.inputs)), list(map(renumbered, cut.outputs)), operators
        )

    def _operator(self, operator: Any) -> Any:
        twin = copy.copy(operator)
        if operator.opcodeIndex not in self._codes:
            self._codes[operator.opcodeIndex] = len(self._model.operatorCodes)
            self._model.operatorCodes.append(self._file.model.operatorCodes[operator.opcodeIndex])
        twin.opcodeIndex, twin.debugMetadataIndex = self._codes[operator.opcodeIndex], -1
        twin.builtinOptions, twin.builtinOptions2 = map(copy.copy, (twin.builtinOptions, twin.builtinOptions2))
        for table in (twin.builtinOptions, twin.builtinOptions2):
            for name in _subgraph_fields(table):
                setattr(table, name, self._subgraph(getattr(table, name)))
        return twin

    def _subgraph(self, number: int) -> int:
        if number not in self._subgraphs:
            place = self._subgraphs[number] = len(self._model.subgraphs)
            self._model.subgraphs.append(None)
            whole = Cut.of_subgraph(self._file, self._file.model.subgraphs[number])
            self._model.subgraphs[place] = self._graph(whole, {})
        return self._subgraphs[number]

    def _buffer(self, entry: Any) -> int:
        if not self._file.has_data(entry):
            return 0
        if entry.buffer not in self._buffers:
            self._buffers[entry.buffer] = len(self._model.buffers)
            self._model.buffers.append(AlignedBuffer(self._file.data_of(entry)))
        return self._buffers[entry.buffer]


def _sides(operator: Any) -> tuple[Any, Any, Any]:
    return operator.inputs, operator.outputs, operator.intermediates
