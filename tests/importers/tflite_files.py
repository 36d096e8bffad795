"""Writing small TFLite files for tests, and running them with LiteRT."""

import numpy as np
import pytest

schema = pytest.importorskip("ai_edge_litert.schema_py_generated")
litert = pytest.importorskip("ai_edge_litert.interpreter")
flatbuffers = pytest.importorskip("flatbuffers")

SAME, VALID = schema.Padding.SAME, schema.Padding.VALID
RELU, RELU6 = schema.ActivationFunctionType.RELU, schema.ActivationFunctionType.RELU6


class Writer:
    """Tensors are known by their index."""

    def __init__(self):
        self.graph = schema.SubGraphT(tensors=[], inputs=[], outputs=[], operators=[])
        self.model = schema.ModelT(version=3, operatorCodes=[], subgraphs=[self.graph], buffers=[schema.BufferT()])

    def tensor(self, shape, dtype=np.float32, scale=None, zero_point=0, axis=0, **fields):
        kind = getattr(schema.TensorType, np.dtype(dtype).name.upper())
        entry = schema.TensorT(shape=list(shape), type=kind, name=f"t{len(self.graph.tensors)}", **fields)
        if scale is not None:
            scales = np.ravel(scale).tolist()
            entry.quantization = schema.QuantizationParametersT(
                scale=scales, zeroPoint=[zero_point] * len(scales), quantizedDimension=axis
            )
        self.graph.tensors.append(entry)
        return len(self.graph.tensors) - 1

    def input(self, *arguments, **fields):
        self.graph.inputs.append(self.tensor(*arguments, **fields))
        return self.graph.inputs[-1]

    def constant(self, elements, shape=None, **fields):
        """A list is int32."""
        array = np.array(elements, np.int32 if isinstance(elements, list) else None)
        self.model.buffers.append(schema.BufferT(data=np.frombuffer(array.tobytes(), np.uint8)))
        return self.tensor(shape or array.shape, array.dtype, buffer=len(self.model.buffers) - 1, **fields)

    def op(self, name, inputs, output, table=None, **options):
        """`table` names the options, as in `Conv2D`. Gives `output`, which may be a list."""
        number = getattr(schema.BuiltinOperator, name, schema.BuiltinOperator.CUSTOM)
        code = schema.OperatorCodeT(builtinCode=number, deprecatedBuiltinCode=min(number, 127), version=1)
        code.version += name == "BROADCAST_TO"  # It never had a first version.
        operator = schema.OperatorT(opcodeIndex=len(self.model.operatorCodes), inputs=inputs)
        operator.outputs = np.ravel(output).tolist()
        if number == schema.BuiltinOperator.CUSTOM:
            code.customCode, operator.customOptions = name, options.get("custom")
        if table:
            operator.builtinOptionsType = getattr(schema.BuiltinOptions, f"{table}Options")
            operator.builtinOptions = getattr(schema, f"{table}OptionsT")(**options)
        self.model.operatorCodes.append(code)
        self.graph.operators.append(operator)
        return output

    def save(self, folder, *outputs):
        self.graph.outputs = list(outputs)
        builder = flatbuffers.Builder()
        builder.Finish(self.model.Pack(builder), b"TFL3")
        (folder / "model.tflite").write_bytes(builder.Output())
        return folder / "model.tflite"


def run_litert(path, inputs, *, delegate=False):
    """By LiteRT's reference kernels. Only its XNNPACK delegate has MediaPipe's transposed convolution."""
    resolver = litert.OpResolverType.AUTO if delegate else litert.OpResolverType.BUILTIN_REF
    interpreter = litert.Interpreter(str(path), experimental_op_resolver_type=resolver, num_threads=1)
    for entry in interpreter.get_input_details():
        interpreter.resize_tensor_input(entry["index"], inputs[entry["name"]].shape)
    interpreter.allocate_tensors()
    for entry in interpreter.get_input_details():
        interpreter.set_tensor(entry["index"], inputs[entry["name"]])
    interpreter.invoke()
    return {entry["name"]: interpreter.get_tensor(entry["index"]) for entry in interpreter.get_output_details()}


def write_int8_network(folder, only_layer=None):
    """An inverted residual block and a classifier, with weights quantized by channel. Every layer is an output."""
    w, random = Writer(), np.random.default_rng(0)

    def activation(shape, scale, zero_point):
        return w.tensor(shape, np.int8, scale, zero_point)

    def layer(x, shape, axis=0):
        scales = random.uniform(0.5, 1.5, shape[axis]) / 64 / np.sqrt(np.prod(shape) / shape[axis])
        filter = w.constant(random.integers(-127, 128, shape, np.int8), scale=scales, axis=axis)
        units = scales * w.graph.tensors[x].quantization.scale[0]
        return [x, filter, w.constant(random.integers(-2000, 2000, shape[axis], np.int32), scale=units)]

    once, twice = {"strideH": 1, "strideW": 1}, {"strideH": 2, "strideW": 2}
    x = w.op("QUANTIZE", [w.input((1, 17, 16, 3))], activation((1, 17, 16, 3), 1 / 128, -1))
    stem = w.op("CONV_2D", layer(x, (8, 3, 3, 3)), activation((1, 9, 8, 8), 0.0213, 3), "Conv2D", **twice)
    x = activation((1, 9, 8, 24), 0.015, -128)
    w.op("CONV_2D", layer(stem, (24, 1, 1, 8)), x, "Conv2D", fusedActivationFunction=RELU6, **once)
    wide, options = activation((1, 9, 8, 24), 0.015, -128), {"depthMultiplier": 1, "fusedActivationFunction": RELU}
    w.op("DEPTHWISE_CONV_2D", layer(x, (1, 3, 3, 24), 3), wide, "DepthwiseConv2D", **options, **once)
    x = w.op("CONV_2D", layer(wide, (8, 1, 1, 24)), activation((1, 9, 8, 8), 0.0187, -5), "Conv2D", **once)
    x = w.op("ADD", [stem, x], activation((1, 9, 8, 8), 0.04, 7), "Add")
    x = w.op("PAD", [x, w.constant([[0, 0], [1, 0], [0, 0], [0, 0]])], activation((1, 10, 8, 8), 0.04, 7))
    x = w.op("MAX_POOL_2D", [x], activation((1, 5, 4, 8), 0.04, 7), "Pool2D", filterHeight=2, filterWidth=2, **twice)
    x = w.op("MEAN", [x, w.constant([1, 2])], activation((1, 8), 0.0317, 0), "Reducer")
    x = w.op("FULLY_CONNECTED", layer(x, (10, 8)), activation((1, 10), 0.05, 2), "FullyConnected")
    x = w.op("SOFTMAX", [x], activation((1, 10), 1 / 256, -128), "Softmax", beta=1.0)
    w.op("DEQUANTIZE", [x], w.tensor((1, 10)))
    if only_layer is not None:
        w.graph.operators = [operator := w.graph.operators[only_layer]]
        w.graph.inputs = [index for index in operator.inputs if not w.graph.tensors[index].buffer]
    return w.save(folder, *(operator.outputs[0] for operator in w.graph.operators))
