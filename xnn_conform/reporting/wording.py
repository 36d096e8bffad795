"""The sentences and numbers that every kind of report shares, as plain text."""

import re
import shlex
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from ..judge import Verdict
from ..results import Finding, Results, Tally
from ..runtime import FaultKind
from .baseline import Comparison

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
    Verdict.PASS: "within the bounds",
    Verdict.FAIL: "has a new finding",
    Verdict.KNOWN: "has only listed failures",
    Verdict.REFUSED: "as the specification asks",
    Verdict.UNSUPPORTED: "the backend lacks it",
    Verdict.INCONCLUSIVE: "the bounds say too little",
}

_NEEDS = {
    "fusion": "Fusion or memory reuse: it passes once its intermediate values are outputs.",
    "history": "The reshape history: it passes on a new runtime.",
    "threads": "Threads: it passes on one.",
}


def printable(text: object) -> str:
    """Spells out what would steer a terminal or break XML. Tabs and line ends stay."""
    unfit = r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
    return re.sub(unfit, lambda match: ascii(match[0])[1:-1], str(text))


def one_line(text: object) -> str:
    return printable(" ".join(str(text).split()))


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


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
    new = len(results.new_findings)
    known = len(results.findings) - new
    cases = sum(tally.examples for tally in results.tallies)
    if results.judged_nothing and not results.findings:
        return "Nothing was judged"
    if results.timings and not cases and not results.findings:
        return f"{count(len({timing.workload for timing in results.timings}), 'workload')} timed"
    noun = "new finding" if known else "finding"
    found = count(new, noun) if new else f"No {noun}s"
    return found + (f" in {count(cases, 'case')}" if cases else "") + (f", and {known:,} known" if known else "")


def notices(results: Results) -> list[str]:
    """What a reader must know before trusting the headline."""
    lines = [f"This run of {run.subject} is partial: {run.partial}." for run in results.runs if run.partial]
    lines += results.missing
    if len(results.runs) == 1 and (shard := results.runs[0].shard)[1] > 1 and not results.missing:
        lines.append(f"This is shard {shard[0]} of {shard[1]}. `xnn-conform report` merges it with the others.")
    lines += [f"A known failure no longer fails, so its entry can go. {entry}" for entry in results.fixed]
    return list(dict.fromkeys(lines))


def verdict_counts(counts: dict[Verdict, int]) -> str:
    return ", ".join(f"{counts[verdict]:,} {verdict}" for verdict in SYMBOLS if counts.get(verdict))


def verdicts_of(tallies: Iterable[Tally]) -> Counter[Verdict]:
    return Counter(tally.verdict for tally in tallies)


def title(finding: Finding) -> str:
    kind = "missing check" if finding.kind is FaultKind.accepts_invalid else finding.kind.replace("_", " ")
    return f"{kind.capitalize()} in {', '.join(finding.ops) or 'an empty graph'}"


def needs(finding: Finding) -> str:
    if not finding.repeats:
        return "Unknown: it did not show again in a new process."
    return " ".join(_NEEDS.get(need, need) for need in finding.needs) or "No fusion, reshape history or threads."


def replay_command(finding: Finding, folder: Path = Path()) -> str:
    path = str(folder / finding.case)
    return f"xnn-conform replay {shlex.quote(f'./{path}' if path[0] == '-' else path)} {finding.replay_options}".strip()
