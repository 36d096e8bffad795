import numpy as np
from msgspec.structs import replace
from xnn_conform.triage.clues import Clue, Evidence, clues_to_misbehaviour, clues_to_missing_check

import xnn_conform as xc
from xnn_conform.core import Role, Value
from xnn_conform.findings import Variant
from xnn_conform.findings.causes import Cause
from xnn_conform.findings.classes import FaultClass
from xnn_conform.findings.conditions import broken_rule
from xnn_conform.findings.identity import Identity
from xnn_conform.findings.symptoms import Effect
from xnn_conform.judge import Fault
from xnn_conform.ops import make_node
from xnn_conform.results import Cell, Finding, Results, merge
from xnn_conform.runtime import FaultKind
from xnn_conform.triage.triage import investigate


def cause(*ops, **others):
    return Cause(effect=Effect.wrong_result, ops=ops, **others)


def finding(name, its_cause, cell=None, **others):
    identity = Identity(
        effect=its_cause.effect, kind=FaultKind.wrong_result, fault_class=FaultClass.bug, ops=its_cause.ops
    )
    fields = {"backend": "b", "kind": "wrong_result", "ops": [], "summary": "", "case_text": "{}"}
    fields |= {"title": "It fails", "fault_class": FaultClass.bug}
    variants = [Variant(identity, "", "{}", cell)]
    return Finding(id=name, cause=its_cause, case=f"findings/{name}.json", variants=variants, **fields | others)


def test_a_cause_covers_only_what_has_all_that_it_needs():
    general = cause("any binary", datatypes=("quantized",), conditions=("bounds",))
    particular = cause("add", datatypes=("qint8",), conditions=("bounds", "empty_tensor"))
    assert general.covers(particular)
    assert not particular.covers(general)
    for change in [
        {"effect": Effect.memory},
        {"ops": ("abs",)},
        {"datatypes": ("fp32",)},
        {"conditions": ()},
        {"conditions": ("bounds", "fusion")},
    ]:
        assert not general.covers(particular.with_changes(**change))


def test_one_bug_in_two_cells_is_one_finding_in_either_order_and_keeps_both_identities():
    parts = [
        Results(
            cells=[Cell(backend="b", op=op, datatype="fp32", examples=2, counts={"fail": 2}, findings=[name])],
            findings=[finding(name, its_cause, hits=2)],
        )
        for op, name, its_cause in [("add", "narrow", cause("add")), ("divide", "wide", cause("any binary"))]
    ]
    merged = merge(parts)
    assert merged == merge(parts[::-1])
    assert [(one.id, one.hits, len(one.variants)) for one in merged.findings] == [("wide", 4, 2)]
    assert [(cell.verdict, cell.findings) for cell in merged.cells] == [("fail", ["wide"])] * 2


def test_a_cell_is_not_green_while_a_graph_has_shrunk_to_its_node():
    cells = [Cell(backend="b", op="add", datatype=name, examples=2, counts={"pass": 2}) for name in ("fp32", "fp16")]
    for known, verdict in [(None, "fail"), ("listed", "known")]:
        from_a_graph = finding("one", cause("add"), ("add", "fp32"), known=known)
        merged = merge([Results(cells=cells), Results(findings=[from_a_graph])])
        assert [(cell.verdict, cell.findings) for cell in merged.cells] == [(verdict, ["one"]), ("pass", [])]


def described(name, its_cause, *places, stack=()):
    """A finding with the clues that its cause gives."""
    clues = clues_to_misbehaviour(its_cause, FaultClass.bug, False, stack)
    return finding(name, its_cause, clues=[*clues, *(Clue(Evidence.block, place) for place in places)])


def grouped(*findings):
    """The sizes of the groups, which must not depend on the order of the findings or on merging twice."""
    merged = merge([Results(findings=list(findings))])
    assert merged == merge([Results(findings=[one]) for one in reversed(findings)]) == merge([merged])
    return sorted(one.hits for one in merged.findings)


def sizes(*causes):
    return grouped(*(replace(described(f"f{n}", one), case_text=f"{n}") for n, one in enumerate(causes)))


def test_a_fault_that_needs_earlier_shapes_is_one_finding_whatever_stands_around_it():
    stale = ("fusion", "history")
    assert sizes(
        cause("any binary", "any unary", conditions=stale),
        cause("atan2", datatypes=("fp16",), conditions=("history",)).with_changes(effect=Effect.memory),
        cause("clamp", "max_pooling_2d", conditions=stale),
        cause("any unary", "max_pooling_2d", conditions=stale),
        cause("max_pooling_2d", "split_dim", conditions=(*stale, "stride")).with_changes(effect=Effect.memory),
        cause("any binary", conditions=("history",)).with_changes(effect=Effect.wrong_shape),
    ) == [1, 2, 3]


def test_windows_share_a_finding_only_for_the_same_geometry():
    assert sizes(
        cause("convolution_2d", conditions=("groups", "subsampling", "tensorflow_same_padding")),
        cause("average_pooling_2d", conditions=("stride", "tensorflow_same_padding")),
        cause("max_pooling_2d", conditions=("dilation", "stride", "tensorflow_same_padding")),
        cause("deconvolution_2d", conditions=("padding",)),
        cause("unpooling_2d", conditions=("padding",)),
    ) == [1, 1, 1, 2]


