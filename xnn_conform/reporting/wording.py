"""The sentences that every kind of report shares, as plain text."""

import shlex
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from ..findings import Blame, FaultClass, Finding
from ..findings.fault_list import listed_faults
from ..findings.identity import any_of_family
from ..judge import Verdict
from ..ops import OPS
from ..results import Cell, Results, Tally
from .baseline import BaselineChange, Comparison, Kind, Topic
from .caveats import caveat_lines
from .entries import Entry, entries_of
from .lcov import coverage_notices
from .models import model_notices, spoiled_text
from .plain_text import count, some
from .reference import fix_notices, reference_notices, references

#: The symbol and the meaning of each verdict, which is never told by colour alone.
LEGEND = {
    Verdict.PASS: ("✓", "every judged result is right"),
    Verdict.SAME: ("=", "gives the bits of the reference build, which were not judged"),
    Verdict.FAIL: ("✗", "has a new finding"),
    Verdict.KNOWN: ("!", "has only known failures"),
    Verdict.REFUSED: ("∅", "invalid, and rightly refused"),
    Verdict.UNSUPPORTED: ("·", "the backend lacks it"),
    Verdict.INCONCLUSIVE: ("?", "too little could be judged"),
}
SYMBOLS = {verdict: symbol for verdict, (symbol, _) in LEGEND.items()}

BLAMES = {
    Blame.xnnpack: "The fault is XNNPACK's: the case also fails when LiteRT's XNNPACK is called directly.",
    Blame.delegate: "The fault is the delegate's, or needs calls that only it makes: the case passes when LiteRT's "
    "XNNPACK is called directly.",
    Blame.own_kernels: "The fault is in LiteRT's own kernels: the case fails in the same way without the delegate.",
}

#: What a cell is called where a reader meets it first.
PAIR = "operator-datatype pair"
ERROR_CAPTION = (
    "The allowed error used is the largest error in a passing case, as a share of the error that rounding may cause "
    "there. Anything up to 100% passes, and a quantized result that is off by one often uses all of it."
)

CLASS_MEANINGS = {
    FaultClass.bug: "valid calls and ordinary values give a wrong result or a crash",
    FaultClass.edge: "it needs extreme values or scales, a deprecated flag, or something that XNNPACK excludes",
    FaultClass.hardening: "the caller breaks a stated precondition, and the library accepts that or crashes",
}

_NEEDS = {
    "fusion": "It shows only when nodes are fused or share memory: it passes once its intermediate values are outputs.",
    "history": "It shows only after earlier shapes on the same runtime: it passes on a new runtime.",
    "threads": "It shows only on several threads: it passes on one.",
}
_MOST_FORMS = 3


def subjects(results: Results) -> list[str]:
    """Gives the names of what was tested, in the order of the runs."""
    return list(dict.fromkeys(one.subject for one in (*results.runs, *results.tallies)))


def legend(results: Results) -> dict[Verdict, tuple[str, str]]:
    """Gives the part of `LEGEND` that these results can need."""
    return {verdict: words for verdict, words in LEGEND.items() if verdict is not Verdict.SAME or references(results)}


def standing(results: Results, comparison: Comparison | None) -> str:
    """Gives the word for the whole run that goes with its exit code."""
    return ("PASS", "FAIL", "INCOMPLETE")[(comparison or results).exit_code]


def is_own(results: Results) -> bool:
    """Says whether only this project's own runtimes were tested, and so no XNNPACK."""
    return bool(results.runs) and all(run.backend in ("simd", "golden") for run in results.runs)


def tested(results: Results) -> str:
    """Gives the sentence that follows every verdict."""
    remark = ", which is xnn-conform's own runtime. To test a build of XNNPACK, give --library" * is_own(results)
    against = f", against {some(references(results))}" if references(results) else ""
    return f"Tested: {some(subjects(results)) or 'nothing'}{against}{remark}."


def headline(results: Results, comparison: Comparison | None) -> str:
    if comparison is None:
        return _what_was_found(results)
    # One fault on several instruction sets is one regression, as it is one finding.
    first_ids = {one.id: entry.finding.id for entry in entries_of(results) for one in entry.findings}
    distinct = {(change.kind, first_ids.get(change.what, change.what)) for change in comparison.regressions}
    regressions = count(len(distinct), "regression") if distinct else "No regression"
    return f"{regressions} since the baseline. {_what_was_found(results)}"


def _what_was_found(results: Results) -> str:
    entries = entries_of(results)
    new = sum(not entry.is_known for entry in entries)
    known = len(entries) - new
    judged = sum(tally.judged for tally in results.tallies)
    others = sum(tally.examples for tally in results.tallies) - judged
    if not entries and (spoiled := spoiled_text(results)):
        return spoiled
    if results.judged_nothing and not entries and not results.unexplained:
        return "Nothing was judged"
    if results.timings and not results.tallies and not entries:
        return f"{count(len({timing.workload for timing in results.timings}), 'workload')} timed"
    noun = "regression" if references(results) else "new finding" if known else "finding"
    found = count(new, noun) if new else "Failures without a finding" if results.unexplained else f"No {noun}s"
    found += (f" in {count(judged, 'case')}" if judged else "") + (f", and {known:,} known" if known else "")
    return found + (f"; {count(others, 'other case')} could not be judged" if others > 0 else "")


