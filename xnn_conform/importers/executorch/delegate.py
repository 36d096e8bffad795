"""The subgraph that ExecuTorch serializes for each call of its XNNPACK backend, taken over node for node."""

import math
import struct
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import ml_dtypes
import numpy as np

from ...core import Array, Datatype, Value
from ...ops import OPS, make_node
from ..builder import ModelBuilder, Origin, stored_as
from ..tensors import Encoding, ModelTensor, Unsupported, constant, demand
from .tables import Table, span

_NO_VALUE = 2**32 - 1
#: In place of an offset, for data that is kept by name outside the subgraph.
_NAMED = 2**64 - 1
_EXTERNAL_INPUT, _EXTERNAL_OUTPUT = 1, 2
_DATATYPES = dict(enumerate("fp32 fp16 qint8 quint8 qint32 qcint8 qcint32 qcint4 qdint8 qbint4".split(), 1))  # noqa: SIM905
_DATATYPES |= {12: "int32", 14: "bf16"}
_PER_CHANNEL, _PER_TENSOR, _PER_TOKEN, _PER_GROUP = range(1, 5)
#: The bit of each of XNNPACK's flags.
_FLAGS = {"transpose_weights": 1, "transpose_b": 1, "transpose_a": 2, "tensorflow_same_padding": 4}
_FLAGS |= {"tensorflow_reshape_2d": 4, "tensorflow_legacy_mode": 4, "align_corners": 8}
_FLAGS |= {"transient_indirection_buffer": 0x20, "keep_dims": 0x40, "fp32_static_weights": 8}

# A layout names the fields of a table in order. `in` and `out` are values, `-` is not needed, the rest are parameters.
_ONE, _TWO = "in out flags", "in in out flags"
_PADDINGS = "padding_top padding_right padding_bottom padding_left"
_CONVOLUTION = (
    f"{_PADDINGS} kernel_height kernel_width subsampling_height subsampling_width dilation_height dilation_width "
    "group_input_channels group_output_channels groups adjustment_height adjustment_width in in in out flags"
)
_WINDOW = f"{_PADDINGS} pooling_height pooling_width"
_POOLING = f"{_WINDOW} stride_height stride_width dilation_height dilation_width {_ONE}"
_CONCATENATION = "axis in in in in out flags in"
#: In the order of the file's union of nodes.
_NODES = [
    ("add", _TWO),
    ("fully_connected", "in in in out flags"),
    ("softmax", _ONE),
    ("sigmoid", _ONE),
    ("static_transpose", f"- perm {_ONE}"),
    ("clamp", _ONE),
    ("convolution_2d", _CONVOLUTION),
    ("divide", _TWO),
    ("static_resize_bilinear_2d", f"new_height new_width {_ONE}"),
    ("static_constant_pad", f"pre_paddings post_paddings padding_value {_ONE}"),
    ("average_pooling_2d", _POOLING),
    ("minimum", _TWO),
    ("depthwise_convolution_2d", _CONVOLUTION),
    ("max_pooling_2d", _POOLING),
    ("multiply", _TWO),
    ("subtract", _TWO),
    ("floor", _ONE),
    ("convert", _ONE),
    ("global_average_pooling_2d", _ONE),
    ("static_reshape", f"- new_shape {_ONE}"),
    ("argmax_pooling_2d", f"{_WINDOW} in out out flags"),
    ("square_root", _ONE),
    ("ceiling", _ONE),
    ("hardswish", _ONE),
    ("leaky_relu", f"negative_slope {_ONE}"),
    ("maximum", _TWO),
    ("negate", _ONE),
    ("square", _ONE),
    ("elu", f"alpha {_ONE}"),
    ("abs", _ONE),
    ("prelu", _TWO),
    *[("concatenate", _CONCATENATION)] * 3,
    ("static_slice", f"- offsets sizes {_ONE}"),
    ("scaled_dot_product_attention", "in in in in in out flags"),
    ("batch_matrix_multiply", _TWO),
    ("concatenate", _CONCATENATION),
    ("deconvolution_2d", _CONVOLUTION.replace("subsampling", "upsampling")),
    ("reciprocal_square_root", _ONE),
    *[(op, _ONE) for op in ("log", "gelu", "tanh", "exp", "sine", "copy", "cosine", "approxgelu")],
]
#: How many inputs each of the union's concatenations joins.
_JOINED = {32: 2, 33: 3, 34: 4, 38: 5}


