"""Turns the kernels' interface headers into a cffi module: generate.py HEADER... OUTPUT."""

import re
import sys
from pathlib import Path

import cffi

# cffi has no preprocessor. It understands `#define NAME integer` and no other directive.
OTHER_DIRECTIVES = re.compile(r"^#(?!define \w+ \d+\b).*$", re.MULTILINE)

if __name__ == "__main__":
    *headers, output = sys.argv[1:]
    ffi = cffi.FFI()
    for header in headers:
        ffi.cdef(OTHER_DIRECTIVES.sub("", Path(header).read_text(encoding="utf-8")))
    ffi.set_source("xnn_conform_kernels", None)
    ffi.emit_python_code(output)
