"""Stand-ins for Python's symbols, so that the runner can load an extension module, which expects to be in Python.

They come as a shared library that is written here, since the runner's machine may have no compiler. It has no code:
every symbol names the same block of memory, which may be read and written, and a call to one crashes.
"""

import re
import struct
from collections.abc import Sequence

PYTHON_NAME = re.compile(r"_?Py\w+")

#: The size of what the symbols name. A type object, the largest of Python's variables that a module reads, fits in it.
_BLOCK_SIZE = 4096
_LARGEST_PAGE = 1 << 16
_SHARED_OBJECT = 3  # ET_DYN
_LOAD, _DYNAMIC, _STACK = 1, 2, 0x6474E551  # PT_LOAD, PT_DYNAMIC, PT_GNU_STACK
_READ_WRITE = 6  # PF_R | PF_W
_HASH, _STRINGS, _SYMBOLS, _STRINGS_SIZE, _SYMBOL_SIZE = 4, 5, 6, 10, 11  # DT_HASH and so on
_GLOBAL = 0x10  # STB_GLOBAL, STT_NOTYPE
#: Where the parts start, in the file and in memory. The ELF header and the segments' headers come first.
_DYNAMIC_AT, _BLOCK_AT = 256, 512
_SYMBOLS_AT = _BLOCK_AT + _BLOCK_SIZE


def block_filling(base: int, word_size: int) -> tuple[int, bytes]:
    """Gives the address of the block in a library that was loaded at `base`, and what to write there.

    Every word points to the block itself, since a file may follow the pointers in Python's types as it is loaded.
    PyTorch does.
    """
    address = base + _BLOCK_AT
    return address, address.to_bytes(word_size, "little") * (_BLOCK_SIZE // word_size)


def stand_in_library(names: Sequence[str], like: bytes) -> bytes:
    """Writes a shared library that defines these names, for the same processor as the ELF file `like`."""
    wide = like[4] == 2
    word = "Q" if wide else "I"

    def symbol(name_at: int) -> bytes:
        if wide:
            return struct.pack("<IBxHQQ", name_at, _GLOBAL, 1, _BLOCK_AT, _BLOCK_SIZE)
        return struct.pack("<IIIBxH", name_at, _BLOCK_AT, _BLOCK_SIZE, _GLOBAL, 1)

    def segment(kind: int, start: int, size: int, alignment: int) -> bytes:
        if wide:
            return struct.pack("<II6Q", kind, _READ_WRITE, start, start, start, size, size, alignment)
        return struct.pack("<8I", kind, start, start, start, size, size, _READ_WRITE, alignment)

    symbol_size = len(symbol(0))
    symbols, strings = bytearray(symbol_size), bytearray(1)  # The first of each is empty.
    for name in names:
        symbols += symbol(len(strings))
        strings += f"{name}\0".encode()
    # The hash table has one bucket, whose chain leads from the last symbol down to the first.
    hashes = struct.pack(f"<{len(names) + 4}I", 1, len(names) + 1, len(names), 0, *range(len(names)))
    hashes_at = _SYMBOLS_AT + len(symbols)
    strings_at = hashes_at + len(hashes)
    places = (_SYMBOLS, _SYMBOLS_AT, _HASH, hashes_at, _STRINGS, strings_at)
    dynamic = struct.pack(f"<12{word}", *places, _STRINGS_SIZE, len(strings), _SYMBOL_SIZE, symbol_size, 0, 0)
    segments = [
        segment(_LOAD, 0, strings_at + len(strings), _LARGEST_PAGE),
        segment(_DYNAMIC, _DYNAMIC_AT, len(dynamic), 8),
        segment(_STACK, 0, 0, 16),  # Without it, the loader would make the stack executable.
    ]
    header = struct.Struct(f"<16sHHI3{word}IHHH6x")
    identity, _, machine, version, _, _, _, flags, *_ = header.unpack_from(like)
    sizes = (header.size, len(segments[0]), len(segments))
    start = header.pack(identity, _SHARED_OBJECT, machine, version, 0, header.size, 0, flags, *sizes)
    start = b"".join([start, *segments]).ljust(_DYNAMIC_AT, b"\0") + dynamic
    return b"".join([start.ljust(_SYMBOLS_AT, b"\0"), symbols, hashes, strings])