class Delegate:
    def __init__(self, blob: memoryview, named_data: Mapping[str, memoryview]) -> None:
        self._named_data, self._data = named_data, blob[:0]
        if bytes(blob[4:8]) == b"XH00":  # A header says where the graph and its constants are.
            start, size, data_start, data_size = struct.unpack_from("<IIIQ", blob, 10)
            blob, self._data = span(blob, start, size), span(blob, data_start, data_size)
        demand(bytes(blob[4:8]) in (b"XN00", b"XN01"), f"its subgraph has the unknown version {bytes(blob[4:8])!r}")
        self._graph = Table.root(blob)
        self._nodes, self._constants = self._graph.tables(1), self._graph.tables(8)
        #: By id: each value's table, and the table that adds its quantization, if any.
        self._values: dict[int, tuple[Table, Table | None]] = {}
        for entry in self._graph.tables(2):
            kind, table = entry.union(0)
            tensor, quantized = (table, None) if kind == 1 else (table.child(0), table)
            self._values[tensor.number(6)] = tensor, quantized
        #: The ids of its inputs and outputs, in the order of a call's arguments.
        self.input_ids, self.output_ids = self._externals(_EXTERNAL_INPUT), self._externals(_EXTERNAL_OUTPUT)

    def translate(self, b: ModelBuilder, inputs: Sequence[ModelTensor], call: int) -> list[ModelTensor]:
        """`call` numbers the calls of a method from 1."""
        values = {
            key: b.value(replace(tensor, quantization=self._encoding(key)))
            for key, tensor in zip(self.input_ids, inputs, strict=True)
        }
        for number, entry in enumerate(self._nodes):
            kind = entry.union(0)[0]
            demand(0 < kind <= len(_NODES), f"its node {number} is of the unknown kind {kind}")
            op, known_problems = _NODES[kind - 1][0], len(b.problems)
            with b.translating(Origin(op, f"{op} (delegate {call}, node {number})", call)):
                self._append(b, entry, values)
            if len(b.problems) > known_problems:
                raise Unsupported(b.problems.pop())
        return [stored_as(values[key], self._encoding(key)) for key in self.output_ids]

    def _append(self, b: ModelBuilder, entry: Table, values: dict[int, Value]) -> None:
        kind, table = entry.union(0)
        op, fields = OPS[_NODES[kind - 1][0]], _NODES[kind - 1][1].split()
        inputs, outputs = (
            [table.number(at) for at, name in enumerate(fields) if name == role] for role in ("in", "out")
        )
        inputs = [key for key in inputs[: _JOINED.get(kind)] if key != _NO_VALUE]
        for key in set(inputs) - values.keys():
            values[key] = b.value(self._constant(key))
        values |= {key: b.internal(self._encoding(key)) for key in outputs}
        bits = table.number(fields.index("flags"))
        flags = [flag for flag in op.flags if bits & _FLAGS.get(flag, 0)]
        params = _params(op.name, table, fields, entry.table(3))
        b.append(make_node(op.name, [values[key] for key in inputs], [values[key] for key in outputs], params, flags))

    def _externals(self, flag: int) -> list[int]:
        keys = [key for key, (tensor, _) in self._values.items() if tensor.number(5) & flag]
        return sorted(keys, key=lambda key: self._values[key][0].number(4))

    def _encoding(self, key: int) -> Encoding:
        tensor, quantized = self._values[key]
        code = tensor.number(0, "h")
        demand(code in _DATATYPES, f"the value {key} has the datatype {code}, which a subgraph here cannot have")
        datatype = Datatype(_DATATYPES[code])
        if not quantized:
            return Encoding(datatype)
        kind, params = quantized.union(1)
        if kind == _PER_TENSOR:
            return Encoding(datatype, params.number(0, "f"), params.number(1, "i"))
        if kind == _PER_TOKEN:
            return Encoding(datatype, num_nonbatch_dims=params.number(0, "i"))
        block_size, buffer, dtype = (
            (params.number(2, "i"), params.number(4), ml_dtypes.bfloat16)
            if kind == _PER_GROUP
            else (0, params.number(2), np.float32)
        )
        scales = np.frombuffer(self._buffer(buffer), dtype) if buffer else params.array(0, "f")
        zero_point = 8 if datatype.is_4bit else 0
        scale = tuple(scales.astype(np.float32).tolist())
        return Encoding(datatype, scale, zero_point, params.number(1, "i"), block_size=block_size)

    def _constant(self, key: int) -> ModelTensor:
        tensor, encoding = self._values[key][0], self._encoding(key)
        demand(tensor.number(3), f"no earlier node computes the value {key}")
        data, shape = self._buffer(tensor.number(3)), tensor.numbers(2)
        if not encoding.datatype.is_4bit:
            elements: Array = np.frombuffer(data, encoding.datatype.storage, math.prod(shape)).reshape(shape)
        else:  # Two codes a byte, the low half first, and each row in whole bytes.
            packed = np.frombuffer(data, np.uint8).reshape(shape[0], -1)
            elements = np.stack([packed & 15, packed >> 4], -1).reshape(shape[0], -1)[:, : shape[1]]
        return constant(elements, None, encoding)

    def _buffer(self, index: int) -> memoryview:
        if not self._constants:  # Early files have their constants inside the graph.
            return self._graph.tables(6)[index].array(0, "B").data
        entry = self._constants[index]
        if entry.number(0, "Q") != _NAMED and not entry.text(2):
            return span(self._data, entry.number(0, "Q"), entry.number(1, "Q"))
        demand(entry.text(2) in self._named_data, "its weights are in a separate .ptd file")
        return span(self._named_data[entry.text(2)], 0, entry.number(1, "Q"))


def _params(op: str, table: Table, fields: Sequence[str], bounds: Table | None) -> dict[str, Any]:
    given: dict[str, Any] = {}
    for field, name in enumerate(fields):
        if name in ("perm", "pre_paddings", "post_paddings", "new_shape", "offsets", "sizes"):
            given[name] = table.numbers(field)
        else:
            given[name] = table.number(field, "f" if name in ("alpha", "negative_slope", "padding_value") else "I")
    given |= {f"input_{name}": given[name] for name in _PADDINGS.split() if name in given}
    if op == "depthwise_convolution_2d":
        multiplier = given["group_output_channels"] // given["group_input_channels"]
        given |= {"input_channels": given["groups"], "depth_multiplier": multiplier}
    if bounds:
        low, high = bounds.number(0, "f"), bounds.number(1, "f")
        given |= {"output_min": low, "output_max": high, "min": low, "max": high}
    return {param.name: given[param.name] for param in OPS[op].params if param.name in given}
