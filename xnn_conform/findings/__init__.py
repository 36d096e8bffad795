"""Failures as plain data, and the pure functions that compare and group them. Nothing here runs a backend.

Three relations say whether two things are one bug:

- `Symptom.is_shown_by`: a recorded case still shows its fault.
- `Identity.matches`: two forms are the same. This is strict, and it alone can excuse a failure.
- `Cause.covers`: forms belong together. This is loose, and only arranges a report.
"""

from .classes import FaultClass, chosen_classes
from .forms import BadOutput, Blame, Clues, Form, Frequency, Subject, union
from .grouping import Finding, group
from .identity import Identity
from .symptoms import Effect, Sighting, Symptom, sighting_of, symptom_of

__all__ = [
    "BadOutput",
    "Blame",
    "Clues",
    "Effect",
    "FaultClass",
    "Finding",
    "Form",
    "Frequency",
    "Identity",
    "Sighting",
    "Subject",
    "Symptom",
    "chosen_classes",
    "group",
    "sighting_of",
    "symptom_of",
    "union",
]
