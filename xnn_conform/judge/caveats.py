"""What a case uses that XNNPACK knows of and excludes, asserts against or has deprecated. No verdict depends on it."""

from collections.abc import Iterator
from contextlib import suppress
from enum import StrEnum, auto

import numpy as np

from ..core import QUANTIZED, Array, Datatype, Node, Refusal, Rule, Value
from ..golden.encoding import INT32_MIN, accumulator_unit
from ..graph import CacheKind, Case, infer_shapes, live_nodes, validate
from ..graph.timetable import is_late
from ..ops import OPS
from ..ops.reduction import GLOBAL_POOLINGS
from ..ops.windows import declared_axes
from .precision import FORMATS

DEPRECATED_FLAGS = frozenset(["force_fp16_inference", "hint_fp16_inference"])
#: From here on, fp32 cannot hold every integer.
HUGE = 2**24
#: Of a value that is not static. Those of weights and biases are often smaller.
_LEAST_SCALE, _LARGEST_SCALE = 2**-15, 2**12
#: Networks hold numbers up to this, whatever the domain on which XNNPACK tests an operator.
_EVERYDAY = 80
_RANK_RULES = (Rule.operand_rank, Rule.output_rank)


class Caveat(StrEnum):
    deprecated_flag = auto()
    deprecated_operator = auto()
    asserted_scale_ratio = auto()
    asserted_equal_quantization = auto()
    untested_domain = auto()
    untested_number = auto()
    extreme_number = auto()
    least_weight_code = auto()
    transposed_4bit_filter = auto()
    unaligned_2bit_filter = auto()
    padded_unpooling = auto()
    reused_subgraph = auto()
    excess_padding = auto()
    inconsistent_sums = auto()
    global_pooling_rank = auto()
    invalid_declared_rank = auto()
    runtime_after_hard_finalization = auto()


#: The header forbids these, so a finding that needs one is of the class `hardening`.
FORBIDDEN = frozenset([Caveat.invalid_declared_rank, Caveat.runtime_after_hard_finalization])


#: Lines are those of XNNPACK's commit 75db3c0.
CAVEAT_SOURCES = {
    Caveat.deprecated_flag: "xnnpack.h:48, 55",
    Caveat.deprecated_operator: "xnnpack.h:983",
    Caveat.asserted_scale_ratio: "src/microparams-init.c:82, 708, 864, 993, 1256",
    Caveat.asserted_equal_quantization: "src/operators/reduce-nd.c:524",
    Caveat.untested_domain: "each operator's Domain in test/unary-ops.h",
    Caveat.untested_number: "src/xnnpack/buffer.h:977, 986",
    Caveat.extreme_number: "no network has such numbers or scales",
    Caveat.least_weight_code: "test/subgraph/convolution-2d.cc:157",
    Caveat.transposed_4bit_filter: "test/subgraph/fully-connected.cc:252",
    Caveat.unaligned_2bit_filter: "test/subgraph/fully-connected.cc:240",
    Caveat.padded_unpooling: "test/subgraph/unpooling-2d.cc:62",
    Caveat.reused_subgraph: "src/runtime.c:749",
    Caveat.excess_padding: "test/subgraph/stencil.h:102",
    Caveat.inconsistent_sums: "src/configs/reduce-config.c:1230, 1330; src/configs/gemm-config.c:971",
    Caveat.global_pooling_rank: "xnnpack.h:839; src/subgraph/deprecated.c:190",
    Caveat.invalid_declared_rank: "xnnpack.h:34, 655, 833",
    Caveat.runtime_after_hard_finalization: "xnnpack.h:2324",
}


def caveats_of(case: Case) -> frozenset[Caveat]:
    """Finds the caveats of a case. It looks at the numbers that the case holds, not at those that its nodes compute."""
    found = set()
    if not DEPRECATED_FLAGS.isdisjoint(case.flags):
        found.add(Caveat.deprecated_flag)
    if case.shared_subgraph:
        found.add(Caveat.reused_subgraph)
    if case.weights_cache == CacheKind.hard and any(is_late(case, number) for number in range(len(case.runtimes))):
        found.add(Caveat.runtime_after_hard_finalization)
    try:
        validate(case.subgraph)
    except Refusal:
        return frozenset(found)
    found.update(_of_declared_ranks(case))
    for node in live_nodes(case.subgraph):
        found.update(_of_node(node))
        # Only the kernels differ on purpose. A sum that depends on the number of threads is a bug.
        if "slow_consistent_arithmetic" in case.flags and case.threads == 1 and _adds_floats_up(node):
            found.add(Caveat.inconsistent_sums)
        for value in node.inputs:
            given = [value.data] if value.is_static else [step.inputs.get(value.name) for step in case.steps]
            for array in given:
                unusual = {} if array is None else unusual_elements(node, value, array)
                found.update(caveat for caveat, where in unusual.items() if where.any())
    return frozenset(found)


