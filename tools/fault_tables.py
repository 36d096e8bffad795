"""Writes the tables of docs/xnnpack-faults.md from the list of faults. The text around them is kept."""

import re
from pathlib import Path

from xnn_conform.findings.fault_list import ListedFault, listed_faults

PAGE = Path(__file__).parents[1] / "docs" / "xnnpack-faults.md"

BUILDS = ("2024", "2026", "75db3c0")
#: Every case was run with each of these, on each build.
X86_SETS = ("sse2", "sse41", "avx", "avx2")


def is_current(fault: ListedFault) -> bool:
    """Whether it shows on a build later than that of 2024."""
    return any(map(fault.processors, BUILDS[1:]))


def _processors(fault: ListedFault, build: str) -> str:
    names = fault.processors(build)
    x86 = [name for name in (*X86_SETS, "avx512") if name in names]
    arm = [name for name in names if name not in x86]
    parts = ["x86" if x86 == list(X86_SETS) else ", ".join(x86), f"Arm {', '.join(arm)}" if arm else ""]
    return "; ".join(filter(None, parts))


def _cases(fault: ListedFault) -> str:
    return ", ".join(f"[{name}](../xnn_conform/xnnpack/faults/{name}.json)" for name in fault.cases)


def _text(fault: ListedFault) -> str:
    return f"{fault.summary}<br>**Cause:** {fault.cause}" if fault.cause else fault.summary


def _table(name: str) -> str:
    """`name` is a class, or "2024" for what shows on no later build."""
    faults = listed_faults().values()
    if name == "2024":
        headers = ["Fault", "Class", "2024", "Cases"]
        old = (one for one in faults if not is_current(one))
        rows = [[_text(one), f"`{one.fault_class}`", _processors(one, name), _cases(one)] for one in old]
    else:
        headers = ["Fault", *BUILDS, "Cases"]
        chosen = (one for one in faults if is_current(one) and one.fault_class == name)
        rows = [[_text(one), *(_processors(one, build) for build in BUILDS), _cases(one)] for one in chosen]
    return "".join(f"| {' | '.join(row)} |\n" for row in [headers, ["---"] * len(headers), *rows])


def page() -> str:
    marked = r"(?m)(^<!-- Written by tools/fault_tables.py: (\w+) -->\n\n)(?:\|.*\n)*"
    return re.sub(marked, lambda match: match[1] + _table(match[2]), PAGE.read_text(encoding="utf-8"))


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
