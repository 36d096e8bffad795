"""Naming the runner's processor from what it says of itself."""

import struct
from typing import NamedTuple

#: For each machine, the word and the bit of the extensions that decide which kernels a library picks. The words are
#: those of parts/processor.c: registers of CPUID on x86, and the halves of AT_HWCAP and AT_HWCAP2.
_X86 = {
    "ssse3": (0, 9),
    "sse4_1": (0, 19),
    "avx": (0, 28),
    "fma3": (0, 12),
    "f16c": (0, 29),
    "avx2": (1, 5),
    "avx512f": (1, 16),
    "avx512bw": (1, 30),
    "avx512_vnni": (2, 11),
    "avx512_fp16": (3, 23),
    "amx_int8": (3, 25),
}
_EXTENSIONS = {
    "x86_64": _X86,
    "i386": _X86,
    "aarch64": {
        "asimdhp": (0, 10),
        "asimddp": (0, 20),
        "i8mm": (2, 13),
        "bf16": (2, 14),
        "sve": (0, 22),
        "sve2": (2, 1),
        "sme": (2, 23),
        "sme2": (3, 5),
    },
    "arm": {"neon": (0, 12), "vfpv4": (0, 16), "asimdhp": (0, 23), "asimddp": (0, 24), "i8mm": (0, 27)},
    "riscv64": {"v": (0, 21)},
}
_ARM_LIMITED = 0x41
_ARM_PARTS = {
    0xD03: "Cortex-A53",
    0xD04: "Cortex-A35",
    0xD05: "Cortex-A55",
    0xD07: "Cortex-A57",
    0xD08: "Cortex-A72",
    0xD09: "Cortex-A73",
    0xD0A: "Cortex-A75",
    0xD0B: "Cortex-A76",
    0xD0D: "Cortex-A77",
    0xD41: "Cortex-A78",
    0xD44: "Cortex-X1",
    0xD46: "Cortex-A510",
    0xD47: "Cortex-A710",
    0xD48: "Cortex-X2",
    0xD4D: "Cortex-A715",
    0xD0C: "Neoverse N1",
    0xD40: "Neoverse V1",
    0xD49: "Neoverse N2",
    0xD4F: "Neoverse V2",
}


class Processor(NamedTuple):
    machine: str
    #: Empty where the processor does not say.
    model: str
    extensions: tuple[str, ...]

    def __str__(self) -> str:
        return f"{self.model} ({', '.join([self.machine, *self.extensions])})".strip()


def read_processor(machine: str, description: bytes) -> Processor:
    words = struct.unpack("<16I", description)
    extensions = tuple(name for name, (word, bit) in _EXTENSIONS[machine].items() if words[word] >> bit & 1)
    if machine in ("x86_64", "i386"):
        model = description[16:].strip(b"\0 ").decode(errors="replace")
    elif midr := words[4]:
        known = _ARM_PARTS.get(midr >> 4 & 0xFFF) if midr >> 24 == _ARM_LIMITED else None
        model = known or f"MIDR {midr:#010x}"
    else:
        model = ""
    return Processor(machine, model, extensions)
