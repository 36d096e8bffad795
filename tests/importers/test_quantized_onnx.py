"""The files are made by ONNX Runtime's own quantizers, and are compared with what it computes."""

import numpy as np
import pytest

from tests.importers.onnx_files import onnx_runtime, write
from xnn_conform.diagnosis.rounding import Spread
from xnn_conform.importers import read_signatures
from xnn_conform.importers.partition import Evaluation, partition

quantization = pytest.importorskip("onnxruntime.quantization")

RANDOM = np.random.default_rng(0)
INPUTS = {"x": RANDOM.uniform(-1, 1, (1, 4, 6, 6)).astype(np.float32)}
WEIGHTS = {"w": RANDOM.normal(0, 0.2, (4, 4, 3, 3)), "v": RANDOM.normal(0, 0.2, (64, 8)), "b": RANDOM.normal(0, 1, 8)}


def network(folder):
    text = """(float[1, 4, 6, 6] x) => (float[1, 8] y) {
        c = Conv(x, w) r = Relu(c) f = Flatten(r) p = MatMul(f, v) y = Add(p, b) }"""
    return write(folder, text, **WEIGHTS)


def layers_and_error(path):
    """The datatypes of the layers that a backend gets, and their largest error as a share of the output's size."""
    source, right = read_signatures(path, [])[0], onnx_runtime(path, INPUTS)["y"]
    assert Spread(partition(source, {}, INPUTS), frozenset(), 0, lambda *_: None).difference("y", right).is_rounding
    model = partition(source, {}, INPUTS, has_kind=lambda _node: True)
    run = Evaluation(model)
    for node in model.subgraph.nodes:
        run.step(node)
    layers = [node for node in model.subgraph.nodes if node.op in ("convolution_2d", "fully_connected")]
    error = abs(run.outputs()["y"] - right).max() / abs(right).max()
    return [tuple(value.datatype for value in node.inputs[:2]) for node in layers], error


@pytest.mark.parametrize("form", ["QDQ", "QOperator"])
@pytest.mark.parametrize("activations", ["QInt8", "QUInt8"])
def test_static_quantization_gives_int8_layers(tmp_path, form, activations):
    class Reader(quantization.CalibrationDataReader):
        batches = iter([INPUTS])

        def get_next(self):
            return next(self.batches, None)

    options = {"quant_format": quantization.QuantFormat[form], "activation_type": quantization.QuantType[activations]}
    # With all 8 bits of the weights, ONNX Runtime's sums of uint8 times int8 saturate on x86 processors without VNNI.
    options |= {"per_channel": True, "reduce_range": True}
    quantization.quantize_static(network(tmp_path), tmp_path / "q.onnx", Reader(), **options)
    layers, error = layers_and_error(tmp_path / "q.onnx")
    assert layers == [("qint8", "qcint8")] * 2 and error < 0.02


@pytest.mark.parametrize("weights", ["QInt8", "QUInt8"])
def test_dynamic_quantization_gives_qdint8_layers(tmp_path, weights):
    quantization.quantize_dynamic(network(tmp_path), tmp_path / "q.onnx", weight_type=quantization.QuantType[weights])
    layers, error = layers_and_error(tmp_path / "q.onnx")
    assert layers == [("qdint8", "qcint8")] * 2 and error < 0.03


def test_packed_4_bit_weights_give_a_blockwise_layer(tmp_path):
    onnx = pytest.importorskip("onnx")
    text = """(float[1, 4, 6, 6] x) => (float[1, 8] y) { c = Conv(x, w) f = Flatten(c)
        y = com.microsoft.MatMulNBits<K = 64, N = 8, bits = 4, block_size = 32>(f, codes, scales) }"""
    codes, scales = RANDOM.integers(256, size=(8, 2, 16), dtype=np.uint8), RANDOM.uniform(-0.1, 0.1, 16)
    model = onnx.load(path := write(tmp_path, text, w=WEIGHTS["w"], codes=codes, scales=scales))
    model.opset_import.add(domain="com.microsoft", version=1)
    onnx.save(model, path)
    layers, error = layers_and_error(path)
    assert layers == [("fp32", "fp32"), ("qdint8", "qbint4")] and error < 0.2


@pytest.mark.parametrize(
    ("shape", "layer"), [([1, -1, 1, 1], ("qdint8", "qcint8")), ([1, 1, 1, -1], ("int32", "int32"))]
)
def test_a_bias_that_is_added_to_the_integer_sums_joins_the_layer_if_it_runs_along_the_channels(tmp_path, shape, layer):
    text = """(float[1, 4, 6, 6] x) => (float[1, 4, 4, 4] y) {
        q, s, z = DynamicQuantizeLinear(x) unit = Mul(s, scale) sums = ConvInteger(q, w, z, zero)
        d = Div(bias, unit) f = Floor(d) c = Cast<to = 6>(f) r = Reshape(c, shape)
        a = Add(sums, r) real = Cast<to = 1>(a) y = Mul(real, unit) }"""
    weights = np.random.default_rng(1).integers(128, size=(4, 4, 3, 3), dtype=np.uint8)
    path = write(tmp_path, text, w=weights, zero=np.uint8(60), scale=0.01, bias=[-3.0, 1, 2, 5], shape=shape)
    layers, error = layers_and_error(path)
    assert layers == [layer] and error < 0.01
