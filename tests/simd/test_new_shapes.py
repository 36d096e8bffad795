"""A plan that is given new sizes does just what a plan made for them does."""

import itertools
import operator

import numpy as np
import pytest

import xnn_conform as xc
from xnn_conform.core import sizes as operations
from xnn_conform.core.sizes import Tape
from xnn_conform.simd.native import ffi, lib
from xnn_conform.simd.plan import _native_tape
from xnn_conform.strategies import Scope
from xnn_conform.strategies.graphs import graph_case
from xnn_conform.strategies.sources import Seeded


def random_inputs(subgraph, shapes, seed=0):
    random = np.random.default_rng(seed)
    return {x.name: random.uniform(0, 4, shapes[x.name]).astype(x.datatype.storage) for x in subgraph.inputs}


def outcome(runtime, inputs):
    try:
        outputs = runtime.run(inputs)
    except xc.Refusal as refusal:
        return str(refusal)
    return runtime.kernels, {name: (y.shape, y.tobytes()) for name, y in outputs.items()}


def plans_taken(subgraph, sequence, **settings):
    """How many plans one runtime makes for these shapes. At each, it must match a new runtime."""
    runtime = xc.SimdRuntime(subgraph, **settings)
    for shapes in sequence:
        inputs = random_inputs(subgraph, shapes)
        assert outcome(runtime, inputs) == outcome(xc.SimdRuntime(subgraph, **settings), inputs), shapes
    return len(runtime._plans)


@pytest.mark.parametrize("compare", [operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge])
def test_a_tape_fits_just_the_sizes_that_compare_alike(compare):
    for first, later in itertools.product((3, 4, 5), repeat=2):
        tape = Tape()
        compare(tape.input(0, first), 4)
        native, _tables = _native_tape(tape, [], [])
        assert lib.xc_tape_resize(native, [later]) == (compare(first, 4) == compare(later, 4))


@pytest.mark.parametrize(
    "name",
    ["add", "sub", "mul", "floordiv", "truediv", "mod", "pow", "lshift", "rshift", "and_", "or_", "xor", "divmod"],
)
def test_a_size_takes_each_operator_of_an_int_on_either_side(name):
    function = getattr(operator, name, divmod)
    assert function(Tape().input(0, 7), 3) == function(7, 3)
    assert function(7, Tape().input(0, 3)) == function(7, 3)
    assert function(7, abs(Tape().input(0, -3))) == function(7, 3)


def test_python_and_c_number_the_operations_alike():
    codes = ffi.typeof("enum xc_operation").relements
    assert codes == {name: getattr(operations, name.removeprefix("XC_TAPE_")) for name in codes}


def test_a_tape_divides_as_python_does_and_fails_where_it_cannot():
    tape = Tape()
    a, b = tape.input(0, 1), tape.input(1, 1)
    quotient, _product = a // b, a * b
    native, _tables = _native_tape(tape, [], [])
    for pair in itertools.product((-7, -6, 0, 6, 7), (-2, 3)):
        assert lib.xc_tape_resize(native, pair)
        assert native.registers[quotient.register] == pair[0] // pair[1]
    assert not lib.xc_tape_resize(native, [1, 0])
    assert not lib.xc_tape_resize(native, [2**32, 2**32])


@pytest.mark.parametrize("first_seed", range(0, 120, 30))
def test_generated_graphs_through_a_run_of_sizes(first_seed):
    steps = plans = 0
    for seed in range(first_seed, first_seed + 30):
        case = graph_case(8, Scope(avoid=frozenset({"large_sizes"})), Seeded(seed))
        shapes = case.steps[0].shapes
        sizes = sorted({size for shape in shapes.values() for size in shape[:-1]})
        if not sizes or any(value.is_state for value in case.subgraph.values.values()):
            continue
        old = sizes[seed % len(sizes)]  # Equal dimensions most likely have to stay equal.
        sequence = [
            {name: (*(new if size == old else size for size in s[:-1]), *s[-1:]) for name, s in shapes.items()}
            for new in (3, 4, 1, 2, 17, 0, 5, 33)
        ]
        plans += plans_taken(case.subgraph, sequence, threads=1 + seed % 3, flags=case.flags)
        steps += len(sequence)
    assert 0 < plans < steps / 2


def test_the_first_plan_serves_later_sizes():
    g = xc.Subgraph()
    g.output("y", g.softmax(g.fully_connected(g.input("x", "fp32", (4, 3)), g.constant(np.ones((5, 3), np.float32)))))
    assert plans_taken(g, [{"x": (rows, 3)} for rows in (4, 9, 2, 300)]) == 1


@pytest.mark.parametrize(
    ("layers", "sides", "plans"),
    [(8, (20,), 1), (8, (20, 24, 28, 20), 2), (8, (24, 20, 28), 1), (7, (20, 24, 28), 1)],
)
def test_a_network_of_convolutions_leaves_its_declared_shape_open_only_once_it_has_had_another(layers, sides, plans):
    g = xc.Subgraph()
    x = g.input("x", "fp32", (1, 20, 20, 8))
    for weights in np.random.default_rng(0).standard_normal((layers, 8, 1, 1, 8), np.float32):
        x = g.convolution_2d(
            x, g.constant(weights), kernel_height=1, kernel_width=1, group_input_channels=8, group_output_channels=8
        )
    g.output("y", x)
    assert plans_taken(g, [{"x": (1, side, side, 8)} for side in sides]) == plans


def test_a_fusion_is_undone_while_its_shapes_do_not_hold():
    g = xc.Subgraph()
    product = g.fully_connected(g.input("x", "fp32", (4, 3)), g.constant(np.ones((5, 3), np.float32)))
    g.output("y", g.add(product, g.input("z", "fp32", (4, 5))))
    rows = [(6, 6), (7, 7), (1, 7), (8, 8), (1, 9), (9, 1), (9, 2)]
    assert plans_taken(g, [{"x": (x, 3), "z": (z, 5)} for x, z in rows]) == 3


def test_a_resized_plan_refuses_what_is_too_large():
    g = xc.Subgraph()
    g.output("y", g.negate(g.input("x", "fp32", (2, 2))))
    runtime = xc.SimdRuntime(g)
    runtime.reshape({"x": (3, 4)})
    for size in (2**20, 2**32, 2**70):
        with pytest.raises(xc.Refusal, match="past the limit"):
            runtime.reshape({"x": (size, size)})
    assert runtime.run({"x": np.ones((5, 6), np.float32)})["y"].sum() == -30


def test_few_plans_are_kept():
    g = xc.Subgraph()
    g.output("y", g.add(g.input("a", "fp32", ()), g.input("b", "fp32", ())))
    ranks = itertools.product(range(7), repeat=2)
    assert plans_taken(g, [{"a": (1,) * a, "b": (1,) * b} for a, b in ranks]) == 32
