"""The engine itself: instruction sets, plans, memory, persistent values and flags."""

import numpy as np
import pytest

import xnn_conform as xc
from xnn_conform.simd import available_isas
from xnn_conform.simd.native import ISA_BASES, address_of
from xnn_conform.simd.operations import Tensor
from xnn_conform.simd.weights import Packer

UNFUSED = ["no_operator_fusion"]


def chain(length, datatype="fp32"):
    g = xc.Subgraph()
    value = g.input("x", datatype, (1,))
    for _ in range(length):
        value = g.negate(value)
    g.output("y", value)
    return g


@pytest.mark.parametrize("isa", available_isas())
def test_kernels_name_the_chosen_instruction_set(isa):
    runtime = xc.SimdRuntime(chain(1), isa=isa)
    runtime.reshape()
    assert runtime.isa == isa
    assert runtime.kernels == [f"negate.{ISA_BASES[isa]}"]


def test_missing_and_unknown_instruction_sets_are_refused():
    missing = next(isa for isa in ISA_BASES if isa not in available_isas())
    with pytest.raises(xc.Refusal, match=f"unsupported_hardware.*{missing}"):
        xc.SimdRuntime(chain(1), isa=missing)
    with pytest.raises(xc.Refusal, match=r"invalid_parameter.*did you mean 'avx2'"):
        xc.SimdRuntime(chain(1), isa="avx")


def test_an_earlier_plan_is_reused_after_the_arena_has_moved():
    runtime = xc.SimdRuntime(chain(3), flags=UNFUSED)
    plans = []
    for size in (5, 100_000, 5):
        x = np.arange(size, dtype=np.float32)
        np.testing.assert_array_equal(runtime.run({"x": x})["y"], -x)
        plans.append(runtime._plan)
    assert plans[0] is plans[2]
    assert not runtime.reallocated


def test_a_chain_runs_in_place():
    runtime = xc.SimdRuntime(chain(20), flags=UNFUSED)
    runtime.reshape({"x": (1024,)})
    assert runtime.arena_bytes == 4096


def test_a_value_that_is_read_again_is_not_overwritten():
    g = xc.Subgraph()
    first = g.negate(g.input("x", "fp32", (1,)))
    g.output("y", g.subtract(g.square(first), g.abs(g.convert(first))))
    x = np.arange(40, dtype=np.float32)
    np.testing.assert_array_equal(xc.SimdRuntime(g, flags=UNFUSED).run({"x": x})["y"], x * x - x)


def test_a_copy_into_an_output_moves_nothing():
    g = xc.Subgraph()
    g.output("y", g.convert(g.negate(g.input("x", "int32", (3,)))))
    runtime = xc.SimdRuntime(g, flags=UNFUSED, isa="portable")
    assert runtime.run({"x": [1, 2, 3]})["y"].tolist() == [-1, -2, -3]
    assert (runtime.kernels, runtime.arena_bytes) == (["negate_int32.portable"], 0)


def test_empty_outputs_call_no_kernel():
    runtime = xc.SimdRuntime(chain(2))
    assert runtime.run({"x": np.zeros((3, 0), np.float32)})["y"].shape == (3, 0)
    assert runtime.kernels == []


@pytest.mark.parametrize("flags", [[], UNFUSED])
def test_persistent_values_can_be_swapped(flags):
    g = xc.Subgraph()
    a, b = (g.persistent(name, "int32", (2,)) for name in "ab")
    old_a = g.convert(a)
    g.add(b, g.input("x", "int32", (2,)), out=a)
    g.convert(old_a, out=b)
    g.output("y", g.subtract(a, b))
    runtime = xc.SimdRuntime(g, flags=flags)
    results = [runtime.run({"x": [step, 0]})["y"][0] for step in (1, 10, 100)]
    assert results == [1 - 0, 10 - 1, 101 - 10]


def test_forced_fp16_rounds_inputs_weights_and_results():
    g = xc.Subgraph()
    g.output("y", g.add(g.input("x", "fp32", (3,)), g.constant([0.0, 1 + 2.0**-12, 1.0])))
    y = xc.SimdRuntime(g, flags=["force_fp16_inference"]).run({"x": [1 + 2.0**-12, -1, 2048]})["y"]
    assert y.dtype == np.float32
    assert y.tolist() == [1, 0, 2048]


def test_the_profile_lists_what_is_left_after_rewriting():
    for flags, names in ((UNFUSED, ["negate", "negate"]), ([], ["fused_elementwise"])):
        runtime = xc.SimdRuntime(chain(2), flags=["basic_profiling", *flags])
        runtime.run({"x": np.ones(100_000, np.float32)})
        assert [name for name, _ in runtime.profile()] == names
        assert all(microseconds > 0 for _, microseconds in runtime.profile())


def transposed(tensor):
    return tensor.data.T


def test_equal_weights_are_packed_once():
    def weights(first=0, scale=1.0):
        data = np.arange(first, first + 6, dtype=np.int8).reshape(2, 3)
        return Tensor("w", xc.Datatype.qint8, shape=(2, 3), data=data, scale=scale)

    cache = xc.WeightsCache()
    packed = Packer(cache).pack(transposed, weights())
    assert packed.flags.c_contiguous
    assert address_of(packed) % 64 == 0
    assert Packer(cache).pack(transposed, weights()) is packed
    assert Packer(cache).pack(transposed, weights(first=1)) is not packed
    assert Packer(cache).pack(transposed, weights(scale=2.0)) is not packed
    assert len(cache) == 3
