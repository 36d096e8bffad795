"""Lowering a layer once, although the model repeats it.

Two operations are alike if they differ only in which tensors they have, and in what the static ones hold. The second
then gets the calls of the first, pointed at its own tensors and at its own packed weights. That is not done if the
first's lowering looked at what a static tensor holds, other than through `pack`.
"""

import dataclasses
from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from typing import Any, NamedTuple

import numpy as np

from ..core import Array
from ..core.sizes import Size
from .calls import KernelCall
from .operations import Constant, Operation, Tensor
from .planner import Planner
from .weights import Packed


class _Packing(NamedTuple):
    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    result: Any


class _Lowered(NamedTuple):
    """All that an operation's lowering did."""

    tensors: list[Tensor]
    packings: list[_Packing]
    calls: list[KernelCall]
    #: As `Planner.in_place`, counting from the first of these calls.
    in_place: list[tuple[int, Tensor, Tensor]]


class RepeatingPlanner(Planner):
    """A planner that repeats the calls of an earlier operation for each later one that is alike."""

    #: What the lowering at work has packed. None if that lowering is not to be repeated.
    _packings: list[_Packing] | None = None

    def lower_all(self, operations: list[Operation]) -> None:
        counts = Counter(operation.op for operation in operations)
        known: dict[Hashable, _Lowered | None] = {}
        for operation in operations:
            first = len(self.calls)
            if counts[operation.op] == 1:
                self.lower(operation)
            else:
                places: dict[Tensor, int] = {}
                outline = _outline(operation, places)
                lowered = known.get(outline)
                if not (lowered and self._repeat(lowered, list(places))):
                    known[outline] = self._record(operation, list(places))
            self.spans.append((operation.op, slice(first, len(self.calls))))

    def pack(self, function: Callable[..., Packed], *arguments: Any) -> Packed:
        if self._packings is None:
            return super().pack(function, *arguments)
        unread = [one for one in arguments if type(one) is Constant and not one.was_read]
        result = super().pack(function, *arguments)
        for constant in unread:
            constant.was_read = False
        self._packings.append(_Packing(function, arguments, result))
        return result

    def alias(self, y: Tensor, x: Tensor, offset: int = 0) -> None:
        self._packings = None  # Whether this copies depends on where `x` lies.
        super().alias(y, x, offset)

    def _record(self, operation: Operation, tensors: list[Tensor]) -> _Lowered | None:
        """Lowers an operation, and gives what that did if it can be repeated."""
        first, first_in_place = len(self.calls), len(self.in_place)
        constants = [tensor for tensor in tensors if type(tensor) is Constant]
        for constant in constants:
            constant.was_read = False
        self._packings = []
        self.lower(operation)
        packings, self._packings = self._packings, None
        if packings is None or any(constant.was_read for constant in constants):
            return None
        named = {tensor for call in self.calls[first:] for _, tensor, _ in call.pointers}
        if any(tensor.is_external or tensor.is_state for tensor in named.difference(tensors)):
            return None  # A plan finds such a tensor by its name, which a twin would keep.
        in_place = [(index - first, y, x) for index, y, x in self.in_place[first_in_place:]]
        return _Lowered(tensors, packings, self.calls[first:], in_place)

    def _repeat(self, lowered: _Lowered, tensors: list[Tensor]) -> bool:
        """Adds the calls of an earlier operation for these tensors, unless the two turn out to differ."""
        twins = _Twins(zip(lowered.tensors, tensors, strict=True))
        packed = self._pack_again(lowered.packings, twins)
        if packed is None:
            return False
        if packed and not all(id(array) in packed for call in lowered.calls for _, array in call.arrays):
            return False  # Such an array may have been made from packed weights.
        self.in_place += [(len(self.calls) + index, twins[y], twins[x]) for index, y, x in lowered.in_place]
        for call in lowered.calls:
            pointers = [(member, twins[tensor], offset) for member, tensor, offset in call.pointers]
            arrays = [(member, packed[id(array)]) for member, array in call.arrays] if packed else call.arrays
            self.calls.append(
                KernelCall(
                    call.name, call.function, call.tasks, call.scratch, call.struct, pointers, arrays, call.sizes
                )
            )
        return True

    def _pack_again(self, packings: list[_Packing], twins: "_Twins") -> dict[int, Array] | None:
        """Packs the twins' weights, and gives each array by the id of the earlier one. None if they do not match."""
        packed: dict[int, Array] = {}
        for function, arguments, result in packings:
            own = [twins[one] if isinstance(one, Tensor) else one for one in arguments]
            if any(isinstance(one, np.ndarray) for one in arguments):
                return None
            for old, new in zip(_parts(result), _parts(super().pack(function, *own)), strict=True):
                if not (isinstance(old, np.ndarray) and isinstance(new, np.ndarray)):
                    if type(old) is not type(new) or old != new:
                        return None
                # Equal weights are one array in a shared cache, which says nothing about which one a call meant.
                elif (old.shape, old.dtype) != (new.shape, new.dtype) or packed.setdefault(id(old), new) is not new:
                    return None
        return packed


class _Twins(dict[Tensor, Tensor]):
    """For each tensor of one operation, that of another. A temporary tensor gets a new one."""

    def __missing__(self, tensor: Tensor) -> Tensor:
        self[tensor] = Tensor.of(tensor)
        return self[tensor]


def _parts(packed: Any) -> Iterator[Any]:
    if type(packed) is tuple:
        for part in packed:
            yield from _parts(part)
    else:
        yield packed


def _outline(item: Any, places: dict[Tensor, int]) -> Any:
    """Gives a key that is equal only for items that are alike. It numbers the tensors that it meets in `places`."""
    kind = type(item)
    if kind is Tensor or kind is Constant:
        if item in places:
            return Tensor, places[item]
        places[item] = len(places)
        # Hashing a size would pin it.
        return item.traits, *[size if type(size) is int else ~size.register for size in item.shape]
    if kind is Operation:
        operands = [_outline(tensor, places) for tensor in item.inputs + item.outputs]
        return item.op, item.flags, len(item.inputs), _outline(item.params, places), *operands
    if kind is float:
        return item.hex()  # 0.0 equals -0.0, and 1.0 equals 1.
    if kind is dict:
        return tuple(item), *[part if type(part) is int else _outline(part, places) for part in item.values()]
    if kind is Size:
        return Size, item.register
    if isinstance(item, list | tuple):
        return kind, *[part if type(part) is int else _outline(part, places) for part in item]
    if item is None or isinstance(item, int | str | range):
        return kind, item
    if dataclasses.is_dataclass(item):
        return kind, *[_outline(getattr(item, field.name), places) for field in dataclasses.fields(item)]
    return object()  # Nothing is taken to be like it.
