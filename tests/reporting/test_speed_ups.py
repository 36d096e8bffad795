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


@pytest.mark.parametrize(("invoke", "kinds"), [(2.0, []), (10.0, [Kind.UNCLEAR])])
def test_a_brief_timing_is_never_a_regression(invoke, kinds):
    old, new = (results_of(layer("abs", "fp32", "small", 1.0, invoke=time, is_brief=True)) for time in (1.0, invoke))
    comparison = Comparison(new, old)
    assert ([change.kind for change in comparison.changes], comparison.exit_code) == (kinds, 0)
