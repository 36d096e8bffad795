"""The judge: an interval for each output element, and a verdict for each case. `docs/bounds.md` derives them."""

from .expectation import Expectation, check, expect, judge
from .verdicts import BadElement, Fault, Judgement, Verdict

__all__ = ["BadElement", "Expectation", "Fault", "Judgement", "Verdict", "check", "expect", "judge"]
