"""Translating one method of a `.pte` file. A method is a list of calls, each of a kernel or of a delegate."""

import math
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import ml_dtypes
import numpy as np

from ...core import Array, Shape
from .. import movement
from ..builder import HostNode, ModelBuilder, Origin, Results
from ..products import multiply_adds
from ..source import ImportFailure
from ..tensors import ModelTensor, Unsupported, computed, constant, demand, rearranged
from .delegate import BrokenNode, Delegate
from .flatbuffer import FlatTable
from .kernels import RESHAPES, Kernel, find_kernel
from .program import Program

#: By the code of ExecuTorch's ScalarType.
_DTYPES: dict[int, Any] = dict(enumerate(["uint8", "int8", "int16", "int32", "int64", "float16", "float32", "float64"]))
_DTYPES |= {11: "bool", 15: ml_dtypes.bfloat16, 27: "uint16", 28: "uint32", 29: "uint64"}
#: The file declares nothing about a plain number that a kernel computes, such as a size. Most are integers.
_NUMBER = ModelTensor((), np.dtype(np.int64))
#: The operators that need only their tensor's shape.
_SIZES: dict[str, Callable[..., int]] = {"sym_size": lambda shape, axis: shape[axis], "sym_numel": math.prod}

Tensors = dict[int, ModelTensor]


class NoKernel(Unsupported):
    """A call is of a custom operator, of another backend, or of a rare kernel."""


@dataclass
class _Instruction:
    op: str
    #: Indices of the method's values.
    arguments: list[int]
    kernel: Kernel | None = None
    delegate: Delegate | None = None
    is_backend: bool = False


