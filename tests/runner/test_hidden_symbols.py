"""Libraries that name XNNPACK only in their symbol table, and need Python's symbols, as LiteRT's does."""

import platform
import re
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import xnn_conform as xc
from xnn_conform.backends import Backend
from xnn_conform.graph.examples import example_case
from xnn_conform.isolation.errors import WorkerError
from xnn_conform.isolation.programs import program_for
from xnn_conform.isolation.runner.building import build_runner
from xnn_conform.isolation.starting import start_worker
from xnn_conform.judge import Verdict
from xnn_conform.triage.tester import Tester
from xnn_conform.xnnpack.library import installed_libraries, load_library

#: As it is loaded, it writes to a variable of Python's, and follows a pointer in another, as PyTorch does.
EXTENSION = """
extern long _Py_NoneStruct, PyType_Type;
extern struct { char head[13 * sizeof(void*)]; void* volatile* tp_as_sequence; } PyTuple_Type;
extern void* PyErr_Occurred(void);
void* toy_type = &PyType_Type;
__attribute__((constructor)) static void toy_start(void) { _Py_NoneStruct++, (void)*PyTuple_Type.tp_as_sequence; }
__attribute__((visibility("default"))) void* PyInit_toy(void) { return PyErr_Occurred(); }
"""
HIDDEN = ("-shared", "-fvisibility=hidden", "-Wl,-z,now", "-DONLY_V4")


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    def write(text):
        path = tmp_path_factory.mktemp("source") / "more.c"
        path.write_text(text)
        return path

    return write


@pytest.fixture(scope="module")
def hidden(compile_toy, source):
    return compile_toy(*HIDDEN, source(EXTENSION))


@pytest.fixture(scope="module")
def tester(hidden):
    with start_worker(Backend("xnnpack", hidden)) as worker:
        yield Tester(worker)


def test_the_runner_calls_it_and_names_its_functions(tester, unary):
    assert tester.check(unary("abs", -1, 2, -3)).verdict is Verdict.PASS
    assert tester.check(unary("negate", 1, 2, 3)).verdict is Verdict.FAIL
    assert tester.worker.run(unary("abs", 7001)).incident.stack[:2] == ("toy_misbehave", "xnn_invoke_runtime")
    assert "xnn_create_runtime_v4" in tester.worker.entry_points


def test_python_calls_it(hidden, unary):
    runtime = xc.XnnpackRuntime(unary("abs", 0, 0).subgraph, library=hidden)
    assert runtime.run({"x": np.float32([-1, 2])})["y"].tolist() == [1, 2]


def test_a_case_that_needs_a_dropped_function_is_never_asked(tester, unary):
    for case in (example_case("softmax", xc.Datatype.fp32, 3, 3), replace(unary("abs", 1), weights_cache="soft")):
        assert tester.worker.run(case).was_never_asked
        assert tester.check(case).verdict is Verdict.UNSUPPORTED


def test_its_c_program_makes_only_its_calls_and_says_what_to_link(tester, unary):
    case = replace(unary("abs", 7001), flags=frozenset(["basic_profiling"]))
    program = program_for(tester.worker, case, tester.check(case).fault)
    assert set(re.findall(r"\b(xnn_\w+)\(", program)) <= tester.worker.dialect.functions
    assert "link this one with a build of XNNPACK" in program.replace("\n// ", " ")


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the sets are x86-64's")
def test_it_is_held_to_an_instruction_set(hidden, unary):
    with start_worker(Backend("xnnpack", hidden, isa="sse2")) as worker:
        assert Tester(worker).check(unary("square", 1, 2, 3)).verdict is Verdict.FAIL


def test_python_may_be_needed_by_a_library_that_it_links_too(compile_toy, source, tmp_path, unary):
    linked = tmp_path / "liblinked.so"
    needs = source("extern long PyLong_Type; void* linked_type = &PyLong_Type;")
    subprocess.run(["cc", "-shared", "-fPIC", needs, "-o", linked], check=True)
    library = compile_toy("-shared", source(EXTENSION), "-Wl,--no-as-needed", linked)
    with start_worker(Backend("xnnpack", library)) as worker:
        assert Tester(worker).check(unary("abs", -1)).verdict is Verdict.PASS


