"""What the runner sees of a library that misbehaves, on each kind of machine and in both ways of linking."""

import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

import xnn_conform as xc
from xnn_conform.backends import Backend
from xnn_conform.findings import group
from xnn_conform.graph import save_case
from xnn_conform.isolation.errors import WorkerError
from xnn_conform.isolation.runner.building import SOURCE, build_runner
from xnn_conform.isolation.runner.isa import NAMES
from xnn_conform.isolation.starting import start_worker
from xnn_conform.judge import Verdict, judge
from xnn_conform.reporting.terminal import finding_text
from xnn_conform.runtime import FaultKind
from xnn_conform.triage.tester import Tester
from xnn_conform.triage.triage import investigate
from xnn_conform.xnnpack.api import LOOKED_UP, SIGNATURES
from xnn_conform.xnnpack.c_sources import joined_file

#: By the numbers of the toy's `enum fault`.
FAULTS = {
    7001: FaultKind.crash,
    7002: FaultKind.abort,
    7003: FaultKind.heap_corruption,
    7004: FaultKind.overrun,
    7005: FaultKind.input_modified,
    7006: FaultKind.hang,
    7007: FaultKind.runaway_memory,
    7008: FaultKind.wrong_result,
    7200: FaultKind.overread,
    7201: FaultKind.overread,
    7202: FaultKind.overrun,
    7203: FaultKind.input_modified,
    7204: FaultKind.leaked_memory,
    7205: FaultKind.leaked_memory,
    7206: FaultKind.leaked_thread,
    7207: FaultKind.leaked_descriptor,
    7208: FaultKind.float_state,
}
#: By the numbers of its `enum habit`.
_HABITS = "freed blocks", "an arena", "a slow invoke", "a pool", "a kept thread", "a brief thread", "the extra bytes"
HABITS = {name: number for number, name in enumerate(_HABITS, 6000)}
#: Debian's name for each cross compiler's target, and the emulator's.
TARGETS = {"aarch64-linux-gnu": "aarch64", "arm-linux-gnueabihf": "arm", "riscv64-linux-gnu": "riscv64"}


@pytest.fixture(scope="module")
def worker(toy):
    with start_worker(Backend("xnnpack", toy)) as worker:
        yield worker


def kinds_seen(worker, unary):
    cases = {first: unary("abs", first, -2) for first in FAULTS}
    faults = {
        first: judge(case, worker.run(case, patient=False), worker.profile).fault for first, case in cases.items()
    }
    return {first: fault and fault.kind for first, fault in faults.items()}


def test_each_fault_has_its_kind(worker, unary):
    assert kinds_seen(worker, unary) == FAULTS


@pytest.mark.parametrize("offset", [0, 8, 16, -848], ids=["a tag", "a size", "a shape", "the ending"])
def test_a_stray_write_into_the_answer_is_a_finding_and_does_not_end_the_run(worker, unary, monkeypatch, offset):
    wait = worker.client.connection.wait

    def overwritten(pending):
        answer = bytearray(wait(pending))
        answer[offset : offset + 8] = b"\xc2" * 8
        return bytes(answer)

    monkeypatch.setattr(worker.client.connection, "wait", overwritten)
    case, checker = unary("abs", 1, -2), Tester(worker)
    fault = checker.check(case).fault
    assert fault.kind is FaultKind.heap_corruption
    assert "over its caller's memory" in investigate(checker, case, fault, 20).summary


@pytest.mark.parametrize("first", HABITS.values(), ids=HABITS)
def test_a_harmless_habit_is_no_fault(toy, unary, first):
    with start_worker(Backend("xnnpack", toy)) as worker:
        outcome = worker.run(unary("abs", first))
    assert (outcome.incident, outcome.steps[0].outputs["y"]) == (None, first)


