"""The name of this machine's processor, and the number of its cores."""

import contextlib
import os
import platform
import re
from pathlib import Path


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def cpu_name() -> str:
    """The processor, with the extensions that decide which kernels a library picks."""
    text = ""
    with contextlib.suppress(OSError):
        text = Path("/proc/cpuinfo").read_text()
    model = re.search(r"^model name\s*: (.*)", text, re.MULTILINE)
    telling = (
        "avx2",
        "avx512f",
        "avx512_vnni",
        "avx512_bf16",
        "avx512_fp16",
        "asimddp",
        "asimdhp",
        "i8mm",
        "sve",
        "sme",
    )
    extensions = [name for name in telling if re.search(rf"\b{name}\b", text)]
    return f"{model[1] if model else platform.processor()} ({', '.join([platform.machine(), *extensions])})".strip()
