import json
from dataclasses import replace

import pytest

import xnn_conform as xc
from xnn_conform.findings.known import load_known, write_known

HEADER = 'format = "xnn-conform/known-failures"\nversion = {}\n'


@pytest.fixture
def known_for(tester, given, tmp_path):
    """Writes the known-failure file for what a backend does with some cases, and reads it."""

    def write(backend, *cases):
        assert write_known(tmp_path / "known.toml", tester(backend).run(given(*cases)).findings)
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


def test_a_slight_error_excuses_itself_on_other_cases_and_no_gross_one(tester, given, chain, known_for):
    known = known_for("SlightSigmoid", chain("sigmoid"))
    others = chain("sigmoid", shapes=[(3, 2, 9), (4,)], between=(-9, -1)), chain("add", "sigmoid", "abs", threads=2)
    assert standing(tester("SlightSigmoid", known).run(given(*others))) == ["known"]
    assert standing(tester("GrossSigmoid", known).run(given(*others))) == ["new"]


def test_shrinking_does_not_slip_from_a_new_bug_to_a_known_one(tester, given, chain, known_for):
    known = known_for("SlightSigmoid", chain("sigmoid"))
    results = tester("SlightAndGrossSigmoid", known).run(given(chain("sigmoid"), chain("sigmoid", between=(-9, 9))))
    assert standing(results) == ["known", "new"]
    assert results.new_findings[0].output.got == "-7"
    assert len({finding.id for finding in results.findings}) == 2


def test_a_float_bug_excuses_no_quantized_one(tester, given, chain, known_for):
    known = known_for("FloatNegate", chain("negate"))
    both = tester("FloatAndCodeNegate", known)
    assert standing(both.run(given(chain("negate", datatype="fp16")))) == ["known"]
    assert standing(both.run(given(chain("negate", datatype="qint8")))) == ["new"]


def test_a_bug_in_long_tensors_excuses_none_in_short_ones(tester, given, chain, known_for):
    known = known_for("LongNegate", chain("negate"))
    assert standing(tester("LongNegate", known).run(given(chain("negate", shapes=[(999,)])))) == ["known"]
    assert standing(tester("LongAndShortNegate", known).run(given(chain("negate", shapes=[(3,)])))) == ["new"]


@pytest.mark.slow
def test_a_long_graph_excuses_no_other_long_graph(tester, given, chain, version_1):
    graph = chain(*["abs", "add"] * 4)
    known = version_1(graph, "", effect="wrong", conditions=["many nodes"])
    long_graphs = tester("LongGraphs", known)
    assert standing(long_graphs.run(given(graph))) == ["known"]
    assert standing(long_graphs.run(given(chain(*["softmax"] * 8)))) == ["new"]


def test_version_1_keeps_the_size_that_its_case_noted(tester, given, chain, version_1):
    summary = "The output 'y' has 0.7310885787 at [] where 0.7310585976 is right; 1 of 1 elements are out of bounds."
    known = version_1(chain("sigmoid", shapes=[()]), summary, effect="wrong", ops=["sigmoid"], datatypes=["fp32"])
    assert standing(tester("SlightSigmoid", known).run(given(chain("sigmoid")))) == ["known"]
    assert standing(tester("GrossSigmoid", known).run(given(chain("sigmoid")))) == ["new"]


def test_an_entry_is_reviewed_by_replaying_its_case(tester, chain, known_for):
    known = known_for("SlightSigmoid", chain("sigmoid"))
    reviews = [tester(name, known).review_known(0) for name in ("SlightSigmoid", "GrossSigmoid", "Crash")]
    assert [(len(review.fixed), standing(review)) for review in reviews] == [(0, []), (0, ["new"]), (1, [])]
    assert not tester("Idle", known).review_known(0).fixed  # It refuses the case, which shows no fix.


def test_writing_adds_entries_and_keeps_what_was_there(tester, given, chain, version_1, tmp_path):
    path = tmp_path / "known.toml"
    (old,) = version_1(chain("abs"), "", effect="memory")
    path.write_bytes(b"\xef\xbb\xbf# mine\r\n" + path.read_bytes().replace(b"\n", b"\r\n"))
    (finding,) = tester("SlightSigmoid").run(given(chain("sigmoid"))).findings
    finding.known = 'a "wrong" \\ résumé\n'
    assert [write_known(path, [finding]), write_known(path, [finding])] == [1, 0]
    kept, added = load_known(path)
    assert path.read_text().startswith("# mine\n" + HEADER.format(2))
    assert (kept, added.reason, added.identity) == (old, finding.known, finding.variants[0].identity)
    assert xc.load_case(added.case).ops == ["sigmoid"]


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
        (CAUSE + 'cause.ops = ["sigmod"]', "did you mean 'sigmoid'"),
        (CAUSE + 'cause.conditions = ["empty tensors"]', "unknown condition"),
    ],
)
def test_a_bad_file_is_explained(tmp_path, text, message):
    (tmp_path / "known.toml").write_text(text)
    with pytest.raises(xc.FileError, match=message):
        load_known(tmp_path / "known.toml")
