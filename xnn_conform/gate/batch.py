"""Running one batch, wherever pytest has sent it."""

from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import pytest

from ..core.files import FileError, json_text
from ..isolation.errors import WorkerError
from ..judge import Verdict
from ..reporting.terminal import finding_text
from ..reporting.wording import notices, why_tolerated
from ..results import Results, describe_run, merge
from ..scheduling.batch import CampaignState, run_task
from ..scheduling.probing import scope_of
from ..strategies import Scope
from ..triage.replays import review_known
from ..triage.starting import start_tester
from ..triage.triage import Triage
from .collector import BatchResults
from .settings import KNOWN_FAILURES, Gate


class Testers(ExitStack):
    """The backends that this process has started, and what probing them showed."""

    def __init__(self) -> None:
        super().__init__()
        self._triages: dict[Gate, Triage | WorkerError] = {}
        self._scopes: dict[tuple[Gate, bool], Scope] = {}

    def run(self, gate: Gate, label: str) -> Results:
        triage = self._triage(gate)
        run = describe_run(gate.backend.name, triage.tester.identity, gate.command)
        run.seed, run.named = gate.seed, gate.named
        try:
            if label == KNOWN_FAILURES:
                return merge([Results(runs=[run]), *(review_known(triage, entry) for entry in gate.known)])
            task = gate.tasks[label]
            is_suite = isinstance(task.target, str)
            if (gate, is_suite) not in self._scopes:  # Probing every cell is slow, and only the suites need it.
                cells = gate.cells if is_suite else ()
                self._scopes[gate, is_suite] = scope_of(triage.tester, cells, gate.seed, task.examples, task.source)
            scope = self._scopes[gate, is_suite]
            if is_suite and not scope.cells:
                return Results(runs=[run])
            task = replace(task, scope=scope if is_suite else Scope(avoid=scope.avoid))
            done = run_task(triage, task, CampaignState(threads=gate.backend.threads))
        except BaseException:
            # The worker is dead or, after a time-out, still busy. The next batch gets a new one.
            triage.tester.close()
            del self._triages[gate]
            raise
        run.partial = done.partial
        return merge([Results(runs=[run]), done.results])

    def _triage(self, gate: Gate) -> Triage:
        if gate not in self._triages:
            try:
                self._triages[gate] = Triage(self.enter_context(start_tester(gate.backend)), gate.known)
            except WorkerError as error:
                self._triages[gate] = error  # Trying again for each of 500 batches would take minutes.
        triage = self._triages[gate]
        if isinstance(triage, WorkerError):
            raise WorkerError(str(triage))
        return triage


class Batch:
    def __init__(self, gate: Gate, label: str, testers: Testers, out: Path) -> None:
        self._gate, self._label, self._testers, self._out = gate, label, testers, out
        #: What goes to the controller, once the batch has run.
        self.encoded_results = ""
        self.checked = False

    def check(self) -> None:
        """Fails on a new finding, xfails on a known one, and skips what the backend lacks."""
        __tracebackhide__ = True
        self.checked = True
        try:
            results = self._testers.run(self._gate, self._label)
        except (WorkerError, FileError) as error:
            raise pytest.fail.Exception(str(error), pytrace=False) from None
        results.fail_on = self._gate.fail_on
        self.encoded_results = json_text(BatchResults(self._gate.name, self._label, len(self._gate.labels), results))
        if results.failing_findings:
            pytest.fail("\n\n".join(finding_text(one, self._out) for one in results.failing_findings), pytrace=False)
        if results.unexplained:
            pytest.fail(" ".join(notices(results)), pytrace=False)
        if results.findings:
            pytest.xfail(" ".join(map(why_tolerated, results.findings)))
        if self._label != KNOWN_FAILURES and not results.tallies:
            pytest.skip("unsupported: the backend runs none of the selected cells")
        for tally in results.tallies:
            if tally.verdict in (Verdict.UNSUPPORTED, Verdict.INCONCLUSIVE):
                pytest.skip(f"{tally.verdict}: {tally.reason}")
