"""The files of `executorch/` were exported with ExecuTorch 1.5.1, whose runtime gave the `.right` outputs.

Those named `*_kernels` have no delegate, and each of their outputs comes from another of ExecuTorch's own kernels.
"""

import os
from pathlib import Path

import numpy as np
import pytest

import xnn_conform as xc
from xnn_conform.diagnosis.excerpts import Excerpts
from xnn_conform.diagnosis.rounding import Spread
from xnn_conform.diagnosis.sizes import in_turn
from xnn_conform.importers import ImportFailure, read_signatures
from xnn_conform.importers.executorch import method
from xnn_conform.importers.partition import Evaluation, partition

FOLDER = Path(__file__).with_name("executorch")
KERNELS = ["elementwise_kernels", "movement_kernels", "layer_kernels", "quantized_kernels"]
MODELS = ["upsampling", "encoder", "key_cache", "bf16_linear"]
MODELS += ["dynamic_sequence", "dynamic_attention", "dynamic_image", "dynamic_mean"]


def source_of(name):
    return read_signatures(FOLDER / f"{name}.pte", [])[0]


def arrays(name, kind):
    return dict(np.load(FOLDER / f"{name}.{kind}.npz"))


def with_saved_inputs(name):
    source, sizes = source_of(name), {}
    inputs = source.accept(arrays(name, "input"), sizes)
    return partition(source, sizes, inputs)


def turns(name, dims=None, given=None):
    models = in_turn(source_of(name), dims or {}, given or {}, 0, lambda _node: True)
    return [model.source.shapes(model.sizes)["input_0"] for model in models]


@pytest.mark.parametrize("name", KERNELS)
def test_the_host_computes_what_executorchs_kernels_do(name):
    model = with_saved_inputs(name)
    assert not any(origin.host_failure for origin in model.hosted)
    for output, right in arrays(name, "right").items():
        np.testing.assert_allclose(model.outputs[output].sample, right, 1e-5, 1e-6, err_msg=output, strict=True)


@pytest.mark.parametrize("name", MODELS)
def test_rounding_explains_executorchs_outputs_and_not_others(name):
    spread = Spread(with_saved_inputs(name), frozenset(), 0, lambda _share, _runs: None)
    for output, right in arrays(name, "right").items():
        found = spread.difference(output, right)
        assert found.is_rounding and not found.is_undecided
        assert not spread.difference(output, np.roll(right, 1)).is_rounding


@pytest.mark.parametrize(
    ("name", "shapes"),
    [
        ("dynamic_sequence", [(1, 32, 8), (1, 64, 8)]),
        ("dynamic_attention", [(1, 6), (1, 12)]),
        ("dynamic_image", [(1, 3, 16, 16), (4, 3, 16, 16)]),
        ("dynamic_mean", [(1, 4, 2, 2), (15, 4, 2, 2)]),
    ],
)
def test_a_dynamic_model_grows_to_its_bounds_and_shrinks_back(name, shapes):
    assert turns(name) == [*shapes, shapes[0]]


def test_an_input_at_its_bound_is_followed_by_a_smaller_one():
    given = {"input_0": np.ones((1, 64, 8), np.float32)}
    assert turns("dynamic_sequence", given=given) == [(1, 64, 8), (1, 32, 8), (1, 64, 8)]


def test_axes_that_vary_together_share_a_symbol():
    assert [port.dims for port in source_of("dynamic_attention").ports] == [(1, "input_0_axis_1")] * 2


def test_a_size_beyond_the_files_bound_is_refused():
    with pytest.raises(ValueError, match="at most 64, not 65"):
        turns("dynamic_sequence", dims={"input_0_axis_1": [65]})
    with pytest.raises(ValueError, match="at most 64, not 65"):
        turns("dynamic_sequence", given={"input_0": np.ones((1, 65, 8), np.float32)})


def test_a_dynamic_model_grows_past_a_kernel_that_nothing_here_computes(monkeypatch):
    find = method.find_kernel
    monkeypatch.setattr(method, "find_kernel", lambda name, overload: None if "norm" in name else find(name, overload))
    assert turns("dynamic_attention") == [(1, 6), (1, 12), (1, 6)]
    with pytest.raises(ValueError, match="nothing here runs native_layer_norm"):
        Spread(with_saved_inputs("dynamic_attention"), frozenset(), 0, lambda _share, _runs: None)


def test_an_import_of_a_dynamic_model_takes_an_input_below_the_bound(run):
    outputs = run(xc.import_model(FOLDER / "dynamic_sequence.pte"), arrays("dynamic_sequence", "input"))
    np.testing.assert_allclose(outputs["output_0"], arrays("dynamic_sequence", "right")["output_0"], 1e-5, 1e-6)


def test_what_the_host_computes_from_constants_is_an_input_of_the_delegate():
    positions = with_saved_inputs("dynamic_attention").subgraph.nodes[0]
    assert positions.op == "add" and not any(value.is_static for value in positions.inputs)


def test_a_bf16_linear_gives_fp32_which_is_then_converted():
    nodes = with_saved_inputs("bf16_linear").subgraph.nodes
    layer = [("fully_connected", "bf16", "bf16", "fp32", "fp32"), ("convert", "fp32", "bf16")]
    assert [(node.op, *(value.datatype for value in node.inputs + node.outputs)) for node in nodes] == layer * 2


def test_an_output_with_its_channels_last_needs_no_node_on_the_host():
    model = partition(source_of("channels_last"), {}, {})
    assert not model.hosted and model.outputs["output_0"].sample.shape == (1, 4, 7, 4)


def test_a_broken_node_is_the_only_problem_named():
    with pytest.raises(ImportFailure, match=r"^the file is broken at this node.*\n.*has 9 channels") as failure:
        partition(source_of("broken_depthwise"), {}, {})
    assert len(failure.value.problems) == 1


def test_a_runtime_that_gets_several_sizes_is_defined_at_the_bounds():
    model = partition(source_of("dynamic_sequence"), {"input_0_axis_1": 5}, {})
    excerpts = Excerpts(model)
    case = excerpts.case(excerpts.indices, [Evaluation(model).named] * 2)
    assert [value.shape for value in case.subgraph.inputs + case.subgraph.outputs] == [(1, 64, 8), (1, 64, 12)]
    assert [x.shape for x in case.steps[0].inputs.values()] == [(1, 5, 8)]


@pytest.mark.skipif("XNN_CONFORM_TEST_2026" not in os.environ, reason="needs a real build")
def test_the_overrun_of_a_mean_at_a_growing_batch_is_found(command):
    result = command("model", FOLDER / "dynamic_mean.pte", "--library", os.environ["XNN_CONFORM_TEST_2026"])
    assert result.returncode == 1 and "global_average_pooling_2d" in result.stdout.splitlines()[-1]
