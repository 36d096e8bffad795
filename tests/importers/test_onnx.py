"""Graphs of several nodes, which ONNX's node tests lack, and files that are wrong."""

import sys
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import xnn_conform as xc
from tests.importers.onnx_files import onnx, onnx_runtime, write

RANDOM = np.random.default_rng(0)


def weights(*shape):
    return RANDOM.uniform(-1, 1, shape)


def codes(dtype, *shape):
    return RANDOM.integers(np.iinfo(dtype).min // 2, np.iinfo(dtype).max // 2, shape, dtype)


def agree(run, path, inputs=None, model=None, tolerance=1e-5):
    model = model or xc.import_model(path)
    inputs = inputs or model.random_inputs()
    outputs, expected = run(model, inputs), onnx_runtime(path, inputs)
    assert outputs.keys() == expected.keys()
    for name, array in expected.items():
        np.testing.assert_allclose(outputs[name], array, 1e-5, tolerance, strict=True, err_msg=name)
    return Counter(node.op for node in model.subgraph.nodes)


#: Each keeps a rank of 4, whatever the shape.
STEPS = [
    "Transpose<perm=[0,2,3,1]>({x})",
    "Transpose<perm=[3,1,0,2]>({x})",
    "MaxPool<kernel_shape=[2,2], pads=[1,0,0,1], strides=[2,1], ceil_mode=1>({x})",
    "AveragePool<kernel_shape=[3,2], pads=[1,1,1,0], strides=[1,2], count_include_pad=1>({x})",
    "Softmax<axis=1>({x})",
    "LogSoftmax<axis=2>({x})",
    "Concat<axis=1>({x}, {x})",
    "Concat<axis=-1>({x}, {x}, {x}, {x}, {x}, {x})",
    "Pad({x}, pads)",
    'Pad<mode="edge">({x}, pads)',
    "Slice({x}, zeros, ends, axes, strides)",
    "Slice({x}, lasts, starts, axes, backwards)",
    "Tile({x}, repeats)",
    'Resize<mode="nearest">({x}, "", scales)',
    'Resize<mode="linear">({x}, "", scales)',
    "Gather<axis=2>({x}, picks)",
    "ReduceMean({x}, axes)",
    "Identity({x}) m{x} = ReduceMax<keepdims=0>({x}, first) {y} = Sub({x}, m{x})",
    "Identity({x}) t{x} = Transpose<perm=[0,1,3,2]>({x}) {y} = MatMul({x}, t{x})",
    "Identity({x}) s{x} = Shape({x}) f{x} = Flatten({x}) {y} = Reshape(f{x}, s{x})",
]
CONSTANTS = {
    "pads": [0, 1, 2, 0, 1, 0, 0, 1],
    "zeros": [0, 0],
    "ends": [99, 99],
    "lasts": [-1, -1],
    "starts": [-99, -99],
    "axes": [1, 3],
    "strides": [2, 1],
    "backwards": [-1, -2],
    "repeats": [1, 2, 1, 2],
    "scales": [1.0, 1.0, 2.0, 3.0],
    "picks": [0, -1, 0],
    "first": [0],
}


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(st.lists(st.sampled_from(STEPS), min_size=2, max_size=4), st.tuples(*[st.integers(1, 4)] * 4), st.booleans())
def test_any_chain_agrees_whatever_order_its_axes_are_stored_in(run, tmp_path_factory, steps, shape, symbolic):
    lines = [
        (f"unused{n} = " if "{y}" in step else "{y} = ").format(y=f"v{n + 1}") + step.format(x=f"v{n}", y=f"v{n + 1}")
        for n, step in enumerate(steps)
    ]
    dims = "A, B, C, D" if symbolic else ", ".join(map(str, shape))
    text = f"(float[{dims}] v0) => (float[?,?,?,?] v{len(steps)}) {{ {' '.join(lines)} }}"
    path = write(tmp_path_factory.getbasetemp(), text, **CONSTANTS)
    inputs = {"v0": np.random.default_rng(0).uniform(-1, 1, shape).astype(np.float32)}
    model = xc.import_model(path)
    try:
        model.prepare(inputs)
    except ValueError as error:  # A subgraph with open sizes fits others exactly, or says that it does not.
        assert symbolic and "import with dims" in str(error)
        model = xc.import_model(path, example=inputs)
    agree(run, path, inputs, model, tolerance=1e-4)


def test_a_convolutional_network_stays_in_nhwc(run, tmp_path):
    text = """(float[2,3,9,8] x) => (float[2,5] y) {
        a = Conv<pads=[1,1,1,1], strides=[2,1]>(x, w1, b1)
        n = BatchNormalization(a, b1, b1, b1, variance)
        r = PRelu(n, slope)
        d = Conv<group=4, auto_pad="SAME_UPPER">(r, w2)
        s = Add(d, r)
        g = Conv<group=2, dilations=[1,2]>(s, w3)
        u = ConvTranspose<group=2, strides=[2,2], pads=[1,0,0,1], output_padding=[1,0]>(g, w4)
        p = GlobalAveragePool(u)
        f = Flatten(p)
        y = Gemm<transB=1>(f, w5, b5)
    }"""
    shapes = {"w1": (4, 3, 3, 3), "b1": (4,), "slope": (4, 1, 1), "w2": (4, 1, 2, 2), "w3": (6, 2, 2, 2)}
    shapes |= {"w4": (6, 2, 3, 3), "w5": (5, 4), "b5": (5,)}
    path = write(tmp_path, text, variance=weights(4) + 2, **{name: weights(*shape) for name, shape in shapes.items()})
    ops = agree(run, path)
    assert (ops["static_transpose"], ops["depthwise_convolution_2d"], ops["fully_connected"]) == (1, 1, 1)


ENCODER = """(int64[batch, length] ids, int64[batch, length] mask) => (float[batch, length, 8] y) {
    words = Gather(table, ids)
    length = Shape<start=1>(ids)
    places = Slice(positions, zero, length)
    x = Add(words, places)
    product = MatMul(x, w)
    projected = Add(bias, product)
    lead = Shape<end=2>(x)
    by_head = Concat<axis=0>(lead, head_sizes)
    heads = Reshape(projected, by_head)
    q = Transpose<perm=[0,2,1,3]>(heads)
    k = Transpose<perm=[0,2,3,1]>(heads)
    logits = MatMul(q, k)
    keys = Unsqueeze(mask, middle)
    visible = Cast<to=9>(keys)
    masked = Where(visible, logits, lowest)
    p = Softmax(masked)
    mixed = MatMul(p, q)
    rows = Transpose<perm=[0,2,1,3]>(mixed)
    whole = Shape(x)
    joined = Reshape(rows, whole)
    scaled = Div(joined, root)
    erf = Erf(scaled)
    gate = Add(erf, one)
    halved = Mul(joined, half)
    y = Mul(halved, gate)
}"""


@pytest.fixture
def encoder(tmp_path):
    numbers = {"zero": [0], "head_sizes": [2, 4], "middle": [1, 2], "lowest": -1e9, "root": 2**0.5, "one": 1.0}
    arrays = {"table": weights(50, 8), "positions": weights(16, 8), "w": weights(8, 8), "bias": weights(8)}
    return write(tmp_path, ENCODER, half=0.5, **numbers, **arrays)


def tokens(batch, length):
    return {"ids": RANDOM.integers(0, 50, (batch, length)), "mask": np.tri(batch, length, 2, np.int64)}


def test_one_import_of_an_encoder_serves_every_length(run, encoder):
    model = xc.import_model(encoder)
    for sizes in ((1, 1), (2, 7), (3, 4)):
        ops = agree(run, encoder, tokens(*sizes), model)
    assert (ops["gelu"], ops["fully_connected"], ops["add"]) == (1, 1, 1)


def test_sizes_are_built_in_when_they_are_given(run, encoder):
    model = xc.import_model(encoder, dims={"batch": 2, "length": 7})
    assert "split_dim" not in agree(run, encoder, model=model)
    with pytest.raises(ValueError, match=r"import with dims=\{'batch': 2, 'length': 5\}"):
        model.prepare(tokens(2, 5))
    with pytest.raises(ValueError, match="did you mean 'length'"):
        xc.import_model(encoder, dims={"lenght": 7})
    with pytest.raises(ValueError, match="must be a positive integer"):
        xc.import_model(encoder, dims={"length": 0})


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"ids": [[50, 0]]}, "cannot look up 'ids'.*50"),
        ({"ids": [[0.5, 0]]}, "'ids' is int64, which cannot hold"),
        ({"mask": [[1, 1, 1]]}, r"'mask' must have the shape \[batch=1, length=2\], not \[1, 3\]"),
        ({"mask": None}, "'mask' is missing"),
        ({"masks": [[1, 1]]}, "did you mean 'mask'"),
    ],
)
def test_prepare_names_what_is_wrong_with_an_input(encoder, change, message):
    inputs = {name: given for name, given in (tokens(1, 2) | change).items() if given is not None}
    with pytest.raises(ValueError, match=message):
        xc.import_model(encoder).prepare(inputs)


