"""Small TFLite files, against LiteRT's reference kernels."""

import struct

import numpy as np
import pytest

import xnn_conform as xc
from tests.importers.tflite_files import RELU, SAME, VALID, Writer, run_litert, schema, write_int8_network

RANDOM = np.random.default_rng(0)
IMAGE = (2, 6, 4, 8)


def weights(*shape):
    return RANDOM.uniform(-1, 1, shape).astype(np.float32)


def agree(run, path, inputs=None, tolerance=1e-5, **options):
    model = xc.import_model(path)
    inputs = inputs or model.random_inputs()
    outputs, expected = run(model, inputs), run_litert(path, inputs, **options)
    assert outputs.keys() == expected.keys()
    for name, array in expected.items():
        np.testing.assert_allclose(outputs[name], array, 1e-5, tolerance, strict=True, err_msg=name)
    return model


X = object()  # The input, of the shape IMAGE.
STRIDES = {"strideH": 2, "strideW": 3}
POOL = {"filterHeight": 3, "filterWidth": 2, **STRIDES}
UNARY = (
    "ABS CEIL COS ELU EXP FLOOR HARD_SWISH LOG LOGISTIC NEG RELU RELU6 RELU_N1_TO_1 RELU_0_TO_1 ROUND RSQRT SIGN SIN"
)
BINARY = "ADD DIV MAXIMUM MINIMUM MUL PRELU SQUARED_DIFFERENCE SUB"
#: The operator, its inputs, and its options.
OPERATORS = [
    *((name, [X], None, {}) for name in [*UNARY.split(), "SIN", "SQRT", "SQUARE", "TANH"]),
    *((name, [X, weights(4, 1)], None, {}) for name in BINARY.split()),
    *((name, [X, [1, -1]], "Reducer", {"keepDims": name == "SUM"}) for name in ("MEAN", "SUM", "REDUCE_MAX")),
    ("REDUCE_MIN", [X, [0, 0]], "Reducer", {}),
    ("ADD", [X, X], "Add", {"fusedActivationFunction": RELU}),
    ("ADD_N", [X, X, X], None, {}),
    ("ATAN2", [X, weights(*IMAGE)], None, {}),
    ("POW", [abs(weights(8)), X], None, {}),
    ("GELU", [X], "Gelu", {"approximate": True}),
    ("GELU", [X], "Gelu", {}),
    ("LEAKY_RELU", [X], "LeakyRelu", {"alpha": 0.3}),
    ("SOFTMAX", [X], "Softmax", {"beta": 0.5}),
    ("RESHAPE", [X, [3, -1]], None, {}),
    ("RESHAPE", [X], "Reshape", {"newShape": [-1, 8]}),
    ("EXPAND_DIMS", [X, [-2]], None, {}),
    ("TRANSPOSE", [X, [3, 0, 2, 1]], None, {}),
    ("BROADCAST_TO", [X, [3, *IMAGE]], None, {}),
    ("TILE", [X, [1, 2, 1, 3]], None, {}),
    ("CONCATENATION", [X, weights(2, 1, 4, 8), X], "Concatenation", {"axis": -3}),
    ("PACK", [X, X], "Pack", {"axis": 2, "valuesCount": 2}),
    ("SLICE", [X, [1, 2, 0, 3], [1, -1, 2, 4]], None, {}),
    ("STRIDED_SLICE", [X, [1, 5, 1, 1], [2, 0, 2, -1], [1, -2, 1, 2]], "StridedSlice", {"shrinkAxisMask": 1}),
    ("STRIDED_SLICE", [X, [1, -4, 1, 2], [1, 3, 2, 5], [1, 1, 1, 2]], "StridedSlice", {"offset": True}),
    ("STRIDED_SLICE", [X, [1, 2, 1, 1], [2, 3, 2, 5], [1, 1, -1, 1]], "StridedSlice", {"beginMask": 6, "endMask": 12}),
    ("GATHER", [X, [[3, 0], [1, 1]]], "Gather", {"axis": 2}),
    ("PADV2", [X, [[0, 0], [1, 2], [0, 1], [3, 0]], np.float32(2.5)], None, {}),
    *(("MIRROR_PAD", [X, [[0, 0], [1, 2], [3, 1], [0, 0]]], "MirrorPad", {"mode": mode}) for mode in (0, 1)),
    ("DEPTH_TO_SPACE", [X], "DepthToSpace", {"blockSize": 2}),
    ("SPACE_TO_DEPTH", [X], "SpaceToDepth", {"blockSize": 2}),
    *(
        (name, [X, size], table, options)
        for name, table in (("RESIZE_BILINEAR", "ResizeBilinear"), ("RESIZE_NEAREST_NEIGHBOR", "ResizeNearestNeighbor"))
        for options in ({}, {"alignCorners": True}, {"halfPixelCenters": True})
        for size in ([12, 7], [4, 1])
    ),
    *(
        entry
        for padding in (SAME, VALID)
        for entry in (
            ("MAX_POOL_2D", [X], "Pool2D", {"padding": padding, **POOL}),
            ("AVERAGE_POOL_2D", [X], "Pool2D", {"padding": padding, "fusedActivationFunction": RELU, **POOL}),
            ("CONV_2D", [X, weights(6, 2, 3, 4), weights(6)], "Conv2D", {"padding": padding, **STRIDES}),
            (
                "DEPTHWISE_CONV_2D",
                [X, weights(1, 3, 2, 16), weights(16)],
                "DepthwiseConv2D",
                {"padding": padding, "depthMultiplier": 2, "dilationHFactor": 2, **STRIDES},
            ),
        )
    ),
    *(
        ("TRANSPOSE_CONV", [[2, *size, 3], weights(3, 3, 4, 8), X, weights(3)], "TransposeConv", options | STRIDES)
        for size, options in (((12, 12), {}), ((11, 10), {}), ((14, 13), {"padding": VALID}))
    ),
    ("FULLY_CONNECTED", [X, weights(5, 32), weights(5)], "FullyConnected", {}),
    ("FULLY_CONNECTED", [X, weights(5, 8), None], "FullyConnected", {"keepNumDims": True}),
    ("BATCH_MATMUL", [X, X], "BatchMatMul", {"adjX": True}),
    ("BATCH_MATMUL", [X, weights(6, 3, 8)], "BatchMatMul", {"adjY": True}),
]


