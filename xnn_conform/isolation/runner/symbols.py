"""The symbols of an ELF file, for any processor."""

import struct
from bisect import bisect_right
from typing import NamedTuple

_SYMBOL_TABLES = (2, 11)  # SHT_SYMTAB, SHT_DYNSYM
_FUNCTION = 2  # STT_FUNC
_ARM = 40  # EM_ARM


class FunctionSymbol(NamedTuple):
    start: int
    end: int
    name: str


class Symbols:
    """Addresses are those in the file, before it is loaded. A file without section headers has no symbols."""

    def __init__(self, image: bytes) -> None:
        self.defined: dict[str, int] = {}
        self.imported: set[str] = set()
        self._functions: list[FunctionSymbol] = []
        if image.startswith(b"\x7fELF"):
            self._read(image)
        self._functions.sort()

    def function_at(self, address: int) -> FunctionSymbol | None:
        at = bisect_right(self._functions, address, key=lambda function: function.start)
        return self._functions[at - 1] if at and address < self._functions[at - 1].end else None

    def _read(self, image: bytes) -> None:
        wide = image[4] == 2
        machine, table, entry_size, count = struct.unpack_from("<18xH20xQ10xHH" if wide else "<18xH12xI10xHH", image)
        layout = "<4xI16xQQI" if wide else "<4xI8xIII"
        sections = [struct.unpack_from(layout, image, table + index * entry_size) for index in range(count)]
        for kind, offset, size, link in sections:
            if kind not in _SYMBOL_TABLES:
                continue
            strings = sections[link][1]
            for entry in struct.iter_unpack("<IBxHQQ" if wide else "<IIIBxH", image[offset : offset + size]):
                name_at, info, section, address, length = entry if wide else (entry[0], *entry[3:], *entry[1:3])
                name = image[strings + name_at : image.index(0, strings + name_at)].decode(errors="replace")
                if not section:
                    self.imported.add(name)
                    continue
                self.defined[name] = address
                if info & 15 == _FUNCTION and length:
                    start = address & ~1 if machine == _ARM else address  # That bit marks Thumb code.
                    self._functions.append(FunctionSymbol(start, start + length, name))
