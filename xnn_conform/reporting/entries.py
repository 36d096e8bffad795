"""The entries of a report's list of findings: each finding, with what the rest of the results say about it."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

from ..core import Datatype
from ..findings import Finding, Form
from ..findings.conditions import Condition
from ..findings.fault_list import listed_faults
from ..findings.grouping import belong_together
from ..graph import Case
from ..graph.case_reader import parse_case
from ..results import Cell, Results, Suite
from ..runtime import FaultKind
from .baseline import Comparison

#: Nothing excuses it, the baseline has it too, or a known-failure file lists it.
STATUSES = ("new", "old", "known")
#: The backends that the list of XNNPACK's faults is about.
_XNNPACKS = ("xnnpack", "litert")
#: What damages the caller's memory, then what is silently wrong, then what ends the process, and then the rest.
_GRAVEST_FIRST = (
    *(FaultKind.heap_corruption, FaultKind.overrun, FaultKind.input_modified, FaultKind.wrong_result),
    *(FaultKind.crash, FaultKind.overread, FaultKind.abort, FaultKind.hang, FaultKind.runaway_memory),
    *(FaultKind.exception, FaultKind.garbage_shape, FaultKind.wrong_shape, FaultKind.wrong_status),
)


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
    def forms(self) -> list[Form]:
        return [form for finding in self.findings for form in finding.forms]

    @property
    def is_unlisted(self) -> bool:
        """Whether it is a fault of XNNPACK that is like none on the list of those."""
        return self.finding.backend in _XNNPACKS and not self.finding.listed

    @property
    def model_can_reach(self) -> bool:
        """Whether a model file is known to show it: the user's, its own case, or that of the listed fault."""
        listed = listed_faults().get(self.finding.listed or "")
        return bool(listed and listed.model_cases) or any(form.in_model or form.tflite for form in self.forms)

    @property
    def tags(self) -> list[str]:
        facts = {"unlisted": self.is_unlisted, "listed": self.finding.listed, "model": self.model_can_reach}
        return [tag for tag, holds in facts.items() if holds]

    @property
    def gravity(self) -> tuple[int, bool, int]:
        """Sorts the gravest first: by the class, and then by the harm, of its gravest form."""
        return min(map(_gravity, self.forms))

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

    @property
    def all_ops(self) -> list[str]:
        """The operators of all its forms, and of the cells that fail by it. Those of its own case come first."""
        cells = (tally.op for tally in self.seen_in if isinstance(tally, Cell))
        return list(dict.fromkeys([*(op for form in self.forms for op in form.ops), *cells]))

    @property
    def all_datatypes(self) -> list[str]:
        """The same for datatypes."""
        named = (name for form in self.forms for name in form.identity.datatypes if name in list(Datatype))
        cells = (tally.datatype for tally in self.seen_in if isinstance(tally, Cell))
        return list(dict.fromkeys([*self.datatypes, *named, *cells]))

    def takes(self, other: Finding) -> bool:
        """Says whether `other` is this fault again, on another build or instruction set."""
        own = self.finding
        is_peer = len({(one.backend, one.known is None, one.fault_class) for one in (own, other)}) == 1
        return is_peer and all(other.subject != one.subject for one in self.findings) and belong_together(own, other)


def entries_of(results: Results, comparison: Comparison | None = None) -> list[Entry]:
    """Gives the entries, with those that matter most first."""
    entries: list[Entry] = []
    for finding in results.findings:
        if entry := next((entry for entry in entries if entry.takes(finding)), None):
            entry.findings.append(finding)
        else:
            entries.append(Entry(results, [finding], comparison.excused if comparison else ()))
    return sorted(entries, key=_importance)


def _importance(entry: Entry) -> tuple[object, ...]:
    """Sorts first what fails the run, of that what is not listed, then what a model can reach, then the gravest."""
    is_tolerated = not any(finding.is_of(entry.results.fail_on) for finding in entry.findings)
    excuses = STATUSES.index(entry.status), is_tolerated, bool(entry.finding.listed)
    return *excuses, not entry.model_can_reach, entry.gravity, -entry.hits


def _gravity(form: Form) -> tuple[int, bool, int]:
    """Within a class, whatever needs an empty tensor comes last, since few programs have one."""
    harm = _GRAVEST_FIRST.index(form.kind) if form.kind in _GRAVEST_FIRST else len(_GRAVEST_FIRST)
    return form.fault_class.rank, Condition.empty_tensor in form.identity.conditions, harm