@pytest.mark.parametrize(("name", "operands", "table", "options"), OPERATORS, ids=[entry[0] for entry in OPERATORS])
def test_each_operator_agrees(run, tmp_path, name, operands, table, options):
    w = Writer()
    x = w.input(IMAGE)
    inputs = [x if given is X else -1 if given is None else w.constant(given) for given in operands]
    agree(run, w.save(tmp_path, w.op(name, inputs, w.tensor(()), table, **options)))


def test_operators_with_several_outputs_agree(run, tmp_path):
    w = Writer()
    x, axis = w.input(IMAGE), w.constant(np.int32(1))
    outputs = [w.tensor(()) for _ in range(9)]
    w.op("SPLIT", [axis, x], outputs[:3], "Split", numSplits=3)
    w.op("SPLIT_V", [x, w.constant([1, -1, 2]), axis], outputs[3:6], "SplitV", numSplits=3)
    w.op("UNPACK", [x], outputs[6:8], "Unpack", num=2, axis=0)
    w.op("SQUEEZE", [outputs[3]], outputs[8], "Squeeze")
    agree(run, w.save(tmp_path, *outputs))


def test_an_int8_network_agrees_to_one_code_in_every_layer(run, tmp_path):
    """Each layer gets LiteRT's own inputs, since a softmax magnifies one code of difference before it."""
    whole = write_int8_network(tmp_path)
    model = xc.import_model(whole)
    assert {"qcint8", "qcint32", "qint8"} <= {value.datatype for value in model.subgraph.values.values()}
    inputs = model.random_inputs()
    tensors = inputs | run_litert(whole, inputs)
    assert run(model, inputs).keys() == tensors.keys() - inputs.keys()
    for layer in range(len(tensors) - 1):
        model = xc.import_model(write_int8_network(tmp_path, only_layer=layer))
        ((name, result),) = run(model, {name: tensors[name] for name in model.random_inputs()}).items()
        assert len(np.unique(result)) > 5, "a saturated layer would prove nothing"
        np.testing.assert_allclose(result, tensors[name], atol=int(result.dtype == np.int8), strict=True)


def test_int8_weights_in_a_float_layer_quantize_its_input_at_each_run(run, tmp_path):
    w = Writer()
    filter = w.constant(RANDOM.integers(-127, 128, (5, 32), np.int8), scale=0.01)
    inputs = [w.input((3, 32)), filter, w.constant(weights(5))]
    y = w.op("FULLY_CONNECTED", inputs, w.tensor((3, 5)), "FullyConnected", asymmetricQuantizeInputs=True)
    model = agree(run, w.save(tmp_path, y), tolerance=1e-4)
    assert model.subgraph.nodes[0].outputs[0].datatype == "qdint8"


def test_ids_are_looked_up_and_shapes_folded_for_any_batch(run, tmp_path):
    w = Writer()
    ids = w.input((1, 3), np.int64, shapeSignature=[-1, 3])
    rows = w.op("GATHER", [w.constant(weights(9, 4)), ids], w.tensor((1, 3, 4)), "Gather")
    shape = w.op("SHAPE", [rows], w.tensor((3,), np.int32), "Shape", outType=schema.TensorType.INT32)
    bounds = [w.constant([number]) for number in (0, 1, 1)]
    batch = w.op("STRIDED_SLICE", [shape, *bounds], w.tensor((), np.int32), "StridedSlice", shrinkAxisMask=1)
    sizes = w.op("PACK", [batch, w.constant(np.int32(12))], w.tensor((2,), np.int32), "Pack", valuesCount=2)
    y = w.op("RESHAPE", [rows, sizes], w.tensor((1, 12)))
    model = agree(run, w.save(tmp_path, y), {"t0": RANDOM.integers(0, 9, (5, 3))})
    assert [node.op for node in model.subgraph.nodes] == ["static_reshape"]


