"""The ways to filter, count and sort findings. The HTML report's menus and `report`'s options come from `FACETS`."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from ..core import Datatype
from ..core.names import check_names
from ..findings import FaultClass
from ..ops import OPS
from ..runtime import FaultKind
from .entries import STATUSES, Entry


@dataclass(frozen=True)
class Facet:
    #: The option of `report`, and the key in the HTML report's address.
    name: str
    noun: str
    values: Callable[[Entry], list[str]]
    #: The values that one may ask for even if no finding has them.
    choices: Collection[str] = ()

    def counts(self, entries: Iterable[Entry]) -> Counter[str]:
        return Counter(value for entry in entries for value in dict.fromkeys(self.values(entry)))


TAG_MEANINGS = {
    "unlisted": "it is like nothing on xnn-conform's list of XNNPACK's faults",
    "listed": "it is probably on xnn-conform's list of XNNPACK's faults",
    "model": "a model file can reach it",
}
FACETS = (
    Facet("tag", "tag", lambda entry: entry.tags, TAG_MEANINGS),
    Facet("class", "class", lambda entry: [entry.finding.fault_class], list(FaultClass)),
    Facet("kind", "kind", lambda entry: [form.kind for form in entry.forms], list(FaultKind)),
    Facet("op", "operator", lambda entry: entry.all_ops, OPS),
    Facet("datatype", "datatype", lambda entry: entry.all_datatypes, list(Datatype)),
    Facet("on", "backend", lambda entry: entry.shows_on),
    Facet("status", "status", lambda entry: [entry.status], STATUSES),
)
#: The orders by how many cases showed a finding, and by its class and harm. Every facet is an order too.
MOST_CASES, GRAVITY = "cases", "gravity"


def values_of(entry: Entry) -> dict[str, list[str]]:
    return {facet.name: list(dict.fromkeys(facet.values(entry))) for facet in FACETS}


def search_text(entry: Entry) -> str:
    finding = entry.finding
    words = [finding.title, finding.summary, finding.known or "", *(one.id for one in entry.findings)]
    words += (text for form in entry.forms for text in (form.title, form.id, form.summary, *form.ran))
    words += [finding.listed or "", *(value for values in values_of(entry).values() for value in values)]
    words += (tally.label for tally in entry.seen_in)
    return " ".join(dict.fromkeys(" ".join(words).lower().split()))


def counts_text(entries: Sequence[Entry]) -> str:
    counts = sorted(Counter(entry.finding.fault_class for entry in entries).items())
    sentences = [f"Findings by class: {', '.join(f'{count:,} {name}' for name, count in counts)}."]
    tags = Counter(tag for entry in entries for tag in entry.tags)
    if tags["listed"] or tags["unlisted"]:
        sentences.append(f"Not on the list of XNNPACK's faults: {tags['unlisted']:,}.")
    if tags["model"]:
        sentences.append(f"A model can reach {tags['model']:,}.")
    return " ".join(sentences)


@dataclass(frozen=True)
class Selection:
    """Which findings the terminal lists, and in what order. It changes no file and no exit code."""

    #: By the name of a facet, the values of which a finding must have one.
    wanted: Mapping[str, Collection[str]] = field(default_factory=dict)
    #: Words that must all occur.
    search: str = ""
    order: str | None = None

    @property
    def narrows(self) -> bool:
        return bool(self.search) or any(self.wanted.values())

    def check_names(self, entries: Sequence[Entry], subjects: Sequence[str]) -> None:
        """Raises ValueError for a mistyped value, which would otherwise look like good news."""
        for facet in FACETS:
            known = [*facet.choices, *facet.counts(entries)] if facet.choices else subjects
            check_names(facet.noun, self.wanted.get(facet.name, ()), list(dict.fromkeys(known)))

    def apply(self, entries: Sequence[Entry]) -> list[Entry]:
        chosen = list(filter(self._admits, entries))
        if self.order == MOST_CASES:
            chosen.sort(key=lambda entry: -entry.hits)
        elif self.order == GRAVITY:
            chosen.sort(key=lambda entry: entry.gravity)
        elif facet := next((facet for facet in FACETS if facet.name == self.order), None):
            chosen.sort(key=facet.values)
        return chosen

    def _admits(self, entry: Entry) -> bool:
        wanted = {**self.wanted, "status": self.wanted.get("status") or ["new"]}
        has_values = all(set(wanted[one.name]) & set(one.values(entry)) for one in FACETS if wanted.get(one.name))
        return has_values and all(word in search_text(entry) for word in self.search.lower().split())
