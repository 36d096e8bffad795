import json
import shlex
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from xnn_conform import Datatype
from xnn_conform.core.files import FileError
from xnn_conform.findings import Frequency
from xnn_conform.judge import Deviation, Verdict
from xnn_conform.judge.deviations import NumberClass
from xnn_conform.ops import OPS
from xnn_conform.reporting import remove_superseded, write_forms, write_reports
from xnn_conform.reporting.html import html_text
from xnn_conform.reporting.tables import totals
from xnn_conform.reporting.terminal import summary_text, whole_text
from xnn_conform.results import Suite, load_results, merge

MARKUP = "<img src=x> *a* _b_ [c](d) `e` | ~~f~~ &amp; ``` \\ ]]> naïve"


def test_the_folder_has_every_report_and_keeps_other_files(make, tmp_path):
    (tmp_path / "findings").mkdir()
    (tmp_path / "findings" / "notes.json").write_text("mine")
    results = make.results(make.finding(program_text="int main;"))
    write_reports(results, tmp_path)
    assert {str(path.relative_to(tmp_path)) for path in tmp_path.rglob("*.*")} == {
        *("report.html", "report.md", "results.json", "junit.xml"),
        *("findings/abs-wrong.json", "findings/abs-wrong.c", "findings/abs-wrong.md", "findings/notes.json"),
    }
    assert load_results(tmp_path / "results.json") == results


def test_a_long_case_or_program_is_in_its_own_file_and_once_in_the_results(make, tmp_path):
    case, program = make.finding().case_text + " " * 1_000_000, "// padding\n" * 100_000
    results = make.results(make.finding(case_text=case, program_text=program))
    write_reports(results, tmp_path)
    sizes = {path.name: path.stat().st_size for path in tmp_path.rglob("*.*")}
    assert (sizes.pop("abs-wrong.json"), sizes.pop("abs-wrong.c")) == (len(case), len(program))
    assert sizes.pop("results.json") < len(json.dumps([case, program])) + 10_000
    assert max(sizes.values()) < 100_000
    assert load_results(tmp_path) == results


def test_private_numbers_are_in_one_file_alone(make, tmp_path):
    results = make.results(make.finding(private=True, private_text="0.123456789"))
    write_reports(results, tmp_path)
    holders = [path.name for path in tmp_path.rglob("*.*") if "0.123456789" in path.read_text()]
    assert holders == ["abs-wrong.private.json"]
    assert all("findings/abs-wrong.private.json" in text for text in every_report(results, tmp_path))


def test_only_this_runs_superseded_findings_are_removed(make, tmp_path):
    earlier, superseded, final = (make.finding(id=name, program_text="c") for name in ("earlier", "draft", "final"))
    write_forms([earlier, superseded, final], tmp_path)
    remove_superseded([superseded, final], make.results(final), tmp_path)
    assert sorted(path.stem for path in tmp_path.glob("findings/*")) == ["earlier", "earlier", "final", "final"]


def test_a_report_that_cannot_be_written_loses_no_evidence(make, tmp_path):
    (tmp_path / "report.html").mkdir()
    with pytest.raises(FileError, match=r"report\.html"):
        write_reports(make.results(make.finding()), tmp_path)
    assert (tmp_path / json.loads((tmp_path / "results.json").read_text())["findings"][0]["case"]).exists()


def test_a_partial_run_says_so_everywhere(make, tmp_path):
    results = make.results(make.run(partial="it was interrupted"), make.cell())
    write_reports(results, tmp_path)
    for text in (summary_text(results, tmp_path), *(path.read_text() for path in tmp_path.glob("report.*"))):
        assert "INCOMPLETE" in text
        assert "is partial: it was interrupted" in text
    assert ElementTree.parse(tmp_path / "junit.xml").getroot().get("errors") == "1"


