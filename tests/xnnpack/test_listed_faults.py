"""The list of faults against the real builds, and what must not be called a bug."""

from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

import xnn_conform as xc
from xnn_conform.backends import Backend
from xnn_conform.findings import Blame
from xnn_conform.findings.fault_list import FAULT_CASES, listed_faults
from xnn_conform.isolation.starting import start_worker
from xnn_conform.judge import Verdict
from xnn_conform.results import load_results
from xnn_conform.triage.tester import Tester
from xnn_conform.triage.triage import Triage, class_by_experiment, investigate

VERDICTS = Path(__file__).parents[1] / "cases/verdicts"

#: XNNPACK's header or tests allow what it does with these, or the graph is valid and it runs it.
NO_FAULTS = [
    "invalid_slice_open_offset",  # xnnpack.h:2250
    "split_dim_no_splits",  # xnnpack.h:1462
    "forced_fp16_requantize",  # xnnpack.h:51
    "fully_connected_float_qcint8_bias",  # test/subgraph/fully-connected.cc:538
    "pack_lh",  # It is not public.
    "slice_no_axes",  # The caller breaks xnnpack.h:2244, and nothing crashes.
    "fc_qcint8_with_qint32_bias",
    "bmm_qdint8_converted_qint8_b",
]
#: The delegate hands these models on, and XNNPACK declines them as direct calls too. That blames neither.
DECLINED_BY_XNNPACK = ("empty_image_refused", "far_apart_scales_refused", "matmul_empty_batch_refused")
#: These do not come from the list, so that a change to a rule and to the list together is still noticed.
CLASSES = {
    "square_root_large": "edge",  # test/unary-ops.h:458
    "convert_scale_ratio": "edge",  # src/microparams-init.c:1256
    "leaky_relu_steep_slope": "edge",  # src/microparams-init.c:708
    "static_max_requantize": "edge",  # src/operators/reduce-nd.c:524
    "convolution_rank_3": "hardening",  # xnnpack.h:655
    "qdint8_convolution_no_channels": "hardening",  # xnnpack.h:655
    "folded_transpose_unchecked": "hardening",  # xnnpack.h:2297
    "average_of_only_padding": "edge",  # test/subgraph/stencil.h:102
    "global_pooling_rank_change": "edge",  # xnnpack.h:859
    "broadcast_dropped": "bug",
    "copy_used_twice": "bug",
    "three_clamps": "bug",
    "zero_product_loses_shape": "bug",
    "fp16_sum_times_scalar": "bug",
    "pad_after_fp16_fallback": "bug",
    "dequantized_weights_batch_change": "bug",
    "qcint4_21_channels": "bug",
}
MODEL_CASES = {name: fault for fault in listed_faults().values() for name in fault.model_cases}


@pytest.fixture(scope="module")
def litert():
    pytest.importorskip("ai_edge_litert")
    from xnn_conform.triage.tflite import TfliteTester

    processor = Path("/proc/cpuinfo")
    extensions = processor.read_text().split() if processor.exists() else []
    if "avx2" not in extensions or "avx512f" in extensions:
        pytest.skip("the cases are listed for the kernels for AVX2, and LiteRT cannot be held to those")
    with closing(TfliteTester(start_worker(Backend("litert")))) as tester:
        yield tester


def listed_case(name):
    return xc.load_case(FAULT_CASES / f"{name}.json")


def class_on(checker, case):
    """As `replay --fail-on` finds it. None if the case does not fail."""
    fault = checker.check(case).fault
    return fault and class_by_experiment(checker, case, fault)


def form_of(checker, case):
    return investigate(checker, case, checker.check(case).fault)


@pytest.mark.parametrize("name", NO_FAULTS)
def test_what_xnnpack_allows_is_no_fault(checker_2026, name):
    assert checker_2026.check(xc.load_case(VERDICTS / f"{name}.json")).fault is None


