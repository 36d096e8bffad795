"""Bringing the results of an earlier release up to today's format, as parsed JSON."""

import re
from collections.abc import Callable
from typing import Any

import msgspec

from ..core.files import conform
from ..findings import Clues, Form, Identity
from ..findings.version1 import StoredCause
from ..graph.case_reader import parse_case
from ..runtime import FaultKind
from .plans import CasePlan

Document = dict[str, Any]


def _in_each_finding(migrate: Callable[[Document, Document], None]) -> Callable[[Document], Document]:
    """Only findings have changed. The migration raises ValueError, or leaves what is malformed for the schema."""

    def migration(document: Document) -> Document:
        findings = document.get("findings")
        for index, finding in enumerate(findings if isinstance(findings, list) else ()):
            try:
                migrate(finding, document)
            except (ValueError, LookupError, TypeError, AttributeError) as error:
                raise ValueError(f"findings[{index}]: {error}") from error
        return document

    return migration


@_in_each_finding
def _from_version_1(finding: Document, _document: Document) -> None:
    """Version 1 had no title, and a cause in place of identities."""
    stored, kind = conform(finding["cause"], StoredCause), FaultKind(finding["kind"])
    identity = stored.identity(parse_case(finding["case_text"]), finding.get("step"), kind, finding["summary"])
    finding["title"] = f"{kind.replace('_', ' ').capitalize()} in {', '.join(finding['ops'])}"
    finding["variants"] = [{"identity": msgspec.to_builtins(identity), "case_text": finding["case_text"]}]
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


@_in_each_finding
def _from_version_2(finding: Document, document: Document) -> None:
    """Version 2 kept the details and the count of a finding's first form alone, and the cells listed the findings."""
    tallies = [*document.get("cells", ()), *document.get("suites", ())]
    failing = (
        one for one in tallies if one.get("variant") == finding.get("variant") and "fail" in one.get("counts", ())
    )
    own = (one for one in failing if finding["id"] in one.get("findings", ()))
    labels = sorted({tally.get("name") or f"{tally['op']}.{tally['datatype']}" for tally in own})
    shared = {key: finding[key] for key in ("backend", "variant", "known", "replay_options") if key in finding}
    variants = finding.get("variants") or [_from_cause(finding)]
    first = next((one for one in variants if one["case_text"] == finding["case_text"]), variants[0])
    forms = []
    for variant in variants:
        identity = conform(variant["identity"], Identity)
        clues = Clues(ops=identity.ops, datatypes=tuple(name for name in identity.datatypes if name != "any float"))
        form = shared | {"title": finding["title"], "summary": finding["summary"], "seen_in": labels}
        form |= {key: given for key, given in variant.items() if given} | {"clues": msgspec.to_builtins(clues)}
        form["ran"] = [variant["suspect"]["function"]] if variant.get("suspect") else []
        if variant is first:
            forms.append(finding | form | {"hits": max(finding.get("hits", 1) - len(variants) + 1, 1)})
        else:
            form["ops"] = parse_case(variant["case_text"]).ops
            forms.append(msgspec.to_builtins(conform(form, Form).named()))
    finding["variants"] = forms


def _from_cause(finding: Document) -> Document:
    """Gives the one form of a finding that version 2 had itself taken over from version 1."""
    cause = finding["cause"]
    named = {"kind": finding["kind"], "class": finding["class"]}
    conditions = [name for name in cause.get("conditions", ()) if name not in ("many_nodes", "in_create")]
    return {"identity": cause | named | {"conditions": conditions}, "case_text": finding["case_text"]}


#: By the version that each reads.
MIGRATIONS = {1: _from_version_1, 2: _from_version_2}