def notices(results: Results) -> list[str]:
    """Gives the sentences that a reader must know before trusting the headline."""
    lines = [f"This run of {run.subject} is partial: {run.partial}." for run in results.runs if run.partial]
    lines += [*results.missing, *model_notices(results), *reference_notices(results), *coverage_notices(results)]
    if never := results.never_judged:
        lines.append(f"No valid case of {some(never)} was judged, although that was asked for by name.")
    if tolerated := len(results.new_findings) - len(results.failing_findings):
        gated, others = " and ".join(results.fail_on), count(tolerated, "other finding")
        lines.append(f"Only findings of the class {gated} fail this run, so it tolerates {others}.")
    lines += [left_out(run.lacking_isas) for run in results.runs if run.lacking_isas]
    if unexplained := results.unexplained:
        lines.append(f"Cases failed in {some(one.label for one in unexplained)}, but no finding of theirs was kept.")
    shards = [run.shard for run in results.runs]
    if len(set(shards)) == 1 and (shard := shards[0])[1] > 1 and not results.missing:
        lines.append(f"This is shard {shard[0]} of {shard[1]}. `xnn-conform report` merges it with the others.")
    if thin := [one.label for one in results.tallies if one.thin]:
        lines.append(f"Fewer cases were judged than were asked for in {some(thin)}.")
    return list(dict.fromkeys([*lines, *fix_notices(results), *fixed_lines(results)]))


def fixed_lines(results: Results) -> list[str]:
    return [f"A known failure no longer fails, so its entry can go. {entry}" for entry in results.fixed]


def left_out(isas: Sequence[str]) -> str:
    return f"The kernels for {', '.join(isas)} were not tested, because the processor cannot run them."


def baseline_lines(comparison: Comparison) -> list[str]:
    """Says what the baseline is, and what became of its findings."""
    baseline = comparison.baseline
    tested = some(f"{run.subject} of {run.started[:10]}" for run in baseline.runs)
    counts = Counter(change.kind for change in comparison.changes if change.topic is Topic.FINDING)
    always = (Kind.NEW, Kind.FIXED if comparison.has_replays else Kind.NOT_SEEN, Kind.STILL_FAILING, Kind.NOT_CHECKED)
    lines = [
        f"Baseline: {' '.join(filter(None, [comparison.name, tested and f'({tested})']))}.",
        f"Findings: {', '.join(f'{counts[kind]:,} {kind}' for kind in Kind if counts[kind] or kind in always)}.",
    ]
    if len({change.subject for change in comparison.changes if change.topic is Topic.FINDING}) > 1:
        lines[-1] += " Each build or instruction set counts apart here."
    if any(change.kind is Kind.NOT_SEEN for change in comparison.changes) and not comparison.has_replays:
        lines.append("A finding that was not seen may still be there. `xnn-conform run --baseline` replays it to tell.")
    return lines


def group_title(topic: Topic, kind: Kind, changes: Sequence[BaselineChange]) -> str:
    title = f"{kind.capitalize()}: {count(len(changes), topic)}"
    if repeats := sum(change.repeats_finding for change in changes):
        title += f", {'all' if repeats == len(changes) else f'{repeats:,}'} from the new findings"
    return title


def symbol(tally: Tally) -> str:
    return SYMBOLS[tally.verdict] + ("~" if tally.thin else "")


def verdict_counts(counts: dict[Verdict, int]) -> str:
    return ", ".join(f"{counts[verdict]:,} {verdict}" for verdict in SYMBOLS if counts.get(verdict))


def verdicts_of(tallies: Iterable[Tally]) -> Counter[Verdict]:
    return Counter(tally.verdict for tally in tallies)


def case_verdicts(tally: Tally) -> dict[Verdict, int]:
    """Gives a tally's counts of cases, with `known` in place of `fail` if all of its failures are known."""
    failing = Verdict.KNOWN if tally.verdict is Verdict.KNOWN else Verdict.FAIL
    return {failing if verdict == Verdict.FAIL else verdict: cases for verdict, cases in tally.counts.items()}


def why_tolerated(finding: Finding) -> str:
    """Says why a finding that is known, or of a class that --fail-on leaves out, does not fail the run."""
    return f"{finding.fault_class}: {finding.title}." if finding.known is None else finding.known


def circumstances(finding: Finding) -> list[str]:
    """Says what it takes to see a finding, beyond running its graph once."""
    return [*(_NEEDS[need] for need in finding.needs), *cautions(finding)]


