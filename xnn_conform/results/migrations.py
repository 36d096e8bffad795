"""Bringing the results of an earlier release up to today's format, as parsed JSON."""

import re
from typing import Any

import msgspec

from ..core.files import conform
from ..graph.case_reader import parse_case
from ..triage.classes import class_of
from ..triage.conditions import broken_rule
from ..triage.version1 import StoredCause
from .plans import CasePlan


def from_version_1(document: dict[str, Any]) -> dict[str, Any]:
    """Only findings have changed. Raises ValueError, or leaves what is malformed for the schema to name."""
    findings = document.get("findings")
    for index, finding in enumerate(findings if isinstance(findings, list) else ()):
        if isinstance(finding, dict) and "cause" in finding:
            try:
                _migrate_finding(finding)
            except (ValueError, LookupError, TypeError, AttributeError) as error:
                raise ValueError(f"findings[{index}]: {error}") from error
    return document | {"version": 2}


def _migrate_finding(finding: dict[str, Any]) -> None:
    stored, step = conform(finding["cause"], StoredCause), finding.get("step")
    case = parse_case(finding["case_text"])
    refusal = broken_rule(case, step) if stored.effect == "unchecked" else None
    finding["cause"] = msgspec.to_builtins(stored.migrated(refusal.rule if refusal else None))
    finding["class"] = class_of(case, step)
    finding["title"] = f"{finding['kind'].replace('_', ' ').capitalize()} in {', '.join(finding['ops'])}"
    if not finding.pop("repeats", True):  # It was seen once, and then not in three new processes.
        finding["intermittent"] = {"shown": 1, "tries": 4}


def plan_from_command(command: str) -> CasePlan:
    """The plan of a shard that stored none: the options by which releases up to c228865 told runs apart."""

    def given(option: str) -> tuple[str, ...]:
        return tuple(sorted(set(re.findall(rf"--{option} (\S+)", command))))

    return CasePlan(
        ops=given("op"),
        datatypes=given("datatype"),
        examples=next(map(int, given("examples")), None),
        seconds=next(map(float, given("time")), None),
        threads=next(map(int, given("threads")), None),
    )
