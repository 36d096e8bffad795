"""Making findings of the nodes of a model that fail."""

from msgspec.structs import replace

from ..findings import Form
from ..judge.caveats import caveats_of
from ..triage.repetition import Failure
from ..triage.triage import Triage
from .records import Culprit, Diagnosis


def blame(diagnosis: Diagnosis, triage: Triage, culprit: Culprit) -> None:
    """Records a culprit, and shrinks the first of each sort. A model repeats its layers, and so their faults."""
    alike = next((one.forms for one in diagnosis.culprits if _likeness(one) == _likeness(culprit)), [])
    diagnosis.culprits.append(culprit)
    if alike or culprit.case is None:
        culprit.forms = alike
        return
    failure = Failure(culprit.case, culprit.fault)
    try:
        forms = [triage.form_of_file(failure, culprit.script)] if culprit.script else triage.forms_of(failure)
    except KeyboardInterrupt:
        culprit.forms = _met_by_a_model([triage.give_up(failure)])
        raise
    culprit.forms = _met_by_a_model(forms)


def _met_by_a_model(forms: list[Form]) -> list[Form]:
    return [replace(form, in_model=True) for form in forms]


def _likeness(culprit: Culprit) -> object:
    """Gives a key that is equal for faults of one sort."""
    if culprit.case is None:
        return None
    nodes = [(node.op, [value.datatype for value in node.inputs]) for node in culprit.case.subgraph.nodes]
    return culprit.fault.kind, caveats_of(culprit.case), nodes
