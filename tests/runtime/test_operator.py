import numpy as np
import pytest

import xnn_conform as xc
from xnn_conform.core import CELL_DATATYPES, Role
from xnn_conform.graph import infer_shapes
from xnn_conform.ops import OPS
from xnn_conform.scheduling.tasks import Task, runs, select_cells


def test_states_follow_the_calls():
    add = xc.Operator("add", "fp32", output_max=5)
    a, b, y = np.float32([[1], [4]]), np.float32([1, 2]), np.empty((2, 2), np.float32)
    assert (add.state, add.kernel) == ("invalid", None)
    with pytest.raises(xc.Refusal, match="invalid_state"):
        add.setup(a, b, y)
    assert add.reshape(a.shape, b.shape) == (2, 2)
    assert add.state == "needs_setup"
    assert add.kernel
    with pytest.raises(xc.Refusal, match="invalid_state"):
        add.run()
    add.setup(a, b, y)
    add.run()
    assert (add.state, y.tolist()) == ("ready", [[2, 3], [5, 5]])

    assert add.reshape((0, 1), (3,)) == (0, 3)
    add.run()
    assert add.state == "skip"
    with pytest.raises(xc.Refusal, match="broadcast"):
        add.reshape((2,), (3,))
    assert add.state == "invalid"


def test_the_kernel_names_its_isa():
    sigmoid = xc.Operator("sigmoid", isa="portable")
    sigmoid.reshape((5,))
    assert "portable" in sigmoid.kernel


def random_broadcast(random):
    full = random.integers(1, 7, random.integers(0, 7))
    return [tuple(np.where(random.random(full.size) < 0.3, 1, full)[random.integers(0, 2) :].tolist()) for _ in "ab"]


@pytest.mark.parametrize("backend", ["golden", "simd"])
@pytest.mark.parametrize("datatype", CELL_DATATYPES)
def test_a_binary_operator_and_its_subgraph_agree_on_random_broadcasts(backend, datatype):
    random = np.random.default_rng(1)
    quantization = {"scale": 0.25, "zero_point": 3} if datatype.has_scale else {}
    broadcasts = 0
    for op in (op.name for op in OPS.values() if op.family == "binary" and datatype in op.datatypes):
        g = xc.Subgraph()
        g.output("y", getattr(g, op)(*(g.input(name, datatype, (), **quantization) for name in "ab")))
        runtime = {"golden": xc.GoldenRuntime, "simd": xc.SimdRuntime}[backend](g)
        operator = xc.Operator(op, {"datatype": datatype, **quantization}, backend=backend)
        for _ in range(5):
            shapes = random_broadcast(random)
            a, b = (np.asarray(random.uniform(0, 20, shape)).astype(datatype.storage) for shape in shapes)
            y = np.empty(operator.reshape(*shapes), datatype.storage)
            operator.setup(a, b, y)
            operator.run()
            assert y.tobytes() == runtime.run({"a": a, "b": b})["y"].tobytes()
            broadcasts += max(a.size, b.size) < y.size
    assert broadcasts, "no shape was broadcast both ways"


def operand(value):
    settings = {key: getattr(value, key) for key in ("datatype", "zero_point", "channel_dim", "block_size")}
    settings["scale"] = value.scale if value.scales is None else value.scales
    return settings | ({"data": value.data} if value.is_static else {})


@pytest.mark.parametrize("op", OPS)
def test_every_operator_agrees_with_its_subgraph(op):
    compared = 0
    for case in Task(next(filter(runs, select_cells([op], ["qint8", "int32"])[::-1])), 0, 6).cases():
        node, *others = case.subgraph.nodes
        if others or case.flags or any(value.role is not Role.output for value in node.outputs):
            continue
        output = node.outputs[0]
        keywords = {"num_outputs": len(node.outputs)} if op == "even_split" else {}
        keywords |= {"output_datatype": output.datatype, "output_scale": output.scale}
        keywords |= {"output_zero_point": output.zero_point, "flags": node.flags, **node.params}
        operator = xc.Operator(op, [operand(value) for value in node.inputs], **keywords)
        for step in case.steps:
            try:
                shapes = infer_shapes(case.subgraph, step.shapes)
            except xc.Refusal:
                continue
            inputs = [step.inputs[value.name] for value in node.inputs if not value.is_static]
            outputs = [np.empty(shapes[value], value.datatype.storage) for value in node.outputs]
            operator.reshape(*(array.shape for array in inputs))
            operator.setup(*inputs, *outputs)
            operator.run()
            expected = xc.SimdRuntime(case.subgraph).run(step.inputs)
            assert [array.tobytes() for array in outputs] == [expected[v.name].tobytes() for v in node.outputs]
            compared += 1
    assert compared