def test_a_rewrite_is_known_by_the_operators_that_it_looks_for():
    fused = ("fusion",)
    assert sizes(
        cause("clamp", "max_pooling_2d", conditions=fused),
        cause("max_pooling_2d", "minimum", conditions=fused).with_changes(effect=Effect.wrong_shape),
        cause("any unary", "clamp", conditions=fused),
        cause("max_pooling_2d"),
    ) == [1, 1, 2]


def test_a_rewrite_is_one_finding_for_all_neighbours_of_one_kind():
    fused, codes = {"conditions": ("fusion",)}, {"conditions": ("fusion",), "datatypes": ("quantized",)}
    layers = ("convolution_2d", "fully_connected", "max_pooling_2d")
    assert sizes(*(cause("clamp", op, **fused) for op in (*layers, "softmax"))) == [1, 3]
    movements = ("even_split", "static_slice", "static_transpose")
    assert sizes(*(cause("multiply", op, **codes) for op in (*movements, "max_pooling_2d"))) == [1, 3]
    assert sizes(*(cause("multiply", op, **fused) for op in movements)) == [1, 1, 1]


def test_an_operators_name_alone_does_not_cover_its_other_bugs():
    crash = cause("fully_connected", conditions=("transpose_weights",)).with_changes(effect=Effect.memory)
    assert sizes(cause("fully_connected"), crash) == [1, 1]


def test_a_place_in_the_code_joins_the_findings_of_different_operators():
    crashes = [cause(op).with_changes(effect=Effect.memory) for op in ("fully_connected", "convolution_2d", "softmax")]
    stacks = [("gemm", "fully_connected"), ("gemm", "convolution"), ("exp",)]
    assert grouped(*(described(one.ops[0], one, stack=at) for one, at in zip(crashes, stacks, strict=True))) == [1, 2]
    places = {"abs": ["a"], "exp": ["b"], "log": ["a", "b"], "tanh": ["c"]}
    assert grouped(*(described(op, cause(op), *at) for op, at in places.items())) == [1, 3]


def test_a_library_s_own_conversions_take_the_blame_from_the_operators_between_them():
    stacks = {"rope": "f16_f32_vcvt", "softmax": "bf16_f32_vcvt", "concatenate": "copy", "even_split": "copy"}
    stale = (described(op, cause(op, conditions=("history",)), stack=[top]) for op, top in stacks.items())
    assert grouped(*stale) == [1, 1, 2]


def test_a_form_with_a_further_condition_does_not_join_its_bug_to_that_condition_s():
    assert sizes(
        cause("max_pooling_2d", conditions=("dilation",)),
        cause("max_pooling_2d", conditions=("dilation", "empty_tensor")),
        cause("convolution_2d", conditions=("empty_tensor",)),
    ) == [1, 2]


def test_a_node_that_only_has_to_be_there_is_no_clue(tester, chain):
    checker, case = tester("HiddenOperand").checker, chain("softmax", "abs")
    finding = investigate(checker, case, checker.check(case).fault)
    assert finding.variants[0].identity.ops == ("abs", "softmax")
    assert [clue.ops for clue in finding.clues] == [("abs",)]


def test_operators_that_only_have_to_lack_a_16_bit_kernel_share_a_finding(tester, chain):
    checker = tester("AfterFallback").checker
    cases = [chain(op, "abs", datatype="fp16") for op in ("softmax", "cube_root")]
    findings = [investigate(checker, case, checker.check(case).fault) for case in cases]
    assert findings[0].cause != findings[1].cause
    assert grouped(*findings) == [2]


def test_a_case_that_two_bugs_explain_is_put_down_to_neither():
    stale = [cause(*ops, conditions=("history",)) for ops in (["softmax"], ["rope"], ["rope", "softmax"])]
    assert sizes(*stale[:2], stale[2].with_changes(effect=Effect.memory)) == [1, 1, 1]


def check_clues(op, *shapes):
    graph = xc.Subgraph()
    x = graph.input("x", "fp32", shapes[0])
    weights = [graph.constant(np.ones(shape, np.float32)) for shape in shapes[1:]]
    y = graph.values["y"] = Value("y", x.datatype, Role.output)
    graph.nodes.append(make_node(op, (x, *weights), (y,)))
    case = xc.Case(graph, [xc.Step({"x": np.ones(shapes[0], np.float32)})])
    refusal = broken_rule(case, 0)
    fault = Fault(FaultKind.overrun, "", step=0, rule=refusal.rule, node=refusal.node)
    return refusal.rule, set(clues_to_missing_check(case, fault))


def test_one_missing_check_has_one_clue_under_several_rules():
    channels, spare_axis, only_rank = (
        check_clues("fully_connected", [2], weights) for weights in ([1, 1], [1, 1, 1], [1, 1, 2])
    )
    assert channels[0] != spare_axis[0] == only_rank[0]
    assert channels[1] == spare_axis[1] != only_rank[1]
    assert check_clues("rope", [2, 1, 2], [1, 2])[1] == check_clues("rope", [2, 1, 2], [2, 4])[1] != channels[1]


def test_an_edge_case_under_a_bug_still_fails_a_run_that_asks_for_edge_cases():
    edge = finding("edge", cause("add", conditions=("huge_values",)), fault_class=FaultClass.edge)
    edge.variants = [Variant(edge.variants[0].identity.with_changes(fault_class=FaultClass.edge), "", "{}")]
    merged = merge([Results(findings=[finding("bug", cause("add")), edge])])
    assert [one.id for one in replace(merged, fail_on=(FaultClass.edge,)).failing_findings] == ["bug"]
    assert not replace(merged, fail_on=(FaultClass.hardening,)).failing_findings