def test_the_summary_says_how_to_replay(make, tmp_path):
    folder = tmp_path / "it's  here"
    text = summary_text(make.results(make.finding(replay_options="--isa avx2", summary="a\x1b[2Jb")), folder)
    (line,) = (line for line in text.splitlines() if " replay " in line)
    assert shlex.split(line) == ["xnn-conform", "replay", f"{folder}/findings/abs-wrong.json", "--isa", "avx2"]
    assert "a\\x1b[2Jb" in text


@pytest.mark.parametrize("text", [MARKUP, "# heading", "- item", "12. item", "> quote", "---"])
def test_text_stays_text_in_markdown(make, tmp_path, text):
    known = make.finding("negate", known=text)
    write_reports(make.results(make.run(command=f"a\n```\n{text}"), make.finding(summary=text), known), tmp_path)
    tokens = MarkdownIt().enable(["table", "strikethrough"]).parse((tmp_path / "report.md").read_text())
    plain = [token.children[0].content for token in tokens if token.children and len(token.children) == 1]
    assert plain.count(text) == 2
    assert next(token.content for token in tokens if token.type == "fence") == f"a\n```\n{text}\n"


def test_markdown_fits_a_comment(make, tmp_path):
    findings = [make.finding(id=f"f{n}", listed=f"fault_{n}", summary="long " * 150) for n in range(200)]
    write_reports(make.results(*findings), tmp_path)
    text = (tmp_path / "report.md").read_text()
    assert len(text.encode()) < 65_536
    assert text.startswith("## FAIL: 200 findings")
    assert text.index("xnn-conform replay") < text.index("<details>")
    assert "left out" in text


def test_junit_has_one_case_a_cell(make, tmp_path):
    cells = make.cell("add"), make.cell("exp", "int32", "refused"), make.cell("log", verdict="unsupported")
    findings = make.finding(summary=f"{MARKUP}\x00"), make.finding("negate", known="Reported.")
    write_reports(make.results(*cells, *findings), tmp_path)
    root = ElementTree.parse(tmp_path / "junit.xml").getroot()
    assert {case.get("name"): [child.tag for child in case] for case in root.iter("testcase")} == {
        "add.fp32": [],
        "exp.int32": [],
        "log.fp32": ["skipped"],
        "negate.fp32": ["skipped"],
        "abs.fp32": ["failure"],
    }
    assert [root[0].get(key) for key in ("tests", "failures", "errors", "skipped")] == ["5", "1", "0", "2"]
    # Jenkins' xUnit schema allows no other attribute here.
    assert root.attrib == {"name": "xnn-conform", "tests": "5", "failures": "1", "errors": "0", "time": "0.000"}
    assert root.find(".//failure").get("message") == f"{MARKUP}\\x00"


def test_junit_fails_on_a_finding_that_no_cell_lists(make, tmp_path):
    results = make.results(make.cell(), make.finding(seen_in=()))
    write_reports(results, tmp_path)
    assert ElementTree.parse(tmp_path / "junit.xml").getroot().get("failures") == "1"


def every_report(results, folder):
    write_reports(results, folder)
    return [whole_text(results, folder), *((folder / name).read_text() for name in ("report.md", "report.html"))]


@pytest.mark.parametrize("verdict", ["fail", "known", "pass"])
def test_failing_cases_without_a_finding_are_no_pass(make, tmp_path, verdict):
    results = make.results(make.cell(verdict="fail"))
    results.cells[0].verdict = Verdict(verdict)
    assert results.exit_code == 1
    assert all("Cases failed in abs.fp32" in text for text in every_report(results, tmp_path))
    assert ElementTree.parse(tmp_path / "junit.xml").getroot().get("failures") == "1"


def test_the_headline_counts_only_judged_cases(make, tmp_path):
    results = make.results(
        make.cell(), make.cell("exp", verdict="unsupported"), make.cell("log", verdict="inconclusive")
    )
    for text in every_report(results, tmp_path):
        assert "No findings in 5 cases; 10 other cases could not be judged" in text


def test_one_cause_on_several_instruction_sets_is_one_entry(make, tmp_path):
    runs = [make.run(variant=isa) for isa in ("sse2", "avx", "avx2")]
    results = make.results(*runs, make.finding(), make.finding(id="again", variant="avx"), make.cell(variant="sse2"))
    for text in every_report(results, tmp_path):
        assert "1 finding in" in text
        assert "Shows on simd avx, simd avx2. Not seen on simd sse2." in text


