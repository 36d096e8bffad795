"""Where a `.pte` file, or the `.ptd` file beside it, keeps its weights and its delegates."""

import struct
from functools import cached_property
from pathlib import Path

from ...core.files import FileError, read_bytes
from ..builder import DECLINED
from .delegate import Delegate
from .flatbuffer import FlatTable, span

#: Where the header of each kind of file says at which byte its segments begin.
_PTE_SEGMENT_BASE, _PTD_SEGMENT_BASE = 24, 32


class Program:
    """The file. Large data lies in segments after the flatbuffer."""

    def __init__(self, data: memoryview, weights_path: Path) -> None:
        self._weights_path = weights_path
        self.root = root = FlatTable.root(data, "Program")
        (base,) = struct.unpack_from("<Q", data, _PTE_SEGMENT_BASE) if bytes(data[8:12]) == b"eh00" else (0,)
        self._segments = [span(data, base + one.offset, one.size) if one.size else data[:0] for one in root.segments]
        self._named_data: dict[str, memoryview] = {
            entry.key: self._segments[entry.segment_index] for entry in root.named_data
        }

    def named_data(self, key: str) -> memoryview:
        """Finds the bytes of this name in the file, or else in the `.ptd` file beside it."""
        if key in self._named_data:
            return self._named_data[key]
        if key not in self._separate_weights:
            raise FileError(self._weights_path, f"it lacks the weights {key!r}, so it belongs to another model")
        return self._separate_weights[key]

    @cached_property
    def _separate_weights(self) -> dict[str, memoryview]:
        path = self._weights_path
        if not path.is_file():
            raise FileError(path, "the model's weights are in a separate .ptd file; put that here, under this name")
        data = memoryview(read_bytes(path))
        if bytes(data[4:12]) != b"FT01FH01":
            raise FileError(path, "it is not a .ptd file of a known version: the identifier FT01 is missing")
        try:
            root, (base,) = FlatTable.root(data, "FlatTensor"), struct.unpack_from("<Q", data, _PTD_SEGMENT_BASE)
            segments = [span(data, base + one.offset, one.size) for one in root.segments]
            return {entry.key: segments[entry.segment_index] for entry in root.named_data}
        except DECLINED as error:
            raise FileError(path, "the .ptd file is truncated or damaged") from error

    def delegate(self, backend: FlatTable) -> Delegate | None:
        if backend.id != "XnnpackBackend":
            return None
        is_segment, index = backend.processed.location, backend.processed.index
        blob = self._segments[index] if is_segment else self.root.backend_delegate_data[index].storage
        return Delegate(blob, self.named_data)

    def data_of(self, tensor: FlatTable) -> memoryview | None:
        """Finds a constant's bytes, or the first contents of a tensor that the model changes. More may follow them."""
        root, extra, index = self.root, tensor.extra_tensor_info, tensor.data_buffer_idx
        if extra and extra.location:
            return self.named_data(extra.name)
        if not index:
            return None
        segment = root.constant_segment
        if tensor.allocation_info:
            segment = root.mutable_data_segments[extra.mutable_data_segments_idx if extra else 0]
        if segment and (offsets := segment.offsets):
            return memoryview(self._segments[segment.segment_index][offsets[index] :])
        return memoryview(root.constant_buffer[index].storage)
