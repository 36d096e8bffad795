"""The subgraph that ExecuTorch serializes for each call of its XNNPACK backend, taken over node for node."""

import math
import struct
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import ml_dtypes
import numpy as np

from ...core import Array, Datatype, Refusal, Status, Value
from ...ops import OPS, make_node
from ..builder import ModelBuilder, Origin, stored_as
from ..tensors import ModelTensor, Unsupported, ValueType, constant, demand
from .flatbuffer import FlatTable, span

_NO_VALUE = 2**32 - 1
#: In place of an offset, for data that is kept by name outside the subgraph.
_NAMED = 2**64 - 1
_EXTERNAL_INPUT, _EXTERNAL_OUTPUT = 1, 2
_DATATYPES = dict(enumerate("fp32 fp16 qint8 quint8 qint32 qcint8 qcint32 qcint4 qdint8 qbint4".split(), 1))  # noqa: SIM905
_DATATYPES |= {12: "int32", 14: "bf16"}
#: The bit of each of XNNPACK's flags.
_FLAGS = {"transpose_weights": 1, "transpose_b": 1, "transpose_a": 2, "tensorflow_same_padding": 4}
_FLAGS |= {"tensorflow_reshape_2d": 4, "tensorflow_legacy_mode": 4, "align_corners": 8}
_FLAGS |= {"transient_indirection_buffer": 0x20, "keep_dims": 0x40, "fp32_static_weights": 8}

# The layout of each node's table. `in` and `out` are the ids of values, and the other fields are parameters.
_ONE, _TWO = "in out flags", "in in out flags"
_PADDINGS = "padding_top padding_right padding_bottom padding_left"
_CONVOLUTION = (
    f"{_PADDINGS} kernel_height kernel_width subsampling_height subsampling_width dilation_height dilation_width "
    "group_input_channels group_output_channels groups adjustment_height adjustment_width in in in out flags"
)
_WINDOW = f"{_PADDINGS} pooling_height pooling_width"
_POOLING = f"{_WINDOW} stride_height stride_width dilation_height dilation_width {_ONE}"
#: In the order of the file's union of nodes.
_NODES = [
    ("add", _TWO),
    ("fully_connected", "in in in out flags"),
    ("softmax", _ONE),
    ("sigmoid", _ONE),
    ("static_transpose", f"- perm:[I] {_ONE}"),
    ("clamp", _ONE),
    ("convolution_2d", _CONVOLUTION),
    ("divide", _TWO),
    ("static_resize_bilinear_2d", f"new_height new_width {_ONE}"),
    ("static_constant_pad", f"pre_paddings:[I] post_paddings:[I] padding_value:f {_ONE}"),
    ("average_pooling_2d", _POOLING),
    ("minimum", _TWO),
    ("depthwise_convolution_2d", _CONVOLUTION),
    ("max_pooling_2d", _POOLING),
    ("multiply", _TWO),
    ("subtract", _TWO),
    ("floor", _ONE),
    ("convert", _ONE),
    ("global_average_pooling_2d", _ONE),
    ("static_reshape", f"- new_shape:[I] {_ONE}"),
    ("argmax_pooling_2d", f"{_WINDOW} in out out flags"),
    ("square_root", _ONE),
    ("ceiling", _ONE),
    ("hardswish", _ONE),
    ("leaky_relu", f"negative_slope:f {_ONE}"),
    ("maximum", _TWO),
    ("negate", _ONE),
    ("square", _ONE),
    ("elu", f"alpha:f {_ONE}"),
    ("abs", _ONE),
    ("prelu", _TWO),
    ("concatenate", "axis in in - - out flags"),
    ("concatenate", "axis in in in - out flags"),
    ("concatenate", "axis in in in in out flags"),
    ("static_slice", f"- offsets:[I] sizes:[I] {_ONE}"),
    ("scaled_dot_product_attention", "in in in in in out flags"),
    ("batch_matrix_multiply", _TWO),
    ("concatenate", "axis in in in in out flags in"),
    ("deconvolution_2d", _CONVOLUTION.replace("subsampling", "upsampling")),
    ("reciprocal_square_root", _ONE),
    *[(op, _ONE) for op in ("log", "gelu", "tanh", "exp", "sine", "copy", "cosine", "approxgelu")],
]
#: ExecuTorch defines these without the bounds that the file may give them.
_UNBOUNDED = ("maximum", "minimum", "prelu")
#: Scales of blocks that the file holds as fp32 are multiplied by this, and then truncated to bf16.
_BF16_NUDGE = np.float32(1.00389105)


