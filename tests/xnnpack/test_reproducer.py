"""Programs are compiled against the header that is installed with the 2024 build, unless a test names another."""

import os
import shlex
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import xnn_conform as xc
from tests.xnnpack.test_entry_points import WAYS, two_runtimes
from xnn_conform.findings.fault_list import FAULT_CASES
from xnn_conform.isolation.programs import program_for
from xnn_conform.isolation.starting import start_worker
from xnn_conform.judge import BadElement, Fault
from xnn_conform.runtime import FaultKind
from xnn_conform.triage.tester import Tester
from xnn_conform.xnnpack import c_text

CASES = Path(__file__).parents[1] / "cases"


@pytest.fixture
def run_program(tmp_path, checker_2024):
    """Gives the exit status of a program, linked to the library of a checker."""
    old_headers = Path(checker_2024.backend.library).resolve().parents[2] / "include"
    (tmp_path / "pthreadpool.h").write_text("typedef struct pthreadpool* pthreadpool_t;\n")

    def run(text, checker=checker_2024, headers=None):
        library = Path(checker.backend.library).resolve()
        (tmp_path / "finding.c").write_text(text, encoding="utf-8")
        compiling = ["-std=c11", "-Wall", "-Wextra", "-Werror", "-I.", f"-I{headers or old_headers}"]
        linking = [library, *library.parent.glob("libpthreadpool.so*"), "-lm"]
        linking.append(f"-Wl,-rpath,{library.parent},--allow-shlib-undefined")
        subprocess.run(["cc", *compiling, "finding.c", *linking], cwd=tmp_path, check=True)
        program = [*shlex.split(checker.backend.launcher or ""), tmp_path / "a.out"]
        return subprocess.run(program, cwd=tmp_path, timeout=60).returncode

    return run


@pytest.fixture
def native_2024(checker_2024):
    """A worker with the kernels that a program gets, which is held to no instruction set."""
    with start_worker(replace(checker_2024.backend, isa=None)) as worker:
        yield worker


@pytest.mark.parametrize(
    "name",
    [
        "argmax_index_not_resized",
        "argmax_small_input",
        "bf16_bounds_ignored",
        "even_split_first_unused",
        "int32_transpose",
        "invalid_concatenate_shapes",
        "max_pooling_channels_change",
    ],
)
def test_a_program_fails_on_the_faulty_build_and_passes_on_the_mended(name, checker_2024, checker_2026, run_program):
    case = xc.load_case(FAULT_CASES / f"{name}.json")
    program = program_for(checker_2024.worker, case, checker_2024.check(case).fault)
    assert run_program(program) != 0
    assert run_program(program, checker_2026) == 0


@pytest.mark.slow
def test_the_program_of_each_listed_fault_shows_it(checker, year, run_program):
    """The 2026 build comes without a header, so XNN_CONFORM_TEST_2026_HEADERS names a folder that has one."""
    headers = os.environ.get(f"XNN_CONFORM_TEST_{year}_HEADERS")
    if year == "2026" and not headers:
        pytest.skip("XNN_CONFORM_TEST_2026_HEADERS is not set")
    statuses = {}
    with start_worker(replace(checker.backend, isa=None)) as worker:
        for path in sorted(FAULT_CASES.glob("*.json")):
            fault = Tester(worker).check(case := xc.load_case(path)).fault
            if fault and (program := program_for(worker, case, fault)):
                statuses[path.stem] = run_program(program.replace("alarm(10)", "alarm(1)"), checker, headers)
    assert len(statuses) > 50
    assert [name for name, status in statuses.items() if status in (0, 2)] == []


@pytest.mark.parametrize(
    "name", ["convolution_2d.fp16", "fully_connected.fp32.qdint8_qbint4", "scaled_dot_product_attention.fp32.cap"]
)
def test_a_program_computes_the_very_number_that_the_runtime_does(name, native_2024, run_program):
    case = replace(xc.load_case(CASES / "vectors" / f"{name}.json"), threads=2)
    output = native_2024.run(case).steps[0].outputs["y"]
    index = tuple(size - 1 for size in output.shape)

    def status_when_expecting(number):
        element = BadElement(index, np.inf, number, number, number)
        fault = Fault(FaultKind.wrong_result, "", 0, "y", element, np.ones(output.shape, bool))
        return run_program(program_for(native_2024, case, fault))

    assert status_when_expecting(float(output[index])) == 0
    assert status_when_expecting(float(output[index]) + 1) == 1


