"""Poolings over windows, and unpooling."""

from ..core.sizes import larger, smaller
from .memory import ALIGNMENT
from .native import ffi
from .operations import Operation
from .pixels import image_axes, image_fields, in_pieces
from .planner import Planner, divide_up, lowering
from .rescaling import rescaling, scale_of

#: About how many inputs a line holds. As fp32 they stay in the first-level cache.
_LINE = 3072


@lowering("average_pooling_2d", "max_pooling_2d")
def _lower_pooling(plan: Planner, node: Operation) -> None:
    (x,), channels = node.inputs, node.inputs[0].shape[3]
    down, across = image_axes(node)
    if across.inputs == across.outputs == 1:  # One column lies in memory as one row does, which is faster.
        down, across = across, down
    reach = (across.taps - 1) * across.dilation + 1
    # Each piece reads again the inputs that it shares with the one before, so it is several windows long.
    most = larger(_LINE // (channels * across.stride), 2 * (reach - 1) // across.stride + 1)
    columns = divide_up(across.outputs, divide_up(across.outputs, most))
    line = larger(smaller((columns - 1) * across.stride + reach, across.inputs), 1)
    fields = in_pieces(node, image_fields(node, plan.threads, (down, across)), columns, line)
    scratch = fields["pieces"]["line_bytes"] + 8 * columns * channels + ALIGNMENT
    output = rescaling(node, scale_of(x))
    plan.call(node.op.removesuffix("_2d"), "xc_pooling", scratch=scratch, output=output, **fields)


@lowering("argmax_pooling_2d")
def _lower_argmax(plan: Planner, node: Operation) -> None:
    scratch = node.params["pooling_height"] * node.params["pooling_width"] * ffi.sizeof("size_t")
    plan.call(
        "argmax_pooling",
        "xc_indexed_pooling",
        scratch=scratch,
        index=node.outputs[1],
        **image_fields(node, plan.threads),
    )


@lowering("unpooling_2d")
def _lower_unpooling(plan: Planner, node: Operation) -> None:
    plan.call("unpooling", "xc_indexed_pooling", index=node.inputs[1], **image_fields(node, plan.threads))
