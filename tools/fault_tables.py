"""Writes the tables of docs/reference/xnnpack-faults.md from the list of faults. The text around them is kept."""

import re
from pathlib import Path

from xnn_conform.findings.conditions import conditions_of
from xnn_conform.findings.fault_list import FAULT_CASES, ListedFault, listed_faults
from xnn_conform.graph import load_case
from xnn_conform.judge import caveats_of

PAGE = Path(__file__).parents[1] / "docs" / "reference" / "xnnpack-faults.md"

BUILDS = ("2024", "2026", "75db3c0")
#: Every case was run with each of these, on each build.
X86_SETS = ("sse2", "sse41", "avx", "avx2")
#: By table, its columns between the fault and the cases.
COLUMNS = {
    "model": ("The model needs", *BUILDS),
    "bug": ("Why no model file", *BUILDS),
    "delegate": ("Class",),
    "edge": BUILDS,
    "hardening": BUILDS,
    "2024": ("Class", "2024"),
}
#: By a condition or a caveat of a case, what it asks of a model or of the program that runs it.
NEEDS = {
    "persistent_value": "a variable",
    "empty_tensor": "an empty tensor",
    "resize": "a resize",
    "weights_cache": "a weight cache",
    "force_fp16_inference": "forced fp16",
    "asserted_scale_ratio": "extreme scales",
}


def is_current(fault: ListedFault) -> bool:
    """Whether it is XNNPACK's own, and shows on a build later than that of 2024."""
    return not fault.in_delegate and any(map(fault.processors, (*BUILDS[1:], "litert")))


def _processors(fault: ListedFault, build: str) -> str:
    names = fault.processors(build)
    x86 = [name for name in (*X86_SETS, "avx512") if name in names]
    arm = [name for name in names if name not in x86]
    parts = ["x86" if x86 == list(X86_SETS) else ", ".join(x86), f"Arm {', '.join(arm)}" if arm else ""]
    return "; ".join(filter(None, parts))


def _cases(fault: ListedFault) -> str:
    links = {name: f"[{name}](../../xnn_conform/xnnpack/faults/{name}.json)" for name in fault.cases}
    return ", ".join(f"**{link}**" if name in fault.model_cases else link for name, link in links.items())


def _text(fault: ListedFault) -> str:
    notes = {"Cause": fault.cause, "Fixed in": fault.fixed_in}
    return fault.summary + "".join(f"<br>**{label}:** {note}" for label, note in notes.items() if note)


def _needs_of_case(name: str) -> list[str]:
    case = load_case(FAULT_CASES / f"{name}.json")
    facts = conditions_of(case) | caveats_of(case)
    if any(shape != case.subgraph.values[value].shape for step in case.steps for value, shape in step.shapes.items()):
        facts.add("resize")
    return [need for fact, need in NEEDS.items() if fact in facts]


def _needs(fault: ListedFault) -> list[str]:
    """Those of the model that needs least."""
    return min(map(_needs_of_case, fault.model_cases), key=len)


def _cell(fault: ListedFault, header: str) -> str:
    match header:
        case "Fault":
            return _text(fault)
        case "Class":
            return f"`{fault.fault_class}`"
        case "The model needs":
            return ", ".join(_needs(fault)).capitalize()
        case "Why no model file":
            return fault.no_model_because
        case "Cases":
            return _cases(fault)
    return _processors(fault, header)


def _table_of(fault: ListedFault) -> str:
    if fault.in_delegate:
        return "delegate"
    if not is_current(fault):
        return "2024"
    return "model" if fault.fault_class == "bug" and fault.model_cases else fault.fault_class


def _table(name: str) -> str:
    faults = [one for one in listed_faults().values() if _table_of(one) == name]
    if name == "model":
        faults.sort(key=lambda one: bool(_needs(one)))
    headers = ["Fault", *COLUMNS[name], "Cases"]
    rows = [[_cell(one, header) for header in headers] for one in faults]
    return "".join(f"| {' | '.join(row)} |\n" for row in [headers, ["---"] * len(headers), *rows])


def page() -> str:
    marked = r"(?m)(^<!-- Written by tools/fault_tables.py: (\w+) -->\n\n)(?:\|.*\n)*"
    return re.sub(marked, lambda match: match[1] + _table(match[2]), PAGE.read_text(encoding="utf-8"))


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
