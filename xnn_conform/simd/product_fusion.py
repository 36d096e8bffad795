"""Rewrites that move the operations around a matrix product or a convolution into it."""

from ..core import Datatype
from ..ops import bounds_of
from ..ops.windows import SAME_PADDING, window_axes
from .elementwise import UNBOUNDED
from .operations import Operation
from .rewrites import Dataflow, rewrite

_PRODUCTS = (
    "fully_connected",
    "fully_connected_sparse",
    "batch_matrix_multiply",
    "convolution_2d",
    "deconvolution_2d",
)


@rewrite(order=20)
def fold_pads(operations: list[Operation]) -> list[Operation]:
    """Zeros around an image become the padding of the convolution that alone reads it."""
    flow = Dataflow(operations)
    absorbed = set()
    for node in operations:
        if node.op not in ("convolution_2d", "depthwise_convolution_2d"):
            continue
        pad = flow.private_producer(node.inputs[0])
        if not (pad and _pads_image_with_zeros(pad)):
            continue
        rows, columns = window_axes(node, *node.inputs[0].shape[1:3])
        before, after = pad.params["pre_paddings"], pad.params["post_paddings"]
        node.params |= {
            "input_padding_top": rows.before + before[1],
            "input_padding_bottom": rows.after + after[1],
            "input_padding_left": columns.before + before[2],
            "input_padding_right": columns.after + after[2],
        }
        node.inputs, node.flags = (*pad.inputs, *node.inputs[1:]), node.flags - {SAME_PADDING}
        absorbed.add(pad)
    return [node for node in operations if node not in absorbed]


def _pads_image_with_zeros(node: Operation) -> bool:
    if node.op != "static_constant_pad" or node.params["padding_value"] != 0:
        return False
    (x,), (y,) = node.inputs, node.outputs
    return x.size > 0 and x.format == y.format and x.shape[::3] == y.shape[::3]


@rewrite(order=30)
def fuse_epilogues(operations: list[Operation]) -> list[Operation]:
    """In fp32, a product adds a tensor or a row to its results, and takes their GELU, before it stores them."""
    flow = Dataflow(operations)
    absorbed = set()
    for node in operations:
        if node.op not in ("add", "gelu") or node.outputs[0].datatype is not Datatype.fp32:
            continue
        for slot, result in enumerate(node.inputs):
            product = flow.private_producer(result) if result.shape == node.outputs[0].shape else None
            if not product or product.op not in _PRODUCTS or "gelu" in product.params:
                continue
            if node.op == "gelu":
                inputs, params = product.inputs, {"gelu": True}
            elif _can_add(product, node, slot):
                inputs, params = (*product.inputs, node.inputs[1 - slot]), {"addend": True, **node.params}
            else:
                continue
            # The product moves down to here, where the addend is ready.
            node.op, node.inputs, node.params, node.flags = product.op, inputs, product.params | params, product.flags
            absorbed.add(product)
            break
    return [node for node in operations if node not in absorbed]


def _can_add(product: Operation, add: Operation, slot: int) -> bool:
    shape, addend = add.outputs[0].shape, add.inputs[1 - slot]
    is_row = addend.shape[-1:] == shape[-1:] and addend.size == shape[-1]
    return (addend.shape == shape or is_row) and bounds_of(product) == UNBOUNDED and "addend" not in product.params
