import gc

import numpy as np
import pytest

import xnn_conform as xc
from xnn_conform.runtime.guards import GuardedBuffer


def layer():
    graph = xc.Subgraph()
    product = graph.fully_connected(graph.input("x", "fp32", [1, 3]), graph.constant(np.eye(3)))
    graph.output("y", graph.multiply(product, graph.constant([1.0, 2.0, 3.0])))
    return graph


def test_static_data_outlives_the_callers_graph(library):
    with xc.XnnpackRuntime(layer(), library=library, threads=2) as runtime:
        gc.collect()
        _litter = [np.full(size, 255, np.uint8) for size in range(200)]
        assert runtime.run({"x": np.ones((2, 3), np.float32)})["y"].tolist() == [[1, 2, 3]] * 2


def test_a_callers_buffers_need_no_room_after_them(library):
    graph = xc.Subgraph()
    doubled = graph.output("doubled", graph.add(x := graph.input("x", "qint8", [3], scale=1.0), x))
    graph.output("y", graph.add(doubled, x))
    buffers = {name: GuardedBuffer((3,), xc.Datatype.qint8, read_slack=0).array for name in ("x", "doubled", "y")}
    runtime = xc.XnnpackRuntime(graph, library=library)
    runtime.reshape()
    runtime.setup(buffers)
    for number in (1, 5):
        buffers["x"][:] = number
        runtime.invoke()
        assert (buffers["doubled"].tolist(), buffers["y"].tolist()) == ([2 * number] * 3, [3 * number] * 3)


def test_profile_names_the_librarys_operators(library):
    runtime = xc.XnnpackRuntime(layer(), library=library, flags=["basic_profiling"])
    runtime.run({"x": np.ones((1, 3), np.float32)})
    names = [name for name, _ in runtime.profile()]
    assert len(names) == 2
    assert "Fully Connected" in names[0]


@pytest.mark.parametrize(
    ("block_size", "status", "words"),
    [(1, "invalid_parameter", "from xnn_define_depth_to_space_2d, for node 0"), (-1, "unsupported_parameter", "range")],
)
def test_a_refusal_names_the_call_and_the_node(library, block_size, status, words):
    graph = xc.Subgraph()
    graph.output("y", graph.depth_to_space_2d(graph.input("x", "fp32", [1, 1, 1, 4]), block_size=block_size))
    with pytest.raises(xc.Refusal, match=words) as raised:
        xc.XnnpackRuntime(graph, library=library)
    assert raised.value.status == status
