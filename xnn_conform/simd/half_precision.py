"""The flag force_fp16_inference: the fp32 kernels run, and every fp32 value is rounded to fp16."""

from ..core import Datatype, round_floats
from .operations import Operation, Tensor


def round_static(tensor: Tensor) -> Tensor:
    if tensor.datatype is not Datatype.fp32 or tensor.data is None:
        return tensor
    return Tensor.of(tensor, data=round_floats(tensor.data, Datatype.fp16).astype(tensor.data.dtype))


def insert_roundings(operations: list[Operation]) -> list[Operation]:
    """Rounds each input before its first use, and each result as it is written."""
    result: list[Operation] = []
    rounded_inputs: dict[Tensor, Tensor] = {}
    for operation in operations:
        for tensor in operation.inputs:
            if tensor.is_input and tensor.datatype is Datatype.fp32 and tensor not in rounded_inputs:
                rounded_inputs[tensor] = tensor.sibling()
                result += _rounding(tensor, rounded_inputs[tensor])
        operation.inputs = tuple(rounded_inputs.get(tensor, tensor) for tensor in operation.inputs)
        unrounded = {
            tensor: tensor.sibling()
            for tensor in operation.outputs
            if tensor.datatype is Datatype.fp32 and not tensor.is_state
        }
        operation.outputs = tuple(unrounded.get(tensor, tensor) for tensor in operation.outputs)
        result.append(operation)
        for tensor, source in unrounded.items():
            result += _rounding(source, tensor)
    return result


def _rounding(x: Tensor, y: Tensor) -> list[Operation]:
    half = x.sibling(datatype=Datatype.fp16)
    return [Operation("convert", (x,), (half,)), Operation("convert", (half,), (y,))]
