"""The entries of a report's list of findings: each finding, with what the rest of the results say about it."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

from ..findings import Finding
from ..findings.grouping import belong_together
from ..graph import Case
from ..graph.case_reader import parse_case
from ..results import Cell, Results, Suite
from .baseline import Comparison

#: Nothing excuses it, the baseline has it too, or a known-failure file lists it.
STATUSES = ("new", "old", "known")


@dataclass
class Entry:
    results: Results
    #: One fault's finding on each build or instruction set of a backend that shows it. The first is told in full.
    findings: list[Finding]
    #: The ids of the findings that a baseline excuses.
    excused: Collection[str] = ()

    @property
    def finding(self) -> Finding:
        return self.findings[0]

    @property
    def is_known(self) -> bool:
        return self.finding.known is not None

    @property
    def status(self) -> str:
        """One of `STATUSES`."""
        if self.is_known:
            return "known"
        return "old" if all(finding.id in self.excused for finding in self.findings) else "new"

    @property
    def hits(self) -> int:
        return sum(finding.hits for finding in self.findings)

    @property
    def shows_on(self) -> list[str]:
        seen = {subject for finding in self.findings for subject in (finding.subject, *finding.also_on)}
        in_order = dict.fromkeys(one.subject for one in (*self.results.runs, *self.findings))
        return [subject for subject in in_order if subject in seen]

    @property
    def passes_on(self) -> list[str]:
        """The other instruction sets on which its case was tried, and is right."""
        return [subject for subject in self.finding.passes_on if subject not in self.shows_on]

    @property
    def not_seen_on(self) -> list[str]:
        """The backend's other builds or instruction sets in these results, where nothing like it was found."""
        alike = (other for other in self.results.findings if belong_together(self.finding, other))
        seen = {finding.subject for finding in alike}.union(self.shows_on, self.passes_on)
        tested = dict.fromkeys(run.subject for run in self.results.runs if run.backend == self.finding.backend)
        return [subject for subject in tested if subject not in seen]

    @cached_property
    def seen_in(self) -> list[Cell | Suite]:
        """One cell or suite for each label under which a case showed it."""
        ids = {finding.id for finding in self.findings}
        shown = (one for one in self.results.tallies if any(found.id in ids for found in self.results.findings_in(one)))
        return list({one.label: one for one in shown}.values())

    @cached_property
    def case(self) -> Case | None:
        try:
            return parse_case(self.finding.case_text)
        except ValueError:
            return None  # A case from a newer version, say, can still be copied, though not drawn.

    @cached_property
    def datatypes(self) -> list[str]:
        """The datatypes of its graph's values."""
        values = self.case.subgraph.values.values() if self.case else ()
        return list(dict.fromkeys(str(value.datatype) for value in values))

    def takes(self, other: Finding) -> bool:
        """Says whether `other` is this fault again, on another build or instruction set."""
        own = self.finding
        is_peer = len({(one.backend, one.known is None, one.fault_class) for one in (own, other)}) == 1
        return is_peer and all(other.subject != one.subject for one in self.findings) and belong_together(own, other)


def entries_of(results: Results, comparison: Comparison | None = None) -> list[Entry]:
    """Gives the entries in the order of `STATUSES`, then by class, and then the most frequent first."""
    entries: list[Entry] = []
    for finding in results.findings:
        if entry := next((entry for entry in entries if entry.takes(finding)), None):
            entry.findings.append(finding)
        else:
            entries.append(Entry(results, [finding], comparison.excused if comparison else ()))
    return sorted(entries, key=lambda one: (STATUSES.index(one.status), one.finding.fault_class.rank, -one.hits))
