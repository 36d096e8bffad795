import copy
import platform

import numpy as np
import pytest

import xnn_conform as xc
from xnn_conform.backends import Backend
from xnn_conform.findings.conditions import broken_rule
from xnn_conform.findings.grouping import belong_together
from xnn_conform.isolation.errors import WorkerError
from xnn_conform.isolation.starting import start_worker
from xnn_conform.judge import Fault
from xnn_conform.runtime import FaultKind
from xnn_conform.triage.experiments import Experiments
from xnn_conform.triage.tester import Tester
from xnn_conform.triage.triage import investigate

pytestmark = pytest.mark.usefixtures("faulty_backends")


def finding_of(backend, case, tmp_path):
    with start_worker(Backend(backend)) as worker:
        tester = Tester(worker)
        finding = investigate(tester, case, tester.check(case).fault)
        (tmp_path / "case.json").write_text(finding.case_text)
        shrunk = xc.load_case(tmp_path / "case.json")
        assert tester.check(shrunk).fault.kind == finding.kind
    return finding, shrunk


@pytest.mark.parametrize(
    ("backend", "kind"),
    [
        ("Crash", "crash"),
        ("Abort", "abort"),
        ("Hang", "hang"),
        ("Greedy", "runaway_memory"),
        ("Overrun", "overrun"),
        ("Scribble", "input_modified"),
        pytest.param(
            "HeapDamage",
            "heap_corruption",
            marks=pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="needs glibc's checks"),
        ),
    ],
)
def test_misbehaviour_has_its_own_kind_and_spares_the_next_case(chain, backend, kind):
    with start_worker(Backend(backend)) as worker:
        incident = worker.run(chain("abs", shapes=[(1,), (3,)])).incident
        assert (incident.kind, incident.call, incident.step) == (kind, "invoke", 1)
        assert Tester(worker).check(chain("negate")).verdict == "pass"


@pytest.mark.parametrize("datatype", ["fp32", "fp16", "bf16", "int32"])
def test_using_what_lies_past_an_input_shows(chain, datatype):
    with start_worker(Backend("OverRead")) as worker:
        assert Tester(worker).check(chain("negate", datatype=datatype)).fault.kind == "wrong_result"


def test_a_garbage_shape_is_not_allocated(chain):
    with start_worker(Backend("Garbage")) as worker:
        assert worker.run(chain("abs")).incident.kind == "garbage_shape"


def test_a_kill_from_outside_blames_no_case(chain):
    with start_worker(Backend("Killed")) as worker, pytest.raises(WorkerError, match="SIGKILL"):
        worker.run(chain("abs"))


def test_a_skipped_tail_shrinks_to_one_node_and_a_few_elements(chain, tmp_path):
    finding, shrunk = finding_of("SkippedTail", chain("add", "floor", "add", shapes=[(8,), (1003,), (16,)]), tmp_path)
    assert (finding.ops, len(shrunk.steps), shrunk.steps[0].shapes) == (["floor"], 1, {"v1": (9,)})
    assert (finding.identity.ops, finding.clues.datatypes, finding.needs) == (("any unary",), (), [])
    assert finding.output.index == (8,)


def test_a_crash_is_shrunk_like_any_other(chain, tmp_path):
    finding, shrunk = finding_of("Crash", chain("add", "abs", "negate", datatype="int32"), tmp_path)
    assert finding.ops == list(finding.identity.ops) == ["abs"]
    assert [array.size for array in shrunk.steps[0].inputs.values()] == [3]


def test_an_identity_names_the_assertion(chain, tmp_path):
    finding, _ = finding_of("Abort", chain("abs"), tmp_path)
    assert finding.identity.assertion == "n < 3"


def test_a_finding_says_that_it_needs_fusion(chain, tmp_path):
    finding, _ = finding_of("BadFusion", chain("add", "negate", "abs", "add"), tmp_path)
    assert (finding.ops, finding.needs) == (["negate", "abs"], ["fusion"])


def test_a_finding_says_that_it_needs_history(chain, tmp_path):
    finding, shrunk = finding_of("Stale", chain("negate", shapes=[(20,), (9,), (30,), (4,)]), tmp_path)
    assert finding.needs == ["history"]
    assert [step.shapes["x"] for step in shrunk.steps] == [(), (2,)]


def test_refusing_a_step_that_a_new_runtime_runs_is_a_fault(chain, tmp_path):
    finding, _ = finding_of("NoGrowth", chain("negate", shapes=[(2,), (3,)]), tmp_path)
    assert (finding.kind, finding.needs) == ("wrong_status", ["history"])


def test_damage_left_by_earlier_candidates_does_not_mislead_shrinking(chain, tmp_path):
    finding, shrunk = finding_of("Lingering", chain("add", "abs", "negate"), tmp_path)
    assert finding.ops == ["abs"]
    assert [array.size for array in shrunk.steps[0].inputs.values()] == [3]


def test_a_refusal_that_follows_from_a_wrong_shape_is_filed_as_that_shape(chain, tmp_path):
    finding, _ = finding_of("LostRank", chain("negate", "abs", "floor"), tmp_path)
    assert (finding.kind, finding.ops) == ("wrong_shape", ["abs"])


def test_a_dropped_node_is_one_cause_whatever_its_operator_and_the_source_type(tmp_path):
    def form(source, op):
        g = xc.Subgraph()
        g.output("y", getattr(g, op)(g.convert(g.input("x", source, (2,)), output_datatype="fp32")))
        case = xc.Case(g, [xc.Step({"x": np.array([1, 2], xc.Datatype(source).storage)})])
        return finding_of("DroppedAfterConvert", case, tmp_path)[0]

    first = form("fp16", "sine")
    assert belong_together(first, form("bf16", "tanh"))
    assert first.clues.ops == ("any unary", "convert")


def test_a_missing_check_of_the_dataflow_has_one_identity_whatever_the_operators(chain):
    case = chain("softmax")
    case.subgraph.nodes.append(copy.copy(case.subgraph.nodes[0]))
    crash = Fault(FaultKind.crash, "The backend died.", rule=broken_rule(case, None).rule)
    identity = Experiments(case, crash, lambda edited: False).find_identity()
    assert (identity.effect, identity.rule, identity.ops, identity.datatypes) == ("unchecked", "written_twice", (), ())


def test_a_fault_that_any_reader_shows_is_one_cause(chain, tmp_path):
    first, second = (finding_of("HiddenAbs", chain("abs", op), tmp_path)[0] for op in ("softmax", "add"))
    assert belong_together(first, second)
    assert first.clues.ops == ("abs", "any unary")
