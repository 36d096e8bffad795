"""Rewrites that move the operations around a matrix product or a convolution into it."""

from ..core import Datatype
from ..ops import OPS, bounds_of
from ..ops.windows import SAME_PADDING, window_axes
from .depthwise import is_depthwise
from .elementwise import UNBOUNDED
from .operations import Dataflow, Operation

_PRODUCTS = {name for name, op in OPS.items() if op.multiplies}


def fold_pad(node: Operation, flow: Dataflow) -> None:
    """Turns zeros around an image into the padding of the convolution that alone reads it."""
    if node.op not in ("convolution_2d", "depthwise_convolution_2d"):
        return
    pad = flow.private_producer(node.inputs[0])
    if not (pad and _pads_image_with_zeros(pad)):
        return
    rows, columns = window_axes(node, *node.inputs[0].shape[1:3])
    before, after = pad.params["pre_paddings"], pad.params["post_paddings"]
    node.params |= {
        "input_padding_top": rows.before + before[1],
        "input_padding_bottom": rows.after + after[1],
        "input_padding_left": columns.before + before[2],
        "input_padding_right": columns.after + after[2],
    }
    node.inputs, node.flags = (*pad.inputs, *node.inputs[1:]), node.flags - {SAME_PADDING}
    flow.absorbed.add(pad)


def _pads_image_with_zeros(node: Operation) -> bool:
    if node.op != "static_constant_pad" or node.params["padding_value"] != 0:
        return False
    (x,), (y,) = node.inputs, node.outputs
    return x.size > 0 and x.format == y.format and x.shape[::3] == y.shape[::3]


def fuse_epilogue(node: Operation, flow: Dataflow) -> None:
    """Lets an fp32 product add a tensor or a row to its results, and take their GELU, before it stores them."""
    if node.op not in ("add", "gelu") or node.outputs[0].datatype is not Datatype.fp32:
        return
    for slot, result in enumerate(node.inputs):
        product = flow.private_producer(result) if result.shape == node.outputs[0].shape else None
        if not product or product.op not in _PRODUCTS or is_depthwise(product) or "gelu" in product.params:
            continue
        if node.op == "gelu":
            inputs, params = product.inputs, {"gelu": True}
        elif _can_add(product, node, slot):
            inputs, params = (*product.inputs, node.inputs[1 - slot]), {"addend": True, **node.params}
        else:
            continue
        # The product moves down to here, where the addend is ready.
        node.op, node.inputs, node.params, node.flags = product.op, inputs, product.params | params, product.flags
        flow.absorbed.add(product)
        return


def _can_add(product: Operation, add: Operation, slot: int) -> bool:
    shape, addend = add.outputs[0].shape, add.inputs[1 - slot]
    is_row = addend.shape[-1:] == shape[-1:] and addend.size == shape[-1]
    return (addend.shape == shape or is_row) and bounds_of(product) == UNBOUNDED and "addend" not in product.params
