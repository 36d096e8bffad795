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
from ..findings.forms import simplicity
from ..output_folder import RESULTS
from .migrations import migrate, plan_from_command
from .schema import FORMAT, VERSION, Results

#: In characters. A longer case or program is stored once, with its form, and reports give only the path of its file.
LONGEST_COPIED = 40_000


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
    """Gives the fields of its first form, those that are derived, and its forms. Private numbers are left out."""
    forms = msgspec.to_builtins(finding.forms)
    for form in forms:
        del form["private_text"]
    first = {key: one for key, one in forms[0].items() if not isinstance(one, str) or len(one) <= LONGEST_COPIED}
    derived = {
        name: getattr(finding, name) for name in ("id", "title", "hits", "kind", "needs", "case", "program", "model")
    }
    return first | derived | {"class": finding.fault_class, "variants": forms}


def results_file(path: os.PathLike[str] | str) -> Path:
    """Gives the `results.json` of a folder of reports, or else the path itself."""
    return Path(path, RESULTS) if Path(path).is_dir() else Path(path)


def load_results(path: os.PathLike[str] | str) -> Results:
    """Reads a file of results of any version, or the one in a folder of reports."""
    path = results_file(path)
    document = read_json(path, FileKind.results, FORMAT, VERSION)
    try:
        migrate(document)
        results = conform(document | {"version": VERSION, "forms": []}, Results)
        findings = conform(document, _StoredFindings).findings
        results.forms = sorted((form for finding in findings for form in finding.variants), key=simplicity)
        for run in results.runs:
            if run.shard[1] > 1 and not run.plan:
                run.plan = plan_from_command(run.command)
    except ValueError as error:
        raise FileError(path, str(error)) from error
    return results
