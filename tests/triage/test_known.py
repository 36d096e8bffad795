import msgspec
import pytest

import xnn_conform as xc
from xnn_conform.results import Cell, Finding, Results, merge
from xnn_conform.triage.causes import Cause
from xnn_conform.triage.known import load_known, reason_for, write_known


def cause(*ops, **others):
    return Cause(effect="wrong", ops=ops, **others)


def finding(name, its_cause, **others):
    fields = {"backend": "b", "kind": "wrong_result", "ops": [], "summary": 'a "wrong" \\ résumé\n', "case_text": "{}"}
    return Finding(id=name, cause=its_cause, case=f"findings/{name}.json", **fields | others)


def test_a_cause_covers_only_what_has_all_that_it_needs():
    general = cause("any binary", datatypes=("quantized",), conditions=("bounds",))
    particular = cause("add", datatypes=("qint8",), conditions=("bounds", "empty tensor"))
    assert general.covers(particular)
    assert not particular.covers(general)
    for change in [
        {"effect": "memory"},
        {"ops": ("abs",)},
        {"datatypes": ("fp32",)},
        {"conditions": ()},
        {"conditions": ("bounds", "fusion")},
    ]:
        assert not general.covers(msgspec.structs.replace(particular, **change))


def test_one_bug_in_two_cells_is_one_finding_in_either_order():
    parts = [
        Results(
            cells=[Cell(backend="b", op=op, datatype="fp32", examples=2, counts={"fail": 2}, findings=[name])],
            findings=[finding(name, its_cause, hits=2)],
        )
        for op, name, its_cause in [("add", "narrow", cause("add")), ("divide", "wide", cause("any binary"))]
    ]
    merged = merge(parts)
    assert merged == merge(parts[::-1])
    assert [(one.id, one.hits) for one in merged.findings] == [("wide", 4)]
    assert [(cell.verdict, cell.findings) for cell in merged.cells] == [("fail", ["wide"])] * 2


def test_writing_adds_entries_and_keeps_what_was_there(tmp_path):
    path = tmp_path / "known.toml"
    first, second = finding("one", cause("add")), finding("two", cause("abs", symptom="x"))
    assert write_known(path, [first]) == 1
    path.write_bytes(b"\xef\xbb\xbf# mine\r\n" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert write_known(path, [first, second]) == 1
    known = load_known(path)
    assert "# mine" in path.read_text()
    assert [entry.cause for entry in known] == [first.cause, second.cause]
    assert known[0].case == str(tmp_path / "known.cases" / "one.json")
    assert reason_for(cause("add", conditions=("bounds",)), known) == first.summary
    assert reason_for(cause("subtract"), known) is None


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "format: expected"),
        ('format = "xnn-conform/known-failures"\nversion = 2', "newer"),
        ('format = "xnn-conform/known-failures"\nversion = 1\n[[failure]]\nreason = "r"', "missing required field"),
        ('format = "xnn', "document"),
    ],
)
def test_a_bad_file_is_explained(tmp_path, text, message):
    (tmp_path / "known.toml").write_text(text)
    with pytest.raises(xc.FileError, match=message):
        load_known(tmp_path / "known.toml")
