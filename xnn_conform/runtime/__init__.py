"""The lifecycle that all runtimes share, and running a case on one."""

from .execution import RuntimeFactory, execute
from .lifecycle import Runtime, State
from .outcome import PAST_A_LIMIT, FaultKind, Incident, Outcome, StepOutcome, recorded_outcome, with_outcome
from .profiles import BUILT_IN, PORTABLE, STRICT, XNNPACK, YNNPACK, Exemption, Profile
from .session import Session

__all__ = [
    "BUILT_IN",
    "PAST_A_LIMIT",
    "PORTABLE",
    "STRICT",
    "XNNPACK",
    "YNNPACK",
    "Exemption",
    "FaultKind",
    "Incident",
    "Outcome",
    "Profile",
    "Runtime",
    "RuntimeFactory",
    "Session",
    "State",
    "StepOutcome",
    "execute",
    "recorded_outcome",
    "with_outcome",
]
