"""The judge: an interval for each output element, and a verdict for each case.

`docs/reference/bounds.md` derives them.
"""

from .caveats import CAVEAT_SOURCES, Caveat, caveats_of
from .deviations import Deviation, NumberClass, sum_deviations
from .expectation import Expectation
from .judging import check, judge, judge_against
from .review import Depth
from .verdicts import BadElement, Change, Fault, Judgement, Verdict

__all__ = [
    "CAVEAT_SOURCES",
    "BadElement",
    "Caveat",
    "Change",
    "Depth",
    "Deviation",
    "Expectation",
    "Fault",
    "Judgement",
    "NumberClass",
    "Verdict",
    "caveats_of",
    "check",
    "judge",
    "judge_against",
    "sum_deviations",
]
