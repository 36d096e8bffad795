"""From a `.pte` file to its methods. A method is a list of calls, each of a kernel or of a delegate."""

import math
import struct
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import ml_dtypes
import numpy as np

from ...core import Array, Shape
from ...core.files import FileError, read_bytes
from .. import movement
from ..builder import DECLINED, HostNode, ModelBuilder, Origin, Results
from ..products import multiply_adds
from ..source import ImportFailure, Port, Source
from ..tensors import ModelTensor, Unsupported, computed, constant, demand
from .delegate import Delegate
from .flatbuffer import FlatTable, span
from .kernels import KERNELS, RESHAPES

_DTYPES: dict[int, Any] = dict(enumerate(["uint8", "int8", "int16", "int32", "int64", "float16", "float32", "float64"]))
_DTYPES |= {11: "bool", 15: ml_dtypes.bfloat16, 27: "uint16", 28: "uint32", 29: "uint64"}


def read_pte(path: Path, data: bytes) -> list[Source]:
    if data[4:8] != b"ET12":
        raise FileError(path, "it is not an ExecuTorch model of a known version: the identifier ET12 is missing")
    try:
        program = _Program(memoryview(data), path.with_suffix(".ptd"))
        methods = [_Method(program, plan) for plan in program.root.execution_plan]
        # A method with no instructions only returns a constant, such as the size of a vocabulary.
        sources = [
            method.source() for method in sorted(methods, key=lambda method: method.name != "forward") if method.calls
        ]
    except Unsupported as error:
        raise ImportFailure([str(error)]) from error
    except DECLINED as error:
        raise FileError(path, "the ExecuTorch model is truncated or damaged") from error
    if not sources:
        raise FileError(path, "the ExecuTorch model has no method that computes anything")
    return sources


class _Program:
    """The file. Large data lies in segments after the flatbuffer."""

    def __init__(self, data: memoryview, weights_path: Path) -> None:
        self._weights_path = weights_path
        self.root = root = FlatTable.root(data, "Program")
        (base,) = struct.unpack_from("<Q", data, 24) if bytes(data[8:12]) == b"eh00" else (0,)
        self._segments = [span(data, base + one.offset, one.size) if one.size else data[:0] for one in root.segments]
        self._named_data: dict[str, memoryview] = {
            entry.key: self._segments[entry.segment_index] for entry in root.named_data
        }

    def named_data(self, key: str) -> memoryview:
        """Finds the bytes of this name in the file, or else in the `.ptd` file beside it."""
        if key in self._named_data:
            return self._named_data[key]
        if key not in self._separate_weights:
            raise FileError(self._weights_path, f"it lacks the weights {key!r}, so it belongs to another model")
        return self._separate_weights[key]

    @cached_property
    def _separate_weights(self) -> dict[str, memoryview]:
        path = self._weights_path
        if not path.is_file():
            raise FileError(path, "the model's weights are in a separate .ptd file; put that here, under this name")
        data = memoryview(read_bytes(path))
        if bytes(data[4:12]) != b"FT01FH01":
            raise FileError(path, "it is not a .ptd file of a known version: the identifier FT01 is missing")
        try:
            root, (base,) = FlatTable.root(data, "FlatTensor"), struct.unpack_from("<Q", data, 32)
            segments = [span(data, base + one.offset, one.size) for one in root.segments]
            return {entry.key: segments[entry.segment_index] for entry in root.named_data}
        except DECLINED as error:
            raise FileError(path, "the .ptd file is truncated or damaged") from error

    def delegate(self, backend: FlatTable) -> Delegate | None:
        if backend.id != "XnnpackBackend":
            return None
        is_segment, index = backend.processed.location, backend.processed.index
        blob = self._segments[index] if is_segment else self.root.backend_delegate_data[index].storage
        return Delegate(blob, self.named_data)

    def data_of(self, tensor: FlatTable) -> memoryview | None:
        """Finds a constant's bytes, or the first contents of a tensor that the model changes. More may follow them."""
        root, extra, index = self.root, tensor.extra_tensor_info, tensor.data_buffer_idx
        if extra and extra.location:
            return self.named_data(extra.name)
        if not index:
            return None
        segment = root.constant_segment
        if tensor.allocation_info:
            segment = root.mutable_data_segments[extra.mutable_data_segments_idx if extra else 0]
        if segment and (offsets := segment.offsets):
            return memoryview(self._segments[segment.segment_index][offsets[index] :])
        return memoryview(root.constant_buffer[index].storage)


