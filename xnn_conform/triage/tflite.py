"""Testing a backend that gets its cases as TFLite files, and finding out whose fault a failure is."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from ..backends import Backend
from ..core import Role, Status
from ..findings import Blame, Effect, symptom_of
from ..findings.conditions import broken_rule
from ..graph import CacheKind, Case
from ..isolation.errors import WorkerError
from ..isolation.starting import start_worker
from ..judge import Expectation, Fault, Judgement, Verdict, judge_against
from ..litert.lowering import model_of
from ..litert.runtime import WITHOUT_DELEGATE, is_refusal_by_own_kernels
from ..litert.script import script_for
from ..litert.writing import file_of
from ..runtime import FaultKind, Outcome
from ..shrinking import edits
from ..xnnpack.library import installed_libraries
from .refusals import LACKING
from .tester import Tester


class TfliteTester(Tester):
    """The backend gets only what LiteRT's own kernels accept, so it may refuse nothing that it does not lack."""

    def close(self) -> None:
        if direct := vars(self).get("_direct"):
            direct.close()
        super().close()

    def judge(self, expectation: Expectation, outcome: Outcome, like: Fault | None = None) -> Judgement:
        if is_refusal_by_own_kernels(outcome.incident):
            return Judgement(Verdict.UNSUPPORTED, reason="TFLite does not allow it: LiteRT's own kernels abort")
        if like and not like.takes_further_runs:
            return super().judge(expectation, outcome, like)
        judgement = judge_against(expectation, outcome)
        if judgement.verdict is Verdict.REFUSED:
            return Judgement(Verdict.UNSUPPORTED, reason=f"it is invalid, so it has no TFLite file: {judgement.reason}")
        refusals = [(None, outcome.status, outcome.message)]
        refusals += [(index, step.status, step.message) for index, step in enumerate(outcome.steps)]  # type: ignore[misc]
        for step, status, message in refusals if judgement.verdict is Verdict.UNSUPPORTED else ():
            if status and status not in LACKING:
                what = "this valid model" if step is None else f"the valid step {step}"
                summary = f"The backend refuses {what}. {message.rstrip('.')}."
                fault = Fault(FaultKind.wrong_status, summary, step, status=Status(status), takes_further_runs=True)
                return replace(judgement, verdict=Verdict.FAIL, fault=fault)
        return judgement

    def blame(self, case: Case, fault: Fault) -> Blame | None:
        """Runs the case on LiteRT's own kernels, and then makes its calls on LiteRT's XNNPACK without the delegate."""
        if self.backend.name != "litert":
            return None
        own = self.check(replace(case, entry_points=case.entry_points | {WITHOUT_DELEGATE})).fault
        # Its own kernels need not keep XNNPACK's bounds, so a wrong number is theirs only if it is the same number.
        if own and symptom_of(fault).is_shown_by(own) and own.element == fault.element:
            return Blame.own_kernels
        verdict = self._direct.check(_as_direct_calls(case)).verdict if self._direct else None
        if verdict is Verdict.PASS:
            return Blame.delegate
        # The delegate forces fp16 by converting the tensors itself, so a fault of XNNPACK's own flag proves nothing.
        return Blame.xnnpack if verdict is Verdict.FAIL and "force_fp16_inference" not in case.flags else None

    def model_file(self, case: Case) -> bytes | None:
        if broken_rule(case, None):
            return None
        return file_of(model_of(case.subgraph, {}, case.entry_points, case.flags))

    def program(self, case: Case, fault: Fault) -> str | None:
        if self.backend.name != "litert" or not (model := self.model_file(case)):
            return None
        depends_on_heap = symptom_of(fault).effect is not Effect.wrong_result
        threaded = replace(case, threads=self.worker.threads_for(case))
        return script_for(threaded, model, fault.summary, depends_on_heap=depends_on_heap)

    @cached_property
    def _direct(self) -> Tester | None:
        try:
            return Tester(start_worker(Backend("xnnpack", library=installed_libraries()["LiteRT"])))
        except (KeyError, WorkerError):  # A wheel may be stripped.
            return None


def _as_direct_calls(case: Case) -> Case:
    """The delegate makes a variable one value that is both input and output, and has a weights cache of its own."""
    direct = edits.clone(case)
    direct.entry_points, direct.weights_cache = frozenset(), case.weights_cache and CacheKind.provider
    variables = [value for value in direct.subgraph.values.values() if value.role is Role.persistent]
    for value in variables:
        value.role = Role.input_output
        for step in direct.steps:
            step.inputs[value.name] = np.zeros(value.shape or (), value.datatype.storage)
    return edits.with_varied_inputs(direct) if variables else direct
