"""As much of the FlatBuffers format as it takes to read a table whose fields are known by their position."""

import struct
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...core import Array


@dataclass(frozen=True)
class Table:
    """Reading past the end of `data` raises struct.error or ValueError."""

    data: memoryview
    start: int

    @staticmethod
    def root(data: memoryview) -> "Table":
        return Table(data, _read(data, "I", 0))

    def number(self, field: int, code: str = "I") -> Any:
        """`code` is one of `struct`'s. A field that is left out is 0."""
        place = self._place(field)
        return _read(self.data, code, place) if place else 0

    def table(self, field: int) -> "Table | None":
        place = self._place(field)
        return Table(self.data, self._follow(place)) if place else None

    def child(self, field: int) -> "Table":
        """A table that must be there."""
        if table := self.table(field):
            return table
        raise ValueError("a table is missing")

    def union(self, field: int) -> tuple[int, "Table"]:
        """A union takes two fields: the number of its member, counting from 1, and that member."""
        return self.number(field, "B"), self.child(field + 1)

    def array(self, field: int, code: str = "I") -> Array:
        if not (place := self._place(field)):
            return np.empty(0, code)
        vector = self._follow(place)
        return np.frombuffer(self.data, f"<{code}", _read(self.data, "I", vector), vector + 4)

    def numbers(self, field: int, code: str = "I") -> list[int]:
        return list(map(int, self.array(field, code)))

    def text(self, field: int) -> str:
        return self.array(field, "B").tobytes().decode(errors="replace")

    def tables(self, field: int) -> list["Table"]:
        offsets = self.numbers(field)
        first = self._follow(self._place(field)) + 4 if offsets else 0
        return [Table(self.data, first + 4 * index + offset) for index, offset in enumerate(offsets)]

    def _place(self, field: int) -> int:
        layout, entry = self.start - _read(self.data, "i", self.start), 4 + 2 * field
        offset = _read(self.data, "H", layout + entry) if entry < _read(self.data, "H", layout) else 0
        return self.start + offset if offset else 0

    def _follow(self, place: int) -> int:
        return place + int(_read(self.data, "I", place))


def _read(data: memoryview, code: str, place: int) -> Any:
    if place < 0:
        raise ValueError("an offset points before the file")
    return struct.unpack_from(f"<{code}", data, place)[0]


def span(data: memoryview, start: int, size: int) -> memoryview:
    if start + size > len(data):
        raise ValueError("data is missing")
    return data[start : start + size]
