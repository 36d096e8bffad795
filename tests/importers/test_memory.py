"""A model's memory follows its weights and its live tensors, and random inputs do not blow it up."""

import tracemalloc

import numpy as np
import pytest

from tests.importers.onnx_files import onnx_runtime, write
from xnn_conform.core import Datatype
from xnn_conform.diagnosis import sizes
from xnn_conform.importers import read_signatures, spool
from xnn_conform.importers.partition import Evaluation, partition


@pytest.fixture(autouse=True)
def _no_room_in_memory(monkeypatch):
    monkeypatch.setattr(spool, "_IN_MEMORY", 0)


@pytest.mark.parametrize("dtype", [np.float32, np.bool_, np.int64, Datatype.bf16.storage])
def test_a_spool_gives_back_what_it_was_given(dtype):
    numbers = np.random.default_rng(0).integers(-3, 3, (3, 100, 90)).astype(dtype)
    arrays, store = (
        [numbers[0], numbers[1].T, np.broadcast_to(numbers[2, 0], (70, 90)), numbers[2].ravel()[::2]],
        spool.Spool(),
    )
    kept = [store.keep(array) for array in arrays]
    assert all(isinstance(one, spool.Spooled) for one in kept)
    for one, array in zip(kept[::-1], arrays[::-1], strict=True):
        np.testing.assert_array_equal(np.asarray(one), array, strict=True)


@pytest.mark.parametrize("forgets", [False, True])
def test_a_long_model_holds_few_tensors_at_once(tmp_path, forgets):
    blocks = " ".join(
        f"a{n} = Sigmoid(t{n}) b{n} = Atanh(a{n}) c{n} = Abs(b{n}) t{n + 1} = Sub(c{n}, t{n})" for n in range(30)
    )
    path = write(tmp_path, f"(float[32768] t0) => (float[32768] t30) {{ {blocks} }}")
    (source,) = read_signatures(path, [])
    partition(source, {}, {})  # What is imported on first use is not the model's.
    tracemalloc.start()
    try:
        run = Evaluation(model := partition(source, {}, {}), forgets=forgets)
        for node in model.subgraph.nodes:
            run.step(node)
        outputs, (_, peak) = run.outputs(), tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert len(model.hosted) == 30 and not run.host_failures
    np.testing.assert_allclose(outputs["t30"], onnx_runtime(path, model.inputs)["t30"], atol=1e-3)
    assert peak < 25 * outputs["t30"].nbytes


def test_one_number_that_the_model_divides_by_is_drawn_near_1(tmp_path):
    text = "(float[9] x, float[9] w, float[1] speed) => (float[9] y) { r = Div(x, w) y = Div(r, speed) }"
    (source,) = read_signatures(write(tmp_path, text), [])
    draws = [source.seeded_inputs({}, seed, {}) for seed in range(20)]
    assert all(0.75 <= draw["speed"] <= 1.25 for draw in draws) and min(draws[0]["w"]) < 0


@pytest.mark.parametrize(("most", "turns"), [(30, [32, 64, 32]), (29, [32, 16, 32])])
def test_a_very_large_model_shrinks_where_another_grows(tmp_path, monkeypatch, most, turns):
    monkeypatch.setattr(sizes, "_TOO_LARGE_TO_GROW", most)
    path = write(
        tmp_path,
        "(float[1, t] x) => (float[1, u] y) { y = Slice(x, first, last, axes) }",
        first=[1],
        last=[-1],
        axes=[1],
    )
    models = sizes.in_turn(read_signatures(path, [])[0], {}, {}, 0, lambda _node: True)
    assert [model.sizes["t"] for model in models] == turns