class BrokenNode(Exception):
    """A node is invalid, so that XNNPACK would refuse it."""


class Delegate:
    def __init__(self, blob: memoryview, named_data: Callable[[str], memoryview]) -> None:
        self._named_data, self._data = named_data, blob[:0]
        if bytes(blob[4:8]) == b"XH00":  # A header says where the graph and its constants are.
            start, size, data_start, data_size = struct.unpack_from("<IIIQ", blob, 10)
            blob, self._data = span(blob, start, size), span(blob, data_start, data_size)
        demand(bytes(blob[4:8]) in (b"XN00", b"XN01"), f"its subgraph has the unknown version {bytes(blob[4:8])!r}")
        self._graph = FlatTable.root(blob, "XNNGraph")
        self._nodes, self._constants = self._graph.xnodes, self._graph.constant_data
        #: By id: each value's table, and the table of its quantization, if any.
        self._values: dict[int, tuple[FlatTable, FlatTable | None]] = {}
        for value in (entry.xvalue for entry in self._graph.xvalues):
            demand(value.kind != "Opaque", "its subgraph has a value of an unknown kind")
            tensor, params = (value, None) if value.kind == "TensorValue" else (value.tensor_value, value.quant_params)
            self._values[tensor.id_out] = tensor, params
        #: By the id of each input and output: its place among a call's arguments.
        self.inputs, self.outputs = self._externals(_EXTERNAL_INPUT), self._externals(_EXTERNAL_OUTPUT)

    def translate(self, b: ModelBuilder, inputs: Sequence[ModelTensor], call: int) -> list[ModelTensor]:
        """Adds the delegate's nodes, and gives its outputs. `call` numbers the calls of a method from 1."""
        values = {
            key: b.value(replace(tensor, quantization=self._encoding(key)))
            for key, tensor in zip(self.inputs, inputs, strict=True)
        }
        for number, entry in enumerate(self._nodes):
            kind = entry.xnode_type
            demand(0 < kind <= len(_NODES), f"its node {number} is of the unknown kind {kind}")
            op, known_problems = _NODES[kind - 1][0], len(b.problems)
            with b.translating(Origin(op, f"{op} (delegate {call}, node {number})", call)):
                self._append(b, entry, values)
            if len(b.problems) > known_problems:
                raise Unsupported(b.problems.pop())
        return [stored_as(values[key], self._encoding(key)) for key in self.outputs]

    def _append(self, b: ModelBuilder, entry: FlatTable, values: dict[int, Value]) -> None:
        name, layout = _NODES[entry.xnode_type - 1]
        node = entry.xnode.seen_as(layout)
        inputs = [key for key in node.each("in") if key != _NO_VALUE]
        outputs = node.each("out")
        for key in set(inputs) - values.keys():
            values[key] = b.value(self._constant(key))
        values |= {key: b.internal(self._encoding(key)) for key in outputs}
        if b.open_sizes:  # ExecuTorch defines each value at its largest size.
            b.origin.declared_shapes = {values[key]: tuple(self._values[key][0].dims) for key in inputs + outputs}
        flags = [flag for flag in OPS[name].flags if node.flags & _FLAGS.get(flag, 0)]
        if other_bits := node.flags & ~sum(_FLAGS[flag] for flag in flags):
            b.substitute(f"it is tested without the flag {other_bits:#x}, which XNNPACK does not define for it")
        if any(self._values[key][0].dq_datatype for key in inputs):
            b.substitute("it is tested with a float input, which ExecuTorch would first quantize dynamically")
        params = _params(name, node, None if name in _UNBOUNDED else entry.output_min_max)
        operands, results = [values[key] for key in inputs], [values[key] for key in outputs]
        try:
            if name == "fully_connected" and all(one.datatype is Datatype.bf16 for one in (*operands[:2], *results)):
                # ExecuTorch has such a layer give fp32, and converts that.
                wide = [b.internal(ValueType(Datatype.fp32))]
                b.append(make_node(name, operands, wide, params, flags))
                b.append(make_node("convert", wide, results))
            else:
                b.append(make_node(name, operands, results, params, flags))
        except Refusal as refusal:
            if refusal.status is Status.invalid_parameter:
                raise BrokenNode(f"{b.origin.label}: {refusal.message}") from refusal
            raise

    def _externals(self, flag: int) -> dict[int, int]:
        return {key: tensor.external_id for key, (tensor, _) in self._values.items() if tensor.flags & flag}

    def _encoding(self, key: int) -> ValueType:
        tensor, params = self._values[key]
        code = tensor.datatype
        demand(code in _DATATYPES, f"the value {key} has the datatype {code}, which a subgraph here cannot have")
        datatype = Datatype(_DATATYPES[code])
        if not params:
            return ValueType(datatype)
        if params.kind == "PerTensor":
            return ValueType(datatype, params.scale, params.zero_point)
        if params.kind == "PerToken":
            return ValueType(datatype, num_nonbatch_dims=params.num_nonbatch_dims)
        demand(params.kind != "Opaque", f"the value {key} has an unknown kind of quantization")
        block_size, dtype = (params.group_size, ml_dtypes.bfloat16) if params.kind == "PerGroup" else (0, np.float32)
        buffer = params.scale_buffer_idx
        scales = np.asarray(np.frombuffer(self._buffer(buffer), dtype) if buffer else params.scale, np.float32)
        if block_size and not buffer:
            scales = ((scales * _BF16_NUDGE).view(np.uint32) & 0xFFFF0000).view(np.float32)
        zero_point = 8 if datatype.is_4bit else 0
        return ValueType(datatype, tuple(scales.tolist()), zero_point, params.channel_dim, block_size=block_size)

    def _constant(self, key: int) -> ModelTensor:
        tensor, encoding = self._values[key][0], self._encoding(key)
        demand(tensor.constant_buffer_idx, f"no earlier node computes the value {key}")
        data, shape = self._buffer(tensor.constant_buffer_idx), tensor.dims
        if not encoding.datatype.is_4bit:
            elements: Array = np.frombuffer(data, encoding.datatype.storage, math.prod(shape)).reshape(shape)
        else:  # Two codes a byte, the low half first, and each row in whole bytes.
            packed = np.frombuffer(data, np.uint8).reshape(shape[0], -1)
            elements = np.stack([packed & 15, packed >> 4], -1).reshape(shape[0], -1)[:, : shape[1]]
        return constant(elements, None, encoding)

    def _buffer(self, index: int) -> memoryview:
        if not self._constants:  # Early files have their constants inside the graph.
            return memoryview(self._graph.constant_buffer[index].storage)
        entry = self._constants[index]
        if entry.offset != _NAMED and not entry.named_key:
            return span(self._data, entry.offset, entry.size)
        return span(self._named_data(entry.named_key), 0, entry.size)


def _params(op: str, node: FlatTable, bounds: FlatTable | None) -> dict[str, Any]:
    """Reads the operator's parameters. The file calls every operator's `input_padding_top` `padding_top`, and so on."""
    names = [param.name for param in OPS[op].params]
    given = {name: field for name in names for field in node.each(name.replace("input_padding", "padding"))}
    if op == "depthwise_convolution_2d":
        multiplier = node.group_output_channels // node.group_input_channels
        given |= {"input_channels": node.groups, "depth_multiplier": multiplier}
    if bounds:
        low, high = bounds.output_min, bounds.output_max
        given |= {"output_min": low, "output_max": high, "min": low, "max": high}
    return {name: given[name] for name in names if name in given}
