"""What reports say of a finding that is on the list of XNNPACK's faults, as plain text."""

from ..findings import Form
from ..findings.fault_list import listed_faults


def listed_lines(finding: Form, *, with_cause: bool = False) -> list[str]:
    if not finding.listed:
        return []
    lines = [f"It is probably {finding.listed} on xnn-conform's list of XNNPACK's faults."]
    if fault := listed_faults().get(finding.listed):  # Results may come from a version with another list.
        lines[0] += f" {fault.summary}"
        if with_cause and fault.cause:
            lines.append(f"A trial fix of commit 75db3c0 confirmed that fault's cause. {fault.cause}")
    return [line.replace("`", "") for line in lines]
