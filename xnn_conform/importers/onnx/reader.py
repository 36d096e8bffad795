"""From an ONNX file to something that can be translated."""

import copy
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx
from google.protobuf.message import DecodeError, Message

from ...core import Array, Shape
from ...core.files import FileError, read_bytes
from ..builder import DECLINED, ModelBuilder
from ..source import ImportFailure, Port, Source
from ..tensors import ModelTensor, constant
from .translation import GraphScope, opsets_of


def parse_onnx(path: Path, data: bytes) -> onnx.ModelProto:
    try:
        model = onnx.load_model_from_string(data)
    except DecodeError as error:
        raise FileError(path, "it is not an ONNX, TFLite or ExecuTorch model, or it is truncated") from error
    if not model.graph.output or not model.opset_import:
        raise FileError(
            path, "it is not an ONNX, TFLite or ExecuTorch model, or it is truncated: outputs or opsets are missing"
        )
    files: dict[Path, bytes] = {}
    for tensor in _tensors(model):
        if tensor.data_location == onnx.TensorProto.EXTERNAL:
            _load_external(path, tensor, files)
    return model


def parse_tensor(path: Path, data: bytes) -> tuple[str, Array]:
    """Reads the name and the elements of a serialized TensorProto, as ONNX's test data has them."""
    try:
        tensor = onnx.load_tensor_from_string(data)
        if tensor.data_location == onnx.TensorProto.EXTERNAL:
            raise FileError(path, "the tensor's elements are in another file, which is not read")
        return tensor.name, onnx.numpy_helper.to_array(tensor)
    except (DecodeError, KeyError, TypeError, ValueError) as error:
        raise FileError(path, "it is not an ONNX tensor, or it is damaged") from error


def source_of(model: onnx.ModelProto, *, ignore_dropout: bool = False) -> Source:
    """Makes a model ready to translate. The result does not refer to `model`, which has a copy of the weights."""
    whole, opsets = model.graph, opsets_of(model)
    # Old files list their initializers among the inputs.
    initialized = {tensor.name for tensor in whole.initializer}
    divisors = {name for node in whole.node if node.op_type == "Div" for name in node.input[1:]}
    ports = [_port(entry, divisors) for entry in whole.input if entry.name not in initialized]
    output_names = list(dict.fromkeys(entry.name for entry in whole.output))
    functions = {(entry.domain, entry.name, entry.overload): copy.deepcopy(entry) for entry in model.functions}
    graph = onnx.helper.make_graph(
        whole.node, "", [], whole.output, value_info=whole.value_info, sparse_initializer=whole.sparse_initializer
    )
    constants: dict[str, ModelTensor | None] = {}
    # XNNPACK wants these transposed. Stored by columns, they need no second copy for that.
    by_columns = {name for node in whole.node if _has_weights_by_input(node) for name in node.input[1:2]}
    for tensor in whole.initializer:
        try:
            array = onnx.numpy_helper.to_array(tensor)
            array = np.asfortranarray(array) if tensor.name in by_columns and array.ndim == 2 else array
            constants[tensor.name] = replace(constant(array), name=tensor.name)
        except DECLINED:  # It is reported along with the nodes.
            graph.initializer.append(tensor)

    def translate(b: ModelBuilder, shapes: Mapping[str, Shape]) -> None:
        inputs = {port.name: b.input(port.name, shapes[port.name], port.dtype) for port in ports}
        scope = GraphScope(b, opsets, functions, ignore_dropout, {**constants, **inputs})
        scope.run_graph(graph)
        for name in output_names:
            if name not in scope.tensors:
                b.problems.append(f"output {name!r}: no node computes it")
            elif tensor := scope.tensors[name]:
                b.output(name, tensor)

    return Source(ports, output_names, translate)


def _has_weights_by_input(node: onnx.NodeProto) -> bool:
    is_transposed = any(entry.name == "transB" and entry.i for entry in node.attribute)
    return node.op_type in ("Gemm", "MatMul") and not is_transposed


def _port(entry: onnx.ValueInfoProto, divisors: set[str]) -> Port:
    declared = entry.type.tensor_type
    if not declared.HasField("shape") or declared.elem_type not in onnx.helper.get_all_tensor_dtypes():
        raise ImportFailure([f"input {entry.name!r}: it is not a tensor of a known type and rank"])
    dims = tuple(
        dim.dim_value if dim.HasField("dim_value") and dim.dim_value >= 0 else dim.dim_param or f"{entry.name}:{axis}"
        for axis, dim in enumerate(declared.shape.dim)
    )
    dtype = onnx.helper.tensor_dtype_to_np_dtype(declared.elem_type)
    return Port(entry.name, dtype, dims, is_divisor=entry.name in divisors and dtype.kind == "f" and set(dims) <= {1})


def _tensors(message: Message) -> Iterator[onnx.TensorProto]:
    """Yields every tensor in initializers, attributes, branches and functions, however deep."""
    if isinstance(message, onnx.TensorProto):
        yield message
        return
    for descriptor, content in message.ListFields():
        if descriptor.message_type:
            for part in [content] if isinstance(content, Message) else content:
                yield from _tensors(part)


def _load_external(path: Path, tensor: onnx.TensorProto, files: dict[Path, bytes]) -> None:
    entries = {entry.key: entry.value for entry in tensor.external_data}
    location, folder = entries.get("location", ""), path.parent.resolve()
    subject = f"the weights {tensor.name!r} are in {location!r}"
    try:
        file = (folder / location).resolve()
        start, length = int(entries.get("offset", 0)), int(entries.get("length", 0))
    except (ValueError, RuntimeError) as error:
        raise FileError(path, f"{subject}: {error}") from error
    # A cache such as Hugging Face's makes the model and its weights links into one folder of blobs.
    is_named_inside = not Path(location).is_absolute() and ".." not in Path(location).parts
    if not (file.is_relative_to(folder) or (is_named_inside and file.parent == path.resolve().parent)):
        raise FileError(path, f"{subject}, outside the model's folder")
    if not file.is_file():
        raise FileError(path, f"{subject}, which is not a file")
    if file not in files:
        files[file] = read_bytes(file)
    if min(start, length) < 0 or start + length > len(files[file]):
        raise FileError(path, f"{subject}, which has no {length} bytes at offset {start}")
    tensor.raw_data = files[file][start : start + length if length else None]
    tensor.data_location = onnx.TensorProto.DEFAULT
    del tensor.external_data[:]
