"""The judge: an interval for each output element, and a verdict for each case. `docs/bounds.md` derives them."""

from .verdicts import BadElement, Fault, Judgement, Verdict

__all__ = ["BadElement", "Fault", "Judgement", "Verdict"]
