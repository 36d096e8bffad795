"""Runs a depthwise convolution and the pointwise ones around it row by row (see kernels/mobile_block.h)."""

from typing import Any, NamedTuple

import numpy as np

from ..core import Array, Datatype
from ..ops.windows import declared_axes
from .convolution import FilterTaps
from .depthwise import choose_kernel, is_depthwise, pack_filter
from .memory import aligned
from .operations import Dataflow, Operation, Tensor
from .panels import Folding, Operands, may_fold, pack_weights, panel_columns
from .pixels import image_fields
from .planner import Planner, divide_up, lowering, round_up
from .rescaling import bounds_fields, rescaling

#: The pointwise filters are read again for each row, so they must stay in the second-level cache.
_FILTER_BYTES = 96 * 1024
#: Neighbouring tasks both expand the rows between them. Each should have this many times more of its own.
_OWN_ROWS = 3
#: When the band of expanded rows is full, those that are still needed move to its start.
_SPARE_ROWS = 3


class _Block(NamedTuple):
    expansion: Operation | None
    depthwise: Operation
    projection: Operation

    @property
    def members(self) -> list[Operation]:
        return [node for node in self if node]


def fuse_mobile_block(node: Operation, flow: Dataflow) -> None:
    """Joins an fp32 depthwise convolution to the pointwise one that alone reads it, and to one before it, if any."""
    depthwise = flow.private_producer(node.inputs[0]) if node.op == "convolution_2d" else None
    if not (depthwise and _is_plain_depthwise(depthwise) and _is_pointwise(node)):
        return
    expansion = flow.private_producer(depthwise.inputs[0])
    if expansion and (not _is_pointwise(expansion) or "addend" in expansion.params or flow.is_gone(expansion)):
        expansion = None
    if sum(layer.inputs[1].nbytes for layer in (expansion, node) if layer) <= _FILTER_BYTES:
        block = _Block(expansion, depthwise, node)
        inputs = (block.members[0].inputs[0], *(x for member in block.members for x in member.inputs[1:]))
        flow.absorbed.update(block.members[:-1])
        flow.replacements[node] = Operation("mobile_block", inputs, node.outputs, {"block": block})


def _is_fp32_layer(node: Operation, op: str) -> bool:
    if node.op != op or any(x.datatype is not Datatype.fp32 for x in (*node.inputs, *node.outputs)):
        return False
    return all(x.is_static for x in _parameters(node)) and node.inputs[0].size > 0


def _is_pointwise(node: Operation) -> bool:
    if not _is_fp32_layer(node, "convolution_2d") or node.params["groups"] != 1 or is_depthwise(node):
        return False
    return all((axis.kernel, axis.stride, axis.before, axis.after) == (1, 1, 0, 0) for axis in declared_axes(node))


def _is_plain_depthwise(node: Operation) -> bool:
    # An image one pixel wide is better turned on its side, which leaves it no rows to go by.
    if not _is_fp32_layer(node, "depthwise_convolution_2d") or node.outputs[0].shape[2] == 1:
        return False
    return bool(node.params["depth_multiplier"] == node.params["dilation_height"] == 1)


def _parameters(node: Operation) -> tuple[Tensor, ...]:
    """The filter, and the bias if there is one."""
    return node.inputs[1 : -1 if "addend" in node.params else None]


@lowering("mobile_block")
def _lower(plan: Planner, node: Operation) -> None:
    block: _Block = node.params["block"]
    expansion, depthwise, projection = block
    (_, _, width, channels), (images, height, y_width, _) = depthwise.inputs[0].shape, depthwise.outputs[0].shape
    down, _ = declared_axes(depthwise)
    rows, shared_rows = images * height, down.kernel - down.stride if expansion else 0
    is_small = plan.threads > 1 and rows * down.stride < plan.threads * max(_OWN_ROWS * shared_rows, down.stride)
    # The members give the same bits by themselves, unless one would fold its panel, which the block's kernel does not.
    if is_small and not any(
        may_fold(plan.isa, layer.outputs[0].shape[3]) for layer in (expansion, projection) if layer
    ):
        for member in block.members:
            plan.lower(member)
        return

    task_rows, (y,) = divide_up(rows, plan.threads), node.outputs
    band_rows = down.kernel + _SPARE_ROWS if expansion else 0
    band_offset = aligned(4 * y_width * channels)
    addend = projection.inputs[-1] if "addend" in projection.params else None
    plan.call(
        "mobile_block",
        "xc_mobile_block",
        tasks=divide_up(rows, task_rows),
        scratch=band_offset + 4 * band_rows * width * channels,
        expansion=_pointwise_fields(plan, expansion) if expansion else {},
        depthwise_kernel=plan.isa.kernel(choose_kernel(plan, depthwise))[1],
        depthwise={
            "images": image_fields(depthwise)["images"] | {"x": node.inputs[0], "y": y, "task_rows": task_rows},
            "task_columns": y_width,
            "filter": pack_filter(plan, depthwise),
            "output": rescaling(depthwise),
        },
        projection=_pointwise_fields(plan, projection),
        addend=addend,
        addend_is_row=addend is not None and addend.shape != y.shape,
        band_offset=band_offset,
        band_rows=band_rows,
    )


def _pointwise_fields(plan: Planner, node: Operation) -> dict[str, Any]:
    weights, *bias = _parameters(node)
    columns, _, _, depth = weights.shape
    width = panel_columns(plan.isa, columns)
    panels, _ = plan.pack(
        pack_weights, plan.isa, weights, FilterTaps(1, range(1), range(1)), Folding(Operands.floats), width, None
    )
    return {
        "panels": panels,
        "bias": plan.pack(_padded_bias, round_up(columns, width), *bias),
        "depth": depth,
        "columns": columns,
        "panel_columns": width,
        "bounds": bounds_fields(node),
        "gelu": "gelu" in node.params,
    }


def _padded_bias(columns: int, bias: Tensor | None = None) -> Array:
    padded = np.zeros(columns, np.float32)
    if bias and bias.data is not None:
        padded[: bias.size] = bias.data.ravel()
    return padded