@pytest.mark.parametrize("first", range(7200, 7209))
def test_a_quiet_fault_is_the_same_alone_and_after_other_cases_and_hides_no_result(worker, unary, first):
    case = unary("abs", first, -2)
    *_, shared = worker.run_many([unary("abs", *range(3000)), unary("abs", 6003), case])
    alone = worker.run(case, alone=True)
    assert shared.incident == alone.incident and alone.incident.follows_whole_run
    assert alone.steps[0].outputs["y"].tolist() == [first, 2] and "xnn_invoke_runtime" in alone.called
    assert first in (7205, 7207, 7208) or "toy_misbehave_quietly" in alone.incident.stack


@pytest.mark.slow
def test_what_a_library_does_once_counts_against_no_case(compile_toy, unary):
    with start_worker(Backend("xnnpack", compile_toy("-shared", "-DHEAVY"))) as worker:
        assert worker.run(unary("abs", -1), patient=False).steps[0].outputs["y"] == 1
        assert worker.run(unary("abs", 7006), patient=False).incident.kind is FaultKind.hang


@pytest.mark.parametrize("helper", [1, 3], ids=["from its loading", "from its first use"])
def test_a_thread_that_a_library_keeps_is_no_fault(compile_toy, unary, helper):
    with start_worker(Backend("xnnpack", compile_toy("-shared", f"-DHELPER={helper}"))) as worker:
        for alone in (True, False, False):
            outcome = worker.run(unary("abs", -1), alone=alone)
            assert (outcome.incident, outcome.steps[0].outputs["y"]) == (None, 1)


@pytest.mark.slow
@pytest.mark.parametrize(("helper", "first"), [(1, 7006), (2, -1)])
def test_a_hang_after_a_fork_lost_a_thread_is_an_error_and_no_finding(compile_toy, unary, helper, first):
    backend = Backend("xnnpack", compile_toy("-shared", f"-DHELPER={helper}"))
    with pytest.raises(WorkerError, match="starts threads as it is loaded"), start_worker(backend) as worker:
        worker.run(unary("abs", first))


@pytest.mark.parametrize(("first", "seconds"), [(7006, 0.03), pytest.param(7100, 0.6, marks=pytest.mark.slow)])
def test_a_hang_has_the_limit_that_ran_out(worker, unary, first, seconds):
    incident = worker.run(unary("abs", first), patient=False).incident
    assert (incident.kind, incident.signal, round(incident.waited, 3)) == (FaultKind.hang, None, seconds)


def test_a_short_limit_grows_with_what_a_case_computes(toy):
    graph = xc.Subgraph()
    x = graph.input("x", "fp32", [1])
    graph.output("y", graph.static_constant_pad(x, pre_paddings=[2_000_000], post_paddings=[0], padding_value=0))
    with start_worker(Backend("xnnpack", toy)) as worker:
        assert worker.run(xc.Case(graph, [xc.Step({"x": np.float32([6002])})]), patient=False).incident is None


def test_a_crash_has_its_stack_by_name_or_else_by_offset(worker, compile_toy, unary):
    crash = unary("abs", 7001)
    assert worker.run(crash).incident.stack == ("toy_misbehave", "xnn_invoke_runtime")
    with start_worker(Backend("xnnpack", compile_toy("-shared", "-s"))) as stripped:
        assert re.fullmatch(r"toy\.so\+0x\w+ xnn_invoke_runtime", " ".join(stripped.run(crash).incident.stack))


def test_the_stack_reaches_replay_and_the_finding(worker, invoke, toy, unary):
    save_case(crash := unary("abs", 7001), "crash.json")
    line = "Stack, innermost first: toy_misbehave, xnn_invoke_runtime."
    assert line in invoke("replay", "crash.json", "--library", toy).stdout
    checker = Tester(worker)
    (finding,) = group([investigate(checker, crash, checker.check(crash).fault)])
    assert line in finding_text(finding, Path())


def test_cases_in_flight_behind_a_crash_are_unharmed_and_in_order(worker, unary):
    firsts = [7001 if number % 7 == 3 else 7003 if number % 7 == 5 else -number for number in range(40)]
    outcomes = worker.run_many(unary("abs", first) for first in firsts)
    seen = [outcome.incident.kind if outcome.incident else outcome.steps[0].outputs["y"][0] for outcome in outcomes]
    assert seen == [FAULTS.get(first, -first) for first in firsts]