def test_sparse_blocks_of_half_floats_are_made_dense(run, tmp_path):
    def vector(name, numbers):
        return {f"{name}Type": schema.SparseIndexVector.Int32Vector, name: schema.Int32VectorT(values=numbers)}

    compressed = vector("arraySegments", [0, 1, 3]) | vector("arrayIndices", [2, 0, 1])
    levels = [{"denseSize": 2}, {"format": schema.DimensionType.SPARSE_CSR, **compressed}, *[{"denseSize": 2}] * 2]
    sparsity = schema.SparsityParametersT([0, 1, 2, 3], [0, 1], [schema.DimensionMetadataT(**at) for at in levels])
    w = Writer()
    sparse = w.constant(weights(12).astype(np.float16), (4, 6), sparsity=sparsity)
    floats = w.op("DEQUANTIZE", [w.op("DENSIFY", [sparse], w.tensor((4, 6), np.float16))], w.tensor((4, 6)))
    model = agree(run, w.save(tmp_path, w.op("MUL", [w.input((4, 6)), floats], w.tensor((4, 6)))))
    assert [node.op for node in model.subgraph.nodes] == ["multiply"]


@pytest.mark.parametrize(("padding", "kernel", "size"), [(1, 2, (12, 8)), (1, 4, (12, 8)), (2, 3, (13, 9))])
def test_mediapipes_transposed_convolution_agrees(run, tmp_path, padding, kernel, size):
    w = Writer()
    inputs = [w.input(IMAGE), w.constant(weights(3, kernel, kernel, 8)), w.constant(weights(3))]
    y = w.op("Convolution2DTransposeBias", inputs, w.tensor((2, *size, 3)), custom=struct.pack("<3i", padding, 2, 2))
    agree(run, w.save(tmp_path, y), delegate=True)


def test_one_message_lists_every_unsupported_operator(tmp_path):
    w = Writer()
    x = w.op("Mystery", [w.input((2, 3))], w.tensor((2, 3)))
    x = w.op("ADD", [x, x], w.tensor((2, 3)), "Add", fusedActivationFunction=schema.ActivationFunctionType.TANH)
    x = w.op("ABS", [x], w.tensor((3, 3)))
    with pytest.raises(xc.FileError) as caught:
        xc.import_model(w.save(tmp_path, w.op("CUMSUM", [x], w.tensor((3, 3)))))
    assert str(caught.value).splitlines()[1:] == [
        "  Mystery (operator 0): XNNPACK has no node for it",
        "  ADD (operator 1): XNNPACK cannot fuse its activation TANH",
        "  ABS (operator 2): it gives the shape [2, 3], but the file says [3, 3]",
        "  CUMSUM (operator 3): XNNPACK has no node for it",
    ]


def test_a_truncated_file_is_refused(tmp_path):
    path = write_int8_network(tmp_path)
    whole = path.read_bytes()
    for length in range(0, len(whole) - 8, 331):
        path.write_bytes(whole[:length])
        with pytest.raises(xc.FileError, match=r"truncated|not a TFLite model"):
            xc.import_model(path)


@pytest.mark.parametrize(("bits", "datatype"), [(4, "qcint4"), (2, "qcint2")])
def test_narrow_weights_keep_their_width(run, tmp_path, bits, datatype):
    w, random = Writer(), np.random.default_rng(0)
    codes, scales = random.integers(-(2 ** (bits - 1)), 2 ** (bits - 1), (3, 8)), [0.5, 0.25, 2.0]
    fields = (codes % 2**bits).reshape(-1, 8 // bits) << np.arange(0, 8, bits)
    weights = w.constant(fields.sum(1).astype(np.int8), (3, 8), scale=scales)
    w.graph.tensors[weights].type = getattr(schema.TensorType, f"INT{bits}")
    y = w.op("FULLY_CONNECTED", [w.input((2, 8)), weights], w.tensor((2, 3)), "FullyConnected")
    model = xc.import_model(w.save(tmp_path, y))
    x = random.choice([-128, 0, 127], (2, 8)).astype(np.float32)
    x[:, :2] = -128, 127  # Each row is then on its own grid.
    assert model.subgraph.nodes[-1].inputs[1].datatype == datatype and not model.substitutions
    np.testing.assert_allclose(run(model, {"t1": x})[f"t{y}"], x @ codes.T * scales, rtol=1e-5)


@pytest.mark.parametrize("op", ["CALL_ONCE", "STABLEHLO_COMPOSITE", "VAR_HANDLE"])
def test_an_operator_that_lacks_its_options_is_refused(tmp_path, op):
    w = Writer()
    y = w.op(op, [w.input((2,))], w.tensor((2,)))
    with pytest.raises(xc.FileError, match=f"{op} .*its options are missing"):
        xc.import_model(w.save(tmp_path, y))
