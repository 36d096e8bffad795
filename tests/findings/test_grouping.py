from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from fuzz.grouping_score import RULES, labelled_forms, score, without_each_rule
from xnn_conform.findings import Clues, Effect, FaultClass, Form, Identity, group
from xnn_conform.findings.causes import Cause
from xnn_conform.results import Cell, Results, load_results, merge, results_text
from xnn_conform.runtime import FaultKind

KINDS = {
    Effect.wrong_result: FaultKind.wrong_result,
    Effect.wrong_shape: FaultKind.wrong_shape,
    Effect.memory: FaultKind.crash,
}


def form(*ops, needs=(), datatypes=(), effect=Effect.wrong_result, fault_class=FaultClass.bug, **fields):
    identity = Identity(effect=effect, kind=KINDS[effect], fault_class=fault_class, ops=ops, conditions=needs)
    fields = {"backend": "b", "title": "It fails", "summary": "", "case_text": "{}", "ops": []} | fields
    return Form(identity=identity, clues=Clues(ops=ops, datatypes=datatypes), **fields).named()


def sizes(*forms):
    return sorted(len(finding.forms) for finding in group(forms))


def test_a_cause_covers_only_what_has_all_that_it_needs():
    general = Cause(("any binary",), frozenset(["misbehaviour", "quantized", "bounds"]))
    facts = frozenset(["wrong_result", "qint8", "bounds", "empty_tensor"])
    assert general.covers(Cause(("add",), facts))
    assert general.covers(Cause(("abs", "add"), facts))
    assert not Cause(("add",), facts).covers(general)
    assert not general.covers(Cause(("abs",), facts))
    assert not any(general.covers(Cause(("add",), facts - {fact})) for fact in ("wrong_result", "qint8", "bounds"))


def test_one_node_does_not_stand_for_two():
    assert not Cause(("abs", "any unary")).covers(Cause(("abs",)))


def test_a_cell_is_not_green_while_a_graph_has_shrunk_to_its_node():
    cells = [Cell(backend="b", op="add", datatype=name, examples=2, counts={"pass": 2}) for name in ("fp32", "fp16")]
    for known, verdict in [(None, "fail"), ("listed", "known")]:
        merged = merge([Results(cells=cells), Results(forms=[form("add", cell=("add", "fp32"), known=known)])])
        assert [(one.verdict, len(merged.findings_in(one))) for one in merged.cells] == [(verdict, 1), ("pass", 0)]


def test_a_fault_that_needs_earlier_shapes_is_one_finding_whatever_stands_around_it():
    stale = ("fusion", "history")
    assert sizes(
        form("any binary", "any unary", needs=stale),
        form("atan2", datatypes=("fp16",), needs=("history",), effect=Effect.memory),
        form("clamp", "max_pooling_2d", needs=stale),
        form("any unary", "max_pooling_2d", needs=stale),
        form("max_pooling_2d", "split_dim", needs=(*stale, "stride"), effect=Effect.memory),
        form("any binary", needs=("history",), effect=Effect.wrong_shape),
    ) == [1, 2, 3]


def test_a_rewrite_is_known_by_the_operators_that_it_looks_for():
    assert sizes(
        form("clamp", "max_pooling_2d", needs=("fusion",)),
        form("max_pooling_2d", "minimum", needs=("fusion", "padding"), effect=Effect.memory),
        form("any unary", "softmax", needs=("fusion",)),
        form("max_pooling_2d"),
    ) == [1, 1, 2]


def test_a_fault_that_all_sorts_of_operators_show_is_one_finding():
    crashes = [form(op, effect=Effect.memory) for op in ("any unary", "softmax", "max_pooling_2d", "fully_connected")]
    others = [form("convolution_2d", needs=("dilation",), effect=Effect.memory), form("rope")]
    assert sizes(*crashes, *others) == [1, 5]
    assert sizes(*crashes[:3], *others) == [1] * 5
    assert sizes(*(form(op) for op in ("add", "subtract", "multiply", "divide"))) == [1] * 4


def test_an_operators_name_alone_does_not_cover_its_other_bugs():
    crash = form("fully_connected", needs=("transpose_weights",), effect=Effect.memory)
    assert sizes(form("fully_connected"), crash) == [1, 1]


def test_two_bugs_are_not_joined_by_a_form_that_is_like_both():
    stale = [form(*ops, needs=("history",)) for ops in (["softmax"], ["rope"], ["rope", "softmax"])]
    assert sizes(*stale) == [1, 2]


def test_an_edge_case_never_stands_for_a_bug():
    edge = form("add", needs=("bounds",), fault_class=FaultClass.edge)
    assert sizes(edge, form("add", needs=("bounds", "least_alignment"))) == [1, 1]


def test_an_edge_case_under_a_bug_still_fails_a_run_that_asks_for_edge_cases():
    bug = form("add", needs=("bounds",))
    merged = merge([Results(forms=[bug, form("add", needs=("bounds", "huge_values"), fault_class=FaultClass.edge)])])
    assert [one.id for one in replace(merged, fail_on=(FaultClass.edge,)).failing_findings] == [bug.id]
    assert not replace(merged, fail_on=(FaultClass.hardening,)).failing_findings


def test_the_forms_of_a_listed_fault_are_one_finding_and_no_others_join_them():
    listed = [form(op, needs=("bounds",), listed="one") for op in ("add", "softmax")]
    assert sizes(*listed, form("add", needs=("bounds", "threads"))) == [1, 2]


def test_each_rule_earns_its_place():
    best = score(RULES).cost
    assert {name: one.cost for name, one in without_each_rule().items() if one.cost <= best} == {}


REAL_FORMS = [one.form() for one in labelled_forms() if one.set == "2026"]


@settings(max_examples=25, deadline=None, derandomize=True, database=None)
@given(st.randoms(use_true_random=False), st.integers(2, 6))
def test_any_split_merged_in_any_order_gives_the_findings_of_the_whole(tmp_path_factory, random, count):
    """The forms are from runs on real builds. Each is seen several times, with cases of different lengths."""
    chosen = random.sample(REAL_FORMS, 60)
    seen = [replace(one, case_text="x" * random.randint(1, 9)) for one in chosen for _ in range(random.randint(1, 3))]
    whole = merge([Results(forms=seen)])
    random.shuffle(seen)
    parts = [merge([Results(forms=seen[start::count])]) for start in range(count)]
    file = tmp_path_factory.getbasetemp() / "part.json"
    while parts[1:]:
        file.write_text(results_text(parts.pop(random.randrange(len(parts)))))
        parts.append(merge([load_results(file), parts.pop(random.randrange(len(parts)))]))
    assert parts[0].findings == whole.findings
    assert 1 < len(whole.findings) < len(chosen)
