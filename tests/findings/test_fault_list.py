import pytest
from msgspec.structs import replace

import xnn_conform as xc
from fuzz.grouping_score import labelled_forms
from xnn_conform.core import Datatype, Rule, Status
from xnn_conform.findings import Effect, FaultClass
from xnn_conform.findings.causes import WIDER_FACTS, wider_names
from xnn_conform.findings.classes import class_of
from xnn_conform.findings.conditions import CONDITION_NAMES, Trait
from xnn_conform.findings.fault_list import FAULT_CASES, listed_faults, listed_like
from xnn_conform.ops import OPS
from xnn_conform.runtime import FaultKind


def forms_of(bug):
    return [one for one in labelled_forms() if one.bug == bug]


def ties(one, build="75db3c0"):
    """The listed faults that a labelled form is like, and that the build has."""
    return [fault.id for fault in listed_like(one.identity, one.clues) if "avx2" in fault.processors(build)]


def test_each_case_file_belongs_to_one_fault():
    names = [name for fault in listed_faults().values() for name in fault.cases]
    assert sorted(names) == sorted(path.stem for path in FAULT_CASES.iterdir())


def test_each_entry_agrees_with_its_cases():
    for fault in listed_faults().values():
        assert fault.id == next(iter(fault.cases))
        for name, builds in fault.cases.items():
            assert set() < builds.keys() <= {"2024", "2026", "75db3c0", "litert"}, name
            # A model may need a caveat, such as forced fp16, to make the calls that the first case makes without one.
            is_variant = name != fault.id and name in fault.model_cases
            mildest = max(fault.fault_class.rank, FaultClass.edge.rank if is_variant else 0)
            assert class_of(xc.load_case(FAULT_CASES / f"{name}.json"), None).rank <= mildest, name


def test_each_bug_of_the_later_builds_has_a_model_or_a_reason():
    for fault in listed_faults().values():
        is_later_bug = fault.fault_class == "bug" and bool(fault.processors("2026") or fault.processors("75db3c0"))
        assert bool(fault.no_model_because) == (is_later_bug and not fault.model_cases), fault.id


def test_a_fault_of_the_delegate_shows_only_in_litert():
    builds = {build for one in listed_faults().values() if one.in_delegate for on in one.cases.values() for build in on}
    assert builds == {"litert"}


def test_each_sign_has_only_names_that_a_form_can_have():
    ops = {name for op in OPS for name in wider_names(op)}
    kinds = (Effect, FaultKind, FaultClass, Rule, Status, Datatype, Trait, CONDITION_NAMES, WIDER_FACTS.values())
    facts = {name for kind in kinds for name in kind} | {"SIGFPE"}
    for fault in listed_faults().values():
        assert fault.signs, fault.id
        for sign in fault.signs:
            words = {fact for fact in sign.facts if fact.isidentifier()}  # The others are assertions.
            assert set(sign.ops) <= ops and words <= facts, fault.id


def test_each_labelled_form_of_a_listed_fault_is_like_that_fault():
    listed = (one for one in labelled_forms() if one.set != "tuning")
    assert {one.bug for one in listed if listed_faults()[one.bug] not in listed_like(one.identity, one.clues)} == set()


def test_few_forms_of_other_bugs_are_taken_for_listed_ones():
    others = [one for one in labelled_forms() if one.set == "tuning"]
    assert 0 < sum(bool(ties(one)) for one in others) <= len(others) / 8


@pytest.mark.parametrize("change", [{"ops": ("tanh",)}, {"fault_class": FaultClass.bug}, {"effect": Effect.memory}])
def test_a_form_that_differs_in_one_way_is_not_listed(change):
    one = forms_of("exp_large")[0]
    assert ties(one) == ["exp_large"]
    identity = one.identity.with_changes(kind=FaultKind.crash if "effect" in change else one.identity.kind, **change)
    assert ties(replace(one, identity=identity, clues=replace(one.clues, ops=identity.ops))) == []


def test_an_unused_output_of_argmax_pooling_is_recognized_as_a_refusal_too():
    """LiteRT's library may refuse to reshape the cleared value, where other builds crash."""
    one = forms_of("argmax_unused_output")[0]
    refusal = {"effect": Effect.wrong_status, "kind": FaultKind.wrong_status, "status": Status.out_of_memory}
    assert ties(replace(one, identity=one.identity.with_changes(**refusal))) == ["argmax_unused_output"]


def test_a_fault_of_batches_is_not_claimed_for_a_fault_of_columns():
    """XNNPACK had the second until commit d4ea4e0b1e, and both have one identity."""
    (columns,) = (one for one in forms_of("d4ea4e0b1e") if "batch_matrix_multiply" in one.clues.ops)
    assert ties(columns) == []
    assert ties(forms_of("dequantized_weights_batch_change")[0])[0] == "dequantized_weights_batch_change"
