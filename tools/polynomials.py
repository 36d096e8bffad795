"""Fits the polynomials of kernels/vector/*.h, and compares each fit with the coefficients that are there.

An error is the greatest over the interval, in units of 2^-24, with fp32 coefficients and exact arithmetic. The
rounding of the kernel's own arithmetic comes on top: tests/simd/test_accuracy.py judges the whole.
"""

import math
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from xnn_conform.core import Array

HEADERS = Path(__file__).parents[1] / "kernels" / "vector"

_FIT_POINTS, _CHECK_POINTS, _ROUNDS = 400, 20_000, 150
_HALF_LN2 = math.log(2) / 2


class Problem(NamedTuple):
    """Makes `weight * (polynomial(argument) - target)` small. All three are functions of x."""

    interval: tuple[float, float]
    target: Callable[[Array], Array]
    #: By default 1 / target, for the relative error of the polynomial itself.
    weight: Callable[[Array], Array] | None = None
    argument: Callable[[Array], Array] = np.asarray
    #: Whether the constant term is held at 1, so that the result is exact at zero.
    starts_with_one: bool = False

    def sample(self, count: int) -> tuple[Array, Array, Array]:
        """The argument, target and weight at Chebyshev points, which avoid the ends and the middle."""
        low, high = self.interval
        x = low + (high - low) * (1 - np.cos(np.pi * (np.arange(count) + 0.5) / count)) / 2
        target = self.target(x)
        return self.argument(x), target, abs(self.weight(x) if self.weight else 1 / target)


def _normal_tail(x: Array) -> Array:
    return np.array([math.erfc(one / math.sqrt(2)) / 2 for one in x])


#: By the C function that holds the polynomial. One with two holds a numerator and a denominator.
PROBLEMS = {
    "reduced_exp": Problem((-_HALF_LN2, _HALF_LN2), np.exp, starts_with_one=True),
    "reduced_exp2": Problem((0, 1), np.exp2, starts_with_one=True),
    "vf32_expm1_negative": Problem(
        (-_HALF_LN2, _HALF_LN2), lambda r: (np.expm1(r) - r) / r**2, weight=lambda r: r**2 / np.expm1(r)
    ),
    # With other coefficients, the input at which the kernel clamps has to be found again.
    "vf32_tanh": Problem((0, 8.07), lambda x: np.tanh(x) / x, argument=np.square, starts_with_one=True),
    # The weight gives the absolute error of x times the eighth power. Its floor keeps small results accurate too.
    "vf32_gelu": Problem(
        (0, 5.75),
        lambda x: _normal_tail(x) ** (1 / 8),
        weight=lambda x: np.maximum(x, 0.3) * 8 * _normal_tail(x) ** (7 / 8),
    ),
    # Beyond the interval the tail underflows.
    "vf32_gelu_relative": Problem(
        (0, 14.5),
        lambda x: _normal_tail(x) * np.exp(x**2 / 2) * (1 + 0.3 * x),
        argument=lambda x: 1 / (1 + 0.3 * x),
    ),
    # The operator is defined by this polynomial, so only the rounding of its coefficients is left.
    "vf32_approxgelu": Problem(
        (0, 10), lambda x: -2 * math.sqrt(2 / math.pi) / math.log(2) * (1 + 0.044715 * x**2), argument=np.square
    ),
    "log_of_parts": Problem(
        (math.sqrt(0.5) - 1, math.sqrt(2) - 1), lambda f: (np.log1p(f) - f) / f**2, weight=lambda f: f**2 / np.log1p(f)
    ),
    # Only the start of Newton's steps.
    "vf32_cbrt": Problem((math.sqrt(0.5), 4 * math.sqrt(2)), np.cbrt),
    "reduced_sine": Problem((0, math.pi / 2), lambda r: np.sin(r) / r, argument=np.square, starts_with_one=True),
    "vf32_atan2": Problem(
        (0, 1), lambda s: (np.arctan(s) - s) / s**3, weight=lambda s: s**3 / np.arctan(s), argument=np.square
    ),
}


def in_headers() -> dict[str, list[Array]]:
    """The coefficients of each POLYNOMIAL, lowest first, by the function that it is in."""
    found: dict[str, list[Array]] = {}
    for header in sorted(HEADERS.glob("*.h")):
        for function in header.read_text(encoding="utf-8").split("\nINLINE ")[1:]:
            name = function.partition("(")[0].split()[-1]
            for numbers in re.findall(r"POLYNOMIAL\([^;]*?((?:,\s*-?\d[\d.e-]*f?){2,})\)", function):
                coefficients = [number.removesuffix("f") for number in numbers.replace(",", " ").split()]
                found.setdefault(name, []).append(np.array(coefficients, np.float32))
    return found


def error_of(problem: Problem, polynomials: Sequence[Array]) -> float:
    argument, target, weight = problem.sample(_CHECK_POINTS)
    numerator, *denominator = (np.polyval(one[::-1].astype(np.float64), argument) for one in polynomials)
    return float(abs(weight * (numerator / math.prod(denominator) - target)).max() * 2**24)


def fit(problem: Problem, terms: int, denominator_terms: int = 1) -> list[Array]:
    """A minimax fit in fp32. Each coefficient is rounded in turn, and those that are left make up for it."""
    argument, target, weight = problem.sample(_FIT_POINTS)
    # P / Q = target is linear once multiplied by Q, whose constant term is 1.
    below = np.vander(argument, denominator_terms, increasing=True)[:, 1:]
    columns = np.hstack([np.vander(argument, terms, increasing=True), -target[:, None] * below])
    powers = [*range(terms), *range(1, denominator_terms)]
    solution, free = np.zeros(len(powers)), sorted(range(len(powers)), key=powers.__getitem__)
    if problem.starts_with_one:
        solution[free.pop(0)] = 1
    emphasis = np.ones(_FIT_POINTS)
    while free:
        # Lawson's algorithm: least squares, with ever more emphasis on the points whose error is large.
        for _ in range(_ROUNDS):
            scale = weight / (1 + below @ solution[terms:])
            rows = scale * np.sqrt(emphasis)
            matrix = rows[:, None] * columns[:, free]
            norms = np.linalg.norm(matrix, axis=0)
            solution[free] += np.linalg.lstsq(matrix / norms, rows * (target - columns @ solution))[0] / norms
            emphasis *= abs(scale * (columns @ solution - target)) + 1e-30
            emphasis = emphasis / emphasis.max() + 1e-6
        rounded = free.pop(0)
        solution[rounded] = np.float32(solution[rounded])
    polynomials = [solution[:terms], np.append(1, solution[terms:])]
    return [one.astype(np.float32) for one in polynomials if len(one) > 1]


def main() -> None:
    for name, present in in_headers().items():
        problem = PROBLEMS[name]
        fitted = fit(problem, *map(len, present))
        print(f"{name}: error {error_of(problem, present):.3g} in the header, {error_of(problem, fitted):.3g} fitted")
        for polynomial in fitted:
            print("   ", ", ".join("1" if number == 1 else f"{number:.9g}f" for number in polynomial))


if __name__ == "__main__":
    main()
