"""What a lowering uses to turn an operation into kernel calls."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ..core import Array, Datatype, Role, Shape
from ..core.registry import Registry
from ..core.sizes import if_less, larger, smaller
from .calls import KernelCall
from .memory import ALIGNMENT
from .native import Isa
from .operations import Address, Operation, Tensor
from .weights import Packed, Packer

Lowering = Callable[["Planner", Operation], None]

_LOWERINGS = Registry[Lowering]()
lowering = _LOWERINGS.register

#: Roughly how much memory a task should stream through: enough to outweigh handing it to a thread.
TASK_BYTES = 64 * 1024
#: With no other thread to share them with, the tasks of the quickest kernels are this many times as large.
LONE_THREAD_FACTOR = 8


def divide_up(amount: int, unit: int) -> int:
    return (amount + (unit - 1)) // unit


def round_up(amount: int, unit: int) -> int:
    return divide_up(amount, unit) * unit


def even_share(total: int, most: int, threads: int, unit: int = 1) -> int:
    """Gives how much of `total` a task takes: about `most` or less, so that each thread gets the same amount.

    A thread that ends early takes tasks from the others, and so pulls their data out of their caches.
    """
    if threads == 1:
        return most
    tasks = larger(divide_up(total, most), 1)
    tasks = if_less(1, tasks, round_up(tasks, smaller(threads, 2 * tasks)), 1)
    return round_up(larger(divide_up(total, tasks), 1), unit)


@dataclass(eq=False, slots=True)
class Buffer:
    """Memory that one or more tensors lie in. The role of `owner` says whose it is."""

    owner: Tensor


class Planner:
    """Collects the calls of one plan. They run in order, and the tasks of each in parallel."""

    def __init__(self, isa: Isa, threads: int, packer: Packer) -> None:
        self.isa = isa
        #: It may decide how work is divided, but never the result.
        self.threads = threads
        self.calls: list[KernelCall] = []
        #: The name of each lowered operation, and which calls are its own.
        self.spans: list[tuple[str, slice]] = []
        #: A call's index, a tensor that it writes, and one that it may write over.
        self.in_place: list[tuple[int, Tensor, Tensor]] = []
        self._packer = packer
        self._places: dict[Tensor, tuple[Buffer, int]] = {}

    def lower(self, operation: Operation) -> None:
        """Adds an operation's calls, unless it has nothing to write. A lowering may delegate with it."""
        if any(tensor.nbytes for tensor in operation.outputs):
            _LOWERINGS[operation.op](self, operation)

    def call(
        self, kernel: str, struct: str, /, *, tasks: int, scratch: int = 0, label: str = "", **fields: Any
    ) -> None:
        """Adds a call of `KERNEL(kernel, struct ...)`, with `scratch` bytes for each thread.

        `fields` fill the struct as `KernelCall.fill` describes, and the rest of it is zero. A tensor is live from the
        first call that names it to the last. `label` replaces the kernel's name in `SimdRuntime.kernels`.
        """
        name, function = self.isa.kernel(kernel)
        call = KernelCall(name.replace(kernel, label, 1) if label else name, function, tasks, scratch, b"", [], [], [])
        call.fill(struct, fields)
        self.calls.append(call)

    def temporary(self, shape: Shape) -> Tensor:
        """Makes an aligned fp32 tensor in the arena. It holds garbage when its first call starts, at every invoke."""
        return Tensor("temporary", Datatype.fp32, shape=shape)

    def pack(self, function: Callable[..., Packed], *arguments: Any) -> Packed:
        """`function(*arguments)`, computed once for all reshapes and all runtimes that share a cache.

        `function` must be defined at module level and depend on its arguments alone: static tensors, arrays
        (both compared by content) and anything hashable. An array that it returns, alone or in a plain
        tuple, is aligned to 64 bytes. A lowering may go by the shape of such an array, but not by its elements,
        since its calls may be repeated for other weights.
        """
        return self._packer.pack(function, *arguments)

    def alias(self, y: Tensor, x: Tensor, offset: int = 0) -> None:
        """Makes `y` the bytes of `x` from `offset` on. They move only if the two cannot share memory."""
        buffer, start = self.place(x)
        is_whole = y.nbytes == buffer.owner.nbytes
        if y.role is Role.internal and not buffer.owner.is_state:
            self._places[y] = buffer, start + offset
        elif y.role is Role.output and buffer.owner.role is Role.internal and is_whole:
            buffer.owner = y
            self._places[y] = buffer, 0
        else:
            self.copy(y, x.at(offset), y.nbytes)

    def copy(self, y: Tensor | Address, x: Tensor | Address | Array, size: int) -> None:
        """Adds a call that copies `size` bytes."""
        share = even_share(size, TASK_BYTES, self.threads, ALIGNMENT)
        self.call("copy_bytes", "xc_copy_bytes", tasks=divide_up(size, share), x=x, y=y, count=size, task_size=share)

    def allow_in_place(self, y: Tensor, x: Tensor) -> None:
        """Says that the last call, the first to write `y`, is still right if `y` starts where `x` does."""
        self.in_place.append((len(self.calls) - 1, y, x))

    def place(self, tensor: Tensor) -> tuple[Buffer, int]:
        """The buffer that a tensor lies in, and its offset there."""
        place = self._places.get(tensor)
        if place is None:
            place = self._places[tensor] = Buffer(tensor), 0
        return place
