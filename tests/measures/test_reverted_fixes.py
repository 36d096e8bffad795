"""The list of reverted fixes keeps to its rule, and a finding counts only for the fixes that it shows."""

from types import SimpleNamespace

import pytest

from fuzz.reverted_fixes import HALVES, WITNESSES, fixes_of, fixes_shown, summary
from xnn_conform.graph import load_case
from xnn_conform.judge import Fault
from xnn_conform.runtime import FaultKind

WRONG, SHAPE, CRASH = FaultKind.wrong_result, FaultKind.wrong_shape, FaultKind.overrun


def library(*kinds):
    """Fails in these ways in turn, and then in the last one. None passes."""
    left = list(kinds)

    def examine(expectation):
        kind = left.pop(0) if len(left) > 1 else left[0]
        return SimpleNamespace(judgement=SimpleNamespace(fault=kind and Fault(kind=kind, summary="", step=0)))

    return SimpleNamespace(examine=examine, expect=lambda case: None)


def test_the_halves_alternate_in_the_order_of_the_hashes():
    ordered = sorted({*fixes_of("tuning"), *fixes_of("held_out")})
    assert (fixes_of("tuning"), fixes_of("held_out")) == (ordered[0::2], ordered[1::2])


@pytest.mark.parametrize("half", HALVES)
def test_each_fix_has_a_witness(half):
    paths = sorted((WITNESSES / half).iterdir())
    assert [path.stem for path in paths] == fixes_of(half)
    assert all(load_case(path).steps for path in paths)


@pytest.mark.parametrize(
    ("unreverted", "shown"),
    [([None], {"wrong", "shape"}), ([WRONG], {"shape"}), ([None, None, WRONG, None], {"shape"}), ([CRASH], set())],
)
def test_a_case_counts_only_where_the_revert_changes_how_it_fails(unreverted, shown):
    reverts = {"passes": library(None), "wrong": library(WRONG), "shape": library(SHAPE)}
    assert fixes_shown(None, library(*unreverted), reverts) == shown


def test_the_summary_counts_misses_repeats_and_shared_findings():
    assert summary("abc", {"one": {"a"}, "two": {"a", "b"}, "other": set()}) == [
        "a 2 one two",
        "b 1 two",
        "c missed",
        "two is shared by a b",
        "Found 2 of 3 fixes, 67%.",
        "Findings for each: mean 1.50, median 1.5. Shared findings: 1.",
        "Findings that count for no fix: 1 of 3.",
    ]
