"""xnn-conform's pytest plugin: the `xnn_conform` marker and the `xnn_conform_batch` fixture.

pytest loads this in every project. It lies outside the package, and imports it only once a test bears the marker,
so that other projects pay nothing for it.
"""

from collections.abc import Generator, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from xnn_conform.gate import Batch, Collector, Testers

_MARKER, _FIXTURE = "xnn_conform", "xnn_conform_batch"
#: The attribute of a test report that carries a batch's results. xdist sends reports home, so no folder is shared.
_PARCEL = "xnn_conform_parcel"


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("xnn-conform")
    group.addoption("--xnn-conform-out", default="xnn-conform-out", metavar="DIR", help="The folder for the reports.")
    group.addoption("--xnn-conform-seed", type=int, metavar="N", help="Replaces the seed of every gate.")
    group.addoption("--xnn-conform-examples", type=int, metavar="N", help="Replaces every gate's cases a cell.")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", f"{_MARKER}(**settings): runs the test once for each batch of a campaign")
    if not hasattr(config, "workerinput"):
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

    overrides = {"seed": option.xnn_conform_seed, "examples": option.xnn_conform_examples}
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
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    batch = (getattr(item, "funcargs", None) or {}).get(_FIXTURE)
    if batch and batch.parcel and report.when == "call":
        setattr(report, _PARCEL, batch.parcel)
    return report


class _Controller:
    """Writes the reports, in the one process that hears of every test."""

    def __init__(self, start: Path, out: str) -> None:
        self.folder = start / out  # Tests may change the working folder.
        self.collector: Collector | None = None
        self.summary = ""

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if parcel := getattr(report, _PARCEL, None):
            from xnn_conform.gate import Collector

            self.collector = self.collector or Collector(self.folder)
            self.collector.receive(parcel)

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if self.collector:
            self.summary, sound = self.collector.finish()
            if not sound and session.exitstatus == pytest.ExitCode.OK:
                session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def pytest_terminal_summary(self, terminalreporter: "pytest.TerminalReporter") -> None:
        if self.summary:
            terminalreporter.section("xnn-conform")
            terminalreporter.line(self.summary)
