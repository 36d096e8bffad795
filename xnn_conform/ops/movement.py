"""Operators that rearrange elements, copying them bit for bit."""

from collections.abc import Sequence

from ..core import MAX_RANK, Node, Rule, Shape, refuse, require
from ..core.sizes import larger, smaller
from .checks import check_movement, check_rank, resolve_axis
from .definition import Op, Param, ParamKind


def _concatenate_shapes(node: Node, inputs: Sequence[Shape]) -> list[Shape]:
    first = inputs[0]
    axis = resolve_axis(node.params["axis"], node.inputs[0], first)
    before, after = first[:axis], first[axis + 1 :]
    for value, shape in zip(node.inputs, inputs, strict=True):
        require(
            len(shape) == len(first) and (shape[:axis], shape[axis + 1 :]) == (before, after),
            f"{value.name!r} of shape {list(shape)} and {node.inputs[0].name!r} of shape {list(first)} "
            f"may differ only in axis {axis}",
            Rule.concatenated_shapes,
        )
    return [(*before, sum(shape[axis] for shape in inputs), *after)]


def _even_split_shapes(node: Node, inputs: Sequence[Shape]) -> list[Shape]:
    shape, parts = inputs[0], len(node.outputs)
    axis = resolve_axis(node.params["split_dim"], node.inputs[0], shape)
    require(
        shape[axis] % parts == 0,
        f"axis {axis} of {node.inputs[0].name!r} has size {shape[axis]}, which is not {parts} equal parts",
        Rule.even_parts,
    )
    return [(*shape[:axis], shape[axis] // parts, *shape[axis + 1 :])] * parts


def _broadcast_shapes(node: Node, inputs: Sequence[Shape]) -> list[Shape]:
    shape, target = inputs[0], node.params["new_shape"]
    added = len(target) - len(shape)
    problem = f"{node.inputs[0].name!r} of shape {list(shape)} does not broadcast to {list(target)}"
    require(added >= 0 and all(target[:added]), problem, Rule.broadcast_target)
    pairs = list(zip(shape, target[added:], strict=True))
    require(all(wanted == 0 or size in (1, wanted) for size, wanted in pairs), problem, Rule.broadcast_target)
    return [(*target[:added], *(wanted or size for size, wanted in pairs))]


def _check_equal_lengths(node: Node, first: str, second: str) -> None:
    lengths = len(node.params[first]), len(node.params[second])
    if lengths[0] != lengths[1]:
        refuse(f"{first} has {lengths[0]} entries but {second} has {lengths[1]}", Rule.paired_lists)


def _check_one_entry_an_axis(node: Node, name: str, shape: Shape, rule: Rule) -> None:
    require(
        len(node.params[name]) == len(shape),
        f"{name} has {len(node.params[name])} entries, but {node.inputs[0].name!r} has the shape {list(shape)}",
        rule,
    )


def _check_slice(node: Node) -> None:
    check_movement(node)
    _check_equal_lengths(node, "offsets", "sizes")
    require(node.params["offsets"], "offsets and sizes must not be empty", Rule.no_axes)
    for axis, (offset, size) in enumerate(zip(node.params["offsets"], node.params["sizes"], strict=True)):
        if not size and offset:
            refuse(f"size 0 takes all of axis {axis}, so its offset must be 0, not {offset}", Rule.open_slice_offset)


def _slice_shapes(node: Node, inputs: Sequence[Shape]) -> list[Shape]:
    shape, sizes = inputs[0], node.params["sizes"]
    _check_one_entry_an_axis(node, "offsets", shape, Rule.entry_count)
    for axis, (offset, size) in enumerate(zip(node.params["offsets"], sizes, strict=True)):
        start = offset + shape[axis] if offset < 0 else offset
        require(
            start >= 0 and start + size <= shape[axis],
            f"{size} elements from offset {offset} leave axis {axis} of {node.inputs[0].name!r}, "
            f"which has {shape[axis]}",
            Rule.slice_range,
        )
    return [tuple(size or whole for size, whole in zip(sizes, shape, strict=True))]


def _check_ranges(node: Node) -> None:
    check_movement(node)
    _check_equal_lengths(node, "begins", "ends")
    require(node.params["begins"], "begins and ends must not be empty", Rule.no_axes)
    if (strides := node.params["strides"]) is not None:
        _check_equal_lengths(node, "begins", "strides")
        require(set(strides) == {1}, f"every stride must be 1, not {list(strides)}", Rule.slice_stride)


def slice_ranges(node: Node, shape: Shape) -> list[tuple[int, int]]:
    """The first index and the number of them that a `static_slice_v3` takes along each axis of its input."""
    ranges = []
    for begin, end, size in zip(node.params["begins"], node.params["ends"], shape, strict=True):
        first, stop = _slice_bound(begin, size), _slice_bound(end, size) if end else size
        ranges.append((first, larger(stop - first, 0)))
    return ranges


def _slice_bound(index: int, size: int) -> int:
    return larger(size + index, 0) if index < 0 else smaller(index, size)


def _range_shapes(node: Node, inputs: Sequence[Shape]) -> list[Shape]:
    _check_one_entry_an_axis(node, "begins", inputs[0], Rule.entry_count)
    return [tuple(count for _, count in slice_ranges(node, inputs[0]))]


def _check_transpose(node: Node) -> None:
    perm = node.params["perm"]
    require(perm, "perm must not be empty", Rule.no_axes)
    if len(perm) > MAX_RANK or sorted(perm) != list(range(len(perm))):
        refuse(f"perm {list(perm)} must be a permutation of 1 to {MAX_RANK} axes", Rule.permutation)
    check_movement(node)


def _transpose_shapes(node: Node, inputs: Sequence[Shape]) -> list[Shape]:
    _check_one_entry_an_axis(node, "perm", inputs[0], Rule.permutation_length)
    return [tuple(inputs[0][axis] for axis in node.params["perm"])]


def _check_pad(node: Node) -> None:
    check_movement(node)
    _check_equal_lengths(node, "pre_paddings", "post_paddings")


def _pad_shapes(node: Node, inputs: Sequence[Shape]) -> list[Shape]:
    _check_one_entry_an_axis(node, "pre_paddings", inputs[0], Rule.entry_count)
    parts = zip(node.params["pre_paddings"], inputs[0], node.params["post_paddings"], strict=True)
    return [tuple(map(sum, parts))]


def _check_blocks(node: Node) -> None:
    check_movement(node)
    if node.params["block_size"] < 2:
        refuse(f"block_size must be 2 or more, not {node.params['block_size']}", Rule.block_size)


def _depth_to_space_shapes(node: Node, inputs: Sequence[Shape]) -> list[Shape]:
    check_rank(node.inputs[0], inputs[0], 4, 4)
    (batch, height, width, channels), block = inputs[0], node.params["block_size"]
    require(
        channels % block**2 == 0,
        f"the {channels} channels of {node.inputs[0].name!r} are not whole blocks of {block}x{block}",
        Rule.whole_blocks,
    )
    return [(batch, height * block, width * block, channels // block**2)]


def _space_to_depth_shapes(node: Node, inputs: Sequence[Shape]) -> list[Shape]:
    check_rank(node.inputs[0], inputs[0], 4, 4)
    (batch, height, width, channels), block = inputs[0], node.params["block_size"]
    require(
        height % block == 0 and width % block == 0,
        f"the {height}x{width} pixels of {node.inputs[0].name!r} are not whole blocks of {block}x{block}",
        Rule.whole_blocks,
    )
    return [(batch, height // block, width // block, channels * block**2)]


OPS = (
    Op(
        "concatenate",
        "Joins 2 to 5 inputs along `axis`",
        check_movement,
        _concatenate_shapes,
        inputs=("input1", "input2", "input3", "input4", "input5"),
        optional_inputs=3,
        params=(Param("axis", ParamKind.signed),),
        example=lambda side, channels: {"axis": 3},
    ),
    Op(
        "even_split",
        "Cuts axis `split_dim` into 2 to 4 equal parts",
        check_movement,
        _even_split_shapes,
        outputs=("output1", "output2", "output3", "output4"),
        optional_outputs=2,
        params=(Param("split_dim", ParamKind.signed),),
        example=lambda side, channels: {"input": (1, side, side, channels + channels % 2), "split_dim": 3},
    ),
    Op(
        "static_broadcast",
        "Repeats the input up to `new_shape`, where a 0 entry keeps the input's size",
        check_movement,
        _broadcast_shapes,
        params=(Param("new_shape", ParamKind.unsigned_list),),
        example=lambda side, channels: {"input": (1, 1, side, channels), "new_shape": (1, side, side, channels)},
    ),
    Op(
        "static_slice",
        "`sizes` elements from `offsets` on each axis, where size 0 takes the whole axis",
        _check_slice,
        _slice_shapes,
        params=(Param("offsets", ParamKind.signed_list), Param("sizes", ParamKind.unsigned_list)),
        example=lambda side, channels: {"offsets": (0, 1, 0, 0), "sizes": (1, side - 1, side - 1, channels)},
    ),
    Op(
        "static_slice_v3",
        "Python's `x[begin:end]` on each axis, where end 0 is the axis's end. Every stride must be 1",
        _check_ranges,
        _range_shapes,
        params=(
            Param("begins", ParamKind.signed_list),
            Param("ends", ParamKind.signed_list),
            Param("strides", ParamKind.signed_list, optional=True),
        ),
        built_from="static_slice",
        example=lambda side, channels: {"begins": (0, 1, 0, 0), "ends": (1, side, side - 1, channels)},
    ),
    Op(
        "static_transpose",
        "Output axis `i` is input axis `perm[i]`",
        _check_transpose,
        _transpose_shapes,
        params=(Param("perm", ParamKind.unsigned_list),),
        example=lambda side, channels: {"perm": (0, 2, 1, 3)},
    ),
    Op(
        "static_constant_pad",
        "Surrounds the input with the real number `padding_value`",
        _check_pad,
        _pad_shapes,
        params=(
            Param("pre_paddings", ParamKind.unsigned_list),
            Param("post_paddings", ParamKind.unsigned_list),
            Param("padding_value", ParamKind.real, 0.0),
        ),
        example=lambda side, channels: {"pre_paddings": (0, 1, 1, 0), "post_paddings": (0, 1, 1, 0)},
    ),
    Op(
        "depth_to_space_2d",
        "Spreads each pixel's channels over a square of `block_size` pixels",
        _check_blocks,
        _depth_to_space_shapes,
        params=(Param("block_size"),),
        example=lambda side, channels: {"input": (1, side, side, channels + -channels % 4), "block_size": 2},
    ),
    Op(
        "space_to_depth_2d",
        "Gathers each square of `block_size` pixels into one pixel's channels",
        _check_blocks,
        _space_to_depth_shapes,
        params=(Param("block_size"),),
        example=lambda side, channels: {"input": (1, side + side % 2, side + side % 2, channels), "block_size": 2},
    ),
)
