"""What `to_tflite` writes, as the importer and LiteRT's own kernels read it."""

from dataclasses import replace

import numpy as np
import pytest

import xnn_conform as xc
from xnn_conform.graph.entry_points import TfliteSpelling
from xnn_conform.judge import judge
from xnn_conform.litert.callers import Interpreted
from xnn_conform.litert.lowering import LOWERINGS, model_of
from xnn_conform.litert.writing import file_of
from xnn_conform.ops import OPS
from xnn_conform.runtime import recorded_outcome
from xnn_conform.scheduling.tasks import Task

RANDOM = np.random.default_rng(0)


def imported(data, tmp_path):
    (tmp_path / "model.tflite").write_bytes(data)
    return xc.import_model(tmp_path / "model.tflite")


def network():
    g = xc.Subgraph()
    filter, bias, matrix = (
        g.constant(RANDOM.uniform(-1, 1, shape).astype(np.float32)) for shape in ((4, 3, 3, 2), (4,), (5, 4))
    )
    sizes = {"kernel_height": 3, "kernel_width": 3, "group_input_channels": 2, "group_output_channels": 4}
    x = g.convolution_2d(g.input("x", "fp32", (2, 6, 6, 2)), filter, bias, **sizes, output_min=0, output_max=6)
    x = g.static_mean(g.multiply(x, g.sigmoid(x)), reduction_axes=(1, 2))
    g.output("y", g.softmax(g.fully_connected(x, matrix)))
    return g


def test_a_written_file_imports_as_the_same_graph(tmp_path):
    def described(graph):
        numbers = {value: number for number, node in enumerate(graph.nodes) for value in node.outputs}
        return [
            (
                node.op,
                node.params,
                node.flags,
                [x.data.tolist() if x.is_static else numbers.get(x) for x in node.inputs],
            )
            for node in graph.nodes
        ]

    graph = network()
    assert described(imported(xc.to_tflite(graph), tmp_path).subgraph) == described(graph)


def test_litert_computes_what_golden_does_from_it():
    graph, inputs = network(), {"x": RANDOM.normal(size=(3, 6, 6, 2)).astype(np.float32)}
    litert = Interpreted(xc.to_tflite(graph), False, 1)
    assert litert.resize({"x": inputs["x"].shape}) == {"y": (3, 5)}
    np.testing.assert_allclose(litert.invoke(inputs)["y"], xc.GoldenRuntime(graph).run(inputs)["y"], 1e-5)


@pytest.mark.parametrize("op", [op for op in OPS if op in LOWERINGS])
def test_each_operator_imports_as_a_graph_with_the_same_results(op, scope, tmp_path):
    """The importer may choose other nodes, so its results are judged by the bounds of the graph that was written."""
    verdicts = []
    for datatype in sorted({xc.Datatype.fp32, xc.Datatype.qint8}.intersection(OPS[op].datatypes)):
        for case in Task((op, datatype), 0, 5, 1, scope).cases():
            try:
                model = imported(file_of(model_of(case.subgraph, {}, case.entry_points)), tmp_path)
            except xc.Refusal:
                continue
            inputs = model.random_inputs()
            outputs = xc.GoldenRuntime(model.subgraph).run(model.prepare(inputs))
            recorded = xc.Case(case.subgraph, [xc.Step(inputs, outputs=outputs)])
            verdicts.append(judge(recorded, recorded_outcome(recorded), xc.XNNPACK).verdict)
    assert xc.Verdict.PASS in verdicts
    assert set(verdicts) <= {xc.Verdict.PASS, xc.Verdict.INCONCLUSIVE}


@pytest.mark.parametrize("spelling", TfliteSpelling)
def test_a_spelling_changes_the_file_and_not_its_meaning(spelling):
    g = xc.Subgraph()
    x = g.static_slice_v3(g.input("x", "fp32", (4, 6)), begins=(1, 0), ends=(0, -2))
    x = g.static_transpose(g.static_slice(x, offsets=(1, 0), sizes=(2, 3)), perm=(1, 0))
    g.output("y", g.fully_connected(g.static_reshape(x, new_shape=(2, 3)), g.constant(np.eye(3, dtype=np.float32))))
    inputs, data = {"x": np.arange(24, dtype=np.float32).reshape(4, 6)}, file_of(model_of(g, {}, [spelling]))
    litert = Interpreted(data, False, 1)
    litert.resize({})
    assert data != xc.to_tflite(g)
    assert litert.invoke(inputs)["y"].tolist() == [[12, 18, 13], [19, 14, 20]]


def test_what_no_file_can_hold_is_refused_with_the_reason():
    g = xc.Subgraph()
    g.output("y", g.elu(g.input("x", "fp32", (2,)), alpha=0.5))
    with pytest.raises(xc.Refusal, match="a TFLite file cannot hold it: the alpha of its ELU is 1"):
        xc.to_tflite(g)


def test_most_generated_graphs_have_a_file_that_litert_loads(scope):
    """Only LiteRT's own kernels load them here, since a fault of XNNPACK could end this process."""
    ops = [op for op in OPS if op in LOWERINGS and xc.Datatype.fp32 in OPS[op].datatypes]
    loaded = 0
    for case in Task("graphs", 0, 40, 0, replace(scope, cells=frozenset((op, xc.Datatype.fp32) for op in ops))).cases():
        try:
            Interpreted(file_of(model_of(case.subgraph, {}, case.entry_points)), False, 1)
            loaded += 1
        except (xc.Refusal, RuntimeError):
            continue
    assert loaded >= 25
