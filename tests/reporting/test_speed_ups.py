import re

import pytest

from xnn_conform.reporting import timings
from xnn_conform.reporting.baseline import Comparison, Kind
from xnn_conform.reporting.html import html_text
from xnn_conform.reporting.markdown import markdown_text
from xnn_conform.results import Results, Run, Timing

RUN = Run(backend="a", command="", tool_version="", started="", cpu="")


def layer(op, datatype, shape, ratio, **others):
    fields = {"workload": f"unary.{op}.{datatype}.{shape}", "invoke": 1.0, "peer": "b", "ratio": ratio}
    return Timing(backend="a", cell=(op, datatype), **fields | others)


def results_of(*timed):
    return Results(runs=[RUN], timings=list(timed))


def test_both_reports_show_the_slowest_layer_of_each_cell():
    results = results_of(
        layer("exp", "fp16", "small", 12.7), layer("abs", "fp32", "small", 3.0), layer("abs", "fp32", "large", 0.999)
    )
    markdown, page = markdown_text(results, None), html_text(results, None)
    assert "| operator | fp32 | fp16 |\n| --- | --- | --- |\n| abs | 0.99 |  |\n| exp |  | 12 |" in markdown
    assert re.findall(r'class="ratio (\w+)" title="(.*?)">(.*?)<', page) == [
        ("behind", "unary.abs.fp32.large", "0.99"),
        ("pass", "unary.exp.fp16.small", "12"),
    ]
    for text in (markdown, page):
        assert "median speed-up is 3x over 3 workloads, the tenth percentile 1.4x" in text
        assert "The worst is unary.abs.fp32.large (0.999x)" in text


def test_of_many_layers_only_the_slowest_are_listed_and_all_are_summed_up():
    network = Timing(backend="a", workload="model.net", invoke=1.0, peer="b", ratio=0.5)
    results = results_of(network, *(layer("abs", "fp32", number, float(number)) for number in range(101, 0, -1)))
    workloads, slowest, families = timings.all_tables(results)
    assert [row[0] for row in workloads.rows] == ["model.net"]
    assert [row[0] for row in slowest.rows] == [f"unary.abs.fp32.{number}" for number in range(1, 21)]
    assert [row[:3] + row[4:] for row in families.rows] == [
        ["model", "1", "0.50", "0.50", "0.50"],
        ["unary", "101", "51.00", "11.00", "1.00"],
        ["all", "102", "50.50", "10.10", "0.50"],
    ]


@pytest.mark.parametrize(("shapes", "exit_code"), [(((8,),), 1), (((80,),), 0)])
def test_a_layer_is_compared_with_a_baseline_only_at_the_same_size(shapes, exit_code):
    old = results_of(layer("abs", "fp32", "small", 1.0, shapes=((8,),)), layer("exp", "fp32", "small", 1.0))
    new = results_of(layer("abs", "fp32", "small", 1.0, shapes=shapes, invoke=10.0), old.timings[1])
    assert Comparison(new, old).exit_code == exit_code


def briefly(op, *times, threads=1):
    """Gives the brief timings of one layer on a backend, and on any that were timed beside it."""
    fields = {"workload": op, "cell": (op, "fp32"), "threads": threads, "is_brief": True}
    return [Timing(backend=name, invoke=time, **fields) for name, time in zip("ab", times, strict=False)]


@pytest.mark.parametrize(
    ("op", "times", "kind"),
    [
        ("fully_connected", (1.2, 1.0), None),
        ("fully_connected", (1.4, 1.0), Kind.UNCLEAR),
        ("fully_connected", (1.6, 1.0), Kind.SLOWER),
        ("fully_connected", (1.6, 1.2), Kind.UNCLEAR),
        ("fully_connected", (0.6, 1.0), Kind.FASTER),
        ("fully_connected", (2.0,), Kind.UNCLEAR),
        ("fully_connected", (2.5,), Kind.SLOWER),
        ("abs", (2.0, 1.0), Kind.UNCLEAR),
        ("abs", (2.5, 1.0), Kind.SLOWER),
    ],
)
def test_a_brief_timing_is_a_regression_if_neither_linking_nor_a_busy_machine_explains_it(op, times, kind):
    comparison = Comparison(results_of(*briefly(op, *times)), results_of(*briefly(op, 1.0, 1.0)))
    assert [change.kind for change in comparison.changes] == ([kind] if kind else [])
    assert comparison.exit_code == (kind is Kind.SLOWER)


def test_brief_timings_on_several_threads_are_said_not_to_be_compared():
    old, new = (briefly("abs", time, threads=2) for time in (1.0, 10.0))
    (change,) = Comparison(results_of(*briefly("abs", 1.0), *new), results_of(*briefly("abs", 1.0), *old)).changes
    assert (change.kind, change.what) == (Kind.UNCLEAR, "1 timing")
    with pytest.raises(ValueError, match="too brief to compare"):
        Comparison(results_of(*new), results_of(*old))


def test_a_workload_that_only_the_baseline_has_is_named():
    same = briefly("abs", 1.0)
    (change,) = Comparison(results_of(*same), results_of(*same, *briefly("exp", 1.0))).changes
    assert (change.kind, change.what) == (Kind.UNCLEAR, "exp")
