import numpy as np

import xnn_conform as xc
from xnn_conform.graph.cutting import cut_out, nodes_behind, subgraph_of


def forked():
    g = xc.Subgraph()
    magnitude = g.abs(g.input("x", "fp32", [2]))
    g.output("other", g.square(magnitude))
    g.output("y", g.floor(g.negate(magnitude)))
    return g


def test_the_nodes_behind_a_value_are_those_that_it_depends_on_in_their_order():
    g = forked()
    assert [node.op for node in nodes_behind(g.nodes, [g.values["y"]])] == ["abs", "negate", "floor"]


def test_a_part_that_is_cut_out_runs_alone_and_leaves_the_whole_unchanged():
    g = forked()
    negate = g.nodes[2]
    (source,), (result,) = negate.inputs, negate.outputs
    part = cut_out(subgraph_of([negate]), {source}, {result})
    assert xc.GoldenRuntime(part).run({source.name: np.float32([1, -2])})[result.name].tolist() == [-1, 2]
    assert source.role is result.role is xc.Role.internal