def test_int32_ids_are_looked_up_after_a_reshape(run, tmp_path):
    text = "(int32[2,3] ids) => (float[6,4] y) { flat = Reshape(ids, all) rows = Gather(table, flat) y = Relu(rows) }"
    assert agree(run, write(tmp_path, text, all=[-1], table=weights(5, 4))) == {"clamp": 1}


def test_nothing_leaks_from_the_side_that_where_does_not_choose(run, tmp_path):
    text = "(bool[4] c, float[4] a, float[4] b) => (float[4] y) { y = Where(c, a, b) }"
    inputs = {"c": [True, True, False, False], "a": [0.1, -np.inf, np.nan, np.inf], "b": [np.nan, 1, -0.0, 1e-40]}
    outputs = run(xc.import_model(write(tmp_path, text)), inputs)
    assert outputs["y"].tobytes() == np.array([0.1, -np.inf, -0.0, 1e-40], np.float32).tobytes()


@pytest.mark.parametrize("op", ["Div", "Mod", "Mod<fmod=1>", "Mul"])
@pytest.mark.parametrize("dtype", ["int8", "int32"])
def test_integers_truncate_and_wrap(run, tmp_path, op, dtype):
    numbers = np.array([np.iinfo(dtype).min, -101, -7, -6, -2, 1, 3, 6, 7, np.iinfo(dtype).max], dtype)
    path = write(tmp_path, f"({dtype}[10,1] a, {dtype}[10] b) => ({dtype}[10,10] y) {{ y = {op}(a, b) }}")
    agree(run, path, {"a": numbers[:, None], "b": numbers}, tolerance=0)


