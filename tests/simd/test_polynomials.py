"""The kernels' polynomials are those that tools/polynomials.py fits, or as good."""

import runpy
from pathlib import Path

import pytest

TOOL = runpy.run_path(str(Path(__file__).parents[2] / "tools/polynomials.py"))
PRESENT = TOOL["in_headers"]()


def test_every_polynomial_of_the_kernels_has_a_fit():
    assert PRESENT.keys() == TOOL["PROBLEMS"].keys()
    uses = sum(header.read_text().count("POLYNOMIAL(") for header in TOOL["HEADERS"].glob("*.h"))
    assert sum(map(len, PRESENT.values())) == uses - 1  # One is the macro's definition.


@pytest.mark.parametrize("name", TOOL["PROBLEMS"])
def test_a_new_fit_is_as_accurate_as_the_kernels(name):
    problem = TOOL["PROBLEMS"][name]
    fitted = TOOL["error_of"](problem, TOOL["fit"](problem, *map(len, PRESENT[name])))
    present = TOOL["error_of"](problem, PRESENT[name])
    assert fitted <= 1.02 * present
    assert present <= 1.05 * fitted + 1  # One rounding in fp32 is worth up to 1.
