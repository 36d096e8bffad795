import numpy as np
import pytest

from xnn_conform.core import Datatype, round_floats
from xnn_conform.core.datatypes import as_array


def test_bf16_is_rounded_once():
    just_above_a_tie = 1 + 2**-8 + 2**-40  # Through fp32 this becomes the tie, and then 1.
    assert float(round_floats(just_above_a_tie, Datatype.bf16)) == 1 + 2**-7


@pytest.mark.parametrize(
    ("number", "rounded"),
    [(1 + 2**-8, 1), (1 + 3 * 2**-8, 1 + 2**-6), (3.4e38, np.inf), (2**-134, 0), (1.01 * 2**-134, 2**-133)],
)
def test_bf16_ties_overflow_and_subnormals(number, rounded):
    assert float(round_floats(number, Datatype.bf16)) == rounded


@pytest.mark.parametrize(("element", "datatype"), [(128, "qint8"), (-1, "quint8"), (16, "qcint4"), (0.5, "int32")])
def test_an_integer_that_does_not_fit_is_an_error(element, datatype):
    with pytest.raises(ValueError, match=f"element 1 is {element}"):
        as_array([0, element], Datatype(datatype))


def test_a_mistyped_datatype_gets_a_suggestion():
    with pytest.raises(ValueError, match="did you mean 'quint8'"):
        Datatype("uint8")
