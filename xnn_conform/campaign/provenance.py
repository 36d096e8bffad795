"""Recording what was tested, on what, and how."""

import contextlib
import platform
import re
from datetime import UTC, datetime
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from .results import Run


def describe_run(backend: str, identity: dict[str, str], command: str) -> Run:
    """A run that starts now. `identity` is a worker's."""
    return Run(
        backend=backend,
        variant=identity.get("variant", ""),
        identity={key: text for key, text in identity.items() if key != "variant"},
        command=command,
        tool_version=tool_version(),
        started=datetime.now(UTC).isoformat(timespec="seconds"),
        cpu=cpu_name(),
    )


def tool_version() -> str:
    try:
        return version("xnn-conform")
    except PackageNotFoundError:
        return "not installed"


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
