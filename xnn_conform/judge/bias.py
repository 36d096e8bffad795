"""Finding results that are each within their bounds, but rounded one way.

`docs/reference/bounds.md` derives the test.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..core import QUANTIZED, Array, Datatype
from ..runtime import Exemption
from .precision import FORMATS
from .storage import Computation

#: The chance that a case is called biased when it is not.
FALSE_ALARM_RATE = 1e-12
#: Each output is tested in four directions, on two sets of elements.
_TESTS = 8
#: With fewer misses than this, no test can reach that rate.
FEWEST_MISSES = math.ceil(-math.log2(FALSE_ALARM_RATE / _TESTS))

#: A *step* is the distance between neighbouring codes or floats. Arithmetic before the final rounding may be off by
#: this share of one, in the same direction every time, so an element that near to a tie says nothing.
_TIE_MARGIN = 1 / 16
#: True values within this share of a step count as one, since a backend rounds them alike.
_RESOLUTION = 1 / 64


class Sample(NamedTuple):
    """The elements of one output, flattened, over all the steps of a case. Quantized numbers are codes."""

    got: Array
    true: Array
    nearest: Array
    step: Array
    #: Positive where the real number is.
    sign: Array
    #: Whether every legal calculation that rounds to nearest would give `nearest`.
    certain: Array


class Bias(NamedTuple):
    #: Completes "rounded ...".
    direction: str
    misses: int
    trials: int
    #: Which elements of the sample are off in that direction.
    missed: Array


def is_testable(origin: Computation) -> bool:
    datatype, precision = origin.node.outputs[0].datatype, origin.precision
    if precision.profile.rounds_to_nearest:  # A single element would be out of bounds.
        return False
    if datatype is Datatype.bf16:
        return Exemption.truncates_to_bf16 not in precision.profile.exemptions
    return datatype in (*QUANTIZED, Datatype.fp16) or (datatype is Datatype.fp32 and not precision.halved)


def sample_of(outputs: Sequence[tuple[Array, Computation]]) -> Sample:
    return Sample(*map(np.concatenate, zip(*(_sample_of_step(*output) for output in outputs), strict=True)))


def _sample_of_step(output: Array, origin: Computation) -> Sample:
    value, unrounded = origin.node.outputs[0], origin.unrounded
    low, high = unrounded.low.ravel(), unrounded.high.ravel()
    sign = np.sign(low)
    if value.scale is None:
        format = FORMATS[value.datatype]
        step = format.spacing(np.minimum(abs(low), abs(high)))
        in_range = (abs(low) > format.smallest_normal) & (abs(high) < format.largest)
    else:
        low, high = low / value.scale + value.zero_point, high / value.scale + value.zero_point
        step = np.ones(low.shape)
        least, greatest = value.datatype.code_range
        in_range = (low > least) & (high < greatest)
    margin = _TIE_MARGIN + _fixed_point_error(origin)
    nearest = np.rint(low / step - margin)
    certain = in_range & (nearest == np.rint(high / step + margin))
    return Sample(output.astype(np.float64).ravel(), (low + high) / 2, nearest * step, step, sign, certain)


def _fixed_point_error(origin: Computation) -> Array | float:
    """Gives the codes that XNNPACK's shortest multipliers can lose, the same way for all inputs of one sign."""
    node, source = origin.node, origin.node.inputs[0]
    if source.scale is None or node.outputs[0].datatype not in QUANTIZED:
        return 0
    if node.op in ("convert", "leaky_relu"):  # 8 bits of fraction (src/microparams-init.c:1259)
        return np.asarray(origin.operands[0].magnitude.ravel() / source.scale * 2**-9)
    if node.op == "static_resize_bilinear_2d":  # Two weights with 11 bits of fraction
        return 2 * 255 * 2**-12
    return 0


def find_bias(sample: Sample, outputs: int) -> Bias | None:
    """The clearest bias, if it is beyond doubt. The false-alarm rate is shared among the case's `outputs`."""
    candidates = np.flatnonzero(sample.certain)
    grid = sample.step[candidates] * _RESOLUTION
    _, firsts = np.unique(np.rint(sample.true[candidates] / grid) * grid, return_index=True)
    trials = candidates[firsts]
    clearest = min(_candidates(sample, trials), key=_log_chance)
    return clearest if _log_chance(clearest) <= math.log(FALSE_ALARM_RATE / _TESTS / outputs) else None


def _candidates(sample: Sample, trials: Array) -> Iterator[Bias]:
    for name, direction in (("down", -1), ("up", 1), ("toward zero", -sample.sign), ("away from zero", sample.sign)):
        missed = sample.certain & ((sample.got - sample.nearest) * direction > 0)
        # Truncation changes only the elements whose nearest lies the other way. An offset changes all.
        exposed = (sample.true - sample.nearest) * direction > 0
        for chosen in (trials[exposed[trials]], trials):
            yield Bias(name, int(np.count_nonzero(missed[chosen])), len(chosen), missed)


def _log_chance(bias: Bias) -> float:
    """Chernoff's bound on the logarithm of the chance that a fair coin misses so often."""
    misses, trials = bias.misses, bias.trials
    if 2 * misses <= trials:
        return 0.0
    return -sum(count * math.log(2 * count / trials) for count in (misses, trials - misses) if count)
