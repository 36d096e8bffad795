"""Poolings over windows, and unpooling."""

from .native import ffi
from .operations import Operation
from .pixels import image_fields
from .planner import Planner, lowering
from .rescaling import rescaling, scale_of


@lowering("average_pooling_2d", "max_pooling_2d")
def _lower_pooling(plan: Planner, node: Operation) -> None:
    output = rescaling(node, scale_of(node.inputs[0]))
    plan.call(node.op.removesuffix("_2d"), "xc_pooling", output=output, **image_fields(node))


@lowering("argmax_pooling_2d")
def _lower_argmax(plan: Planner, node: Operation) -> None:
    scratch = node.params["pooling_height"] * node.params["pooling_width"] * ffi.sizeof("size_t")
    plan.call("argmax_pooling", "xc_indexed_pooling", scratch=scratch, index=node.outputs[1], **image_fields(node))


@lowering("unpooling_2d")
def _lower_unpooling(plan: Planner, node: Operation) -> None:
    plan.call("unpooling", "xc_indexed_pooling", index=node.inputs[1], **image_fields(node))