@dataclass
class _Instruction:
    op: str
    #: Indices of the method's values.
    arguments: list[int]
    delegate: Delegate | None = None


class _Method:
    def __init__(self, program: _Program, plan: FlatTable) -> None:
        self.name, values = plan.name, [entry.val for entry in plan.values]
        tensors = {index: value for index, value in enumerate(values) if value.kind == "Tensor"}
        #: By index: tensors as they are declared, their axes in the order of storage, and lists of tensors.
        self.declared = {index: _tensor(table, program.data_of(table)) for index, table in tensors.items()}
        self.orders: dict[int, list[int]] = {index: table.dim_order for index, table in tensors.items()}
        self.lists = {index: value.items for index, value in enumerate(values) if value.kind == "TensorList"}
        self.settings = [_setting(value, values) for value in values]
        self.inputs, self.outputs = self._named("input", plan.inputs), self._named("output", plan.outputs)
        operators, backends = [entry.name.rpartition("::")[2] for entry in plan.operators], plan.delegates
        self.calls: list[_Instruction] = []
        for call in (entry.instr_args for chain in plan.chains for entry in chain.instructions):
            demand(call.kind not in ("MoveCall", "JumpFalseCall"), f"the method {self.name} has control flow")
            if call.kind == "KernelCall":
                self.calls.append(_Instruction(operators[call.op_index], call.args))
            elif call.kind == "DelegateCall":
                backend = backends[call.delegate_index]
                self.calls.append(_Instruction(backend.id, call.args, program.delegate(backend)))

    def _named(self, role: str, indices: Sequence[int]) -> dict[str, int]:
        """Names the tensors among the inputs or the outputs by position, since the file gives them no names."""
        return {f"{role}_{number}": index for number, index in enumerate(indices) if index in self.declared}

    def source(self) -> Source:
        ports = [Port(name, self.declared[at].dtype, self.declared[at].shape) for name, at in self.inputs.items()]
        return Source(ports, list(self.outputs), self.translate, self.name)

    def translate(self, b: ModelBuilder, shapes: Mapping[str, Shape]) -> None:
        tensors: dict[int, ModelTensor] = {index: tensor for index, tensor in self.declared.items() if tensor.recipe}
        tensors |= {at: b.input(name, shapes[name], self.declared[at].dtype) for name, at in self.inputs.items()}
        delegates = 0
        for number, call in enumerate(self.calls):
            delegates += bool(call.delegate)
            operands, written = self._roles(call, tensors)
            with b.translating(Origin(call.op, f"{call.op} (instruction {number})")):
                # A tensor that is read before anything writes it is state, such as a key cache.
                for index in set(operands) - tensors.keys():
                    demand(b.partitions, "it reads state that the model keeps, or the result of a refused node")
                    zeros = np.zeros(self.declared[index].shape, self.declared[index].dtype)
                    tensors[index] = b.read_variable(str(index), constant(zeros))
                inputs = [tensors[index] for index in operands]
                if call.delegate:
                    results = self._delegated(b, call.delegate, operands, written, inputs, delegates)
                else:
                    host_node = self._host_node(call, operands, written, inputs)
                    results = b.attempt(partial(self._lower, b, call, host_node), partial(replace, host_node))
                tensors |= {at: b.call(y, f"value {at}") for at, y in zip(written, results, strict=True) if y}
            unknown = (set(written) & self.declared.keys()) - tensors.keys()
            tensors |= {at: y for at in unknown if (y := b.stand_in(self.declared[at]))}
        for name, index in self.outputs.items():
            if b.partitions and b.problems:  # An output may be a refused node's stand-in, which nothing computes.
                break
            if index in tensors:
                b.output(name, tensors[index])
            elif not b.problems:
                b.problems.append(f"output {name!r}: nothing computes it")

    def _roles(self, call: _Instruction, known: Mapping[int, ModelTensor]) -> tuple[list[int], list[int]]:
        """Sorts a call's arguments into the tensors that it reads and those that it writes."""

        def tensors(indices: Sequence[int]) -> list[int]:
            return [at for index in indices for at in self.lists.get(index, [index]) if at in self.declared]

        arguments = call.arguments
        if call.delegate:
            return arguments[: len(call.delegate.input_ids)], arguments[len(call.delegate.input_ids) :]
        if call.op.endswith("Backend"):  # Only its own format says which are which.
            named = tensors(arguments)
            return [at for at in named if at in known], [at for at in named if at not in known]
        # A kernel's last argument is what it returns, which are also its `out` arguments.
        written = tensors(arguments[-1:])
        return [index for index in tensors(arguments[:-1]) if index not in written], written

    def _delegated(
        self,
        b: ModelBuilder,
        delegate: Delegate,
        operands: Sequence[int],
        written: Sequence[int],
        inputs: Sequence[ModelTensor],
        number: int,
    ) -> Results:
        """Adds a delegate's subgraph, which sees each tensor with its axes in the order of storage."""
        stored = [b.handed_over(x, self.orders[index]) for index, x in zip(operands, inputs, strict=True)]
        results = []
        for index, y in zip(written, delegate.translate(b, stored, number), strict=True):
            declared = self.declared[index]
            is_plain = self.orders[index] == sorted(self.orders[index])
            y = y if is_plain else b.handed_over(y, np.argsort(self.orders[index]).tolist())
            demand(
                (y.dtype, math.prod(y.shape)) == (declared.dtype, math.prod(declared.shape)),
                f"it gives {y.dtype} {list(y.shape)}, but the file says {declared.dtype} {list(declared.shape)}",
            )
            results.append(y)
        return results

    def _host_node(
        self, call: _Instruction, operands: Sequence[int], written: Sequence[int], inputs: Sequence[ModelTensor]
    ) -> HostNode:
        declared = [replace(self.declared[index], recipe=None) for index in written]

        def run(*arrays: Array) -> list[Array]:
            demand(call.op in KERNELS and written, "ExecuTorch's kernels are not at hand")
            given = dict(zip(operands, arrays, strict=True))
            arguments = [given.get(at, self.settings[at]) for at in call.arguments[:-1] if at not in written]
            try:
                result = np.asarray(KERNELS[call.op](*arguments)).astype(declared[0].dtype).reshape(declared[0].shape)
            except (AttributeError, TypeError) as error:  # The file alone says how many there are, and of what types.
                raise Unsupported(f"the kernel here does not take its arguments ({error})") from error
            # A normalization also gives its statistics, which only training reads.
            return [result, *(np.zeros(other.shape, other.dtype) for other in declared[1:])]

        return HostNode(inputs, run, declared, partial(multiply_adds, call.op, inputs, channel_axis=1))

    def _lower(self, b: ModelBuilder, call: _Instruction, node: HostNode) -> Results:
        """Lowers a kernel call that is a reshape or a leading step. A builder that partitions leaves it to the host."""
        inputs = [tensor for tensor in node.operands if tensor]
        if call.op == "embedding":
            b.note_lookup(inputs[1], inputs[0].shape[0])
        demand(not b.partitions, "the file leaves it to ExecuTorch's own kernels")
        if call.op in RESHAPES and node.declared[0] and not inputs[0].recipe:
            return [movement.reshape(b, inputs[0], node.declared[0].shape)]
        demand(len(node.declared) == 1 and all(tensor.recipe for tensor in inputs), "it is outside the XNNPACK parts")
        return [computed(lambda *arrays: node.run(*arrays)[0], inputs)]


def _tensor(table: FlatTable, data: memoryview | None) -> ModelTensor:
    code, shape, order = table.scalar_type, tuple(table.sizes), table.dim_order
    demand(code in _DTYPES, f"a tensor has the scalar type {code}, which NumPy lacks")
    if sorted(order) != list(range(len(shape))) or min(shape, default=0) < 0:
        raise ValueError("a tensor's shape or order is damaged")
    if data is None:
        return ModelTensor(shape, np.dtype(_DTYPES[code]))
    stored = np.frombuffer(data, _DTYPES[code], math.prod(shape)).reshape([shape[axis] for axis in order])
    return constant(stored.transpose(np.argsort(order)))


def _setting(value: FlatTable, values: Sequence[FlatTable]) -> Any:
    """Reads a value that is a number or a list of integers. Any other gives None."""
    if value.kind == "IntList":  # It holds the indices of its integers.
        return [values[index].seen_as("Int").value for index in value.items]
    return value.value if value.kind in ("Int", "Bool", "Double") else None
