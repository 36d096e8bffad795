"""A lowered graph with its memory assigned: what one cffi call executes, and another gives new sizes."""

import functools
from collections.abc import Callable, Mapping
from itertools import accumulate, chain, count, islice
from typing import Any

import numpy as np

from ..core import Array, Role, Shape
from ..core.sizes import Size, Tape, larger, untraced
from ..graph import Subgraph
from ..ops import OPS
from . import memory
from .native import address_of, aligned_copy, ffi, lib
from .operations import Tensor
from .planner import Buffer, Planner

#: The bases of a plan's pointers are the address 0, the arena, and then the caller's buffers.
_ABSOLUTE, _ARENA, _EXTERNALS = range(3)
_MOST_PLANS = 32
#: With fewer convolutions than this, leaving the dimensions open adds little to the time of planning.
_NETWORK_CONVOLUTIONS = 8
_POINTER = ffi.typeof("void *")


class KernelPlan:
    """Its arena is the runtime's, shared with other plans: each thread's scratch, then the tensors.

    It serves all sizes of the inputs that meet the conditions on `tape`, which its lowerings wrote to.
    """

    def __init__(
        self,
        planner: Planner,
        tape: Tape,
        outputs: Mapping[str, Shape],
        persistents: Mapping[str, Array],
        pool: Any,
        profile: bool,
    ) -> None:
        self.calls = planner.calls
        self.spans = planner.spans
        self._outputs = outputs
        #: All the calls' structs, end to end.
        self._structs = aligned_copy(np.frombuffer(b"".join([call.struct for call in self.calls]), np.uint8))
        starts = list(accumulate([len(call.struct) for call in self.calls], initial=address_of(self._structs)))
        placed = list(zip(starts, self.calls, strict=False))
        entries = [(call.function, ffi.cast(_POINTER, start), untraced(call.tasks)) for start, call in placed]
        self._table = ffi.new("struct xc_call[]", entries)
        self.nanoseconds = ffi.new("uint64_t[]", len(self.calls)) if profile else ffi.NULL
        members = {"calls": self._table, "call_count": len(self.calls), "pool": pool, "nanoseconds": self.nanoseconds}
        self.native: Any = ffi.new("struct xc_plan *", members)

        scratch_stride = memory.aligned(functools.reduce(larger, [call.scratch for call in self.calls], 0))
        scratch_bytes = planner.threads * scratch_stride
        blocks = _arena_blocks(planner)
        self._arena_bytes = scratch_bytes + memory.place(dict.fromkeys(blocks.values()))

        self._statics: list[Array] = []
        self._externals: dict[str, int] = {}

        @functools.cache
        def locate(tensor: Tensor) -> tuple[int, int]:
            """Gives a tensor's base, and its offset from that."""
            buffer, start = planner.place(tensor)
            owner = buffer.owner
            if buffer in blocks:
                return _ARENA, scratch_bytes + blocks[buffer].offset + start
            if owner.is_external:
                return self._externals.setdefault(owner.name, _EXTERNALS + len(self._externals)), start
            self._statics.append(persistents[owner.name] if owner.data is None else owner.data)
            return _ABSOLUTE, address_of(self._statics[-1]) + start

        words = self._structs.view(np.uintp).data
        pointers = [(_address(self.native, "scratch"), tape.register(0), _ARENA)]
        fields = [(_address(self.native, "scratch_stride"), tape.register(scratch_stride), lib.XC_FIELD_64_BITS)]
        all_tasks = count(_address(self._table, "tasks"), ffi.sizeof("struct xc_call"))
        for (start, call), tasks in zip(placed, all_tasks, strict=False):
            for member, tensor, offset in call.pointers:
                base, origin = locate(tensor)
                pointers.append((start + member, tape.register(origin + offset), base))
            for member, array in call.arrays:
                words[(start - starts[0] + member) // words.itemsize] = address_of(array)
            fields += [(start + member, register, kind) for member, register, kind in call.sizes]
            if isinstance(call.tasks, Size):
                fields.append((tasks, call.tasks.register, lib.XC_FIELD_64_BITS))
        self._tape, self._tables = _native_tape(tape, fields, pointers)

    def resize(self, sizes: Any) -> bool:
        """Sets the inputs' sizes, and tells whether the plan fits them. If not, it cannot run until a resize fits."""
        fits: bool = lib.xc_tape_resize(self._tape, sizes)
        return fits

    def now(self, size: Size | int) -> int:
        """Gives the value that a size from the time of planning has had since the last resize."""
        return self._tape.registers[size.register] if isinstance(size, Size) else size

    @property
    def arena_bytes(self) -> int:
        return self.now(self._arena_bytes)

    @property
    def output_shapes(self) -> dict[str, Shape]:
        return {name: tuple(map(self.now, shape)) for name, shape in self._outputs.items()}

    def bind(self, arena: Array, externals: Mapping[str, Array]) -> None:
        lib.xc_tape_bind(self._tape, [0, address_of(arena), *(address_of(externals[name]) for name in self._externals)])


class Plans:
    """The plans that a runtime keeps. Each leaves the inputs' dimensions open, but 0 and 1 need plans of their own."""

    def __init__(self, expected: Mapping[str, Shape] | None = None) -> None:
        #: If the first plan is for these shapes, it leaves nothing open, and so is quicker to make.
        self._expected = expected
        #: Each with the ranks of its inputs, from the most recently used.
        self._plans: list[tuple[KernelPlan, list[int]]] = []

    def __len__(self) -> int:
        return len(self._plans)

    def fit(self, inputs: Mapping[str, Shape], make: Callable[[Tape, dict[str, Shape]], KernelPlan]) -> KernelPlan:
        """A plan that is sized for these shapes. If there is none, it calls `make` with them, traced on a new tape."""
        ranks, sizes = list(map(len, inputs.values())), list(chain.from_iterable(inputs.values()))
        if max(sizes, default=0) < 2**63:  # Planning refuses any other.
            native_sizes = ffi.new("int64_t[]", sizes)
            for index, (plan, its_ranks) in enumerate(self._plans):
                if its_ranks == ranks and plan.resize(native_sizes):
                    self._plans.insert(0, self._plans.pop(index))
                    return plan

        tape = Tape()
        all_open = (tape.input(position, size) for position, size in enumerate(sizes))
        is_fixed = not self._plans and inputs == self._expected
        traced = (int(size) if is_fixed or size.value <= 1 else size for size in all_open)
        plan = make(tape, {name: tuple(islice(traced, len(shape))) for name, shape in inputs.items()})
        fits = plan.resize(sizes)
        assert fits, "a plan fits the shapes that it was made for"
        self._plans = [(plan, ranks), *self._plans[: _MOST_PLANS - 1]]
        return plan


def expected_shapes(subgraph: Subgraph) -> dict[str, Shape] | None:
    """Gives the declared shapes of the inputs if the model is likely to keep them, as a convolutional network is."""
    if sum(OPS[node.op].family == "convolution" for node in subgraph.nodes) < _NETWORK_CONVOLUTIONS:
        return None
    return {value.name: value.shape or () for value in subgraph.inputs}


def _address(struct: Any, member: str) -> int:
    return int(ffi.cast("uintptr_t", ffi.addressof(struct, 0, member)))


def _native_tape(
    tape: Tape, fields: list[tuple[int, int, int]], pointers: list[tuple[int, int, int]]
) -> tuple[Any, list[Any]]:
    """A `struct xc_tape`, and the arrays that it points to."""
    members: list[Any] = [ffi.new("int64_t[]", tape.values)]
    for kind, entries in (("instruction", tape.instructions), ("field", fields), ("pointer", pointers)):
        members += ffi.new(f"struct xc_{kind}[]", entries), len(entries)
    return ffi.new("struct xc_tape *", members), members


def _arena_blocks(planner: Planner) -> dict[Buffer, memory.Block]:
    """Finds each internal buffer's lifetime. One that is written over another shares its block."""
    blocks: dict[Buffer, memory.Block] = {}
    for index, call in enumerate(planner.calls):
        for _, tensor, _ in call.pointers:
            buffer, _ = planner.place(tensor)
            if buffer in blocks:
                blocks[buffer].last = index
            elif buffer.owner.role is Role.internal:
                blocks[buffer] = memory.Block(memory.aligned(buffer.owner.nbytes), index, index)

    for index, y, x in planner.in_place:
        (y_buffer, _), (x_buffer, x_offset) = planner.place(y), planner.place(x)
        new, old = blocks.get(y_buffer), blocks.get(x_buffer)
        if not (new and old and new.first == index == old.last and new.size == old.size and x_offset == 0):
            continue
        # Another view of the same memory may be read in another order.
        operands = (tensor for _, tensor, _ in planner.calls[index].pointers)
        if all(tensor is x or blocks.get(planner.place(tensor)[0]) is not old for tensor in operands):
            old.last = new.last
            blocks[y_buffer] = old
    return blocks