def test_every_report_names_a_thin_cell(make, tmp_path):
    results = make.results(make.cell(wanted=25), make.cell("add", wanted=5))
    for text in every_report(results, tmp_path):
        assert "Fewer cases were judged than were asked for in abs.fp32." in text
        assert "5 of 25" in text
    assert "5 of 25" in ElementTree.parse(tmp_path / "junit.xml").findtext(".//*[@name='abs.fp32']/system-out")


def test_every_report_says_what_it_takes_to_see_a_finding(make, tmp_path):
    results = make.results(make.finding(intermittent=Frequency(3, 20), earlier_cases=2))
    for text in (*every_report(results, tmp_path), (tmp_path / "junit.xml").read_text()):
        assert "fails after 2 earlier cases in the same process" in text
        assert "intermittent: it showed in 3 of 20 tries" in text


def test_deviations_are_summed_and_listed_but_pass(make, tmp_path):
    def part(example):
        results, nan = make.results(make.cell()), NumberClass.nan
        results.deviations["simd avx2"] = (
            Deviation("exp", Datatype.fp32, (nan,), NumberClass.zero, nan, 617, example),
        )
        return results

    parts = [part("exp(nan) gives 0, not nan"), part("exp(nan) gives zero")]
    results = merge(parts)
    assert (results.exit_code, results.deviations) == (0, merge(reversed(parts)).deviations)
    for text in every_report(results, tmp_path):
        assert "exp(nan) gives 0, not nan (fp32)" in text
        assert "1,234" in text
    assert "exp(nan) gives 0, not nan" in (tmp_path / "junit.xml").read_text()
    assert load_results(tmp_path / "results.json") == results


def test_a_clean_report_says_what_was_not_tested(make, tmp_path):
    subject = {"backend": "xnnpack", "variant": "2026 avx2"}
    cells = make.cell(**subject), make.cell("exp", "int32", "unsupported", **subject)
    results = make.results(make.run(identity={"isa": "avx2"}, **subject), *cells)
    results.calls = {"0123": {"xnn_define_unary": 5, "xnn_define_rope": 0}}
    for text in (summary_text(results, tmp_path), *every_report(results, tmp_path)):
        assert "PASS" in text and "Instruction sets other than avx2: --isa all" in text
        assert f"{len(OPS) - 2} of the {len(OPS)} operators" in text and "Single nodes in fp16, bf16" in text
        assert "2 other operator-datatype pairs, of which no case was run" in text
        assert "1 operator-datatype pair that the backend lacks" in text and "1 of the 2 public functions" in text


def test_the_text_for_an_issue_stands_alone(make, tmp_path):
    results = make.results(make.finding(title="abs(x[2]) gives <b>7</b>", program_text="int main(void) { /* ``` */ }"))
    every_report(results, tmp_path)
    text = (tmp_path / "findings" / "abs-wrong.md").read_text()
    assert text.startswith("# abs(x\\[2\\]) gives \\<b\\>7\\</b\\>\n")
    assert results.runs[0].cpu in text
    assert "````c\nint main(void) { /* ``` */ }\n````" in text


@pytest.mark.parametrize(("known", "word"), [("We know.", "known"), (None, "fail")])
def test_the_totals_name_a_failure_alike_for_operators_and_for_graphs(make, known, word):
    finding, counts = make.finding(known=known, seen_in=("abs.fp32", "graphs")), {Verdict.PASS: 4, Verdict.FAIL: 1}
    graphs = Suite(backend="simd", variant="avx2", name="graphs", examples=5, counts=counts)
    results = make.results(finding, graphs)
    assert [row[3] for row in totals(results).rows] == [f"operators: 1 {word}", f"cases: 4 pass, 1 {word}"]
    assert f" 1 {word}</span>" in html_text(results, None).partition('id="suites"')[2]
