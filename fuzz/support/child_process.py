"""Calling a function in a process of its own."""

import ctypes
import os
import pickle
import resource
import tempfile
import traceback
from collections.abc import Callable
from importlib import import_module
from typing import TypeVar

T = TypeVar("T")


class ChildDiedError(Exception):
    pass


def runnable_isas() -> list[str]:
    """From the slowest to the fastest. A child asks, so that this process can still load other kernels."""
    return in_child(lambda: list(import_module("xnn_conform.simd").available_isas()))


def in_child(function: Callable[[], T]) -> T:
    """Calls `function` in a forked process, which can load a library of its own and may crash."""
    with tempfile.TemporaryFile() as answer:
        if (child := os.fork()) == 0:
            status = 1
            try:
                resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
                pickle.dump(function(), answer)
                answer.flush()
                status = 0
            except Exception:
                traceback.print_exc()
            finally:
                ctypes.CDLL(None).exit(status)  # C's own exit, at which gcov writes its counts.
        if status := os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]):
            raise ChildDiedError(f"signal {-status}" if status < 0 else f"exit status {status}")
        answer.seek(0)
        result: T = pickle.load(answer)
        return result
