from xnn_conform.results import Cell, Finding, Results, merge
from xnn_conform.runtime import FaultKind
from xnn_conform.triage.causes import Cause
from xnn_conform.triage.classes import FaultClass
from xnn_conform.triage.findings import Variant
from xnn_conform.triage.identity import Identity
from xnn_conform.triage.symptoms import Effect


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


def test_a_fault_that_needs_earlier_shapes_is_one_finding_whatever_stands_around_it():
    stale = ("fusion", "history")
    causes = [
        cause("any binary", "any unary", conditions=stale),
        cause("atan2", datatypes=("fp16",), conditions=("history",)).with_changes(effect=Effect.memory),
        cause("clamp", "max_pooling_2d", conditions=stale),
        cause("any unary", "max_pooling_2d", conditions=stale),
        cause("any binary", conditions=("history",)).with_changes(effect=Effect.wrong_shape),
    ]
    merged = merge([Results(findings=[finding(f"f{n}", one.widened()) for n, one in enumerate(causes)])])
    assert sorted(one.hits for one in merged.findings) == [1, 2, 2]


def test_windows_share_a_finding_only_for_the_same_geometry():
    causes = [
        cause("convolution_2d", conditions=("subsampling", "tensorflow_same_padding")),
        cause("average_pooling_2d", conditions=("stride", "tensorflow_same_padding")),
        cause("max_pooling_2d", conditions=("dilation", "stride", "tensorflow_same_padding")),
        cause("deconvolution_2d", conditions=("padding",)),
        cause("unpooling_2d", conditions=("padding",)),
    ]
    merged = merge([Results(findings=[finding(f"f{n}", one.widened()) for n, one in enumerate(causes)])])
    assert sorted(one.hits for one in merged.findings) == [1, 1, 1, 2]
