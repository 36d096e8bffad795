"""A lowered graph with its memory assigned: what one cffi call executes."""

from collections.abc import Mapping
from typing import Any

from ..core import Array, Role
from . import memory
from .native import address_of, ffi
from .planner import Buffer, Planner


class Plan:
    """Its arena is the runtime's, shared with other plans: each thread's scratch, then the tensors."""

    def __init__(self, planner: Planner, persistents: Mapping[str, Array], pool: Any, profile: bool) -> None:
        self.calls = planner.calls
        self.spans = planner.spans
        self._table = ffi.new("struct xc_call[]", [(c.function, c.args, c.tasks) for c in self.calls])
        self.nanoseconds = ffi.new("uint64_t[]", len(self.calls)) if profile else ffi.NULL
        scratch_stride = memory.aligned(max((call.scratch for call in self.calls), default=0))
        fields = {"calls": self._table, "call_count": len(self.calls), "scratch_stride": scratch_stride}
        self.native: Any = ffi.new("struct xc_plan *", fields | {"pool": pool, "nanoseconds": self.nanoseconds})

        blocks = _arena_blocks(planner)
        scratch_bytes = planner.threads * scratch_stride
        self.arena_bytes: int = scratch_bytes + memory.place(dict.fromkeys(blocks.values()))

        self._arena_address = 0
        self._statics: list[Array] = []
        self._arena_slots: list[tuple[Any, int]] = []
        self._external_slots: list[tuple[Any, str, int]] = []
        for call in self.calls:
            for slot, address in call.slots:
                buffer, start = planner.place(address.tensor)
                owner, offset = buffer.owner, start + address.offset
                if owner.role is Role.internal:
                    self._arena_slots.append((slot, scratch_bytes + blocks[buffer].offset + offset))
                elif owner.is_external:
                    self._external_slots.append((slot, owner.name, offset))
                else:
                    array = persistents[owner.name] if owner.data is None else owner.data
                    self._statics.append(array)
                    slot[0] = address_of(array) + offset

    def bind(self, arena: Array, externals: Mapping[str, Array]) -> None:
        if (base := address_of(arena)) != self._arena_address:
            self._arena_address = 0  # In case Ctrl-C stops this halfway.
            self.native.scratch = ffi.cast("char *", base)
            for slot, offset in self._arena_slots:
                slot[0] = base + offset
            self._arena_address = base
        for slot, name, offset in self._external_slots:
            slot[0] = address_of(externals[name]) + offset


def _arena_blocks(planner: Planner) -> dict[Buffer, memory.Block]:
    """Each internal buffer's lifetime. One that is written over another shares its block."""
    blocks: dict[Buffer, memory.Block] = {}
    for index, call in enumerate(planner.calls):
        for _, address in call.slots:
            buffer, _ = planner.place(address.tensor)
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
        operands = (address.tensor for _, address in planner.calls[index].slots)
        if all(tensor is x or blocks.get(planner.place(tensor)[0]) is not old for tensor in operands):
            old.last = new.last
            blocks[y_buffer] = old
    return blocks
