"""Bringing the results of an earlier release up to today's format, as parsed JSON."""

import re
from typing import Any

import msgspec

from ..core import FLOATS, QUANTIZED
from ..core.files import conform
from ..findings import Clues, Effect, Form, Identity, Sighting
from ..findings.classes import class_of
from ..findings.identity import ANY_FLOAT, QUANTIZED_CODES, apparent_identity
from ..findings.version1 import StoredCause, noted_error
from ..graph.case_reader import parse_case
from ..runtime import FaultKind
from .plans import CasePlan

Document = dict[str, Any]

#: What the further forms of a finding of version 2 take from it.
_SHARED_KEYS = ("backend", "variant", "title", "known", "replay_options")
_GENERAL_NAMES = dict.fromkeys(map(str, FLOATS), ANY_FLOAT) | dict.fromkeys(map(str, QUANTIZED), QUANTIZED_CODES)


def migrate(document: Document) -> None:
    """Converts the findings in place, as only they have changed. What else is malformed is left for the schema."""
    findings = document.get("findings")
    for index, finding in enumerate(findings if isinstance(findings, list) else ()):
        try:
            if document["version"] <= 1:
                _from_version_1(finding)
            if document["version"] <= 2:
                _from_version_2(finding, [*document.get("cells", ()), *document.get("suites", ())])
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise ValueError(f"findings[{index}]: {error}") from error


def _from_version_1(finding: Document) -> None:
    """Version 1 had no title, and its cause had the symptom in a sentence."""
    symptom = conform(finding["cause"], StoredCause).as_symptom(parse_case(finding["case_text"]), finding.get("step"))
    finding["cause"] |= msgspec.to_builtins(symptom)
    finding["title"] = f"{finding['kind'].replace('_', ' ').capitalize()} in {', '.join(finding['ops'])}"
    if not finding.pop("repeats", True):  # It was seen once, and then not in three new processes.
        finding["intermittent"] = {"shown": 1, "tries": 4}


def _from_version_2(finding: Document, tallies: list[Document]) -> None:
    """Version 2 kept the details and the count of a finding's first form alone, and the cells listed the findings."""
    own = (one for one in tallies if finding["id"] in one.get("findings", ()) and "fail" in one.get("counts", ()))
    labels = sorted({tally.get("name") or f"{tally['op']}.{tally['datatype']}" for tally in own})
    shared = {key: finding[key] for key in _SHARED_KEYS if key in finding} | {"seen_in": labels}
    variants = finding.get("variants", [])  # A finding that began in version 1 has none.
    first = next((one for one in variants if one["case_text"] == finding["case_text"]), None)
    others = [one for one in variants if one is not first]
    first = first or {"identity": msgspec.to_builtins(_identity_from_cause(finding))}
    hits = max(finding.get("hits", 1) - len(others), 1)
    finding["variants"] = [finding | shared | _form_fields(first) | {"hits": hits}]
    for variant in others:
        case = msgspec.json.decode(variant["case_text"])  # It must open even if it is no valid case.
        ops = list(dict.fromkeys(node["op"] for node in case["nodes"]))
        fields = shared | _form_fields(variant) | {"ops": ops, "earlier_cases": len(case.get("earlier", ()))}
        finding["variants"].append(msgspec.to_builtins(conform(fields, Form).named()))


def _form_fields(variant: Document) -> Document:
    identity = conform(variant["identity"], Identity)
    clues = Clues(ops=identity.ops, datatypes=tuple(name for name in identity.datatypes if name != ANY_FLOAT))
    ran = [variant["suspect"]["function"]] if variant.get("suspect") else []
    return {key: given for key, given in variant.items() if given} | {"clues": msgspec.to_builtins(clues), "ran": ran}


def _identity_from_cause(finding: Document) -> Identity:
    """Gives the identity of a finding's case, as nearly as its cause tells what experiments would show."""
    cause, case, step = finding["cause"], parse_case(finding["case_text"]), finding.get("step")
    symptom = {key: given for key, given in cause.items() if key in Sighting.__struct_fields__}
    sighting = conform(symptom | {"error": noted_error(case, finding["summary"])}, Sighting)
    apparent = apparent_identity(case, sighting, FaultKind(finding["kind"]), class_of(case, step))
    ops = tuple(cause["ops"]) if len(cause.get("ops", ())) == len(apparent.ops) else apparent.ops
    needed = cause.get("datatypes", ())
    datatypes = {name if name in needed else _GENERAL_NAMES.get(name, name) for name in apparent.datatypes}
    conditions = {*apparent.conditions, *finding.get("needs", ())}
    if apparent.effect is Effect.unchecked:  # Its rule says what is wrong with the case.
        ops, datatypes = tuple(cause.get("ops", ())), set()
    return apparent.with_changes(ops=ops, datatypes=tuple(sorted(datatypes)), conditions=tuple(sorted(conditions)))


def plan_from_command(command: str) -> CasePlan:
    """Gives the plan of a shard that stored none, from the options by which releases up to c228865 told runs apart."""

    def given(option: str) -> tuple[str, ...]:
        return tuple(sorted(set(re.findall(rf"--{option} (\S+)", command))))

    return CasePlan(
        ops=given("op"),
        datatypes=given("datatype"),
        examples=next(map(int, given("examples")), None),
        seconds=next(map(float, given("time")), None),
        threads=next(map(int, given("threads")), None),
    )
