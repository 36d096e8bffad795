from itertools import combinations
from pathlib import Path

import pytest

from xnn_conform import Case, Subgraph, load_case
from xnn_conform.findings import BadOutput
from xnn_conform.findings.fault_list import FAULT_CASES
from xnn_conform.reporting.drawing import draw
from xnn_conform.reporting.error_map import ErrorMap, error_map
from xnn_conform.reporting.reach import pairs_by_family, traits_by_group
from xnn_conform.reporting.speed import speed_summary, speed_tables


def test_every_node_and_operand_is_drawn_without_overlap():
    cases = Path(__file__).parents[1] / "cases"
    paths = sorted([*FAULT_CASES.glob("*.json"), *cases.glob("vectors/*.json")])[::5]
    assert paths
    for case in map(load_case, paths):
        drawing, nodes = draw(case, None, None), case.subgraph.nodes
        assert [box.lines[0] for box in drawing.boxes if box.kind == "operator"] == [node.op for node in nodes]
        assert len(drawing.edges) == sum(len(node.inputs) + len(node.outputs) for node in nodes)
        for box in drawing.boxes:
            assert box.width / 2 <= box.x <= drawing.width - box.width / 2
            assert 0 <= box.y <= drawing.height - box.height
        for a, b in combinations(drawing.boxes, 2):
            assert abs(a.x - b.x) > (a.width + b.width) / 2 or a.y + a.height < b.y or b.y + b.height < a.y


def test_an_invalid_graph_is_drawn():
    subgraph = Subgraph()
    loop = subgraph.internal("fp32")
    subgraph.abs(subgraph.negate(loop), out=loop)
    assert len(draw(Case(subgraph, []), 3, None).edges) == 4


@pytest.mark.parametrize(
    ("shape", "wrong", "count", "expected"),
    [
        ((), [0], 1, ErrorMap(1, 1, (1, 1), [(0, 0)], None)),
        ((2, 3, 9), [8, 53], 2, ErrorMap(9, 6, (1, 1), [(8, 0), (8, 5)], None)),
        ((48, 96), [0, 1, 97, 48 * 96 - 1], 4, ErrorMap(48, 24, (2, 2), [(0, 0), (47, 23)], None)),
        ((4, 2), [0, 3], 5, ErrorMap(2, 4, (1, 1), [(0, 0), (1, 1)], 1)),
        ((0, 3), [0], 1, None),
    ],
)
def test_the_map_of_wrong_elements(shape, wrong, count, expected):
    numbers = dict.fromkeys(("got", "expected", "low", "high"), "0")
    assert error_map(BadOutput(name="y", shape=shape, index=(), wrong=wrong, wrong_count=count, **numbers)) == expected


def test_a_peer_is_charted_beside_its_subject(make):
    ours = [make.timing(workload=name, peer="golden", ratio=ratio) for name, ratio in (("a", 8.0), ("b", 0.5))]
    theirs = make.timing(workload="a", backend="golden", variant="")
    (table,) = speed_tables([*ours, theirs])
    assert table.rows == [(ours[0], theirs), (ours[1], None)]
    assert "geometric mean 2x. The worst is b (0.5x), and the best is a (8x)." in speed_summary(table)
    assert [table.place(ratio) for ratio in (0.5, 1, 8)] == [0, 25, 100]


def test_traits_are_grouped():
    reach = {"rank: 10": 9, "rank: 2": 1, "dead node": 4, "pair: add > abs": 7, "pair: divide > exp": 1}
    groups = traits_by_group(reach)
    assert {group: list(counts) for group, counts in groups.items()} == {"rank": ["2", "10"], "other": ["dead node"]}
    assert pairs_by_family(reach) == {("binary", "unary"): 2}
