"""Reading the FlatBuffers tables of a `.pte` file, by the names that ExecuTorch's two schemas give their fields."""

import struct
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np

#: A layout lists a table's fields in order, as `name:type`, up to the last that is needed. `-` is one that is not.
#: A type is a code of `struct` (I if none is given), `text`, `bytes`, a table or a union. `[type]` is a vector of
#: them, and `Table?` may be left out. A union takes two fields, of which the first says which member it holds.
_LAYOUTS = {
    # The program.
    "Program": "- execution_plan:[ExecutionPlan] constant_buffer:[Buffer] backend_delegate_data:[Buffer] "
    "segments:[Segment] constant_segment:Offsets? mutable_data_segments:[Offsets] named_data:[NamedData]",
    "ExecutionPlan": "name:text - values:[EValue] inputs:[i] outputs:[i] chains:[Chain] operators:[Operator] "
    "delegates:[BackendDelegate]",
    "Buffer": "storage:bytes",
    "Segment": "offset:Q size:Q",
    "Offsets": "segment_index offsets:[Q]",
    "NamedData": "key:text segment_index",
    "EValue": "- val:KernelTypes",
    "Int": "value:q",
    "Bool": "value:?",
    "Double": "value:d",
    "String": "value:text",
    "DoubleList": "value:[d]",
    "BoolList": "value:[?]",
    "IntList": "items:[q]",
    "TensorList": "items:[i]",
    "Tensor": "scalar_type:b - sizes:[i] dim_order:[B] - data_buffer_idx allocation_info:Allocation? - "
    "shape_dynamism:b extra_tensor_info:ExtraTensorInfo?",
    "Allocation": "memory_id offset_low offset_high",
    "ExtraTensorInfo": "mutable_data_segments_idx:Q name:text location:b",
    "Chain": "- - instructions:[Instruction]",
    "Instruction": "- instr_args:InstructionArguments",
    "KernelCall": "op_index:i args:[i]",
    "DelegateCall": "delegate_index:i args:[i]",
    "Operator": "name:text overload:text",
    "BackendDelegate": "id:text processed:DataReference",
    "DataReference": "location:b index",
    # A `.ptd` file of weights.
    "FlatTensor": "- segments:[Segment] named_data:[NamedData]",
    # The subgraph of a call of the XNNPACK backend. `delegate.py` has the layouts of its nodes.
    "XNNGraph": "- xnodes:[XNode] xvalues:[XValue] - - - constant_buffer:[Buffer] - constant_data:[ConstantData]",
    "ConstantData": "offset:Q size:Q named_key:text",
    "XNode": "xnode_type:B xnode:Opaque - output_min_max:OutputMinMax?",
    "OutputMinMax": "output_min:f output_max:f",
    "XValue": "- xvalue:XValueUnion",
    "TensorValue": "datatype:h - dims:[I] constant_buffer_idx external_id flags id_out dq_datatype:h",
    "QuantizedValue": "tensor_value:TensorValue - quant_params:QuantParams",
    "PerChannel": "scale:[f] channel_dim:i scale_buffer_idx",
    "PerTensor": "scale:f zero_point:i",
    "PerToken": "num_nonbatch_dims:i",
    "PerGroup": "scale:[f] channel_dim:i group_size:i - scale_buffer_idx",
}
#: The members of each union, counting from 1.
_UNIONS = {
    "KernelTypes": "Null Int Bool Double Tensor String IntList DoubleList BoolList TensorList TensorList",
    "InstructionArguments": "KernelCall DelegateCall MoveCall JumpFalseCall FreeCall",
    "XValueUnion": "TensorValue QuantizedValue",
    "QuantParams": "PerChannel PerTensor PerToken PerGroup",
}


@dataclass(frozen=True)
class FlatTable:
    """A table whose fields are its attributes. A damaged one raises struct.error or ValueError when they are read."""

    _data: memoryview
    _start: int
    #: The table's name in `_LAYOUTS`, or a layout itself.
    kind: str

    @staticmethod
    def root(data: memoryview, kind: str) -> "FlatTable":
        return FlatTable(data, _read(data, "I", 0), kind)

    def seen_as(self, layout: str) -> "FlatTable":
        return replace(self, kind=layout)

    def __getattr__(self, name: str) -> Any:
        if name not in _fields(self.kind):
            raise AttributeError(f"{self.kind} has no field {name}")
        return self.each(name)[0]

    def each(self, name: str) -> list[Any]:
        """Reads every field that has this name."""
        return [self._field(position, type) for position, type in _fields(self.kind).get(name, ())]

    def _field(self, position: int, type: str) -> Any:
        place = self._place(position)
        if len(type) == 1:  # A number that is left out is 0.
            return _read(self._data, type, place) if place else 0
        target = place and place + _read(self._data, "I", place)
        if type in ("text", "bytes") or type.startswith("["):
            return self._vector(target, type.strip("[]"))
        if not place and not type.endswith("?"):
            raise ValueError("a table is missing")
        if type in _UNIONS:
            type = dict(enumerate(_UNIONS[type].split(), 1)).get(self._field(position - 1, "B"), "Opaque")
        return FlatTable(self._data, target, type.rstrip("?")) if place else None

    def _vector(self, start: int, item: str) -> Any:
        count = _read(self._data, "I", start) if start else 0
        if item in ("text", "bytes"):
            content = span(self._data, start + 4, count)
            return content if item == "bytes" else str(content, errors="replace")
        numbers = np.frombuffer(self._data, f"<{item if len(item) == 1 else 'I'}", count, start + 4).tolist()
        if len(item) == 1:
            return numbers
        return [FlatTable(self._data, start + 4 + 4 * index + offset, item) for index, offset in enumerate(numbers)]

    def _place(self, position: int) -> int:
        """Finds where a field lies, or gives 0 if it is left out."""
        vtable, entry = self._start - _read(self._data, "i", self._start), 4 + 2 * position
        offset = _read(self._data, "H", vtable + entry) if entry < _read(self._data, "H", vtable) else 0
        return self._start + offset if offset else 0


@cache
def _fields(kind: str) -> dict[str, list[tuple[int, str]]]:
    """Parses a layout into the position and the type of the fields of each name."""
    fields: dict[str, list[tuple[int, str]]] = {}
    for position, field in enumerate(_LAYOUTS.get(kind, kind).split()):
        name, _, type = field.partition(":")
        fields.setdefault(name, []).append((position, type or "I"))
    return fields


def _read(data: memoryview, code: str, place: int) -> Any:
    if place < 0:
        raise ValueError("an offset points before the file")
    return struct.unpack_from(f"<{code}", data, place)[0]


def span(data: memoryview, start: int, size: int) -> memoryview:
    if start + size > len(data):
        raise ValueError("data is missing")
    return data[start : start + size]
