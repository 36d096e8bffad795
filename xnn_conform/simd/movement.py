"""Operators that rearrange elements. A reshape needs no kernel, and most others are one strided copy an operand."""

from collections.abc import Iterable, Sequence

from ..core import Shape
from ..core.sizes import larger
from ..ops import OPS
from ..ops.checks import resolve_axis
from ..ops.movement import slice_ranges
from .loops import Loop, dense_strides, nest_of, simplified
from .memory import ALIGNMENT
from .operations import Address, Operation, Tensor
from .planner import TASK_BYTES, Planner, divide_up, lowering, round_up

#: How many rows of the input, and bytes of each, a task transposes. They stay in the first-level cache.
_TRANSPOSED_ROWS, _TRANSPOSED_BYTES = 64, 256


def _strides(tensor: Tensor) -> list[int]:
    return dense_strides(tensor.shape, tensor.itemsize)


def _move(plan: Planner, y: Address, x: Address, outer_first: Iterable[Loop]) -> None:
    """Copies an element for each iteration. The loops follow the order of y's axes."""
    size = y.tensor.itemsize
    loops = simplified(outer_first)
    if not loops or loops[0].y_stride != size:
        loops.insert(0, Loop(1, size, size))
    if len(loops) == 1 and loops[0].x_stride == size and loops[0].size == y.tensor.size:
        plan.alias(y.tensor, x.tensor, x.offset)
        return

    size, loops = _widest_elements(size, loops)
    leading: Sequence[int] = ()
    dense_in_x = next((loop for loop in loops if loop.x_stride == size), None)
    if dense_in_x is loops[0]:
        kernel = "copy_runs"
    elif loops[0].x_stride == 0:
        kernel = "repeat_runs"
    else:
        loops = [loops[0], dense_in_x or Loop(1, size, 0), *(loop for loop in loops[1:] if loop is not dense_in_x)]
        kernel, leading = "transpose", _transposed_part(loops[0].size, loops[1].size, size)
    nest, tasks = nest_of(loops, TASK_BYTES // size, leading, plan.threads)
    scratch = plan.isa.constant("transpose_scratch") if kernel == "transpose" else 0
    plan.call(kernel, "xc_move", tasks=tasks, scratch=scratch, x=x, y=y, element_size=size, nest=nest)


def _widest_elements(size: int, loops: list[Loop]) -> tuple[int, list[Loop]]:
    """Takes each run of the first loop for one element, if the rest is then a transpose of such elements."""
    run = loops[0].size * size
    is_element = len(loops) > 2 and loops[0].x_stride == size and run <= 8 and run in (2, 4, 8)
    # A run that is repeated stays a run, since no element that is repeated may be wider than 4 bytes.
    is_moved = is_element and loops[1].x_stride != 0 and loops[1].y_stride == run
    if is_moved and any(loop.x_stride == run for loop in loops[2:]):
        return int(run), loops[1:]
    return size, loops


def _transposed_part(rows: int, columns: int, size: int) -> tuple[int, int]:
    """The rows and columns of a task. Where one side is short, it takes more of the other."""
    elements, line = _TRANSPOSED_ROWS * _TRANSPOSED_BYTES // size, ALIGNMENT // size

    def share(total: int, least: int, others: int) -> int:
        """Gives about equal shares in whole cache lines, so that the last is seldom a sliver."""
        return round_up(divide_up(total, larger(total // larger(least, elements // others), 1)), line)

    return share(rows, _TRANSPOSED_ROWS, columns), share(columns, _TRANSPOSED_BYTES // size, rows)


def gather(plan: Planner, y: Tensor, x: Address, shape: Shape, x_strides: Sequence[int]) -> None:
    """Fills `y`, seen as `shape`, from a view of another tensor with these strides in bytes."""
    _move(plan, y.at(0), x, map(Loop, shape, x_strides, dense_strides(shape, y.itemsize)))


def _permute(plan: Planner, node: Operation, shape: Shape, perm: Sequence[int]) -> None:
    """Transposes the input, seen as `shape`."""
    (x,), (y,) = node.inputs, node.outputs
    strides = dense_strides(shape, x.itemsize)
    gather(plan, y, x.at(0), tuple(shape[axis] for axis in perm), [strides[axis] for axis in perm])


@lowering("store_state", *(name for name, op in OPS.items() if op.family == "reshape"))
def _lower_reshape(plan: Planner, node: Operation) -> None:
    plan.alias(node.outputs[0], node.inputs[0])


@lowering("static_transpose")
def _lower_transpose(plan: Planner, node: Operation) -> None:
    _permute(plan, node, node.inputs[0].shape, node.params["perm"])


@lowering("depth_to_space_2d")
def _lower_depth_to_space(plan: Planner, node: Operation) -> None:
    block = node.params["block_size"]
    _permute(plan, node, (*node.inputs[0].shape[:3], block, block, node.outputs[0].shape[3]), (0, 1, 3, 2, 4, 5))


@lowering("space_to_depth_2d")
def _lower_space_to_depth(plan: Planner, node: Operation) -> None:
    (batch, height, width, _), block = node.outputs[0].shape, node.params["block_size"]
    _permute(plan, node, (batch, height, block, width, block, node.inputs[0].shape[3]), (0, 1, 3, 2, 4, 5))


@lowering("static_broadcast")
def _lower_broadcast(plan: Planner, node: Operation) -> None:
    (x,), (y,) = node.inputs, node.outputs
    strides = [0 if size == 1 else stride for size, stride in zip(x.shape, _strides(x), strict=True)]
    gather(plan, y, x.at(0), y.shape, [0] * (len(y.shape) - len(x.shape)) + strides)


@lowering("static_slice")
def _lower_slice(plan: Planner, node: Operation) -> None:
    (x,), (y,) = node.inputs, node.outputs
    strides = _strides(x)
    corner = zip(node.params["offsets"], x.shape, strides, strict=True)
    gather(plan, y, x.at(sum(offset % size * stride for offset, size, stride in corner)), y.shape, strides)


@lowering("static_slice_v3")
def _lower_ranges(plan: Planner, node: Operation) -> None:
    (x,), (y,) = node.inputs, node.outputs
    strides = _strides(x)
    corner = zip(slice_ranges(node, x.shape), strides, strict=True)
    gather(plan, y, x.at(sum(first * stride for (first, _), stride in corner)), y.shape, strides)


@lowering("even_split")
def _lower_split(plan: Planner, node: Operation) -> None:
    (x,) = node.inputs
    axis, strides = resolve_axis(node.params["split_dim"], x, x.shape), _strides(x)
    for part, y in enumerate(node.outputs):
        gather(plan, y, x.at(part * y.shape[axis] * strides[axis]), y.shape, strides)


@lowering("concatenate")
def _lower_concatenate(plan: Planner, node: Operation) -> None:
    (y,) = node.outputs
    axis, strides = resolve_axis(node.params["axis"], y, y.shape), _strides(y)
    offset = 0
    for x in node.inputs:
        if x.size:
            _move(plan, y.at(offset), x.at(0), map(Loop, x.shape, _strides(x), strides))
        offset += x.shape[axis] * strides[axis]


@lowering("static_constant_pad")
def _lower_pad(plan: Planner, node: Operation) -> None:
    (x,), (y,) = node.inputs, node.outputs
    if x.shape == y.shape:
        plan.alias(y, x)
        return
    # An axis with no padding joins the one outside it.
    before, inside, sizes = [0], [1], [1]
    for padding, x_size, y_size in zip(node.params["pre_paddings"], x.shape, y.shape, strict=True):
        if x_size == y_size:
            before[-1], inside[-1], sizes[-1] = before[-1] * x_size, inside[-1] * x_size, sizes[-1] * x_size
        elif sizes[-1] == inside[-1] == 1:
            before[-1], inside[-1], sizes[-1] = padding, x_size, y_size
        else:
            before, inside, sizes = [*before, padding], [*inside, x_size], [*sizes, y_size]

    loops = list(map(Loop, sizes, dense_strides(tuple(inside), x.itemsize), dense_strides(tuple(sizes), x.itemsize)))
    nest, tasks = nest_of(loops[::-1], TASK_BYTES // x.itemsize, threads=plan.threads)
    plan.call(
        "pad",
        "xc_pad",
        tasks=tasks,
        move={"x": x, "y": y, "element_size": x.itemsize, "nest": nest},
        before=before[::-1],
        inside=inside[::-1] + [1] * (nest["rank"] - len(inside)),
        filler=node.params["padding_value"],
        format=y.format,
    )
