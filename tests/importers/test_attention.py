"""NPUMultiHeadAttention."""

import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import xnn_conform as xc
from tests.importers.onnx_files import onnx
from xnn_conform.importers.onnx import AttentionParameters

CASES = sorted((Path(__file__).parents[1] / "cases" / "mha").iterdir())
BIASES = ["query_bias", "key_bias", "value_bias", "out_proj_bias"]
INPUTS = ["query", "key", "value", "query_weight", "key_weight", "value_weight", "attn_mask", "out_proj_weight"]
OUTPUTS = ["y", "dropout_mask", "query_res", "key_res", "value_res", "attn_scores", "attn_res", "context"]
ATTRIBUTES = {
    "attn_head_num": 2,
    "attn_dim_per_head": 4,
    "src_len": 3,
    "tgt_len": 2,
    "dropout_prob": 0.0,
    "softmax_use_float": 0,
}


def operands(attributes, batch=2, dtype=np.float32, mask_shape=None, seed=0):
    heads, depth, sources, targets = (attributes[name] for name in list(ATTRIBUTES)[:4])
    random, width = np.random.default_rng(seed), heads * depth
    shapes = [(batch * length, width) for length in (targets, sources, sources)] + [(width, width)] * 3
    shapes += [(batch, heads, targets, sources) if mask_shape is None else mask_shape, (width, width)] + [(width,)] * 4
    arrays = {name: random.uniform(-1, 1, shape) for name, shape in zip(INPUTS + BIASES, shapes, strict=True)}
    arrays = {name: array / np.sqrt(width) if "weight" in name else array for name, array in arrays.items()}
    if arrays["attn_mask"].shape[-1:] == (sources,):  # Hide some keys, but never the first.
        arrays["attn_mask"][..., 1:][arrays["attn_mask"][..., 1:] < -0.5] = -np.inf
    return {name: np.asarray(array, dtype) for name, array in arrays.items()}


def write(folder, attributes, arrays, *, names=INPUTS + BIASES, fed=INPUTS[:3], outputs=OUTPUTS, opset=("npu", 1)):
    helper = onnx.helper
    declared = [
        helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(arrays[name].dtype), arrays[name].shape)
        for name in fed
    ]
    graph = helper.make_graph(
        [helper.make_node("NPUMultiHeadAttention", names, outputs, domain=opset[0], **attributes)],
        "attention",
        declared,
        [helper.make_empty_tensor_value_info(name) for name in outputs if name],
        [onnx.numpy_helper.from_array(arrays[name], name) for name in names if name and name not in fed],
    )
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid(*opset)]), folder / "attention.onnx")
    return folder / "attention.onnx"


def formula(attributes, arrays):
    """The seven float outputs, in float64."""
    heads, depth, sources, targets = (attributes[name] for name in list(ATTRIBUTES)[:4])
    exact = {name: array.astype(float) for name, array in arrays.items()}

    def project(rows, name):
        bias = exact.get(f"{name}_bias", np.empty(0))
        return rows @ exact[f"{name}_weight"].T + (bias if bias.size else 0)

    q, k, v = (
        project(exact[name], name).reshape(-1, length, heads, depth).swapaxes(1, 2)
        for name, length in (("query", targets), ("key", sources), ("value", sources))
    )
    q = q / np.sqrt(depth)
    powers = np.exp(np.einsum("bhtd,bhsd->bhts", q, k) + exact["attn_mask"])
    p = powers / powers.sum(-1, keepdims=True)
    context = np.einsum("bhts,bhsd->bthd", p, v).reshape(-1, heads * depth)
    return dict(zip(["y", *OUTPUTS[2:]], [project(context, "out_proj"), q, k, v, p, p, context], strict=True))


