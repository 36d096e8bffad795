"""What a batch does besides judging its cases, when it compares two builds."""

from collections.abc import Iterable

import msgspec

from ..findings import FaultClass, Form
from ..judge import Change
from ..triage.comparing import ComparingTester
from ..triage.repetition import Failure
from ..triage.tester import Examined
from ..triage.triage import Triage


def count_bugs(forms: Iterable[Form]) -> int:
    """Counts the regressions for which work may end early. `--fail-on` may tolerate those of other classes."""
    return sum(form.known is None and form.fault_class is FaultClass.bug for form in forms)


class BatchComparison:
    def __init__(self, tester: ComparingTester, *, private: bool) -> None:
        self._other_way = Triage(tester.reversed, private=private)
        #: What the first case that was fixed shows on the reference.
        self.fixes: list[Form] = []

    def note(self, ran: Examined) -> None:
        if ran.judgement.change is Change.fixed and not self.fixes:
            fault = self._other_way.tester.check(ran.case).fault
            forms = [self._other_way.form_of(Failure(ran.case, fault))] if fault else []
            without_files = {"case_text": "", "program_text": None, "private_text": None, "output": None}
            self.fixes = [msgspec.structs.replace(form, **without_files) for form in forms]
