"""Real builds are opt-in: name them in XNN_CONFORM_TEST_2026, XNN_CONFORM_TEST_2024 and its _LAUNCHER.

A build's faults depend on its kernels, so every machine holds them to the same ones.
"""

import os
import re
from pathlib import Path

import pytest

from xnn_conform.backends import Backend
from xnn_conform.isolation.worker import Worker
from xnn_conform.triage.checking import Checker


def _backend(year):
    variable = f"XNN_CONFORM_TEST_{year}"
    if not os.environ.get(variable):
        pytest.skip(f"{variable} is not set")
    return Backend("xnnpack", os.environ[variable], os.environ.get(f"{variable}_LAUNCHER"), isa="avx2")


@pytest.fixture(scope="session")
def library():
    """A build that this process can load."""
    return _backend("2026").library


@pytest.fixture(scope="session")
def checker_2024():
    with Worker(_backend("2024")) as worker:
        yield Checker(worker)


@pytest.fixture(scope="session")
def checker_2026():
    with Worker(_backend("2026")) as worker:
        yield Checker(worker)


@pytest.fixture(scope="session")
def processor_faults():
    """The documented faults that need certain processors: each one's case file, and the names of those."""
    docs = Path(__file__).parents[2] / "docs"
    rows = re.findall(r"^\|.*\|(.*)\|(.*)\| \[\w+\]\((.*)\) \|$", (docs / "xnnpack-faults.md").read_text(), re.M)
    return {docs / path: set(re.findall(r"\w+", x86 + arm)) for x86, arm, path in rows}


@pytest.fixture(params=["2024", "2026"])
def year(request):
    return request.param


@pytest.fixture
def checker(request, year):
    return request.getfixturevalue(f"checker_{year}")
