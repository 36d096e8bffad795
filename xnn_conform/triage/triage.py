"""Turning failures into forms, each either new or excused by a known failure."""

from collections.abc import Callable, Sequence
from functools import cache

from ..findings import Effect, FaultClass, Form, Identity, Symptom, symptom_of
from ..findings.classes import class_of
from ..findings.fault_list import listed_faults
from ..findings.known import KnownFailure
from ..graph import Case, load_case
from ..judge import Change, Fault, Judgement, Verdict
from ..judge.caveats import DEPRECATED_FLAGS, caveats_of
from ..ops import OPS
from ..shrinking.disguise import stand_ins, with_neutral_names
from ..shrinking.numbers import with_ordinary_numbers
from .describing import describe
from .investigation import Investigation
from .listing import listed_on
from .repetition import Failure, reproduce
from .tester import Examined, Recheck, Tester
from .trials import BUDGET, Budget

_UNCONFIRMED = Judgement(Verdict.INCONCLUSIVE, reason="its failure was not confirmed", change=Change.unconfirmed)
_NEEDS_FILE = "The fault has shown only in a model's own operators. This case computes the same, with stand-in numbers."


class Triage:
    """Turns one backend's failures into forms, and calls `on_form` with each as soon as it is made.

    If the cases are `private`, as those of a model are, the forms get neutral names and stand-in numbers.
    """

    def __init__(
        self,
        tester: Tester,
        known: Sequence[KnownFailure] = (),
        on_form: Callable[[Form], None] = lambda form: None,
        *,
        private: bool = False,
    ) -> None:
        self.tester, self.known, self.on_form, self.private = tester, known, on_form, private
        #: The identities of the new forms so far. Shrinking stops at one of them.
        self.seen: list[Identity] = []
        #: Operators that have failed alone. Shrinking tries them first, so its result then depends on earlier cases.
        self.suspects: Sequence[str] = ()
        #: Says what the case of a known failure does on this backend.
        self.recheck: Callable[[KnownFailure], Recheck] = cache(self._recheck)
        self._excused_by = cache(self._identity_excused_by)
        #: The investigation under way, and whether its case has a model's own numbers.
        self._under_way: tuple[Investigation, bool] | None = None

    def forms_of_seen(self, seen: Examined, before: Sequence[Examined]) -> tuple[Examined, list[Form]]:
        """Triages a case that failed in one process with those `before` it.

        If one of them was to blame, the case is judged again as it runs alone. Gives the judgement that counts.
        """
        budget = Budget(self.tester)
        failure = reproduce(self.tester, seen, before, budget)
        if failure is None:
            seen = self.tester.examine(seen.expectation)
            failure = Failure(seen.case, seen.judgement.fault) if seen.judgement.fault else None
        if failure and not self.tester.confirms(failure.case, failure.fault, has_repeated=not failure.showed_only_once):
            return seen._replace(judgement=_UNCONFIRMED), []
        return seen, self.forms_of(failure, budget) if failure else []

    def forms_of(self, failure: Failure, budget: Budget | None = None) -> list[Form]:
        """Gives the failure's form. If that is an edge case, a bug in the case's ordinary elements gives a second."""
        budget = budget or Budget(self.tester)
        forms = [self.form_of(failure, budget)]
        if forms[0].fault_class is FaultClass.edge and failure.frequency is None and not budget.is_spent:
            ordinary = with_ordinary_numbers(failure.case)
            ordinary.flags -= DEPRECATED_FLAGS
            if caveats_of(ordinary) < caveats_of(failure.case) and (fault := self.tester.check(ordinary).fault):
                forms.append(self.form_of(Failure(ordinary, fault), budget))
        return forms

    def form_of(self, failure: Failure, budget: Budget | None = None) -> Form:
        budget = budget or Budget(self.tester)
        self._under_way = None
        if (other := failure.fault.other_case) and (fault := self.tester.check(other).fault):
            failure = Failure(other, fault)
        disguised = self.private and self._disguised(failure, budget)
        investigation = self._investigate(disguised or failure, budget, is_private=self.private and not disguised)
        if self.private and not disguised and (disguised := self._disguised(investigation.failure, budget)):
            investigation = self._investigate(disguised, budget, is_private=False)  # It needed only a few numbers.
        return self._classify(describe(investigation, is_private=self.private and not disguised))

    def recognize(self, overdue: Examined) -> Form | None:
        """Gives the form of a case that met the short limits, if it shrinks to a hang that is listed or has been met.

        That spares the long wait which alone could prove a new one.
        """
        case, fault = overdue.case, overdue.judgement.fault
        if fault is None or self.private:
            return None
        candidates = [identity.ops for identity in self._familiar(symptom_of(fault), case)]
        listed = listed_faults().values() if self.tester.is_xnnpack else ()
        candidates += [sign.ops for one in listed for sign in one.signs if Effect.hang in sign.facts]
        if not any(set(ops) <= set(case.ops) for ops in candidates):
            return None
        budget = Budget(self.tester)
        investigation = Investigation(self.tester, Failure(case, fault), budget, self._familiar, self.suspects)
        is_familiar, form = investigation.run_impatiently(), describe(investigation)
        return self._classify(form) if is_familiar or self.listed_fault(form) else None

    def _classify(self, form: Form) -> Form:
        form.listed = self.listed_fault(form)
        form.known = self._reason_for(form, self._known_identities(form.identity, form.ops))
        self._under_way = None
        return self._announce(form)

    def give_up(self, failure: Failure) -> Form:
        """Gives a form without another run, after an interruption. Any work that was done on the failure is kept."""
        untouched = Investigation(self.tester, failure, Budget(self.tester, 0), self._familiar), self.private
        (investigation, is_private), self._under_way = self._under_way or untouched, None
        form = describe(investigation, is_private=is_private)
        return self._announce_unshrunk(form)

    def form_of_file(self, failure: Failure, script: str) -> Form:
        """Gives the form of a fault that shows in a model's own TFLite operators, but not in the case made of them.

        It cannot be shrunk. The `script` holds those operators, and so it is private.
        """
        form = describe(Investigation(self.tester, failure, Budget(self.tester, 0), self._familiar), is_private=True)
        form.private_text, form.needs_file, form.summary = script, True, _NEEDS_FILE
        form.listed = self.listed_fault(form)
        return self._announce_unshrunk(form)

    def _investigate(self, failure: Failure, budget: Budget, *, is_private: bool) -> Investigation:
        investigation = Investigation(self.tester, failure, budget, self._familiar, self.suspects)
        self._under_way = investigation, is_private
        investigation.run()
        return investigation

    def _announce_unshrunk(self, form: Form) -> Form:
        """Matches it with the identities that known failures record, without running their cases."""
        form.known = self._reason_for(form, [(one.identity, one.reason) for one in self.known if one.identity])
        return self._announce(form)

    def _announce(self, form: Form) -> Form:
        form = form.named()
        if form.known is None:
            self.seen.append(form.identity)
        self.on_form(form)
        return form

    def _disguised(self, failure: Failure, budget: Budget) -> Failure | None:
        """Gives the failure with neutral names and stand-in numbers, if it shows on any."""
        symptom = symptom_of(failure.fault)
        for case in stand_ins(with_neutral_names(failure.case)):
            if budget.is_spent or failure.showed_only_once:
                break
            fault = self.tester.examine(self.tester.expect(case), like=failure.fault).judgement.fault
            if fault and symptom.is_shown_by(fault) and caveats_of(case) <= caveats_of(failure.case):
                return Failure(case, fault, failure.frequency)
        return None

    def _familiar(self, symptom: Symptom, case: Case) -> list[Identity]:
        known = (identity for identity, _ in self._known_identities(symptom, case.ops))
        return [*known, *(one for one in self.seen if one.has_symptom_of(symptom))]

    # Known failures

    @staticmethod
    def _reason_for(form: Form, known: Sequence[tuple[Identity, str]]) -> str | None:
        return next((reason for identity, reason in known if identity.matches(form.identity)), None)

    def _known_identities(self, symptom: Symptom, ops: Sequence[str]) -> list[tuple[Identity, str]]:
        """Gives what the entries with this symptom excuse, and their reasons. No other entry's case is run."""
        entries = (entry for entry in self.known if any(one.has_symptom_of(symptom) for one in entry.symptoms))
        near = (entry for entry in entries if entry.identity or symptom.rule or _shares_family(entry, ops))
        return [(identity, entry.reason) for entry in near if (identity := self._excused_by(entry))]

    def _recheck(self, entry: KnownFailure) -> Recheck:
        return self.tester.recheck(load_case(entry.case), entry.symptoms)

    def _identity_excused_by(self, entry: KnownFailure) -> Identity | None:
        """Gives what an entry excuses. Its case must still fail as recorded, or be intermittent or private."""
        fault, is_same, _ = self.recheck(entry)
        if fault is None:
            is_elusive = entry.identity and (entry.identity.private or load_case(entry.case).attempts > 1)
            return entry.identity if is_elusive else None
        if entry.identity or not is_same:
            return entry.identity if is_same else None
        cost = self.tester.cost  # It is asked once, so no one failure pays for it.
        identity = investigate(self.tester, load_case(entry.case), fault).identity
        self.tester.cost = cost
        return identity

    def listed_fault(self, form: Form) -> str | None:
        """Gives the fault that a form probably is, among those on XNNPACK's list that this build has."""
        return next((fault.id for fault in listed_on(self.tester, form.identity, form.clues)), None)


@cache
def _families(entry: KnownFailure) -> set[str]:
    return {OPS[op].family for op in load_case(entry.case).ops}


def _shares_family(entry: KnownFailure, ops: Sequence[str]) -> bool:
    return any(OPS[op].family in _families(entry) for op in ops)


def investigate(tester: Tester, case: Case, fault: Fault, runs: float = BUDGET) -> Form:
    """Gives the form of a case that has just shown `fault` in a new process, within a budget of so many `runs`."""
    return Triage(tester).form_of(Failure(case, fault), Budget(tester, runs))


def class_by_experiment(tester: Tester, case: Case, fault: Fault) -> FaultClass:
    """Gives the gravest class of the faults of a case that may have more in it than they need."""
    if class_of(case, fault.step) is FaultClass.bug:
        return FaultClass.bug
    return min((form.fault_class for form in Triage(tester).forms_of(Failure(case, fault))), key=lambda one: one.rank)