def test_a_program_cleans_up_after_a_refusal_as_the_runtime_does(checker_2026, run_program):
    graph = xc.Subgraph()  # The 2026 build refuses this, and then frees its converted constant twice.
    graph.output("y", graph.bitwise_and(graph.input("x", "fp16", []), graph.constant(1.0, "fp16")))
    case = xc.Case(graph, [])
    assert run_program(program_for(checker_2026.worker, case, checker_2026.check(case).fault), checker_2026) != 0


def test_a_program_shows_a_fault_that_depends_on_the_extra_bytes(checker_2024, run_program):
    case = xc.load_case(FAULT_CASES / "average_pooling_reads_past_input.json")
    assert run_program(program_for(checker_2024.worker, case, checker_2024.check(case).fault)) != 0


def test_a_program_checks_what_an_input_output_value_holds(checker_2026, run_program):
    case = xc.load_case(FAULT_CASES / "input_output_fp16_fallback.json")
    fault = checker_2026.check(case).fault
    assert run_program(program_for(checker_2026.worker, case, fault), checker_2026) == 1
    case.subgraph.nodes[0].op = "multiply"  # It needs no fallback, and 1 times 1 is 1.
    right = replace(fault, element=replace(fault.element, low=1.0, high=1.0, got=0.0))
    assert run_program(program_for(checker_2026.worker, case, right), checker_2026) == 0


@pytest.mark.parametrize("kind", [FaultKind.wrong_result, FaultKind.overrun])
@pytest.mark.parametrize("least_aligned", [False, True])
def test_a_program_keeps_the_least_alignment(kind, least_aligned, checker_2026, run_program):
    graph = xc.Subgraph()
    graph.output("y", graph.add(graph.input("x", "fp32", [2]), graph.constant([1.0, 2.0], name="c")))
    case = xc.Case(graph, [xc.Step({"x": np.float32([3, 4])})], least_aligned=least_aligned)
    program = program_for(checker_2026.worker, case, Fault(kind, "", 0))
    odd = " && ".join(
        f"(uintptr_t){pointer} % 8 == 4" for pointer in ("x_tensor.data", "y_tensor.data", "(c_data + 1)")
    )
    asking = program.replace(
        'fputs("no fault\\n", stderr);', f"if ({odd} && ((float*)y_tensor.data)[1] == 6) return 7;"
    )
    assert run_program(asking, checker_2026) == 7 * least_aligned


def test_names_stay_text(checker_2024, run_program):
    graph = xc.Subgraph()
    names = ["*/ #error\n#error \\", '"%s ??/', "value0", "größe", "int"]
    inputs = {graph.input(name, "fp32", [1]): np.float32([1]) for name in names}
    graph.output("y\\", graph.concatenate(*inputs, axis=0))
    case = xc.Case(graph, [xc.Step({value.name: array for value, array in inputs.items()})])
    fault = Fault(FaultKind.overrun, " ".join(names) + "\\", 0)
    assert run_program(program_for(checker_2024.worker, case, fault)) == 0


def test_floats_are_spelled_exactly():
    numbers = np.float32([0.1, -0.0, 1e-45, 3e38, 16777216, -np.inf, np.nan])
    assert " ".join(map(c_text.real, numbers)) == "0.1f -0.0f 1e-45f 3e+38f 1.6777216e+07f -INFINITY NAN"


@pytest.mark.parametrize("way", WAYS)
def test_a_program_takes_several_runtimes_through_their_steps(way, checker_2026, run_program):
    case = two_runtimes(**way)

    def status_when_expecting(number):
        element = BadElement((0, 1), np.inf, number, number, number)
        fault = Fault(FaultKind.wrong_result, "", 2, "y", element, np.ones((1, 2), bool))
        return run_program(program_for(checker_2026.worker, case, fault), checker_2026)

    assert (status_when_expecting(24.0), status_when_expecting(25.0)) == (0, 1)
