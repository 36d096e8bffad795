import ctypes.util
from pathlib import Path

import numpy as np
import pytest

from xnn_conform import LibraryError
from xnn_conform.backends import Backend
from xnn_conform.isolation.worker import Worker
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
    api, codes = probing.settle(seen, probing.UNARY_ORDERS)
    assert (api, codes["exp"]) == ("2024", 6)


def test_an_unknown_order_is_taken_as_seen():
    seen = {op: code for code, op in enumerate(sorted(probing.UNARY_ORDERS["2024"], reverse=True))}
    assert probing.settle(seen, probing.UNARY_ORDERS) == ("other", seen)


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
    with Worker(Backend("xnnpack", str(tmp_path / "link.so"))) as worker:
        assert worker.identity["api"] == "2026"
