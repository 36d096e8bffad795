import json
from dataclasses import replace

import pytest

import xnn_conform as xc
from xnn_conform.findings.known import load_known, write_known
from xnn_conform.graph import case_text
from xnn_conform.triage.replays import review_known

HEADER = 'format = "xnn-conform/known-failures"\nversion = {}\n'


@pytest.fixture
def known_for(run, given, tmp_path):
    """Writes the known-failure file for what a backend does with some cases, and reads it."""

    def write(backend, *cases):
        assert write_known(tmp_path / "known.toml", run(backend, given(*cases)).forms)
        return load_known(tmp_path / "known.toml")

    return write


@pytest.fixture
def version_1(tmp_path):
    """Writes an entry as release 7147ee5 did."""

    def write(case, summary, **cause):
        xc.save_case(replace(case, note=summary), tmp_path / "case.json")
        lines = [HEADER.format(1), "[[failure]]", 'reason = "ours"', 'case = "case.json"']
        lines += [f"cause.{key} = {json.dumps(given)}" for key, given in cause.items()]
        (tmp_path / "known.toml").write_text("\n".join(lines) + "\n")
        return load_known(tmp_path / "known.toml")

    return write


def standing(results):
    return sorted("new" if finding.known is None else "known" for finding in results.findings)


def test_a_slight_error_excuses_itself_on_other_cases_and_no_gross_one(run, given, chain, known_for):
    known = known_for("SlightSigmoid", chain("sigmoid"))
    others = chain("sigmoid", shapes=[(3, 2, 9), (4,)], between=(-9, -1)), chain("add", "sigmoid", "abs", threads=2)
    assert standing(run("SlightSigmoid", given(*others), known)) == ["known"]
    assert standing(run("GrossSigmoid", given(*others), known)) == ["new"]


def test_shrinking_does_not_slip_from_a_new_bug_to_a_known_one(run, given, chain, known_for):
    known = known_for("SlightSigmoid", chain("sigmoid"))
    results = run("SlightAndGrossSigmoid", given(chain("sigmoid"), chain("sigmoid", between=(-9, 9))), known)
    assert standing(results) == ["known", "new"]
    assert results.new_findings[0].output.got == "-7"
    assert len({finding.id for finding in results.findings}) == 2


def test_a_float_bug_excuses_no_quantized_one(run, given, chain, known_for):
    known = known_for("FloatNegate", chain("negate"))
    assert standing(run("FloatAndCodeNegate", given(chain("negate", datatype="fp16")), known)) == ["known"]
    assert standing(run("FloatAndCodeNegate", given(chain("negate", datatype="qint8")), known)) == ["new"]


def test_a_bug_in_long_tensors_excuses_none_in_short_ones(run, given, chain, known_for):
    known = known_for("LongNegate", chain("negate"))
    assert standing(run("LongNegate", given(chain("negate", shapes=[(999,)])), known)) == ["known"]
    assert standing(run("LongAndShortNegate", given(chain("negate", shapes=[(3,)])), known)) == ["new"]


@pytest.mark.slow
def test_a_long_graph_excuses_no_other_long_graph(run, given, chain, version_1):
    graph = chain(*["abs", "add"] * 4)
    known = version_1(graph, "", effect="wrong", conditions=["many nodes"])
    assert standing(run("LongGraphs", given(graph), known)) == ["known"]
    assert standing(run("LongGraphs", given(chain(*["softmax"] * 8)), known)) == ["new"]


def test_version_1_keeps_the_size_that_its_case_noted(run, given, chain, version_1):
    summary = "The output 'y' has 0.7310885787 at [] where 0.7310585976 is right; 1 of 1 elements are out of bounds."
    known = version_1(chain("sigmoid", shapes=[()]), summary, effect="wrong", ops=["sigmoid"], datatypes=["fp32"])
    assert standing(run("SlightSigmoid", given(chain("sigmoid")), known)) == ["known"]
    assert standing(run("GrossSigmoid", given(chain("sigmoid")), known)) == ["new"]


def test_an_entry_is_reviewed_by_replaying_its_case(triage, chain, known_for):
    known = known_for("SlightSigmoid", chain("sigmoid"))
    reviews = [review_known(triage(name, known), known[0]) for name in ("SlightSigmoid", "GrossSigmoid", "Crash")]
    assert [(len(review.fixed), standing(review)) for review in reviews] == [(0, []), (0, ["new"]), (1, [])]
    assert not review_known(triage("Idle", known), known[0]).fixed  # It refuses the case, which shows no fix.


def test_writing_adds_entries_and_keeps_what_was_there(run, given, chain, version_1, tmp_path):
    path = tmp_path / "known.toml"
    (old,) = version_1(chain("abs"), "", effect="memory")
    path.write_bytes(b"\xef\xbb\xbf# mine\r\n" + path.read_bytes().replace(b"\n", b"\r\n"))
    (finding,) = run("SlightSigmoid", given(chain("sigmoid"))).forms
    finding.known = 'a "wrong" \\ résumé\n'
    assert [write_known(path, [finding]), write_known(path, [finding])] == [1, 0]
    kept, added = load_known(path)
    assert path.read_text().startswith("# mine\n" + HEADER.format(2))
    assert (kept, added.reason, added.identity) == (old, finding.known, finding.identity)
    assert xc.load_case(added.case).ops == ["sigmoid"]


