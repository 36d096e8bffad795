import json
import math
from types import SimpleNamespace

import msgspec
import numpy as np
import pytest

import xnn_conform as xc
from xnn_conform.findings import Variant
from xnn_conform.findings.classes import class_of
from xnn_conform.findings.fault_list import FAULT_CASES, known_forms, listed_faults, with_listed_fault
from xnn_conform.graph import case_text
from xnn_conform.graph.case_reader import case_from
from xnn_conform.runtime import FaultKind
from xnn_conform.triage import fault_list

FORM = next(form for form in known_forms() if form.fault == "exp_large")
IDENTITY, CASE_TEXT = FORM.identity, json.dumps(FORM.case)


class Finding(msgspec.Struct):
    variants: list


def match(identity=IDENTITY, kind=FaultKind.wrong_result, backend="xnnpack", profile=xc.XNNPACK, text=CASE_TEXT):
    """What a finding is said to be, on a backend where every case fails with this kind of fault."""
    fault = kind and SimpleNamespace(kind=kind, error=identity.error or math.inf, incident=None, rule=None)
    checker = SimpleNamespace(
        backend=SimpleNamespace(name=backend),
        worker=SimpleNamespace(profile=profile),
        examine=lambda case, patient: (None, SimpleNamespace(fault=fault)),
    )
    return with_listed_fault(checker, Finding([Variant(identity, "", text)])).variants[0].listed


def test_each_case_file_belongs_to_one_fault():
    names = [name for fault in listed_faults().values() for name in fault.cases]
    assert sorted(names) == sorted(path.stem for path in FAULT_CASES.iterdir())


def test_each_entry_agrees_with_its_cases():
    for fault in listed_faults().values():
        assert fault.id == next(iter(fault.cases))
        for name, builds in fault.cases.items():
            assert set() < builds.keys() <= {"2024", "2026", "75db3c0"}, name
            assert class_of(xc.load_case(FAULT_CASES / f"{name}.json"), None).rank <= fault.fault_class.rank, name


def test_each_form_is_a_case_of_a_listed_fault_and_has_its_class():
    for form in known_forms():
        form.identity.check_names()
        case_class = class_of(case_from(form.case), None)
        assert case_class is form.identity.fault_class is listed_faults()[form.fault].fault_class, form.fault


def test_a_finding_with_a_listed_identity_is_recognized():
    assert match() == "exp_large"


@pytest.mark.parametrize(
    "change", [{"ops": ("tanh",)}, {"datatypes": ("int32",)}, {"conditions": ("threads",)}, {"error": 1e-5}]
)
def test_a_finding_that_differs_in_one_way_is_not(change):
    assert match(IDENTITY.with_changes(**change)) is None


@pytest.mark.parametrize(("shape", "is_listed"), [((2, 1, 1), True), ((1, 3, 1, 1), True), ((1, 1, 2), False)])
def test_a_fault_of_batches_is_not_claimed_for_a_fault_of_columns(shape, is_listed):
    """XNNPACK had the second until commit d4ea4e0b1e, and both have one identity."""
    form = next(form for form in known_forms() if form.fault == "dequantized_weights_batch_change")
    case = case_from(form.case)
    case.steps[-1] = xc.Step(case.steps[-1].inputs | {"x1": np.ones(shape, np.int8)})
    assert match(form.identity, text=case_text(case)) == (form.fault if is_listed else None)


@pytest.mark.parametrize("kind", [None, FaultKind.hang])
def test_the_listed_case_must_still_fail_in_its_own_way(kind):
    assert match(kind=kind) is None


def test_another_implementation_has_none_of_these_faults():
    assert match(backend="simd") is None
    assert match(profile=xc.PORTABLE) is None


def test_an_identity_that_two_faults_share_names_neither(monkeypatch):
    monkeypatch.setattr(fault_list, "known_forms", lambda: [FORM, msgspec.structs.replace(FORM, fault="twin")])
    assert match() is None