class Method:
    def __init__(self, program: Program, plan: FlatTable) -> None:
        self.name, values = plan.name, [entry.val for entry in plan.values]
        tensors = {index: value for index, value in enumerate(values) if value.kind == "Tensor"}
        #: By index: tensors as they are declared, and their axes in the order of storage.
        self.declared = {index: _tensor(table, program.data_of(table)) for index, table in tensors.items()}
        self._orders: dict[int, list[int]] = {index: table.dim_order for index, table in tensors.items()}
        #: The tensors whose declared shape is only an upper bound.
        self.dynamic = {index for index, table in tensors.items() if table.shape_dynamism}
        #: What tells each tensor's memory from that of every other which is live, except for views of it.
        self._places = {at: at if at in self.dynamic else _place(table) or at for at, table in tensors.items()}
        #: Lists of tensors or integers hold the indices of their items.
        self._lists = {at: value.items for at, value in enumerate(values) if value.kind in ("TensorList", "IntList")}
        self._settings = {index: _setting(value) for index, value in enumerate(values)}
        self.inputs, self.outputs = self._named("input", plan.inputs), self._named("output", plan.outputs)
        operators, backends = [(entry.name, entry.overload) for entry in plan.operators], plan.delegates
        self.calls: list[_Instruction] = []
        for call in (entry.instr_args for chain in plan.chains for entry in chain.instructions):
            demand(call.kind not in ("MoveCall", "JumpFalseCall"), f"the method {self.name} has control flow")
            if call.kind == "KernelCall":
                name, overload = operators[call.op_index]
                self.calls.append(_Instruction(name.rpartition("::")[2], call.args, find_kernel(name, overload)))
            elif call.kind == "DelegateCall":
                backend = backends[call.delegate_index]
                self.calls.append(_Instruction(backend.id, call.args, None, program.delegate(backend), True))

    def _named(self, role: str, indices: Sequence[int]) -> dict[str, int]:
        """Names the tensors among the inputs or the outputs by position, since the file gives them no names."""
        return {f"{role}_{number}": index for number, index in enumerate(indices) if index in self.declared}

    def translate(self, b: ModelBuilder, shapes: Mapping[str, Shape]) -> None:
        tensors = {index: tensor for index, tensor in self.declared.items() if tensor.recipe}
        inputs = {at: b.input(name, shapes[name], self.declared[at].dtype) for name, at in self.inputs.items()}
        tensors |= inputs
        try:
            self._add_calls(b, tensors)
        except BrokenNode as error:
            are_declared = all(x.shape == self.declared[at].shape for at, x in inputs.items())
            fault = (
                "the file is broken at this node" if are_declared else "this node does not take inputs of these sizes"
            )
            raise ImportFailure([str(error)], heading=f"{fault}, so expect ExecuTorch to fail there too") from error
        for x in inputs.values():  # A matrix of integers that picks no rows is most often a mask.
            if x.dtype.kind == "i" and x.dtype.itemsize > 2 and x.rank > 1 and x.name not in b.index_limits:
                b.note_lookup(x, 2)
        for name, index in self.outputs.items():
            if b.partitions and b.problems:  # An output may be a refused node's stand-in, which nothing computes.
                break
            if index in tensors:
                b.output(name, tensors[index])
            elif not b.problems:
                b.problems.append(f"output {name!r}: nothing computes it")

    def _add_calls(self, b: ModelBuilder, tensors: Tensors) -> None:
        delegates = 0
        #: The tensor that was last written to each place.
        holders = {self._places[index]: index for index in tensors}
        for number, call in enumerate(self.calls):
            delegates += bool(call.delegate)
            read: list[int] = []
            written: list[int] = []
            with b.translating(Origin(call.op, f"{call.op} (instruction {number})")):
                read, written = self._roles(call, tensors)
                for index in filter(self.declared.__contains__, read):
                    tensors[index] = self._contents(b, index, holders.get(self._places[index], index), tensors)
                operands = [(index, tensors[index]) for index in read]
                if call.delegate:
                    results = self._delegated(b, call.delegate, operands, written, delegates)
                else:
                    results = self._hosted(b, call, dict(operands), written)
                tensors |= {at: y for at, y in zip(written, results, strict=True) if y}
            holders |= {self._places[index]: index for index in written if index in self.declared}
            unknown = (set(written) & self.declared.keys()) - tensors.keys()
            tensors |= {at: y for at in unknown if (y := b.stand_in(self._expected(at, read, tensors)))}

    def _contents(self, b: ModelBuilder, index: int, holder: int, tensors: Tensors) -> ModelTensor:
        """Gives what a call finds in a tensor, whose memory was last written as the tensor `holder`."""
        declared = self.declared[index]
        if holder not in tensors:  # It is state, such as a key cache, which the host keeps and which starts at 0.
            demand(b.partitions, "it reads state that the model keeps, or the result of a refused node")
            return constant(np.zeros(declared.shape, declared.dtype))
        x = tensors[holder]
        if holder == index or x.shape == declared.shape:
            return x
        # A view of fixed size has no instruction. The file only gives it the memory of the tensor that it shows.
        x = b.handed_over(x, range(x.rank)) if b.partitions else x
        return (
            rearranged(lambda array: array.reshape(declared.shape), x)
            if x.recipe
            else movement.reshape(b, x, declared.shape)
        )

    def _items(self, indices: Iterable[int]) -> list[int]:
        return [at for index in indices for at in self._lists.get(index, [index])]

    def _roles(self, call: _Instruction, known: Tensors) -> tuple[list[int], list[int]]:
        """Sorts a call's arguments into those that it reads, if the model computes them, and those that it writes."""
        arguments = call.arguments
        if call.delegate:
            inputs, outputs = call.delegate.inputs, call.delegate.outputs
            return [arguments[place] for place in inputs.values()], [arguments[place] for place in outputs.values()]
        if call.is_backend:  # Only its own format says which are which.
            named = [at for at in self._items(arguments) if at in self.declared]
            return [at for at in named if at in known], [at for at in named if at not in known]
        read = [at for at in self._items(self._given(call)) if at in self.declared or at in known]
        changed = [] if not call.kernel or call.kernel.changes is None else [arguments[call.kernel.changes]]
        return list(dict.fromkeys(read)), changed + self._items(arguments[-1:])

    def _given(self, call: _Instruction) -> list[int]:
        """Gives a kernel's arguments without the last, which is what it returns, and without its `out` arguments."""
        *given, returned = call.arguments
        outs = set() if call.op.endswith("_") else set(self._items([returned]))
        return [index for index in given if outs.isdisjoint(self._items([index]))]

    def _delegated(
        self,
        b: ModelBuilder,
        delegate: Delegate,
        operands: Sequence[tuple[int, ModelTensor]],
        written: Sequence[int],
        number: int,
    ) -> Results:
        """Adds a delegate's subgraph, which sees each tensor with its axes in the order of storage."""
        stored = [b.handed_over(x, self._orders[index]) for index, x in operands]
        if b.partitions:  # What the host hands over is an external input to XNNPACK, even if it never changes.
            stored = [_with_recipe(x, follows_sizes=True) if x.is_constant else x for x in stored]
        results = []
        for index, y in zip(written, delegate.translate(b, stored, number), strict=True):
            y, order, dtype = b.call(y, f"value {index}"), self._orders[index], self.declared[index].dtype
            y = y if order == sorted(order) else b.handed_over(y, np.argsort(order).tolist())
            demand(y.dtype == dtype, f"it gives {y.dtype}, but the file says {dtype}")
            self._checked_shape(index, y.shape)
            results.append(y)
        return results

    def _hosted(self, b: ModelBuilder, call: _Instruction, operands: Tensors, written: Sequence[int]) -> Results:
        if call.op in _SIZES:
            (x,), settings = operands.values(), map(self._settings.get, call.arguments[1:-1])
            return [b.sizes_of(x, np.array(_SIZES[call.op](x.shape, *settings)))]
        kernel, inputs = call.kernel, list(operands.values())
        if kernel and kernel.looks_up is not None:
            b.note_lookup(operands[call.arguments[kernel.looks_up]], inputs[0].shape[0])
        node = HostNode(
            inputs,
            partial(self._run, call, list(operands), written),
            [self._expected(index, operands, operands) for index in written],
            partial(multiply_adds, call.op, inputs, channel_axis=1),
        )
        results = b.attempt(partial(_lower, b, call.op, node), lambda: node)
        if kernel and not kernel.rounds:
            results = [y and _with_recipe(y, is_rounded=False) for y in results]
        results = [y and b.call(y, f"value {at}") for at, y in zip(written, results, strict=True)]
        if kernel and kernel.changes is not None and results[0]:
            b.write_variable(str(written[0]), results[0])
        return results

    def _run(self, call: _Instruction, read: Sequence[int], written: Sequence[int], *arrays: Array) -> list[Array]:
        """Computes a call on the host, from the elements of the values that it reads."""
        if not call.kernel:
            raise NoKernel("no kernel here computes it")
        values = self._settings | {
            at: x if at in self.declared else x.item() for at, x in zip(read, arrays, strict=True)
        }
        # In a list, -1 stands for a tensor that is left out.
        arguments = [
            [values.get(at) for at in self._lists[index]] if index in self._lists else values[index]
            for index in self._given(call)
        ]
        results = call.kernel(arguments, self.declared.get(written[0], _NUMBER).dtype)
        # Some results mean nothing, such as the statistics of a batch normalization that is not being trained.
        results += [np.zeros(self.declared[index].shape) for index in written[len(results) :]]
        return [
            y.astype(self.declared[at].dtype, copy=False).reshape(self._checked_shape(at, y.shape))
            if at in self.declared
            else y
            for at, y in zip(written, results, strict=True)
        ]

    def _checked_shape(self, index: int, shape: Shape) -> Shape:
        """Gives the shape that a result has in ExecuTorch, or raises if the file's declaration rules it out."""
        declared = self.declared[index].shape
        if index in self.dynamic:
            fits = len(shape) == len(declared) and math.prod(shape) <= math.prod(declared)
            demand(fits, f"it gives the shape {list(shape)}, but the file allows at most {list(declared)}")
            return shape
        fits = [size for size in shape if size != 1] == [size for size in declared if size != 1]
        demand(fits, f"it gives the shape {list(shape)}, but the file says {list(declared)}")
        return declared

    def _expected(self, index: int, read: Iterable[int], tensors: Tensors) -> ModelTensor:
        """Describes a result without computing it. A dynamic one is taken to shrink as the call's operands have."""
        declared = replace(self.declared.get(index, _NUMBER), recipe=None)
        if index not in self.dynamic:
            return declared
        shapes = {self.declared[at].shape: tensors[at].shape for at in read if at in self.dynamic and at in tensors}
        sizes = {most: size for pair in shapes.items() for most, size in zip(*pair, strict=True) if size != most}
        return replace(declared, shape=shapes.get(declared.shape) or tuple(sizes.get(n, n) for n in declared.shape))


