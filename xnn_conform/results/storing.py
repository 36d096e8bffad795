"""Writing and reading `results.json`.

The file lists the forms under the findings that they make up, for the programs that read it. Only the forms are read
back, and they are grouped afresh.
"""

import os
from pathlib import Path
from typing import Any

import msgspec

from ..core.file_kinds import FileKind
from ..core.files import FileError, conform, json_text, read_json
from ..findings import Finding, Form
from .migrations import MIGRATIONS, plan_from_command
from .schema import FORMAT, VERSION, Results


class _StoredFinding(msgspec.Struct):
    variants: list[Form]


class _StoredFindings(msgspec.Struct):
    findings: tuple[_StoredFinding, ...] = ()


def results_text(results: Results) -> str:
    document = msgspec.to_builtins(msgspec.structs.replace(results, forms=[]))
    del document["forms"]
    document["findings"] = list(map(_stored_finding, results.findings))
    for stored, tally in zip([*document["cells"], *document["suites"]], results.tallies, strict=True):
        stored["findings"] = sorted(finding.id for finding in results.findings_in(tally))
    return json_text(document)


def _stored_finding(finding: Finding) -> dict[str, Any]:
    forms = list(map(_stored_form, finding.forms))
    derived = {name: getattr(finding, name) for name in ("title", "hits", "kind", "needs", "case", "program")}
    return forms[0] | derived | {"class": finding.fault_class, "variants": forms}


def _stored_form(form: Form) -> dict[str, Any]:
    stored: dict[str, Any] = msgspec.to_builtins(form)
    del stored["private_text"]
    return stored


def load_results(path: os.PathLike[str] | str) -> Results:
    document = read_json(Path(path), FileKind.results, FORMAT, VERSION)
    try:
        for version in range(document["version"], VERSION):
            document = MIGRATIONS[version](document)
        results = conform(document | {"version": VERSION, "forms": []}, Results)
        results.forms = [form for finding in conform(document, _StoredFindings).findings for form in finding.variants]
        for run in results.runs:
            if run.shard[1] > 1 and not run.plan:
                run.plan = plan_from_command(run.command)
    except ValueError as error:
        raise FileError(path, str(error)) from error
    return results
