"""Passes that make a graph cheaper without changing what it computes."""

from collections import defaultdict
from collections.abc import Callable

from ..core import Role
from .operations import Operation, Tensor

Rewrite = Callable[[list[Operation]], list[Operation]]

_REWRITES: list[tuple[int, Rewrite]] = []


def rewrite(order: int) -> Callable[[Rewrite], Rewrite]:
    """Registers a pass, which runs at each reshape. Passes run in ascending `order`."""

    def register(function: Rewrite) -> Rewrite:
        _REWRITES.append((order, function))
        _REWRITES.sort(key=lambda entry: (entry[0], entry[1].__name__))
        return function

    return register


def apply_rewrites(operations: list[Operation]) -> list[Operation]:
    for _, function in _REWRITES:
        operations = function(operations)
    return operations


class Dataflow:
    """Who writes and who reads each tensor, as of when this was made."""

    def __init__(self, operations: list[Operation]) -> None:
        self.producers: dict[Tensor, Operation] = {}
        self.consumers: defaultdict[Tensor, list[Operation]] = defaultdict(list)
        for operation in operations:
            for tensor in operation.inputs:
                self.consumers[tensor].append(operation)
            for tensor in operation.outputs:
                if not tensor.is_state:  # Its readers see what it held before the invoke.
                    self.producers[tensor] = operation

    def private_producer(self, tensor: Tensor) -> Operation | None:
        """The operation that writes `tensor`, if it is internal and read only once, so free to disappear."""
        is_private = tensor.role is Role.internal and len(self.consumers[tensor]) == 1
        return self.producers[tensor] if is_private else None


@rewrite(order=0)
def drop_dead_operations(operations: list[Operation]) -> list[Operation]:
    needed: set[Tensor] = set()
    live = []
    for operation in reversed(operations):
        if any(tensor.role is not Role.internal or tensor in needed for tensor in operation.outputs):
            needed.update(operation.inputs)
            live.append(operation)
    return live[::-1]
