"""What a default run's cases of one cell must reach, whatever the seed."""

import math
from collections import defaultdict

import pytest

from xnn_conform.core import Refusal
from xnn_conform.graph import infer_shapes
from xnn_conform.ops import OPS
from xnn_conform.ops.windows import declared_axes
from xnn_conform.scheduling.tasks import Task
from xnn_conform.strategies import Scope
from xnn_conform.strategies.reach import traits

IMAGE = {"input": range(-4, 0), "output": range(-4, 0)}
RANKED = {"input": range(-4, 0)}
#: The axes that must be long at some step, of the first input and of the output.
LONG_AXES = {op.name: RANKED for op in OPS.values() if op.family in ("reduction", "movement", "softmax", "rope")}
LONG_AXES |= {op.name: IMAGE for op in OPS.values() if op.family in ("convolution", "pooling", "resize")}
LONG_AXES |= {op.name: {"input": range(-3, 0), "output": range(-3, 0)} for op in OPS.values() if op.family == "matmul"}
LONG_AXES |= {op: {"output": range(-3, 0)} for op in ("add", "tanh", "convert", "copy")}
LONG_AXES |= {"scaled_dot_product_attention": IMAGE, "static_broadcast": {"output": [-1]}}
LONG_AXES |= {"concatenate": {"output": range(-4, 0)}}
#: The tensors whose channels, or for elementwise operators whose elements, must leave every remainder of a tile.
SWEPT = dict.fromkeys(("convolution", "matmul", "pooling", "softmax", "attention", "resize"), ("input", "output"))
SWEPT |= {"unary": ("output",), "binary": ("output",), "reduction": ("input",)}


def shapes_by_role(cases, op):
    seen = defaultdict(list)
    for case in cases:
        for step in case.steps:
            try:
                shapes = infer_shapes(case.subgraph, step.shapes)
            except Refusal:
                continue
            for node in (node for node in case.subgraph.nodes if node.op == op):
                seen["input"].append(shapes[node.inputs[0]])
                seen["output"].append(shapes[node.outputs[0]])
    return seen


def shortfalls(op, datatype, seed):
    cases = Task((op, datatype), seed, 25).cases()
    seen, reached = shapes_by_role(cases, op), {trait for case in cases for trait in traits(case)}
    filled = {role: [shape for shape in shapes if all(shape)] for role, shapes in seen.items()}
    for role, axes in LONG_AXES[op].items():
        for axis in axes:
            if not any(len(shape) >= -axis and shape[axis] > 1024 for shape in filled[role]):
                yield f"a long axis {axis} of the {role}"
    if max(map(math.prod, filled["input"] + filled["output"])) <= 2**18:
        yield "a large tensor"
    family = OPS[op].family
    for role in SWEPT.get(family, ()):
        sizes = [math.prod(shape) if family in ("unary", "binary") else shape[-1] for shape in filled[role] if shape]
        if len({size % 16 for size in sizes}) < 16:
            yield f"every remainder of the {role}"
    shared = [step for case in cases if case.threads >= 8 for step in case.steps]
    if not any(array.size > 1024 for step in shared for array in step.inputs.values()):
        yield "many threads with work to share"
    yield from {"step: starts at setup", "step: starts at invoke", "buffers: least aligned"} - reached


@pytest.mark.parametrize("op", LONG_AXES)
def test_each_size_and_call_pattern_has_its_turn(op):
    seed = list(LONG_AXES).index(op)
    datatypes = OPS[op].datatypes
    assert list(shortfalls(op, datatypes[seed % len(datatypes)], seed)) == []


@pytest.mark.parametrize("op", ["fully_connected", "convolution_2d", "depthwise_convolution_2d"])
def test_each_kind_of_weights_meets_every_remainder_after_a_whole_tile(op):
    remainders = defaultdict(set)
    for case in Task((op, "qint8"), 7, 25).cases():
        for weights in (node.inputs[1] for node in case.subgraph.nodes if node.op == op):
            channels = weights.shape[weights.channel_dim if weights.datatype.has_many_scales else 0]
            if weights.datatype.has_many_scales and channels > 16:
                remainders[weights.datatype].add(channels % 16)
    assert remainders and all(len(seen) == 16 for seen in remainders.values())


@pytest.mark.parametrize("op", ["fully_connected", "batch_matrix_multiply", "convolution_2d"])
def test_a_layer_is_wide_with_a_single_row_and_with_long_sums(op):
    seen = shapes_by_role([case for case in Task((op, "fp32"), 11, 25).cases() if case.threads == 1], op)
    layers = [(math.prod(y[:-1]), x[-1], y[-1]) for x, y in zip(seen["input"], seen["output"], strict=True) if x and y]
    assert any(rows == 1 and depth > 32 and outputs > 128 for rows, depth, outputs in layers)
    assert any(rows > 1 and depth > 1024 and outputs > 32 for rows, depth, outputs in layers)


@pytest.mark.parametrize("op", ["max_pooling_2d", "average_pooling_2d", "depthwise_convolution_2d", "convolution_2d"])
def test_the_usual_windows_meet_whole_vectors_of_channels(op):
    nodes = [node for case in Task((op, "fp32"), 11, 25).cases() for node in case.subgraph.nodes if node.op == op]
    wide = [node for node in nodes if min((node.inputs[0].shape or ())[2:], default=0) > 16]
    windows = {tuple((axis.kernel, axis.stride) for axis in declared_axes(node)) for node in wide}
    assert windows >= {(window, window) for window in [(2, 2), (3, 1), (3, 2), (5, 1), (5, 2)]}


def test_large_sizes_can_be_avoided():
    cases = Task(("fully_connected", "fp32"), 0, 25, scope=Scope(avoid=frozenset({"large_sizes"}))).cases()
    assert max(array.size for case in cases for step in case.steps for array in step.inputs.values()) < 20_000


def test_a_timed_run_opens_cheaply_and_comes_back_to_large_tensors():
    def largest(examples, batch):
        return max(map(math.prod, shapes_by_role(Task(("tanh", "fp32"), 0, examples, batch).cases(), "tanh")["input"]))

    assert largest(8, batch=0) < 50_000
    assert sum(largest(25, batch) > 2**18 for batch in range(1, 9)) == 1
