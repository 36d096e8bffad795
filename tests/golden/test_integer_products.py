import numpy as np
import pytest

from xnn_conform.golden.matmul import matrix_product


@pytest.mark.parametrize("bits", [8, 24, 25, 27, 31])
def test_integer_products_are_exact_on_either_side_of_what_float64_holds(bits):
    a, b = np.random.default_rng(bits).integers(2 ** (bits - 1), 2**bits, (2, 32, 32))
    np.testing.assert_array_equal(matrix_product(a, -b), a @ -b, strict=True)