@pytest.mark.parametrize("name", NO_FAULTS)
def test_what_xnnpack_allows_is_no_bug_of_the_older_build(checker_2024, name):
    assert class_on(checker_2024, xc.load_case(VERDICTS / f"{name}.json")) != "bug"


@pytest.mark.parametrize(("name", "expected"), CLASSES.items())
def test_only_what_a_valid_caller_meets_is_a_bug(checker_2026, name, expected):
    assert class_on(checker_2026, listed_case(name)) == expected


@pytest.mark.parametrize("isa", ["sse2", "sse41", "avx", "avx2"])
def test_each_case_fails_where_it_is_listed_and_nowhere_else(checker, year, isa, listed_cases):
    # Whether a result is consistent depends on which other sets the processor has to compare with.
    names = {name for name in listed_cases if "inconsistent" not in name}
    with start_worker(replace(checker.backend, isa=isa)) as worker:
        failing = {name for name in names if Tester(worker).check(listed_case(name)).fault}
    assert failing == {name for name in names if isa in listed_cases[name].get(year, ())}


def test_each_fault_has_its_listed_class(checker_2026):
    shown = [fault for fault in listed_faults().values() if "avx2" in fault.cases[fault.id].get("2026", ())]
    classes = {fault.id: class_on(checker_2026, listed_case(fault.id)) for fault in shown}
    assert classes == {fault.id: fault.fault_class for fault in shown}


@pytest.mark.parametrize("name", ["broadcast_dropped", "three_clamps", "pad_after_fp16_fallback", "exp_large"])
def test_a_listed_fault_is_recognized_and_not_excused(checker_2026, name):
    form = form_of(checker_2026, listed_case(name))
    assert (form.listed, form.known) == (name, None)


def test_a_fault_is_not_claimed_on_a_build_where_its_own_case_passes(checker_2024, checker_2026):
    form = form_of(checker_2024, listed_case("disjoint_clamps"))
    assert form.listed == "disjoint_clamps"
    assert Triage(checker_2026).listed_fault(form) is None


@pytest.mark.parametrize("name", MODEL_CASES)
def test_a_listed_model_fails_in_litert_only_with_the_delegate(litert, name):
    from xnn_conform.litert.runtime import WITHOUT_DELEGATE

    case = listed_case(name)
    fault = litert.check(case).fault
    assert fault
    assert litert.check(replace(case, entry_points=case.entry_points | {WITHOUT_DELEGATE})).verdict is Verdict.PASS
    blame, in_delegate = litert.blame(case, fault), MODEL_CASES[name].in_delegate
    assert blame in (None, Blame.delegate if in_delegate else Blame.xnnpack)
    assert (blame is Blame.delegate) == (in_delegate and name not in DECLINED_BY_XNNPACK)


@pytest.mark.slow
@pytest.mark.parametrize("name", MODEL_CASES)
def test_a_listed_model_is_recognized_in_litert(litert, name):
    assert form_of(litert, listed_case(name)).listed == MODEL_CASES[name].id


def test_no_case_fails_in_litert_if_its_bug_is_said_to_have_no_model(litert):
    names = [name for fault in listed_faults().values() if fault.no_model_because for name in fault.cases]
    assert [name for name in names if litert.check(listed_case(name)).fault] == []


def test_a_split_run_gives_the_findings_of_the_whole(command, tmp_path, checker_2026):
    ops = [word for op in ("static_broadcast", "clamp", "max_pooling_2d", "copy", "add") for word in ("--op", op)]
    run = ("run", "--library", checker_2026.backend.library, "--seed", 3, "--examples", 40, "--datatype", "qint8", *ops)
    command(*run, "--out", "whole")
    for shard in "312":
        command(*run, "--shard", f"{shard}/3", "--out", shard)
    command("report", *"312", "--out", "merged")
    whole, merged = (load_results(tmp_path / name / "results.json").findings for name in ("whole", "merged"))
    assert merged == whole and len(whole) > 2
