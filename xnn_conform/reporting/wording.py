"""The sentences and numbers that every kind of report shares, as plain text."""

import re
import shlex
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain, zip_longest
from pathlib import Path
from statistics import median

from ..judge import Verdict
from ..ops import OPS
from ..results import Cell, Finding, Results, Tally, Timing
from ..runtime import FaultKind
from ..triage.classes import FaultClass
from ..triage.patterns import any_of_family
from .baseline import Change, Comparison, Kind, Topic
from .charts import SpeedTable, speed_tables
from .entries import Entry, entries_of
from .models import model_notices

#: A verdict is never told by colour alone.
SYMBOLS = {
    Verdict.PASS: "✓",
    Verdict.FAIL: "✗",
    Verdict.KNOWN: "!",
    Verdict.REFUSED: "∅",
    Verdict.UNSUPPORTED: "·",
    Verdict.INCONCLUSIVE: "?",
}

MEANINGS = {
    Verdict.PASS: "every judged result is right",
    Verdict.FAIL: "has a new finding",
    Verdict.KNOWN: "has only known failures",
    Verdict.REFUSED: "invalid, and rightly refused",
    Verdict.UNSUPPORTED: "the backend lacks it",
    Verdict.INCONCLUSIVE: "too little could be judged",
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

SUSPECT_MEANING = "The failing cases reach code there that most of the passing cases like them do not."

#: Words for those conditions of a cause whose names say too little.
_CONDITIONS = {"history": "after other shapes", "bounds": "output bounds", "threads": "several threads"}
_NEEDS = {
    "fusion": "It shows only when nodes are fused or share memory: it passes once its intermediate values are outputs.",
    "history": "It shows only after earlier shapes on the same runtime: it passes on a new runtime.",
    "threads": "It shows only on several threads: it passes on one.",
}
#: A speed-up is marked if the times beside it give one that differs by more than this factor.
_UNEVEN = 1.05
_MOST_NAMED = 8
_MOST_FORMS = 3


def printable(text: object) -> str:
    """Spells out what would steer a terminal or break XML. Tabs and line ends stay."""
    unfit = r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
    return re.sub(unfit, lambda match: ascii(match[0])[1:-1], str(text))


def one_line(text: object) -> str:
    return printable(" ".join(str(text).split()))


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def some(names: Iterable[str]) -> str:
    """The first few, and how many more there are."""
    distinct = list(dict.fromkeys(names))
    more = len(distinct[_MOST_NAMED:])
    return ", ".join(distinct[:_MOST_NAMED]) + (f" and {more:,} more" if more else "")


def duration(seconds: float) -> str:
    if seconds >= 300:
        return f"{seconds / 60:,.0f} min"
    for unit, size in (("s", 1.0), ("ms", 1e-3), ("µs", 1e-6)):
        if seconds >= size:
            return f"{significant(seconds / size)} {unit}"
    return f"{seconds * 1e9:.0f} ns"


def significant(number: float) -> str:
    return f"{number:,.0f}" if number >= 99.5 else f"{number:.3g}"


def percent(share: float) -> str:
    return "<1%" if 0 < share < 0.005 else f"{share:.0%}"


def subjects(results: Results) -> list[str]:
    """What was tested, in the order of the runs."""
    return list(dict.fromkeys(one.subject for one in (*results.runs, *results.tallies)))


def standing(results: Results, comparison: Comparison | None) -> str:
    """One word for the whole, in step with the exit code."""
    return ("PASS", "FAIL", "INCOMPLETE")[(comparison or results).exit_code]


def headline(results: Results, comparison: Comparison | None) -> str:
    if comparison is None:
        return _what_was_found(results)
    regressions = count(len(comparison.regressions), "regression") if comparison.regressions else "No regression"
    return f"{regressions} since the baseline. {_what_was_found(results)}"


def _what_was_found(results: Results) -> str:
    entries = entries_of(results)
    new = sum(not entry.is_known for entry in entries)
    known = len(entries) - new
    judged = sum(tally.judged for tally in results.tallies)
    others = sum(tally.examples for tally in results.tallies) - judged
    if results.judged_nothing and not entries and not results.unexplained:
        return "Nothing was judged"
    if results.timings and not results.tallies and not entries:
        return f"{count(len({timing.workload for timing in results.timings}), 'workload')} timed"
    noun = "new finding" if known else "finding"
    found = count(new, noun) if new else "Failures without a finding" if results.unexplained else f"No {noun}s"
    found += (f" in {count(judged, 'case')}" if judged else "") + (f", and {known:,} known" if known else "")
    return found + (f"; {count(others, 'other case')} could not be judged" if others > 0 else "")


def notices(results: Results) -> list[str]:
    """What a reader must know before trusting the headline."""
    lines = [f"This run of {run.subject} is partial: {run.partial}." for run in results.runs if run.partial]
    lines += [*results.missing, *model_notices(results)]
    if tolerated := len(results.new_findings) - len(results.failing_findings):
        gated = " and ".join(results.fail_on)
        lines.append(
            f"Only findings of the class {gated} fail this run, so it tolerates {count(tolerated, 'other finding')}."
        )
    lines += [left_out(run.lacking_isas) for run in results.runs if run.lacking_isas]
    if unexplained := results.unexplained:
        lines.append(f"Cases failed in {some(one.label for one in unexplained)}, but no finding of theirs was kept.")
    shards = [run.shard for run in results.runs]
    if len(set(shards)) == 1 and (shard := shards[0])[1] > 1 and not results.missing:
        lines.append(f"This is shard {shard[0]} of {shard[1]}. `xnn-conform report` merges it with the others.")
    if thin := [one.label for one in results.tallies if one.thin]:
        lines.append(f"Fewer cases were judged than were asked for in {some(thin)}.")
    lines += [f"A known failure no longer fails, so its entry can go. {entry}" for entry in results.fixed]
    return list(dict.fromkeys(lines))


def left_out(isas: Sequence[str]) -> str:
    return f"The kernels for {', '.join(isas)} were not tested, because the processor cannot run them."


def baseline_lines(comparison: Comparison) -> list[str]:
    """What the baseline is, and what became of the findings."""
    baseline = comparison.baseline
    tested = some(f"{run.subject} of {run.started[:10]}" for run in baseline.runs)
    counts = Counter(change.kind for change in comparison.changes if change.topic is Topic.FINDING)
    always = (Kind.NEW, Kind.FIXED if comparison.has_replays else Kind.NOT_SEEN, Kind.STILL_FAILING, Kind.NOT_CHECKED)
    lines = [
        f"Baseline: {' '.join(filter(None, [comparison.name, tested and f'({tested})']))}.",
        f"Findings: {', '.join(f'{counts[kind]:,} {kind}' for kind in Kind if counts[kind] or kind in always)}.",
    ]
    if any(change.kind is Kind.NOT_SEEN for change in comparison.changes) and not comparison.has_replays:
        lines.append("A finding that was not seen may still be there. `xnn-conform run --baseline` replays it to tell.")
    return lines


def group_title(topic: Topic, kind: Kind, changes: Sequence[Change]) -> str:
    return f"{kind.capitalize()}: {count(len(changes), topic)}"


def symbol(tally: Tally) -> str:
    return SYMBOLS[tally.verdict] + ("~" if tally.thin else "")


def verdict_counts(counts: dict[Verdict, int]) -> str:
    return ", ".join(f"{counts[verdict]:,} {verdict}" for verdict in SYMBOLS if counts.get(verdict))


def verdicts_of(tallies: Iterable[Tally]) -> Counter[Verdict]:
    return Counter(tally.verdict for tally in tallies)


def why_tolerated(finding: Finding) -> str:
    """For one that is known, or of a class that does not fail the run."""
    return f"{finding.fault_class}: {finding.title}." if finding.known is None else finding.known


def circumstances(finding: Finding) -> list[str]:
    """Sentences on what it takes to see a finding, beyond running its graph once."""
    sentences = [_NEEDS.get(need, f"It needs {need}.") for need in finding.needs]
    if finding.earlier_cases:
        earlier = count(finding.earlier_cases, "earlier case")
        sentences.append(f"The case passes alone, and fails after {earlier} in the same process.")
    if seen := finding.intermittent:
        sentences.append(f"It is intermittent: it showed in {seen.shown} of {seen.tries} tries.")
    return sentences


def stack_lines(stack: Sequence[str]) -> list[str]:
    return [f"Stack, innermost first: {', '.join(stack)}."] if stack else []


def suspect_lines(finding: Finding) -> list[str]:
    if (suspect := finding.suspect) is None:
        return []
    place = f"{suspect.function} in {suspect.file}" if suspect.file else suspect.function
    return [f"Suspect: {place}. {SUSPECT_MEANING}"]


def other_forms(finding: Finding) -> list[str]:
    """The titles of the other failures that it groups. One of each further kind of fault comes first."""
    own = {variant.title for variant in finding.variants if variant.case_text == finding.case_text}
    titles: dict[FaultKind, list[str]] = {}
    for variant in sorted(finding.variants, key=lambda variant: variant.identity.kind is finding.kind):
        if variant.case_text != finding.case_text and not (variant.title and variant.title in own):
            titles.setdefault(variant.identity.kind, []).append(variant.title or variant.summary)
    return list(dict.fromkeys(filter(None, chain.from_iterable(zip_longest(*titles.values())))))


def first_forms(finding: Finding) -> list[str]:
    forms = other_forms(finding)
    more = len(forms[_MOST_FORMS:])
    return [*forms[:_MOST_FORMS], f"and {more:,} more"] if more > 1 else forms


def spread(entry: Entry) -> str:
    """On which of a backend's builds or instruction sets a finding shows. Empty if there is only one."""
    parts = {"Shows on": entry.shows_on, "Its case passes on": entry.passes_on, "Not seen on": entry.not_seen_on}
    if sum(map(len, parts.values())) == 1:
        return ""
    return " ".join(f"{start} {short_names(entry.results, on)}." for start, on in parts.items() if on)


def short_names(results: Results, chosen: Iterable[str]) -> str:
    """Where all subjects are one library, their instruction sets are enough to tell them apart."""
    one_library = len({run.identity.get("sha256") for run in results.runs}) == 1
    isas = {run.subject: run.identity.get("isa") for run in results.runs if one_library}
    return ", ".join(isas.get(subject) or subject for subject in chosen)


def connection(cell: Cell, entry: Entry) -> str:
    """Why a cell leads to a finding whose graph lacks the cell's operator or datatype. Empty if it has both."""
    finding = entry.finding
    if cell.op in finding.ops:
        if cell.datatype in entry.datatypes or not entry.datatypes:
            return ""
        return f"A case in {cell.datatype} failed in the same way. The smallest one is in {some(entry.datatypes)}."
    smallest = some(finding.ops) or "no operator"
    if cell.op in OPS and any_of_family(cell.op) in finding.cause.ops:
        family = OPS[cell.op].family
        return f"Several {family} operators fail in this way, {cell.op} among them. It is shown with {smallest}."
    return f"A case of {cell.op} failed in the same way. The fault does not need {cell.op}: it shows with {smallest}."


def speed_caption(timings: list[Timing]) -> str:
    sentences = ["Times are medians. The spread is the interquartile range of the invoke times, over their median."]
    pairs = [(ours, theirs) for table in speed_tables(timings) for ours, theirs in table.rows if ours.ratio]
    if pairs:
        sentences.append("The backends take turns, and a speed-up is the median ratio of their times in those turns.")
    if any(_is_uneven(ours, theirs) for ours, theirs in pairs):
        sentences.append("A * marks one that differs from the ratio of the times shown, because the load changed.")
    if any(timing.workload.startswith("reshaping.") for timing in timings):
        sentences.append("In the family reshaping, invoke is the mean time of a whole step with a new shape.")
    if any(timing.backend == "golden" for timing in timings):
        sentences.append("The backend golden is the NumPy reference, which is not built for speed.")
    return " ".join(sentences)


def speed_up(ours: Timing, theirs: Timing | None) -> str:
    return f"{significant(ours.ratio)}x{'*' if _is_uneven(ours, theirs) else ''}" if ours.ratio else ""


def _is_uneven(ours: Timing, theirs: Timing | None) -> bool:
    if not (theirs and ours.invoke and ours.ratio):
        return False
    return not 1 / _UNEVEN <= theirs.invoke / ours.invoke / ours.ratio <= _UNEVEN


def speed_title(table: SpeedTable) -> str:
    return f"{table.subject}{f' against {table.peer}' if table.peer else ''}, on {count(table.threads, 'thread')}"


def speed_summary(table: SpeedTable) -> str:
    worst, best = (f"{one.workload} ({speed_up(one, None)})" for one in (table.by_ratio[0], table.by_ratio[-1]))
    middle = f"The median speed-up is {significant(median(table.ratios))}x over {count(len(table.ratios), 'workload')}"
    others = f"and the geometric mean {significant(table.mean)}x. The worst is {worst}, and the best is {best}."
    return f"{middle}, {others}" if table.ratios[1:] else f"{middle}."


def condition(name: str) -> str:
    return _CONDITIONS.get(name, name.replace("_", " "))


def replay_command(finding: Finding, folder: Path = Path()) -> str:
    path = str(folder / finding.case)
    return f"xnn-conform replay {shlex.quote(f'./{path}' if path[0] == '-' else path)} {finding.replay_options}".strip()
