"""Realistic kernel bugs: each turns a default run red, and no other's known-failure file excuses it."""

from collections import defaultdict

import pytest

from fuzz.planted import bugs as planted
from xnn_conform.findings.known import load_known, write_known
from xnn_conform.graph.case_reader import parse_case
from xnn_conform.scheduling.tasks import Task
from xnn_conform.triage.repetition import Failure

BUGS = defaultdict(list)
for bug in planted.Clean.__subclasses__():
    if bug.__module__ == planted.__name__ and bug is not planted.Race:  # No seed decides when that one shows.
        BUGS[bug.op].append(bug)


@pytest.mark.slow
@pytest.mark.parametrize("op", BUGS)
def test_each_bug_is_red_until_its_own_file_lists_it(op, run, triage, tmp_path):
    cases, known = {}, {}
    for bug in BUGS[op]:
        name, datatype = bug.__name__, (bug.datatypes or [planted.T.fp32])[0]
        results = run(name, Task((op, datatype), seed=0, examples=25))
        assert results.exit_code == 1, name
        cases[name] = parse_case(results.findings[0].case_text)
        write_known(tmp_path / f"{name}.toml", results.forms)
        known[name] = load_known(tmp_path / f"{name}.toml")
    for name in cases if len(cases) > 1 else ():
        for listed in known:
            backend = triage(name, known[listed])
            form = backend.form_of(Failure(cases[name], backend.tester.check(cases[name]).fault))
            assert (form.known is not None) == (name == listed), (name, listed)
