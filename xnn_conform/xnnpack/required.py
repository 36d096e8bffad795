"""What every build of XNNPACK since November 2024 runs, as the tests in its `test/subgraph` do."""

from ..core import QUANTIZED, Datatype, Status
from ..ops import OPS

#: Builds refuse these unless the processor has their kernels.
_OPTIONAL = ("fully_connected_sparse", "pack_lh")
#: These take floats only, or did in some build.
_ONLY_FLOATS = ("static_sum_squared", "static_mean_squared", "batch_matrix_multiply", "average_pooling_2d", "softmax")
_ONLY_FP32 = ("argmax_pooling_2d", "unpooling_2d")
#: Older builds refuse some windows and shapes of these families, so only their examples are required.
_PICKY_FAMILIES = ("pooling", "attention")
#: A build may refuse a case that has one of these conditions.
UNTESTED_CONDITIONS = frozenset(
    [
        "empty_tensor",
        "refused_step",
        "transpose_a",
        "several_runtimes",
        "weights_cache",
        "persistent_value",
        "input_output_value",
        "pack_to_fp16",
    ]
)


def must_run_example(op: str, datatype: Datatype, status: Status) -> bool:
    """Says whether it is a fault to refuse an operator's example with this status."""
    if op in _OPTIONAL or (op in _ONLY_FP32 and datatype is not Datatype.fp32):
        return False
    if datatype in QUANTIZED:
        return op not in _ONLY_FLOATS and OPS[op].family not in ("attention", "rope")
    if datatype is Datatype.fp16:
        return status is not Status.unsupported_hardware
    return datatype is Datatype.fp32 or OPS[op].datatypes == (datatype,)


def must_run_all_of_fp32(op: str) -> bool:
    """Says whether a lone fp32 node must run whatever its sizes and parameters."""
    return op not in _OPTIONAL and OPS[op].family not in _PICKY_FAMILIES
