"""What reports say of a finding that is on the list of XNNPACK's faults, as plain text."""

from ..results import Finding
from ..triage.fault_list import listed_faults


def own_fault(finding: Finding) -> str | None:
    """The fault that the case which it shows matches."""
    return next((variant.listed for variant in finding.variants if variant.case_text == finding.case_text), None)


def listed_ids(finding: Finding) -> list[str]:
    """The faults that any of its forms match."""
    return list(dict.fromkeys(variant.listed for variant in finding.variants if variant.listed))


def listed_lines(finding: Finding, *, with_cause: bool = False) -> list[str]:
    """Grouping is loose, so a match of one form says nothing certain about the others."""
    lines = []
    if own := own_fault(finding):
        lines.append(f"It matches {own} on xnn-conform's list of XNNPACK's faults.")
        if fault := listed_faults().get(own):  # Results may come from a version with another list.
            lines[0] += f" {fault.summary}"
            if with_cause and fault.cause:
                lines.append(f"A trial fix of commit 75db3c0 confirmed that fault's cause. {fault.cause}")
    if others := [name for name in listed_ids(finding) if name != own]:
        where = "that list" if own else "xnn-conform's list of XNNPACK's faults, but its own case does not"
        lines.append(f"Other forms of it match {', '.join(others)} on {where}.")
    return [line.replace("`", "") for line in lines]