@pytest.mark.parametrize(("data", "filter"), [(np.int8, np.int8), (np.uint8, np.int8), (np.uint8, np.uint8)])
@pytest.mark.parametrize("groups", [1, 4])
def test_quantized_layers_agree_to_one_code(run, tmp_path, data, filter, groups):
    text = f"""(float[1,4,6,6] x) => (float[1,4,6,3] y) {{
        q = QuantizeLinear(x, small, zero)
        c = QLinearConv<pads=[1,1,1,1], group={groups}>(q, small, zero, w, scales, w_zeros, large, zero, bias)
        m = QLinearMatMul(c, small, zero, v, small, v_zero, large, zero)
        y = DequantizeLinear(m, one, zero)
    }}"""
    is_signed = filter == np.int8
    arrays = {"w": codes(filter, 4, 4 // groups, 3, 3), "v": codes(filter, 6, 3), "bias": np.int32([900, -70, 5, 0])}
    arrays |= {"scales": [0.01, 0.02, 0.005, 0.013] if is_signed else 0.01, "v_zero": filter(0 if is_signed else 60)}
    arrays |= {"w_zeros": np.zeros(4, filter) if is_signed else filter(60), "zero": data(20 if data == np.int8 else 99)}
    ops = agree(run, write(tmp_path, text, small=0.01, large=0.037, one=1.0, **arrays), tolerance=1)
    assert ops["fully_connected"] == 1


def test_functions_and_constant_branches_are_inlined(run, tmp_path):
    text = """(float[2,3] x) => (float[2,3] y) {
        rows = Shape<end=1>(x)
        is_pair = Equal(rows, two)
        y = If(is_pair)<then_branch = yes () => (float[2,3] a) { a = local.Leak<slope=0.25>(x) },
                        else_branch = no () => (float[2,3] b) { b = Acos(x) }>
    }
    <domain: "local", opset_import: ["" : 18]>
    Leak<slope>(v) => (w) { w = LeakyRelu<alpha: float = @slope>(v) }"""
    assert agree(run, write(tmp_path, text, two=[2])) == {"leaky_relu": 1}


def test_outputs_may_be_inputs_constants_and_each_other(run, tmp_path):
    text = "(float[2] x) => (float[2] x, float[2] a, float[2] b, float[2] c) { a = Neg(x) b = Identity(a) c = Abs(k) }"
    agree(run, write(tmp_path, text, k=weights(2)))


def test_an_input_that_must_be_constant_comes_from_the_example(run, tmp_path):
    path = write(tmp_path, "(float[2,3] x, int64[2] sizes) => (float[?,?] y) { y = Reshape(x, sizes) }")
    with pytest.raises(xc.FileError, match="give an example of the input 'sizes'"):
        xc.import_model(path)
    model = xc.import_model(path, example={"sizes": [3, 2]})
    agree(run, path, model=model)
    with pytest.raises(ValueError, match="'sizes' is built into the subgraph"):
        model.prepare(model.random_inputs() | {"sizes": [6, 1]})


def test_one_message_lists_every_unsupported_node(tmp_path):
    text = """(float[1,1,4,4] x) => (float[?,?,?,?] y, int64[?,?] z) {
        a = Erf(x)
        b = Relu(a)
        c = Resize<mode="cubic">(b, "", scales)
        d = Relu<future=1>(x)
        e = local.Mystery(c)
        y = Acos(e)
        z = NonZero(d)
    }"""
    with pytest.raises(xc.FileError) as caught:
        xc.import_model(write(tmp_path, text, scales=[1.0, 1, 2, 2]))
    lines = str(caught.value).splitlines()
    assert [line.split()[0] for line in lines[1:]] == ["Erf", "Resize", "Relu", "Mystery", "Acos", "NonZero"]
    assert "cubic" in lines[2] and "future" in lines[3]


def test_every_truncation_is_refused(tmp_path):
    path = write(tmp_path, "(float[2] x) => (float[2] y) { y = Add(x, k) }", k=weights(2))
    whole = path.read_bytes()
    # The last entry imports a domain that no node uses, so the file is complete without it.
    for length in range(whole.rindex(b"local") - 4):
        path.write_bytes(whole[:length])
        with pytest.raises(xc.FileError, match="truncated" if length else "an empty file"):
            xc.import_model(path)


@pytest.fixture
def external(tmp_path):
    """Writes a model whose weights are said to be at a location. `weights.bin` is beside it, and one folder up."""
    folder = tmp_path / "modèle"
    folder.mkdir()
    for place in (folder, tmp_path):
        np.float32([9, 1, 2]).tofile(place / "weights.bin")
    (folder / "link.bin").symlink_to(tmp_path / "weights.bin")

    def with_location(location, length=8):
        path = write(folder, "(float[2] x) => (float[2] y) { y = Add(x, k) }", k=weights(2))
        model = onnx.load(path)
        onnx.external_data_helper.set_external_data(model.graph.initializer[0], str(location), 4, length)
        model.graph.initializer[0].ClearField("raw_data")
        path.write_bytes(model.SerializeToString())
        return path

    return with_location


def test_external_weights_are_read_only_from_the_models_folder(run, external, tmp_path):
    assert run(xc.import_model(external("weights.bin")), {"x": [10, 20]})["y"].tolist() == [11, 22]
    for location in ("../weights.bin", tmp_path / "weights.bin", "link.bin"):
        with pytest.raises(xc.FileError, match="outside the model's folder"):
            xc.import_model(external(location))
    with pytest.raises(xc.FileError, match="not a file"):
        xc.import_model(external("missing.bin"))
    with pytest.raises(xc.FileError, match="has no 12 bytes at offset 4"):
        xc.import_model(external("weights.bin", 12))


def test_a_model_and_its_weights_may_be_links_into_one_folder(run, external, tmp_path):
    (snapshot := tmp_path / "snapshot").mkdir()
    blobs = external("data").parent
    (model := snapshot / "model.onnx").symlink_to(blobs / "model.onnx")
    (snapshot / "data").symlink_to(blobs / "weights.bin")
    assert run(xc.import_model(model), {"x": [10, 20]})["y"].tolist() == [11, 22]

    (blobs / "deeper").mkdir()
    np.float32([9, 1, 2]).tofile(blobs / "deeper/weights.bin")
    links = {"up": tmp_path / "weights.bin", "onward": blobs / "link.bin", "down": blobs / "deeper/weights.bin"}
    for name, target in links.items():
        (snapshot / name).symlink_to(target)
    for location in (*links, "../weights.bin", f"../{blobs.name}/weights.bin", blobs / "weights.bin"):
        external(location)
        with pytest.raises(xc.FileError, match="outside the model's folder"):
            xc.import_model(model)


def test_linked_weights_are_refused_if_the_model_is_no_link(external, tmp_path):
    (snapshot := tmp_path / "snapshot").mkdir()
    original = external("data")
    (snapshot / "model.onnx").write_bytes(original.read_bytes())
    (snapshot / "data").symlink_to(original.parent / "weights.bin")
    with pytest.raises(xc.FileError, match="outside the model's folder"):
        xc.import_model(snapshot / "model.onnx")


def test_onnx_runtime_is_asked_for(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(xc.FileError, match="pip install onnxruntime"):
        xc.import_model(write(tmp_path, "(float[2] x) => (float[2] y) { y = Abs(x) }"))


@pytest.mark.parametrize(("name", "package"), [("a.onnx", "onnx"), ("a.tflite", "ai-edge-litert")])
def test_a_missing_extra_is_named_with_its_install_command(tmp_path, monkeypatch, name, package):
    for module in ("onnx", "ai_edge_litert"):
        monkeypatch.setitem(sys.modules, module, None)
    (tmp_path / name).write_bytes(b"\0" * 8)
    with pytest.raises(xc.FileError, match=f"pip install {package}"):
        xc.import_model(tmp_path / name)


@pytest.mark.parametrize(
    ("node", "message"),
    [
        ("Flatten<axis=1.0>(x)", "Mismatched attribute type"),
        ("Reshape(x, reals)", "Expected:int64 Actual:float"),
        ("ReduceSum(x, zero)", r"its axes must be a list, not of shape \[\]"),
    ],
)
def test_a_mistyped_node_is_refused_with_the_cause(tmp_path, node, message):
    path = write(tmp_path, f"(float[2,3] x) => (float[6] y) {{ y = {node} }}", reals=[6.0], zero=0)
    with pytest.raises(xc.FileError, match=message):
        xc.import_model(path)
