"""Passes that make a graph cheaper without changing what it computes."""

from ..core import Role
from .attention_fusion import fuse_attention
from .block_fusion import fuse_mobile_block
from .fusion import fold_clamp, fuse_chains, fuse_multiply_into_add, fuse_square_into_sum
from .normalization import fuse_layer_normalization
from .operations import Dataflow, Operation, Tensor
from .product_fusion import fold_pad, fuse_epilogue

#: In the order in which they run. Each is shown every operation in turn, and may absorb others into it.
_REWRITES = (
    fold_clamp,
    fold_pad,
    fuse_attention,
    fuse_epilogue,
    fuse_mobile_block,
    fuse_square_into_sum,
    fuse_multiply_into_add,
    fuse_layer_normalization,
)


def apply_rewrites(operations: list[Operation]) -> list[Operation]:
    operations = _live_operations(operations)
    flow = Dataflow(operations)
    for rewrite in _REWRITES:
        for node in operations:
            rewrite(node, flow)
        if flow.absorbed or flow.replacements:
            operations = [flow.replacements.get(node, node) for node in operations if node not in flow.absorbed]
            flow = Dataflow(operations)
    return fuse_chains(operations)


def _live_operations(operations: list[Operation]) -> list[Operation]:
    needed: set[Tensor] = set()
    live = []
    for operation in reversed(operations):
        if not needed.isdisjoint(operation.outputs) or any(y.role is not Role.internal for y in operation.outputs):
            needed.update(operation.inputs)
            live.append(operation)
    return live[::-1]
