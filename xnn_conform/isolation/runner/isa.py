"""Holding an x86 XNNPACK to the kernels of one instruction set.

XNNPACK picks its kernels once, from the flags in cpuinfo's variable `cpuinfo_isa`. Clearing flags before it looks
works for every build since 2024, unlike `xnn_set_hardware_config`, which is internal and whose bits have changed.
"""

from collections.abc import Mapping
from typing import NoReturn

from ...backends import X86_ISAS
from ..errors import WorkerError
from .client import Client
from .processor import Processor

NAMES = ("cpuinfo_initialize", "cpuinfo_isa")
#: Where `struct cpuinfo_x86_isa` has each flag on x86-64. They are checked against the processor before any is changed.
_OFFSETS = {"ssse3": 17, "sse4_1": 18, "avx": 22, "fma3": 24, "f16c": 27, "avx2": 28, "avx512f": 29, "avx512bw": 34}
#: The flags of vector extensions lie between these.
_FIRST_FLAG, _END_OF_FLAGS = 16, 57
#: The flags that each set needs. It keeps those alone, except that avx512 keeps all that the processor has.
_NEEDS = {
    "sse2": (),
    "sse41": ("ssse3", "sse4_1"),
    "avx": ("ssse3", "sse4_1", "avx"),
    "avx2": ("ssse3", "sse4_1", "avx", "fma3", "f16c", "avx2"),
    "avx512": tuple(_OFFSETS),
}
_RIVALS = {"sse2": "avx", "sse41": "sse2", "avx": "sse41", "avx2": "avx512", "avx512": "avx2"}


def isas_of(processor: Processor) -> list[str]:
    """The sets that this processor can run."""
    if processor.machine != "x86_64":
        return []
    return [isa for isa in X86_ISAS if set(_NEEDS[isa]) <= set(processor.extensions)]


def rival_of(isa: str | None, processor: Processor) -> str | None:
    """Another set whose consistent arithmetic is meant to agree with this one's, or with the processor's best.

    Both have fused multiply-adds or neither has: XNNPACK does not emulate them in every kernel (commit b474850416).
    """
    available = isas_of(processor)
    rival = _RIVALS.get(isa or (available[-1] if available else ""))
    return rival if rival in available else None


def check_processor(processor: Processor, isa: str) -> None:
    if processor.machine != "x86_64":
        cannot_hold(isa, f"that takes x86-64, and the processor is {processor}")
    if isa not in isas_of(processor):
        cannot_hold(isa, f"the processor lacks it: {processor}")


def hold(client: Client, cpuinfo: Mapping[str, int], isa: str, *, xnnpack_is_loaded: bool) -> None:
    """`cpuinfo` has the addresses of `NAMES`."""
    if len(cpuinfo) < len(NAMES):
        cannot_hold(isa, "it was built without cpuinfo, or hides cpuinfo_isa and has no symbol table")
    if xnnpack_is_loaded and any(client.read(cpuinfo["cpuinfo_isa"], _END_OF_FLAGS)):
        cannot_hold(isa, "it looks at the processor as soon as it is loaded")
    client.call(cpuinfo["cpuinfo_initialize"])
    flags = bytearray(client.read(cpuinfo["cpuinfo_isa"], _END_OF_FLAGS))
    if any(flags[offset] != (name in client.processor.extensions) for name, offset in _OFFSETS.items()):
        cannot_hold(isa, "its cpuinfo_isa is not laid out as expected")
    if isa != "avx512":
        kept = [_OFFSETS[name] for name in _NEEDS[isa]]
        flags[_FIRST_FLAG:] = (offset in kept for offset in range(_FIRST_FLAG, _END_OF_FLAGS))
        client.write(cpuinfo["cpuinfo_isa"], bytes(flags))


def cannot_hold(isa: str, reason: str) -> NoReturn:
    raise WorkerError(f"cannot hold this XNNPACK to {isa}: {reason}")
