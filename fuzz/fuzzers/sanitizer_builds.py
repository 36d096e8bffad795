"""Running the simd runtime under the compiler's sanitizers."""

import ctypes
import os
import subprocess
import sys
from collections.abc import Iterable, Sequence
from typing import Any
from unittest import mock

from xnn_conform.core import Shape
from xnn_conform.core.sizes import Tape
from xnn_conform.runtime.execution import RuntimeFactory

from ..support.builds import Build
from ..support.child_process import runnable_isas

_FLAGS = {
    "address": "-Og -g1 -fsanitize=address,undefined -fno-sanitize-recover=all -static-libasan",
    "thread": "-Og -g1 -fsanitize=thread",
}
_LIBRARIES = {"address": "libasan.so", "thread": "libtsan.so"}
_OPTIONS = {
    "ASAN_OPTIONS": "detect_leaks=0:allocator_may_return_null=1",  # Python frees little at exit.
    "TSAN_OPTIONS": "halt_on_error=1",
    "UBSAN_OPTIONS": "print_stacktrace=1",
    "OPENBLAS_NUM_THREADS": "1",
}
_FENCE_BYTES = 256


def restart_under(sanitizer: str, isas: Iterable[str], jobs: int, libraries: Sequence[str] = ()) -> None:
    """Builds the kernels, then starts this program again with the sanitizer, which must be loaded before Python.

    It returns only in the restarted program. `libraries` replace the compiler's own runtime for that sanitizer.
    """
    libraries = libraries or [_LIBRARIES[sanitizer]]
    if libraries[0] in os.environ.get("LD_PRELOAD", ""):
        return
    build = Build(sanitizer, _FLAGS[sanitizer])
    build.make({unit for isa in list(isas) or runnable_isas() for unit in build.units_of(isa)}, jobs)
    files = (subprocess.check_output([*build.compiler, f"-print-file-name={name}"], text=True) for name in libraries)
    path = os.pathsep.join([str(build.folder / "kernels"), os.environ.get("PYTHONPATH", ".")])
    environment = os.environ | _OPTIONS | {"LD_PRELOAD": ":".join(map(str.strip, files)), "PYTHONPATH": path}
    os.execve(sys.executable, sys.orig_argv, environment)


def fenced_runtime() -> RuntimeFactory:
    """A simd runtime with poison between the blocks of its arena, which to AddressSanitizer is one allocation."""
    from xnn_conform.simd import SimdRuntime, memory
    from xnn_conform.simd.native import address_of
    from xnn_conform.simd.plan import KernelPlan

    process = ctypes.CDLL(None)

    class FencedRuntime(SimdRuntime):
        def __init__(self, *arguments: Any, **keywords: Any) -> None:
            super().__init__(*arguments, **keywords)
            #: Where they start, counted from the first block of each plan's arena.
            self.fences: dict[KernelPlan, list[int]] = {}

        def _make_plan(self, tape: Tape, inputs: dict[str, Shape]) -> KernelPlan:
            starts = [0]

            def place_apart(blocks: Iterable[memory.Block]) -> int:
                for block in blocks:
                    block.offset = starts[-1] + _FENCE_BYTES
                    starts.append(block.offset + block.size)
                return starts[-1] + _FENCE_BYTES

            with mock.patch.object(memory, "place", place_apart):
                plan = super()._make_plan(tape, inputs)
            self.fences[plan] = starts
            return plan

        def on_invoke(self) -> None:
            self.mark_fences(process["__asan_poison_memory_region"])
            super().on_invoke()
            self.mark_fences(process["__asan_unpoison_memory_region"])

        def mark_fences(self, mark: Any) -> None:
            assert self._plan
            starts = list(map(self._plan.now, self.fences[self._plan]))
            origin = address_of(self._workspace._arena) + self._plan.arena_bytes - _FENCE_BYTES - starts[-1]
            for start in starts:
                mark(ctypes.c_void_p(origin + start), ctypes.c_size_t(_FENCE_BYTES))

    return FencedRuntime