def _lower(b: ModelBuilder, op: str, node: HostNode) -> Results:
    """Lowers a kernel call that is a reshape or a leading step. A builder that partitions leaves it to the host."""
    demand(not b.partitions, "the file leaves it to ExecuTorch's own kernels")
    inputs = [tensor for tensor in node.operands if tensor]
    if op in RESHAPES and not inputs[0].recipe:
        sizes = [b.known(size, "shape") for size in inputs[1:]]
        return [movement.reshape(b, inputs[0], node.run(np.zeros(inputs[0].shape, inputs[0].dtype), *sizes)[0].shape)]
    demand(len(node.declared) == 1 and all(tensor.recipe for tensor in inputs), "it is outside the XNNPACK parts")
    return [computed(lambda *arrays: node.run(*arrays)[0], inputs)]


def _with_recipe(tensor: ModelTensor, **changes: Any) -> ModelTensor:
    return replace(tensor, recipe=tensor.recipe and replace(tensor.recipe, **changes))


def _tensor(table: FlatTable, data: memoryview | None) -> ModelTensor:
    code, shape, order = table.scalar_type, tuple(table.sizes), table.dim_order
    demand(code in _DTYPES, f"a tensor has the scalar type {code}, which NumPy lacks")
    if sorted(order) != list(range(len(shape))) or min(shape, default=0) < 0:
        raise ValueError("a tensor's shape or order is damaged")
    if data is None:
        return ModelTensor(shape, np.dtype(_DTYPES[code]))
    stored = np.frombuffer(data, _DTYPES[code], math.prod(shape)).reshape([shape[axis] for axis in order])
    return constant(stored.transpose(np.argsort(order)))


def _place(table: FlatTable) -> Hashable:
    """Gives the address, type and size of a tensor whose memory the file plans, or else None."""
    if not (allocation := table.allocation_info):
        return None
    address = allocation.memory_id, allocation.offset_high, allocation.offset_low
    return address, table.scalar_type, math.prod(table.sizes)


def _setting(value: FlatTable) -> Any:
    """Reads a value that the file spells out. Any other gives None."""
    return value.value if value.kind in ("Int", "Bool", "Double", "String", "DoubleList", "BoolList") else None
