"""Worked examples of the corners in which implementations tend to differ."""

import subprocess
import sys

import numpy as np
import pytest

import xnn_conform as xc

INT_MIN = -(2**31)


def run(op, datatype, *arrays, flags=(), **params):
    g = xc.Subgraph()
    inputs = [g.input(f"x{slot}", datatype, np.shape(x)) for slot, x in enumerate(arrays)]
    g.output("y", getattr(g, op)(*inputs, **params))
    return xc.GoldenRuntime(g, flags=flags).run({f"x{slot}": x for slot, x in enumerate(arrays)})["y"].tolist()


@pytest.mark.parametrize(
    ("op", "a", "b", "expected"),
    [
        ("divide", [-7, 7, -7, 5, INT_MIN], [2, -2, -2, 0, -1], [-4, -3, 4, 0, INT_MIN]),
        ("modulus", [-7, 7, 5, INT_MIN], [2, -2, 0, -1], [1, 1, 0, 0]),
        ("pow", [0, 1, -1, 2, 3], [0, -5, -3, -1, 21], [1, 1, -1, 0, 3**21 - 2**33]),
        ("shift_right_logical", [-1, 8], [28, 33], [15, 4]),
    ],
)
def test_integer_arithmetic(op, a, b, expected):
    assert run(op, "int32", a, b) == expected


@pytest.mark.parametrize("axes", [[1, 1], [1, -1], [-1, 1, 1]])
def test_a_repeated_reduction_axis_counts_once(axes):
    assert run("static_mean", "fp32", [[1, 3], [2, 6]], reduction_axes=axes) == [2, 4]
    g = xc.Subgraph()
    g.output("y", g.static_mean(g.input("x", "fp32", [2, 2]), reduction_axes=axes))
    assert xc.SimdRuntime(g).run({"x": np.float32([[1, 3], [2, 6]])})["y"].tolist() == [2, 4]


def test_an_integer_mean_is_exact_and_truncated():
    assert run("static_mean", "int32", [[2**31 - 1] * 2, [-3, -4]], reduction_axes=[1]) == [2**31 - 1, -3]


def test_padding_counts_in_neither_an_average_nor_its_divisor():
    window = {"pooling_height": 1, "pooling_width": 2, "input_padding_left": 1}
    assert run("average_pooling_2d", "fp32", [[[[2], [4]]]], **window) == [[[[2], [3]]]]


def test_forced_half_precision_rounds_what_enters_a_node():
    assert run("subtract", "fp32", [2049.0], [2048.0], flags=["force_fp16_inference"]) == [0]


def test_it_loads_neither_the_kernels_nor_the_test_tools():
    program = "import sys, xnn_conform as xc; xc.GoldenRuntime; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()
    assert "xnn_conform.golden" in loaded
    assert not {"xnn_conform_kernels", "cffi", "hypothesis", "pytest"} & set(loaded)
