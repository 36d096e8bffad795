import ctypes.util
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from xnn_conform import XNNPACK, YNNPACK, Case, GoldenRuntime, LibraryError, Step, Subgraph, XnnpackRuntime, check
from xnn_conform.backends import Backend
from xnn_conform.isolation.starting import start_worker
from xnn_conform.runtime import execute
from xnn_conform.xnnpack import library as libraries
from xnn_conform.xnnpack import probing


@pytest.fixture
def no_system_library(monkeypatch):
    monkeypatch.setattr(ctypes.util, "find_library", lambda name: None)


def test_another_library_is_not_mistaken_for_xnnpack():
    with pytest.raises(LibraryError, match="is not XNNPACK"):
        libraries.load_library(Path(np._core._multiarray_umath.__file__))


@pytest.mark.parametrize("contents", [None, b"not a library"])
def test_a_file_that_cannot_be_loaded_is_named(tmp_path, contents):
    path = tmp_path / "bïbliothèque.so"
    if contents:
        path.write_bytes(contents)
    with pytest.raises(LibraryError, match=r"cannot load .*bïbliothèque"):
        libraries.load_library(path)


def test_executorchs_library_is_found_without_importing_it(tmp_path, monkeypatch, no_system_library):
    found = tmp_path / "executorch" / "lib" / "libexecutorch_backend_xnnpack.so"
    found.parent.mkdir(parents=True)
    found.touch()
    (tmp_path / "executorch" / "__init__.py").write_text("raise SystemExit")
    monkeypatch.syspath_prepend(tmp_path)
    assert libraries.find_library() == str(found)


def test_with_no_library_the_error_says_how_to_get_one(monkeypatch, no_system_library):
    monkeypatch.setattr(libraries, "find_spec", lambda name: None)
    with pytest.raises(LibraryError, match="pip install --no-deps executorch"):
        libraries.default_library()


def test_a_broken_operator_keeps_its_code_so_that_it_gets_tested():
    order = probing.UNARY_ORDERS["2024"]
    seen = {op: code for code, op in enumerate(order) if op not in ("exp", "sine")}
    api, codes = probing.known_order_of(seen, probing.UNARY_ORDERS)
    assert (api, codes["exp"]) == ("2024", 6)


def test_an_unknown_order_is_taken_as_seen():
    seen = {op: code for code, op in enumerate(sorted(probing.UNARY_ORDERS["2024"], reverse=True))}
    assert probing.known_order_of(seen, probing.UNARY_ORDERS) == ("other", seen)


def test_a_build_older_than_the_last_unary_code_is_never_sent_it():
    sent = set()

    class Refusing:
        functions = frozenset(["xnn_define_unary"])

        def outputs(self, case, dialect):
            sent.update(dialect.codes.values())

    probing.probe(Refusing())
    assert sent == set(range(25))


def test_the_probes_alone_recognize_every_operator(library):
    loaded = libraries.load_library(library)
    prober = probing._Prober(probing.NativeTrials(loaded.lib))
    assert prober.unary_codes() | prober.reduction_codes() == loaded.dialect.codes
    assert len(loaded.dialect.codes) == 32


def test_a_link_from_another_folder_still_finds_the_librarys_neighbours(library, tmp_path):
    (tmp_path / "link.so").symlink_to(library)
    with start_worker(Backend("xnnpack", str(tmp_path / "link.so"))) as worker:
        assert worker.identity["api"] == "2026"


class Imitation:
    """Trials that golden answers, with or without each sign of YNNPACK."""

    functions = frozenset(["xnn_define_unary", "xnn_get_runtime_profiling_info"])

    def __init__(self, keeps_ranks, takes_integers):
        self.keeps_ranks, self.takes_integers = keeps_ranks, takes_integers

    def operator_count(self, case, dialect):
        return 1

    def outputs(self, case, dialect):
        x = case.steps[0].inputs["x"]
        if self.keeps_ranks and x.ndim != len(case.subgraph.values["x"].shape):
            return None
        if self.takes_integers and case.subgraph.nodes[0].op == "exp":
            return {"y": np.rint(np.exp(x)).astype(x.dtype)}
        outcome = execute(case, GoldenRuntime)
        return outcome.steps[0].outputs if outcome.steps else None


@pytest.mark.parametrize("signs", [(False, False), (True, False), (False, True)])
def test_one_sign_does_not_make_a_library_ynnpack(signs):
    probed = probing.probe(Imitation(*signs))
    assert (probed.name, probed.profile, probed.dialect.has_input_outputs) == ("other", XNNPACK, True)


def test_a_library_that_may_have_persistent_values_is_not_asked_for_what_replaced_them():
    trials = Imitation(keeps_ranks=False, takes_integers=False)
    trials.functions -= {"xnn_get_runtime_profiling_info"}
    dialect = probing.probe(trials).dialect
    assert not dialect.has_persistent_values and not dialect.has_input_outputs


def test_ynnpack_gets_its_name_and_its_profile():
    probed = probing.probe(Imitation(keeps_ranks=True, takes_integers=True))
    assert (probed.name, probed.profile, probed.dialect.has_input_outputs) == ("YNNPACK", YNNPACK, False)


def test_a_check_in_this_process_uses_the_librarys_profile(monkeypatch, toy):
    graph = Subgraph()
    graph.output("y", graph.abs(graph.input("x", "fp32", [1])))
    case = Case(graph, [Step({"x": np.float32([1])})])
    loaded = replace(libraries.load_library(toy), profile=YNNPACK)
    monkeypatch.setattr("xnn_conform.xnnpack.runtime.load_library", lambda path: loaded)
    monkeypatch.setattr("xnn_conform.judge.judging.judge", lambda case, outcome, profile: profile)
    assert check(case, XnnpackRuntime, library=toy) is YNNPACK
