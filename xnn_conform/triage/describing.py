"""Writing up a failure as a form."""

import shlex
from dataclasses import replace

import msgspec
import numpy as np

from ..findings import BadOutput, Clues, Effect, FaultClass, Form, Sighting, sighting_of
from ..findings.conditions import cell_of, traits_of
from ..findings.identity import apparent_identity
from ..findings.titles import title_of
from ..graph import Case, case_text
from ..judge import Fault
from ..shrinking import edits
from ..shrinking.disguise import stand_ins, with_neutral_names
from ..shrinking.tensors import element_count
from .investigation import Investigation

_MOST_WRONG_POSITIONS = 4096
#: A case with more elements gets no program, since no one could read it.
_LARGEST_PROGRAM = 20_000
#: In weights. Results hold the model of each form.
_LARGEST_MODEL = 50_000
_STAND_IN = "The fault has shown only on a private model's own numbers. This case has stand-ins for them."
_PRIVATE = "PRIVATE: this case holds numbers and names from your model. Do not share it unless you may share the model."


def describe(investigation: Investigation, *, is_private: bool = False) -> Form:
    """Makes the form, without running anything. If the case `is_private`, only `private_text` has its numbers."""
    (case, fault, frequency), tester = investigation.failure, investigation.tester
    # Without experiments, nothing shows which of its case's caveats a fault needs.
    unshrunk_class = FaultClass.hardening if fault.rule else FaultClass.bug
    identity = investigation.identity or apparent_identity(case, sighting_of(fault), fault.kind, unshrunk_class)
    shows, private_text = sighting_of(fault), None
    if is_private:
        private_text = _case_text(case, f"{_PRIVATE} {fault.summary}", shows)
        identity, shows = identity.with_changes(private=True), msgspec.structs.replace(shows, private=True)
        case = next(stand_ins(with_neutral_names(case)))
        fault = replace(fault, summary=_STAND_IN, output=None, element=None)
    is_alone = not case.earlier and not (fault.incident and fault.takes_further_runs)
    is_small = (
        sum(value.data.size for value in case.subgraph.values.values() if value.data is not None) <= _LARGEST_MODEL
    )
    has_program = is_alone and not is_private and element_count(case) <= _LARGEST_PROGRAM
    return Form(
        **msgspec.structs.asdict(tester.subject),
        identity=identity,
        clues=investigation.clues
        or Clues(ops=identity.ops, datatypes=identity.datatypes, traits=traits_of(case, fault)),
        title=title_of(case, fault, identity.conditions),
        summary=fault.summary,
        # What does the damage is to blame, not the case that then suffers from it.
        ops=list(dict.fromkeys(op for culprit in case.earlier or [case] for op in culprit.ops)),
        case_text=_case_text(case, fault.summary, shows),
        program_text=tester.program(case, fault) if has_program else None,
        tflite=tester.model_file(case) if is_alone and not is_private and is_small else None,
        blame=investigation.blame,
        private_text=private_text,
        replay_options=shlex.join(tester.backend.options()),
        step=fault.step,
        output=_bad_output(fault),
        stack=investigation.stray or (fault.incident.stack if fault.incident else ()),
        ran=investigation.ran,
        intermittent=frequency,
        earlier_cases=len(case.earlier),
        cell=cell_of(case),
    )


def _case_text(case: Case, note: str, shows: Sighting) -> str:
    noted = replace(edits.clone(case), note=note, shows=msgspec.to_builtins(shows))
    return case_text(noted, with_numbers=shows.effect is not Effect.slower)


def _bad_output(fault: Fault) -> BadOutput | None:
    if fault.element is None or fault.wrong is None:
        return None
    element, positions = fault.element, np.flatnonzero(fault.wrong)
    got, expected, low, high = (f"{n:.10g}" for n in (element.got, element.expected, element.low, element.high))
    return BadOutput(
        name=fault.output or "",
        shape=fault.wrong.shape,
        index=tuple(map(int, element.index)),
        got=got,
        expected=expected,
        low=low,
        high=high,
        wrong_count=positions.size,
        wrong=positions[:_MOST_WRONG_POSITIONS].tolist(),
    )
