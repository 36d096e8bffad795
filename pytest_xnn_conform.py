"""xnn-conform's pytest plugin: the `xnn_conform` marker and the `xnn_conform_batch` fixture.

pytest loads this in every project. It lies outside the package, and imports it only once a test bears the marker
or there is a folder of earlier reports, so that other projects pay nothing for it.
"""

import contextlib
import re
from collections.abc import Generator, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from xnn_conform.gate import Batch, Collector, Testers
    from xnn_conform.output_folder import Claim

_MARKER, _FIXTURE = "xnn_conform", "xnn_conform_batch"
#: The attribute of a test report that carries a batch's results. xdist sends reports home, so no folder is shared.
_RESULTS = "xnn_conform_results"
#: Matches the id of every marked test, such as `test_it[add.fp32]`, and of few others.
_BATCH_ID = re.compile(r"\[.*(\w\.\w|graphs|invalid|known-failures)")


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("xnn-conform")
    group.addoption("--xnn-conform-out", default="xnn-conform-out", metavar="DIR", help="The folder for the reports.")
    group.addoption("--xnn-conform-seed", type=int, metavar="N", help="Replaces the seed of every gate.")
    group.addoption("--xnn-conform-examples", type=int, metavar="N", help="Replaces every gate's cases a cell.")
    group.addoption(
        "--xnn-conform-fail-on", action="append", metavar="CLASS", help="Replaces every gate's failing classes."
    )


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", f"{_MARKER}(**settings): runs the test once for each batch of a campaign")
    if not hasattr(config, "workerinput") and not config.option.collectonly:
        config.pluginmanager.register(_Controller(config.invocation_params.dir, config.option.xnn_conform_out))


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    marker = metafunc.definition.get_closest_marker(_MARKER)
    if marker is None and _FIXTURE not in metafunc.fixturenames:
        return
    name, option = metafunc.definition.nodeid, metafunc.config.option
    if marker is None or marker.args or _FIXTURE not in metafunc.fixturenames:
        pytest.fail(f"{name} needs both the marker {_MARKER}(name=value, ...) and the fixture {_FIXTURE}", False)
    from xnn_conform import FileError
    from xnn_conform.gate import Gate

    overrides = {key: getattr(option, f"xnn_conform_{key}") for key in ("seed", "examples", "fail_on")}
    settings = {**marker.kwargs, **{key: given for key, given in overrides.items() if given is not None}}
    try:
        gate = Gate(name, settings, metafunc.definition.path.parent)
    except (ValueError, FileError) as error:
        raise pytest.fail.Exception(f"{name}: {error}", pytrace=False) from None
    metafunc.parametrize(_FIXTURE, [pytest.param((gate, label), id=label) for label in gate.labels], indirect=True)


@pytest.fixture(scope="session")
def _xnn_conform_testers() -> Iterator["Testers"]:
    from xnn_conform.gate import Testers

    with Testers() as testers:
        yield testers


@pytest.fixture
def xnn_conform_batch(request: pytest.FixtureRequest, _xnn_conform_testers: "Testers") -> "Batch":
    """One cell, or one batch of a suite, of the campaign that the marker describes. Call its `check()`."""
    from xnn_conform.gate import Batch

    gate, label = request.param
    return Batch(gate, label, _xnn_conform_testers, Path(request.config.option.xnn_conform_out))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, None, None]:
    yield
    batch = _batch_of(item)
    if batch and not batch.checked:
        pytest.fail(f"This test judged nothing: it must call {_FIXTURE}.check().", pytrace=False)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    batch = _batch_of(item)
    if batch and batch.encoded_results and report.when == "call":
        setattr(report, _RESULTS, batch.encoded_results)
    return report


def _batch_of(item: pytest.Item) -> "Batch | None":
    return (getattr(item, "funcargs", None) or {}).get(_FIXTURE)


class _Controller:
    """Writes the reports, in the one process that hears of every test."""

    def __init__(self, start: Path, out: str) -> None:
        self.folder = start / out  # Tests may change the working folder.
        self.collector: Collector | None = None
        self.summary = ""
        self.claim: Claim | None = None
        #: Whether a marked test was met, or may have been among those that could not be collected.
        self.has_gate = False

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionstart(self) -> None:
        """Takes the earlier reports away before collecting, which can take long. They return if no test is marked."""
        if self.folder.is_dir():
            with contextlib.suppress(pytest.exit.Exception):  # Only a marked test needs the folder.
                self.claim_folder()

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        self.has_gate |= report.failed

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> None:
        if any(item.get_closest_marker(_MARKER) for item in session.items):
            self.has_gate = True
            self.claim_folder()
        elif session.items:
            self.give_back_folder()

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self, ids: Sequence[str]) -> None:
        """Gives the folder back if no id looks like a marked test's. Under xdist, this process hears only the ids."""
        if not any(map(_BATCH_ID.search, ids)):
            self.give_back_folder()

    def claim_folder(self) -> None:
        from xnn_conform.destinations import DestinationError
        from xnn_conform.output_folder import Claim

        try:
            self.claim = self.claim or Claim(self.folder)
        except DestinationError as error:
            pytest.exit(str(error), pytest.ExitCode.INTERRUPTED)

    def give_back_folder(self) -> None:
        if self.claim and not self.has_gate:
            self.claim.put_back()
            self.claim.release()
            self.claim = None

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if _MARKER in report.keywords and _BATCH_ID.search(report.nodeid):
            self.has_gate = True
            self.claim_folder()
        if encoded := getattr(report, _RESULTS, None):
            from xnn_conform.gate import Collector

            self.collector = self.collector or Collector(self.folder)
            self.collector.receive(encoded)

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if self.collector:
            self.summary, sound = self.collector.finish()
            if not sound and session.exitstatus == pytest.ExitCode.OK:
                session.exitstatus = pytest.ExitCode.TESTS_FAILED
        if session.exitstatus != pytest.ExitCode.INTERRUPTED:
            self.give_back_folder()
        if self.claim:
            self.claim.release()

    def pytest_terminal_summary(self, terminalreporter: "pytest.TerminalReporter") -> None:
        if self.summary:
            terminalreporter.section("xnn-conform")
            terminalreporter.line(self.summary)