def cautions(finding: Finding) -> list[str]:
    """Says what one must know before replaying or sharing a finding's case."""
    sentences = []
    if finding.earlier_cases:
        earlier = count(finding.earlier_cases, "earlier case")
        sentences.append(f"The case passes alone, and fails after {earlier} in the same process.")
    if finding.identity.private:
        sentences.append(f"The model's own numbers are only in {finding.private_case}. Do not share that file.")
    if seen := finding.intermittent:
        sentences.append(f"It is intermittent: it showed in {seen.shown} of {seen.tries} tries.")
    return sentences


def stack_lines(stack: Sequence[str]) -> list[str]:
    return [f"Stack, innermost first: {', '.join(stack)}."] if stack else []


def evidence(finding: Finding) -> list[str]:
    """Gives the sentences that follow a finding's summary in the text reports."""
    ran = [f"Its case runs {', '.join(finding.ran)}."] if finding.ran else []
    blame = [BLAMES[finding.blame]] if finding.blame else []
    return [*circumstances(finding), *stack_lines(finding.stack), *caveat_lines(finding), *ran, *blame]


def listed_lines(finding: Finding, *, with_cause: bool = False) -> list[str]:
    """Says which of the faults on the list of XNNPACK's a finding probably is."""
    if not finding.listed:
        return []
    lines = [f"It is probably {finding.listed} on xnn-conform's list of XNNPACK's faults."]
    if fault := listed_faults().get(finding.listed):  # Results may come from a version with another list.
        lines[0] += f" {fault.summary}"
        if with_cause and fault.cause:
            lines.append(f"A trial fix of commit 75db3c0 confirmed that fault's cause. {fault.cause}")
    return [line.replace("`", "") for line in lines]


def tags_text(entry: Entry) -> str:
    """Says in a few words whether a finding is on that list, and whether a model can reach it."""
    sentences = ["It is NOT on the list of XNNPACK's faults."] * entry.is_unlisted
    sentences += [f"It is probably the listed fault {entry.finding.listed}."] * bool(entry.finding.listed)
    return " ".join([*sentences, *["A model can reach it."] * entry.model_can_reach])


def other_forms(finding: Finding) -> list[str]:
    """Gives the titles of its other forms. Those with another kind of fault come first."""
    own, *others = finding.forms
    others.sort(key=lambda form: form.kind is own.kind)
    return list(dict.fromkeys(form.title for form in others if form.title != own.title))


def first_forms(finding: Finding) -> list[str]:
    forms = other_forms(finding)
    more = len(forms[_MOST_FORMS:])
    return [*forms[:_MOST_FORMS], f"and {more:,} more"] if more > 1 else forms


def spread(entry: Entry) -> str:
    """Says on which of a backend's builds or instruction sets a finding shows. Empty if there is only one."""
    parts = {"Shows on": entry.shows_on, "Its case passes on": entry.passes_on, "Not seen on": entry.not_seen_on}
    if sum(map(len, parts.values())) == 1:
        return ""
    return " ".join(f"{start} {short_names(entry.results, on)}." for start, on in parts.items() if on)


def short_names(results: Results, chosen: Iterable[str]) -> str:
    """Lists some subjects. Where all are one library, their instruction sets are enough to name them."""
    one_library = len({run.identity.get("sha256") for run in results.runs}) == 1
    isas = {run.subject: run.identity.get("isa") for run in results.runs if one_library}
    return ", ".join(isas.get(subject) or subject for subject in chosen)


def connection(cell: Cell, entry: Entry) -> str:
    """Says why a cell leads to a finding whose graph lacks the cell's operator or datatype. Empty if it has both."""
    finding, smallest = entry.finding, some(entry.finding.ops) or "no operator"
    if cell.op in finding.ops and (cell.datatype in entry.datatypes or not entry.datatypes):
        return ""
    if not (cell.counts.get(Verdict.FAIL) and any(cell.label in form.seen_in for form in entry.forms)):
        return f"One of its forms is {cell.op} in {cell.datatype}. It is shown with another."
    if cell.op in finding.ops:
        return f"A case in {cell.datatype} failed in the same way. The smallest one is in {some(entry.datatypes)}."
    if cell.op in OPS and any_of_family(cell.op) in finding.identity.ops:
        family = OPS[cell.op].family
        return f"Several {family} operators fail in this way, {cell.op} among them. It is shown with {smallest}."
    return f"A case of {cell.op} failed in the same way. The fault does not need {cell.op}: it shows with {smallest}."


def replay_command(finding: Finding, folder: Path = Path()) -> str:
    path = str(folder / (finding.private_case if finding.identity.private else finding.case))
    word = shlex.quote(f"./{path}" if path[0] == "-" else path)
    return f"python {word}" if finding.needs_file else f"xnn-conform replay {word} {finding.replay_options}".strip()
