"""Real builds are opt-in: name them in XNN_CONFORM_TEST_2026, XNN_CONFORM_TEST_2024 and its _LAUNCHER.

A build's faults depend on its kernels, so every machine holds them to the same ones.
"""

import os

import pytest

from xnn_conform.backends import Backend
from xnn_conform.findings.fault_list import listed_faults
from xnn_conform.isolation.starting import start_worker
from xnn_conform.triage.tester import Tester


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
    with start_worker(_backend("2024")) as worker:
        yield Tester(worker)


@pytest.fixture(scope="session")
def checker_2026():
    with start_worker(_backend("2026")) as worker:
        yield Tester(worker)


@pytest.fixture(scope="session")
def listed_cases():
    """By the name of each case on the list of faults and then by build, the processors on which it fails."""
    return {name: builds for fault in listed_faults().values() for name, builds in fault.cases.items()}


@pytest.fixture(params=["2024", "2026"])
def year(request):
    return request.param


@pytest.fixture
def checker(request, year):
    return request.getfixturevalue(f"checker_{year}")