def test_writing_fills_an_empty_list_and_keeps_the_mode(run, given, chain, tmp_path):
    path = tmp_path / "known.toml"
    path.write_text(HEADER.format(2) + "failure = []\n")
    path.chmod(0o640)
    for number, (backend, op) in enumerate([("SlightSigmoid", "sigmoid"), ("FloatNegate", "negate")], start=1):
        assert write_known(path, run(backend, given(chain(op))).forms) == 1
        assert (len(load_known(path)), path.stat().st_mode & 0o777) == (number, 0o640)


def test_writing_adds_to_a_list_of_inline_tables(run, given, chain, tmp_path):
    path = tmp_path / "known.toml"
    identity = '{effect = "hang", kind = "hang", class = "bug"}'
    path.write_text(HEADER.format(2) + f'failure = [{{reason = "r", case = "c.json", identity = {identity}}}]\n')
    (form,) = run("SlightSigmoid", given(chain("sigmoid"))).forms
    write_known(path, [form])
    assert [entry.identity.kind for entry in load_known(path)] == ["hang", "wrong_result"]


@pytest.mark.parametrize("version", [1, 2])
def test_a_case_that_feeds_its_output_still_opens(triage, chain, tmp_path, version):
    """Release c228865 wrote such cases, and then refused the known-failure files that held them."""
    case = json.loads(case_text(chain("abs", shapes=[()])))
    case["steps"][0]["inputs"]["y"] = {"shape": [], "data": [1]}
    (tmp_path / "c.json").write_text(json.dumps(case))
    (tmp_path / "known.toml").write_text(CAUSE if version == 1 else IDENTITY)
    known = load_known(tmp_path / "known.toml")
    assert review_known(triage("golden", known), known[0]).fixed == ["c.json: r"]


@pytest.mark.slow
@pytest.mark.parametrize("backend", ["Crash", "Overrun", "Lingering", "QuietDamage", "Flaky"])
def test_a_file_keeps_the_run_that_wrote_it_green(command, faulty_backends, monkeypatch, tmp_path, backend):
    monkeypatch.setenv("FLAKY_COUNT", str(tmp_path / "count"))
    words = f"run --backend {backend} --op abs --op negate --datatype fp32 --examples 4 --seed 0 --jobs 1 --threads 2"
    assert command(*words.split(), "--write-known", "known.toml").returncode == 1
    again = command(*words.split(), "--known", "known.toml")
    assert (again.returncode, "no longer fails" in again.stdout) == (0, False), again.stdout


@pytest.mark.parametrize("backend", ["Flaky", pytest.param("FlakyCrash", marks=pytest.mark.slow)])
def test_an_intermittent_fault_is_excused_and_never_called_fixed(
    run, triage, given, chain, known_for, monkeypatch, tmp_path, backend
):
    monkeypatch.setenv("FLAKY_COUNT", str(counter := tmp_path / "count"))
    case = chain("abs", threads=2, shapes=[(3,)])
    known = known_for(backend, case)
    counter.write_text("...")  # It now strikes another of the cases.
    assert standing(run(backend, given(case, examples=5), known)) == ["known"]
    assert not review_known(triage("golden", known), known[0]).fixed


ENTRY = '[[failure]]\nreason = "r"\ncase = "c.json"\n'
IDENTITY = (
    HEADER.format(2)
    + ENTRY
    + 'identity.effect = "wrong_result"\nidentity.kind = "wrong_result"\nidentity.class = "bug"\n'
)
CAUSE = HEADER.format(1) + ENTRY + 'cause.effect = "wrong"\n'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "an empty file"),
        (HEADER.format(3), "newer"),
        (HEADER.format(2) + '[[failure]]\nreason = "r"', "failure 1: .*missing required field"),
        (HEADER.format(2) + ENTRY, "needs an `identity`"),
        ('format = "xnn', "document"),
        (IDENTITY + 'identity.ops = ["sigmod"]', "did you mean 'sigmoid'"),
        (IDENTITY + 'identity.ops = ["any unaries"]', "did you mean 'any unary'"),
        (IDENTITY + 'identity.datatypes = ["float32"]', "unknown datatype"),
        (IDENTITY + 'identity.conditions = ["fusoin"]', "did you mean 'fusion'"),
        (IDENTITY + 'identity.rule = "no such rule"', "no such rule"),
        (IDENTITY + 'identity.signal = "SIGFP"', "unknown signal"),
        (CAUSE + 'cause.opps = ["sigmoid"]', "unknown field `opps`"),
        (CAUSE, r"c\.json: No such file"),
    ],
)
def test_a_bad_file_is_explained(tmp_path, text, message):
    (tmp_path / "known.toml").write_text(text)
    with pytest.raises(xc.FileError, match=message):
        load_known(tmp_path / "known.toml")
