"""The symbols of an ELF file, for any processor."""

import struct
from bisect import bisect_right
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

_SYMBOL_TABLES = (2, 11)  # SHT_SYMTAB, SHT_DYNSYM
_LOCAL_FUNCTION = 2  # STB_LOCAL, STT_FUNC
_FUNCTION = 2  # STT_FUNC
_ARM = 40  # EM_ARM


class FunctionSymbol(NamedTuple):
    start: int
    end: int
    name: str


class Symbols:
    """Addresses are those in the file, before it is loaded. A file without section headers has no symbols."""

    def __init__(self, image: bytes) -> None:
        self.imported: set[str] = set()
        #: Whether it names no function beside those that it exports.
        self.is_stripped = True
        self._addresses: dict[str, int] = {}
        #: The names that it has at several addresses.
        self.repeated: set[str] = set()
        self._functions: list[FunctionSymbol] = []
        if image.startswith(b"\x7fELF"):
            with suppress(struct.error, IndexError, ValueError):  # A file still loads if its tables are cut off.
                self._read(image)
        self._functions.sort()

    def addresses(self, names: Iterable[str], base: int) -> dict[str, int]:
        """Gives the address of each name that the file defines just once, exported or not, if it is loaded at `base`.

        A compiler's copy of a function, such as `f.isra.0` or `f.llvm.1`, may take other arguments, and is not `f`.
        """
        own = (name for name in names if name in self._addresses and name not in self.repeated)
        return {name: base + self._addresses[name] for name in own}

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
                if self._addresses.setdefault(name, address) != address:
                    self.repeated.add(name)
                self.is_stripped &= info != _LOCAL_FUNCTION
                if info & 15 == _FUNCTION and length:
                    start = address & ~1 if machine == _ARM else address  # That bit marks Thumb code.
                    self._functions.append(FunctionSymbol(start, start + length, name))
