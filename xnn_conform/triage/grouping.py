"""Putting the findings of one bug together. It only shapes a report: each variant keeps its strict identity."""

import copy
import operator
from collections import defaultdict
from collections.abc import Callable, Iterable

import msgspec

from .clues import Clue
from .findings import Finding, Variant

#: The findings of one bug. The first stands for them all.
Group = list[Finding]


def groups_of(findings: Iterable[Finding]) -> list[Group]:
    """Takes findings of one subject, all known or all new. Their order decides nothing."""
    groups = _by_description(_by_place(_by_cause(sorted(findings, key=_generality))))
    return [sorted(group, key=_generality) for group in groups]


def combined(group: Group) -> Finding:
    if len(group) == 1:
        return copy.copy(group[0])
    return msgspec.structs.replace(
        group[0],
        hits=sum(finding.hits for finding in group),
        variants=_distinct(variant for finding in group for variant in finding.variants),
        clues=sorted(_clues(group)),
    )


def _by_cause(findings: list[Finding]) -> list[Group]:
    """Each finding joins the most general one whose cause covers its own."""
    groups: list[Group] = []
    for finding in findings:
        general = next((group for group in groups if group[0].cause.covers(finding.cause)), None)
        if general is None:
            groups.append([finding])
        elif finding.cause.conditions == general[0].cause.conditions:
            general.append(finding)
        else:  # Its further conditions may be another bug, and its clues would then join the two.
            general.append(msgspec.structs.replace(finding, clues=[]))
    return groups


def _by_place(groups: list[Group]) -> list[Group]:
    """Joins the groups that point to the same place in the backend's code."""
    joined: list[tuple[Group, set[Clue]]] = []
    for group in groups:
        places = {clue for clue in _clues(group) if clue.is_place}
        for other in [other for other in joined if not places.isdisjoint(other[1])]:
            joined.remove(other)
            group, places = other[0] + group, other[1] | places
        joined.append((group, places))
    return sorted((group for group, _ in joined), key=lambda group: min(map(_generality, group)))


def _by_description(groups: list[Group]) -> list[Group]:
    """A group joins another that accounts for all of its cases. One that two bugs would explain stays by itself."""
    described = [{clue for clue in _clues(group) if not clue.is_place} for group in groups]
    holders: dict[str, list[tuple[int, Clue]]] = defaultdict(list)
    for index, clues in enumerate(described):
        for clue in clues:
            holders[clue.detail].append((index, clue))

    def hosts(index: int, relation: Callable[[Clue, Clue], bool]) -> set[int]:
        each = [{other for other, held in holders[one.detail] if relation(held, one)} for one in described[index]]
        return {other for other in set.intersection(*each) if other != index and groups[other]} if each else set()

    # Those that say the same thing join first, and the more general before the less, so that no bug counts twice.
    for index in reversed(range(len(groups))):
        if same := hosts(index, operator.eq):
            groups[min(same)] += groups[index]
            groups[index] = []
    for index in sorted(range(len(groups)), key=lambda index: min(map(_length, described[index]), default=0)):
        if groups[index] and len(wider := hosts(index, Clue.covers)) == 1:
            groups[wider.pop()] += groups[index]
            groups[index] = []
    return list(filter(None, groups))


def _length(clue: Clue) -> int:
    return len(clue.ops) + len(clue.datatypes) + len(clue.conditions) + (not clue.is_bug)


def _clues(group: Group) -> set[Clue]:
    return {clue for finding in group for clue in finding.clues}


def _generality(finding: Finding) -> tuple[int, tuple[int, int, int], bool, int, str, str]:
    """Sorts first the one to stand for its group: the gravest, the most general, then the easiest to replay."""
    ease = finding.intermittent is not None, len(finding.case_text), finding.case_text
    return finding.fault_class.rank, finding.cause.specificity, *ease, finding.id


def _distinct(variants: Iterable[Variant]) -> list[Variant]:
    smallest: dict[object, Variant] = {}
    for variant in sorted(variants, key=lambda variant: (len(variant.case_text), variant.case_text)):
        smallest.setdefault((variant.identity, variant.cell), variant)
    return list(smallest.values())
