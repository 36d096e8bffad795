"""Grouping forms into findings. It only shapes a report: each form keeps its strict identity."""

from collections import Counter, defaultdict
from collections.abc import Iterable

import msgspec

from ..core import Datatype
from ..ops import OPS
from .causes import RULES, Cause, GroupingRule, cause_of
from .classes import FaultClass
from .forms import Form, simplicity
from .identity import any_of_family

#: If plain nodes of this many families fail in one way, the fault is in what they share.
_FAMILIES_OF_A_SHARED_FAULT = 4


class Finding(Form, kw_only=True):
    """The forms of one bug. It has the fields of the first, which stands for all, and their total count."""

    forms: list[Form]

    def is_of(self, classes: Iterable[FaultClass]) -> bool:
        """Says whether any of its forms has one of these classes. Its own class is only the gravest of theirs."""
        return not {form.fault_class for form in self.forms}.isdisjoint(classes)


def own_cause(form: Form, rules: tuple[GroupingRule, ...] = RULES) -> Cause:
    return cause_of(form.identity, form.clues, rules)


def belong_together(one: Form, other: Form) -> bool:
    """Says whether two forms would be in one finding, if they were of one subject and there were no others."""
    if one.listed or other.listed:
        return one.listed == other.listed
    return own_cause(one).covers(own_cause(other)) or own_cause(other).covers(own_cause(one))


def group(forms: Iterable[Form], rules: tuple[GroupingRule, ...] = RULES) -> list[Finding]:
    """Gives one finding for each bug of each subject, the gravest first. The order of the forms decides nothing.

    The forms of a listed fault are one finding. Any other form joins a more general one whose cause covers its own.
    It never joins by way of a third form, since chains of likenesses would end by joining everything.
    """
    forms = list(forms)
    shared = _ways_of_shared_faults(forms)
    peers: dict[object, dict[Cause, list[Form]]] = defaultdict(dict)
    places = sorted(
        ((own_cause(form, rules), form) for form in forms), key=lambda pair: (pair[0].size, simplicity(pair[1]))
    )
    for own, form in places:
        bug = form.listed or (_way(form) if _way(form) in shared else None)
        heads = peers[form.subject, form.known is None, bug]
        head = max((head for head in heads if bug or head.covers(own)), key=_particularity, default=own)
        heads.setdefault(head, []).append(form)
    findings = sorted((_finding(forms) for heads in peers.values() for forms in heads.values()), key=_place)
    _tell_apart(findings)
    return findings


def _way(form: Form) -> tuple[object, ...]:
    identity = form.identity
    return form.subject, identity.kind, identity.status, identity.assertion, identity.signal, identity.rule


def _ways_of_shared_faults(forms: list[Form]) -> set[tuple[object, ...]]:
    """Gives the ways in which all sorts of operators fail alone, on valid calls with nothing special about them."""
    families = defaultdict(set)
    for form in forms:
        is_plain = not form.identity.conditions and set(form.clues.datatypes) <= {Datatype.fp32}
        if is_plain and len(form.clues.ops) == 1 and form.fault_class is FaultClass.bug and not form.listed:
            (op,) = form.clues.ops
            families[_way(form)].add(any_of_family(op) if op in OPS else op)
    return {way for way, failing in families.items() if len(failing) >= _FAMILIES_OF_A_SHARED_FAULT}


def _particularity(cause: Cause) -> tuple[int, tuple[int, int, int]]:
    return cause.size[-1], cause.size


def _finding(forms: list[Form]) -> Finding:
    forms = sorted(forms, key=lambda form: form.fault_class.rank)  # Within a class, the most general stays first.
    first = msgspec.structs.replace(forms[0], hits=sum(form.hits for form in forms))
    return Finding(**msgspec.structs.asdict(first), forms=forms)


def _place(finding: Finding) -> tuple[bool, str, int, int, str]:
    return finding.known is not None, finding.subject, finding.fault_class.rank, -finding.hits, finding.id


def _tell_apart(findings: list[Finding]) -> None:
    """Gives each finding an id of its own, and adds its end to each title that several findings of a subject have."""
    ids = Counter(finding.id for finding in findings)
    for finding in findings:
        if ids[finding.id] > 1:  # Ids that came from older results do not follow from their forms.
            finding.id = finding.named().id
    uses = Counter((finding.subject, finding.title) for finding in findings)
    for finding in findings:
        if uses[finding.subject, finding.title] > 1:
            finding.title += f" [{finding.id[-8:]}]"
