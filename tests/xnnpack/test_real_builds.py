"""The adapter and the judge together must say of each build just what is known of it."""

import csv
from fnmatch import fnmatch
from pathlib import Path

import numpy as np
import pytest

import xnn_conform as xc
from xnn_conform.judge import Verdict

CASES = Path(__file__).parents[1] / "cases"

#: The vectors that meet a known fault.
FAULTY_VECTORS = {
    "2024": [
        *(f"{op}.{datatype}" for op in ("add", "subtract", "multiply", "divide") for datatype in ("bf16", "int32")),
        *(f"{op}.{t}" for op in ("concatenate", "even_split", "static_transpose") for t in ("bf16", "int32")),
        "argmax_pooling_2d.fp32*",
        "convolution_2d.fp*.qdint8_qcint8",
        "deconvolution_2d.fp32.qdint8_qcint8",
        "*convolution_2d.fp32.same_padding_stride_over_kernel",
        "fully_connected.fp32.dynamic_weights_transposed",  # Stale packed weights meet the bytes past the input.
        *(f"{op}_2d.fp32.channels_change" for op in ("max_pooling", "static_resize_bilinear", "unpooling")),
        "scaled_dot_product_attention.*.query_growth",
    ],
    "2026": ["fully_connected.fp32.qdint8_qcint4_odd", "static_constant_pad.int32"],
}


def table(name):
    with (CASES / name).open() as stream:
        return list(csv.DictReader(stream, delimiter="\t"))


def test_probing_tells_the_builds_apart(checker, year):
    assert checker.worker.identity["api"] == year


def test_vectors_raise_no_other_alarm_and_cover_what_the_build_has(checker, year):
    cases = {path.stem: xc.load_case(path) for path in sorted(CASES.glob("vectors/*.json"))}
    verdicts = {name: checker.check(case).verdict for name, case in cases.items()}
    failing = {name for name, verdict in verdicts.items() if verdict is Verdict.FAIL}
    assert failing == {name for name in verdicts if any(fnmatch(name, one) for one in FAULTY_VECTORS[year])}
    working = {f"{row['op']}.{row['datatype']}" for row in table("matrix.tsv") if row[f"xnnpack_{year}"] == "yes"}
    assert {name for name in working if verdicts[name] is not Verdict.PASS} == set()


def test_state_is_kept_or_unsupported(checker, year):
    graph = xc.Subgraph()
    total = graph.persistent("total", "fp32", [2])
    graph.output("y", graph.negate(graph.add(total, graph.input("x", "fp32", [2]), out=total)))
    case = xc.Case(graph, [xc.Step({"x": np.float32([1, 2])})] * 3)
    assert checker.check(case).verdict is (Verdict.PASS if year == "2024" else Verdict.UNSUPPORTED)


def test_input_output_values_are_updated_or_unsupported(checker, year):
    graph = xc.Subgraph()
    total = graph.input_output("total", "fp32", [2])
    graph.output("y", graph.negate(graph.add(total, graph.input("x", "fp32", [2]), out=total)))
    steps = [xc.Step({"x": np.float32([1] * size), "total": np.arange(size, dtype=np.float32)}) for size in (2, 5)]
    assert checker.check(xc.Case(graph, steps)).verdict is (Verdict.UNSUPPORTED if year == "2024" else Verdict.PASS)


def test_a_pad_does_not_depend_on_the_declared_rank(checker):
    graph = xc.Subgraph()
    x = graph.input("x", "fp32", [])
    graph.output("y", graph.static_constant_pad(x, pre_paddings=[1, 2], post_paddings=[0, 1], padding_value=7))
    assert checker.check(xc.Case(graph, [xc.Step({"x": np.ones((2, 3), np.float32)})])).verdict is Verdict.PASS


@pytest.mark.parametrize("threads", [1, 3])
def test_an_invalid_step_reaches_the_library_and_the_next_one_runs(checker, threads):
    graph = xc.Subgraph()
    graph.output("y", graph.add(graph.input("x", "fp32", [3]), graph.constant([1.0, 2.0, 3.0])))
    steps = [xc.Step({"x": np.ones(size, np.float32)}) for size in (2, 3)]
    refused, ran = checker.worker.run(xc.Case(graph, steps, threads=threads)).steps
    assert "xnn_reshape_runtime" in refused.message
    assert ran.outputs["y"].tolist() == [2, 3, 4]


@pytest.mark.parametrize(("axes", "declared"), [([1, 1], [3, 2]), ([1, -1], [3, 2]), ([1, -1], [3, 2, 1])])
def test_a_repeated_axis_runs_on_a_newer_build_and_is_no_fault_of_an_older_one(checker, year, axes, declared):
    graph = xc.Subgraph()
    graph.output("y", graph.static_mean(graph.input("x", "fp32", declared), reduction_axes=axes))
    case = xc.Case(graph, [xc.Step({"x": np.arange(600, dtype=np.float32).reshape(30, 20)})])
    assert checker.check(case).verdict is (Verdict.PASS if year == "2026" else Verdict.UNSUPPORTED)