@pytest.mark.slow
def test_a_launcher_may_preload_address_sanitizer(compile_toy, unary):
    runtime = subprocess.run(["cc", "-print-file-name=libasan.so"], capture_output=True, text=True).stdout.strip()
    if not Path(runtime).is_file():
        pytest.skip("needs gcc's libasan")
    launcher = f"env LD_PRELOAD={runtime} ASAN_OPTIONS=detect_leaks=0:abort_on_error=1"
    with start_worker(Backend("xnnpack", compile_toy("-shared", "-fsanitize=address"), launcher)) as worker:
        assert Tester(worker).check(unary("abs", -1, 2, -3)).verdict is Verdict.PASS
        incident = worker.run(unary("abs", 7003)).incident
    assert (incident.kind, incident.stack[0]) == (FaultKind.heap_corruption, "toy_misbehave")
    assert "AddressSanitizer" in incident.detail


def test_a_linked_runner_names_every_function_that_the_host_calls():
    assert sorted(re.findall(r"\bX\((\w+)\)", joined_file(SOURCE))) == sorted([*LOOKED_UP, *NAMES])


@pytest.mark.slow
def test_a_static_runner_holds_its_library(compile_toy, invoke, tmp_path, unary):
    toy_source = Path(__file__).with_name("toy_library.c").read_text()
    missing = [name for name in SIGNATURES if f" {name}(" not in toy_source]
    (tmp_path / "rest.c").write_text("".join(f"int {name}(void) {{ return 4; }}\n" for name in missing))
    subprocess.run(["cc", "-c", "rest.c"], check=True)
    subprocess.run(["ar", "rcs", "libtoy.a", compile_toy("-c"), "rest.o"], check=True)
    assert invoke("runner", "--cc", "cc -static", "--link", "libtoy.a", "--out", "static").exit_code == 0
    with start_worker(Backend("xnnpack", runner="./static")) as worker:
        assert kinds_seen(worker, unary) == FAULTS
        assert worker.run(unary("abs", 7001)).incident.stack[:2] == ("toy_misbehave", "xnn_invoke_runtime")
    with pytest.raises(WorkerError, match="has XNNPACK linked in"):
        start_worker(Backend("xnnpack", "other.so", runner="./static"))


@pytest.mark.slow
@pytest.mark.parametrize(("target", "machine"), TARGETS.items())
@pytest.mark.parametrize("compiler", ["gcc", "ziglang"])
def test_a_runner_for_another_machine_sees_the_same(compile_toy, invoke, tmp_path, unary, target, machine, compiler):
    if not (shutil.which(f"{target}-gcc") and shutil.which(f"qemu-{machine}")):
        pytest.skip(f"needs {target}-gcc and qemu-{machine}")
    if compiler == "gcc":
        build_runner(f"{target}-gcc -Wall -Wextra -Werror", tmp_path / "runner")
    else:
        pytest.importorskip("ziglang")
        assert invoke("runner", "--target", target, "--out", "runner").exit_code == 0
    library = compile_toy("-shared", compiler=f"{target}-gcc")
    with start_worker(
        Backend("xnnpack", library, runner=f"qemu-{machine} -L /usr/{target} {tmp_path}/runner")
    ) as worker:
        assert re.search(rf"\({machine}\b.*\), emulated by QEMU", worker.identity["cpu"])
        assert Tester(worker).check(unary("abs", -1, 2, -3)).verdict is Verdict.PASS
        # QEMU maps all of a 32-bit program's address space at the start, so leaked pages do not show there.
        assert kinds_seen(worker, unary) == FAULTS | ({7205: None} if machine == "arm" else {})
        assert worker.run(unary("abs", 7001)).incident.stack[0] == "toy_misbehave"


def test_a_leak_hides_no_wrong_result(worker, unary):
    case = unary("abs", 7204, 31337)
    outcome = worker.run(case)
    assert outcome.incident.kind is FaultKind.leaked_memory
    assert judge(case, outcome, worker.profile).fault.kind is FaultKind.wrong_result