def has_unaligned_rows(node: Node) -> bool:
    """Whether a layer's packed filter has rows that XNNPACK gives no place in memory."""
    weights = node.inputs[1]
    if not weights.datatype.is_packed:
        return False
    spare = [size % (8 // weights.datatype.bits) for size in weights.shape or ()]
    return any(spare) if "transpose_weights" in node.flags else weights.datatype.bits == 2 and spare[-1] > 0


def _of_declared_ranks(case: Case) -> Iterator[Caveat]:
    """Yields the caveats of the declared ranks, which XNNPACK goes by while it defines nodes."""
    try:
        declared = infer_shapes(case.subgraph, {})
    except Refusal as refusal:
        if refusal.rule in _RANK_RULES:
            yield Caveat.invalid_declared_rank
        return
    pooled = [node.inputs[0] for node in case.subgraph.nodes if node.op in GLOBAL_POOLINGS]
    for step in case.steps if pooled else ():
        with suppress(Refusal):
            shapes = infer_shapes(case.subgraph, step.shapes)
            if any(len(shapes[value]) != len(declared[value]) for value in pooled):
                yield Caveat.global_pooling_rank


def _adds_floats_up(node: Node) -> bool:
    if OPS[node.op].multiplies:
        return node.outputs[0].datatype.is_float
    is_sum = OPS[node.op].family == "reduction" and node.op not in ("static_max", "static_min")
    return is_sum and node.inputs[0].datatype.is_float


def _of_node(node: Node) -> Iterator[Caveat]:
    source, target = node.inputs[0], node.outputs[0]
    if OPS[node.op].is_deprecated:
        yield Caveat.deprecated_operator
    scales = (value.scale for value in (*node.inputs, target) if value.scale and not value.is_static)
    if any(not _LEAST_SCALE <= scale <= _LARGEST_SCALE for scale in scales):
        yield Caveat.extreme_number
    if "transpose_weights" in node.flags and node.inputs[1].datatype.is_packed:
        yield Caveat.transposed_4bit_filter
    elif OPS[node.op].multiplies and has_unaligned_rows(node):
        yield Caveat.unaligned_2bit_filter
    if node.op == "unpooling_2d" and any(amount for name, amount in node.params.items() if "padding" in name):
        yield Caveat.padded_unpooling
    is_window = OPS[node.op].family in ("convolution", "pooling")
    if is_window and any(axis.before + axis.after >= axis.span for axis in declared_axes(node)):
        yield Caveat.excess_padding
    if source.datatype in QUANTIZED and target.datatype is source.datatype:
        requantizes = (source.scale, source.zero_point) != (target.scale, target.zero_point)
        if node.op in ("static_max", "static_min") and requantizes:
            yield Caveat.asserted_equal_quantization
        if not _has_allowed_scales(node):
            yield Caveat.asserted_scale_ratio


def _has_allowed_scales(node: Node) -> bool:
    """Whether a quantized node's multipliers are in the range that XNNPACK asserts."""
    unit = node.outputs[0].scale or 1
    ratios = np.array([value.scale or 1 for value in node.inputs]) / unit
    if node.op == "convert":
        return bool(2**-8 <= ratios[0] <= 2**7)
    if node.op == "leaky_relu":
        return all(2**-8 <= ratios[0] * slope <= 2**7 for slope in (1, abs(node.params["negative_slope"])))
    if node.op in ("add", "subtract"):
        return all(2**-10 <= ratio < 2**8 for ratio in ratios)
    if node.op in ("multiply", "prelu"):
        return bool(2**-16 <= ratios.prod() * unit < 2**8)
    if OPS[node.op].multiplies:
        multipliers = accumulator_unit(node) / unit
        return bool(((multipliers >= 2**-32) & (multipliers < 2**8)).all())
    return True


def _has_symmetric_weights(node: Node) -> bool:
    """Says whether XNNPACK tests the operator only with weights from -127 up, as some kernels add in 16 bits."""
    return OPS[node.op].family == "convolution" or node.op == "batch_matrix_multiply"


def unusual_elements(node: Node, value: Value, array: Array) -> dict[Caveat, Array]:
    """Which elements of a node's operand have each caveat."""
    if value.datatype in (Datatype.qint8, Datatype.qcint8) and _has_symmetric_weights(node) and value is node.inputs[1]:
        return {Caveat.least_weight_code: array == -128}
    if not value.datatype.is_float and value.datatype is not Datatype.int32:
        return {}
    x = array.astype(np.float64)
    if value.datatype is Datatype.int32:
        return {Caveat.untested_number: x == INT32_MIN, Caveat.extreme_number: abs(x) >= HUGE}
    function = OPS[node.op].function
    least, greatest = (function and function.tested) or (-np.inf, np.inf)
    own = FORMATS[value.datatype]
    is_extreme = (abs(x) >= min(HUGE, own.largest / 2)) | ((x != 0) & (abs(x) < 1 / HUGE))
    return {
        Caveat.untested_number: (x != 0) & ~(abs(x) >= own.smallest_normal),  # NaN, or a subnormal
        Caveat.extreme_number: is_extreme | _nearly_overflows(node, x),
        Caveat.untested_domain: (x < (least if least > 0 else min(least, -_EVERYDAY))) | (x > max(greatest, _EVERYDAY)),
    }


def _nearly_overflows(node: Node, x: Array) -> Array | bool:
    """Where a unary function's result is finite, but at least half the largest number of its datatype."""
    function, datatype = OPS[node.op].function, node.outputs[0].datatype
    if not function or len(node.inputs) > 1 or not datatype.is_float:
        return False
    with np.errstate(all="ignore"):
        result = abs(function.formula(x, **node.params))
    return np.asarray(np.isfinite(result) & (result >= FORMATS[datatype].largest / 2))
