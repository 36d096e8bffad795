import json
from pathlib import Path

import numpy as np
import pytest

import xnn_conform as xc
from xnn_conform.core.limits import FACTOR_VARIABLE
from xnn_conform.graph import case_text

CASES = Path(__file__).parents[1] / "cases"


def document():
    return {
        "format": "xnn-conform/case",
        "version": 1,
        "note": "größer 大",
        "values": {
            "x": {"datatype": "fp32", "role": "input", "shape": [2]},
            "b": {"datatype": "fp32", "role": "static", "shape": [2], "data": [-0.0, "inf"]},
            "y": {"datatype": "fp32", "role": "output"},
        },
        "nodes": [{"op": "add", "inputs": ["x", "b"], "outputs": ["y"], "params": {"output_min": 0}}],
        "steps": [{"inputs": {"x": {"shape": [2], "data": [0.1, "nan"]}}}],
    }


def load(tmp_path, content):
    path = tmp_path / "случай.json"
    path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    return xc.load_case(path)


def test_every_reference_case_survives_being_saved(tmp_path):
    for path in sorted(CASES.glob("[vf]*/*.json"))[::5]:
        case = xc.load_case(path)
        xc.save_case(case, tmp_path / "saved.json")
        saved = xc.load_case(tmp_path / "saved.json")
        assert case_text(saved) == case_text(case)
        for before, after in zip(case.steps, saved.steps, strict=True):
            assert all(before.inputs[name].tobytes() == after.inputs[name].tobytes() for name in before.inputs)


@pytest.mark.parametrize("datatype", ["fp16", "bf16", "fp32"])
def test_floats_are_saved_exactly(tmp_path, datatype):
    storage = xc.Datatype(datatype).storage
    bits = np.random.default_rng(0).integers(0, 2 ** (8 * storage.itemsize), 20_000, f"u{storage.itemsize}")
    numbers = bits.view(storage)
    with np.errstate(invalid="ignore"):
        numbers = numbers[~np.isnan(numbers)]
    g = xc.Subgraph()
    g.constant(numbers, name="c")
    xc.save_case(xc.Case(g, []), tmp_path / "case.json")
    assert xc.load_case(tmp_path / "case.json").subgraph.values["c"].data.tobytes() == numbers.tobytes()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, encoding):
    text = json.dumps(document(), indent=1, ensure_ascii=False).replace("\n", "\r\n")
    assert case_text(load(tmp_path, text.encode(encoding))) == case_text(load(tmp_path, document()))


def test_a_case_of_version_1_is_written_in_the_newest_version(tmp_path):
    assert json.loads(case_text(load(tmp_path, document())))["version"] == 2


@pytest.mark.parametrize(
    "addition",
    [
        {"least_aligned": True},
        {"attempts": 40},
        {"earlier": [document() | {"version": 2} | more for more in ({"note": "two\nlines\u2028"}, {"threads": 3})]},
        {"steps": [document()["steps"][0] | {"first_call": call} for call in ("setup", "invoke")]},
    ],
    ids=lambda addition: next(iter(addition)),
)
def test_what_version_2_adds_survives_being_saved(tmp_path, addition):
    written = document() | addition | {"version": 2}
    assert json.loads(case_text(load(tmp_path, written))) == written


MALFORMED = [
    (["format"], "other", "format: expected"),
    (["version"], 3, "version: 3 is newer"),
    (["attempts"], 0, "attempts"),
    (["earlier"], [{}], "earlier[0]: format: expected"),
    (["earlier"], [document() | {"earlier": [document()]}], "earlier[0]: an earlier case cannot have earlier cases"),
    (["steps", 0, "first_call"], "create", "steps[0]"),
    (["colour"], 1, "unknown field `colour`"),
    (["flags"], ["force_fp16"], "did you mean 'force_fp16_inference'"),
    (["values", "x", "datatype"], "fp64", "values['x']: unknown datatype"),
    (["values", "x", "shape"], [-1], "values['x']: Expected `int` >= 0"),
    (["values", "x", "shape"], None, "needs a shape"),
    (["values", "x", "shape"], [2**60], "past the limit"),
    (["values", "x", "shape"], [2**32, 2**32, 0], "past the limit"),
    (["values", "b", "data"], [1], "data has 1 elements, but the shape [2] has 2"),
    (["values", "b", "data"], [1, "one"], "values['b']"),
    (["values", "b", "data"], [1, 10**400], "values['b']"),
    (["nodes", 0, "op"], "ad", "nodes[0]: unknown operator 'ad'; did you mean 'add'"),
    (["nodes", 0, "inputs"], ["x", "z"], "unknown value 'z'"),
    (["nodes", 0, "inputs"], ["x", None], "only a bias may be null"),
    (["nodes", 0, "params"], {"minimum": 0}, "unknown add parameter"),
    (["nodes", 0, "params"], {"output_min": [0]}, "output_min must be a number"),
    (["nodes", 0, "flags"], ["fast"], "unknown flag"),
    (["steps", 0, "inputs"], {}, "steps[0]: inputs lacks 'x'"),
    (["steps", 0, "status"], "bad", "steps[0]"),
]


@pytest.mark.parametrize(("place", "entry", "message"), MALFORMED)
def test_a_malformed_file_is_named_with_the_place(tmp_path, place, entry, message):
    broken = parent = document()
    for key in place[:-1]:
        parent = parent[key]
    parent[place[-1]] = entry
    with pytest.raises(xc.FileError) as raised:
        load(tmp_path, broken)
    assert "случай.json: " in str(raised.value)
    assert message in str(raised.value)
    assert "\n" not in str(raised.value)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "an empty file"),
        (json.dumps(document()).encode()[:80], "line 1, column"),
        (b"[" * 200_000, "nested too deeply"),
        (b"[]", "must be an object"),
        (b'{"note": "\xff"}', "not in UTF-8"),
        (b'{"version": 1, "version": 1}', "appears twice"),
    ],
    ids=["empty", "cut", "deep", "list", "binary", "repeated key"],
)
def test_a_broken_file_is_explained(tmp_path, content, message):
    with pytest.raises(xc.FileError, match=message):
        load(tmp_path, content)


def test_the_limits_can_be_raised(tmp_path, monkeypatch):
    large = document()
    large["values"]["x"]["shape"] = [2**30]
    with pytest.raises(xc.FileError, match="--limit-factor"):
        load(tmp_path, large)
    monkeypatch.setenv(FACTOR_VARIABLE, "2")
    assert load(tmp_path, large).subgraph.values["x"].shape == (2**30,)


def test_missing_data_is_filled_in_the_same_each_time(tmp_path):
    workload = document()
    del workload["values"]["b"]["data"], workload["steps"][0]["inputs"]["x"]["data"]
    first, second = load(tmp_path, workload), load(tmp_path, workload)
    assert case_text(first) == case_text(second)
    assert len(set(first.steps[0].inputs["x"].tolist())) == 2
