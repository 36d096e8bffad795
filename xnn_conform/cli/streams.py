"""Replacing standard output and error with streams that never raise, so that a command still saves its results."""

import io
import os
import sys
from typing import Any


class _Stream(io.FileIO):
    """Notes a write that fails, as to a closed pipe or a full disk, in place of raising."""

    failure: OSError | None = None

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError as error:
            self.failure = error
            return len(data)


def shield_streams() -> None:
    """Replaces both streams, unless a caller has. Text that their encoding lacks is then spelt out."""
    for number, name in enumerate(("stdout", "stderr"), 1):
        stream = getattr(sys, name)
        if stream is None:  # It is closed, so the next file that we open would get its number, and what we print.
            os.dup2(os.open(os.devnull, os.O_RDONLY), number)
        if stream is getattr(sys, f"__{name}__"):
            buffer = io.BufferedWriter(_Stream(number, "w", closefd=False))
            encoding = stream and stream.encoding
            setattr(sys, name, io.TextIOWrapper(buffer, encoding, "backslashreplace", line_buffering=True))


def output_failure() -> OSError | None:
    """Flushes standard output, and gives the error that lost some of it, if there was one."""
    sys.stdout.flush()
    return getattr(getattr(getattr(sys.stdout, "buffer", None), "raw", None), "failure", None)