@pytest.mark.parametrize("folder", CASES, ids=lambda folder: folder.name)
def test_reference_cases(run, folder):
    graph, tolerance = onnx.load(folder / "model.onnx").graph, json.loads((folder / "data.json").read_text())

    def stored(kind, entries):
        files = (folder / "test_data_set_0" / f"{kind}_{slot}.pb" for slot in range(len(entries)))
        return {e.name: onnx.numpy_helper.to_array(onnx.load_tensor(f)) for e, f in zip(entries, files, strict=True)}

    outputs = run(xc.import_model(folder / "model.onnx"), stored("input", graph.input))
    for name, expected in stored("output", graph.output).items():
        np.testing.assert_allclose(outputs[name], expected, **tolerance, strict=True, err_msg=name)


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(data=st.data())
def test_any_node_follows_the_formula(run, tmp_path_factory, data):
    sizes = st.integers(1, 5) | st.sampled_from([16, 17])
    attributes = {name: data.draw(sizes, label=name) for name in ("attn_dim_per_head", "src_len", "tgt_len")}
    attributes |= {"attn_head_num": data.draw(st.integers(1, 4)), "softmax_use_float": data.draw(st.integers(0, 2))}
    attributes["dropout_prob"] = data.draw(st.sampled_from([0.0, 0.25]))
    batch, dtype = data.draw(st.integers(1, 3)), data.draw(st.sampled_from([np.float32, np.float16]))
    scores = (batch, attributes["attn_head_num"], attributes["tgt_len"], attributes["src_len"])
    mask_shape = tuple(data.draw(st.sampled_from([size, 1])) for size in scores[data.draw(st.integers(0, 3)) :])
    arrays = operands(attributes, batch, dtype, mask_shape, seed=data.draw(st.integers(0, 1000)))

    names = list(INPUTS)
    for name in BIASES:
        way = data.draw(st.sampled_from(["present", "unnamed", "empty"]), label=name)
        names.append("" if way == "unnamed" else name)
        if way == "unnamed":
            del arrays[name]
        elif way == "empty":
            arrays[name] = np.empty(0, np.float32)
    if data.draw(st.booleans(), label="has a dropout mask"):
        names.append("dropout_mask_input")
        arrays["dropout_mask_input"] = np.zeros(np.prod(scores) // 8, np.uint8)
    while not names[-1]:
        names.pop()
    fed = ["query", *(name for name in names[1:] if name and data.draw(st.booleans(), label=f"{name} is fed"))]
    wanted = [name if name == "y" or data.draw(st.booleans()) else "" for name in OUTPUTS]
    opset = data.draw(st.just(("npu", 1)) | st.tuples(st.sampled_from(["", "ai.onnx"]), st.integers(11, 18)))

    path = write(tmp_path_factory.getbasetemp(), attributes, arrays, names=names, fed=fed, outputs=wanted, opset=opset)
    model = xc.import_model(path, ignore_dropout=attributes["dropout_prob"] > 0)
    outputs = run(model, {name: arrays[name] for name in fed})

    assert set(outputs) == set(filter(None, wanted))
    if "dropout_mask" in outputs:
        assert outputs.pop("dropout_mask").tobytes() == b"\xff" * (np.prod(scores) // 8)
    (softmax,) = (node for node in model.subgraph.nodes if node.op == "softmax")
    softmax_dtype = np.float32 if attributes["softmax_use_float"] else dtype
    assert softmax.inputs[0].datatype.storage == softmax_dtype
    expected, tolerance = formula(attributes, arrays), 5e-3 if dtype == np.float16 else 2e-6
    for name, array in outputs.items():
        assert array.dtype == (softmax_dtype if name == "attn_scores" else dtype)
        np.testing.assert_allclose(array.astype(float), expected[name], tolerance, tolerance, strict=True, err_msg=name)


def test_the_parameters_are_exposed(tmp_path):
    attributes = ATTRIBUTES | {"dropout_prob": 0.25, "softmax_use_float": 7}
    path = write(tmp_path, attributes, operands(attributes))
    (parameters,) = xc.import_model(path, ignore_dropout=True).attention
    assert parameters == AttentionParameters(2, 4, 3, 2, 0.25, True)
    assert parameters == AttentionParameters.from_node(onnx.load(path).graph.node[0])
    assert parameters.keep_prob == 0.75
    with pytest.raises(xc.FileError, match=r"dropout_prob is 0\.25.*ignore_dropout"):
        xc.import_model(path)


@pytest.mark.parametrize("name", ATTRIBUTES)
def test_a_missing_or_mistyped_attribute_is_named(tmp_path, name):
    arrays, others = operands(ATTRIBUTES), {key: given for key, given in ATTRIBUTES.items() if key != name}
    with pytest.raises(xc.FileError, match=f"attribute {name} is missing"):
        xc.import_model(write(tmp_path, others, arrays))
    for mistyped in (0 if name == "dropout_prob" else 2.0, "2", [2]):
        with pytest.raises(xc.FileError, match=f"attribute {name} must be an? (INT|FLOAT)"):
            xc.import_model(write(tmp_path, others | {name: mistyped}, arrays))


@pytest.mark.parametrize("opset", [("", 10), ("", 19), ("npu", 2)])
def test_other_versions_are_refused(tmp_path, opset):
    with pytest.raises(xc.FileError, match=f"not {opset[1]}"):
        xc.import_model(write(tmp_path, ATTRIBUTES, operands(ATTRIBUTES), opset=opset))


@pytest.mark.parametrize("name", INPUTS + BIASES)
def test_an_operand_of_the_wrong_shape_is_named(tmp_path, name):
    arrays = operands(ATTRIBUTES)
    arrays[name] = arrays[name][..., 1:]
    with pytest.raises(xc.FileError, match=f"its {name} (must have|of shape)"):
        xc.import_model(write(tmp_path, ATTRIBUTES, arrays))