def test_no_other_missing_symbol_gets_a_stand_in(compile_toy, source):
    library = compile_toy(*HIDDEN, source(EXTENSION + "extern long lost; void* found = &lost;"))
    with pytest.raises(WorkerError, match="undefined symbol: lost"):
        start_worker(Backend("xnnpack", library))


def test_a_file_that_calls_python_as_it_loads_is_told_so(compile_toy, source):
    calling = "__attribute__((constructor)) static void toy_call(void) { PyErr_Occurred(); }"
    with pytest.raises(WorkerError, match="may call Python as it loads"):
        start_worker(Backend("xnnpack", compile_toy(*HIDDEN, source(EXTENSION + calling))))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("target", "machine"),
    [("aarch64-linux-gnu", "aarch64"), ("arm-linux-gnueabihf", "arm"), ("riscv64-linux-gnu", "riscv64")],
)
def test_a_runner_for_another_machine_calls_it(compile_toy, source, tmp_path, unary, target, machine):
    if not (shutil.which(f"{target}-gcc") and shutil.which(f"qemu-{machine}")):
        pytest.skip(f"needs {target}-gcc and qemu-{machine}")
    build_runner(f"{target}-gcc -O0", tmp_path / "runner")
    library = compile_toy(*HIDDEN, source(EXTENSION), compiler=f"{target}-gcc")
    runner = f"qemu-{machine} -L /usr/{target} {tmp_path}/runner"
    with start_worker(Backend("xnnpack", library, runner=runner)) as worker:
        assert Tester(worker).check(unary("abs", -1, 2, -3)).verdict is Verdict.PASS


def refused(library, message):
    with pytest.raises(WorkerError, match=message):
        start_worker(Backend("xnnpack", str(library)))
    with pytest.raises(xc.LibraryError, match=message):
        load_library(library)


@pytest.mark.parametrize("stripping", ["--strip-all", "--discard-all"])
def test_a_stripped_file_is_called_so(compile_toy, source, stripping):
    library = compile_toy(*HIDDEN, source('const char* toy_log = "failed to create XNNPACK runtime";'))
    subprocess.run(["strip", stripping, library], check=True)
    refused(library, "seems to hold XNNPACK, but is stripped.*before it was stripped")


def test_a_file_whose_tables_are_cut_off_is_called_stripped(compile_toy, tmp_path):
    (tmp_path / "cut.so").write_bytes(Path(compile_toy(*HIDDEN)).read_bytes()[:-100])
    refused(tmp_path / "cut.so", "is stripped")


@pytest.mark.parametrize(
    ("options", "more", "message"),
    [
        (["-Dxnn_initialize=other"], "", "is not XNNPACK: its symbol table has no xnn_initialize"),
        (
            ["-Dxnn_define_binary=other"],
            'int copy(void) __asm__("xnn_define_binary.isra.0"); int copy(void) { return 0; }',
            "lacks xnn_define_binary: .* the linker has not dropped",
        ),
        ([], "__attribute__((used)) static int xnn_initialize(void) { return 1; }", "several copies of XNNPACK"),
        (
            ["-Dxnn_reshape_runtime=other"],
            "#undef xnn_reshape_runtime\nint xnn_reshape_runtime(void) { return 2; }",
            "cannot be called.*Link-time optimization",
        ),
    ],
    ids=["none", "only a copy", "two", "changed"],
)
def test_a_file_without_one_usable_xnnpack_is_refused(compile_toy, source, options, more, message):
    refused(compile_toy(*HIDDEN, *options, source(more)), message)


@pytest.fixture(scope="module")
def litert():
    return installed_libraries().get("LiteRT") or pytest.skip("LiteRT is not installed")


def test_list_names_litert_s_file(litert, invoke):
    assert re.search(rf"LiteRT +--library '?{re.escape(litert)}", invoke("list", "backends").stdout)


def test_litert_s_xnnpack_is_probed_and_runs(litert):
    with start_worker(Backend("xnnpack", litert)) as worker:
        assert worker.dialect.codes == load_library(litert).dialect.codes
        # The last code of its enum, and a slice, which it can define only with another function than the usual one.
        for op, datatype in [("sign", "fp32"), ("static_mean", "fp32"), ("static_slice", "qint8")]:
            assert Tester(worker).check(example_case(op, xc.Datatype(datatype), 5, 3)).verdict is Verdict.PASS
