"""What a backend promises: its accuracy, and the rules that it is held to.

`docs/reference/profiles.md` explains each part.
"""

from dataclasses import dataclass, replace
from enum import StrEnum, auto

from ..core import Rule


class Exemption(StrEnum):
    """Something that XNNPACK does on purpose, and that another implementation has no reason to copy.

    Lines are those of XNNPACK's commit 75db3c0.
    """

    #: The header defines `transpose_a`, but does not list it as supported (xnnpack.h:1996). It has no effect.
    ignores_transpose_a = auto()
    #: `pack_lh` is not public (src/xnnpack/internal.h), so nothing is promised about it or its output.
    private_packing = auto()
    #: A broadcast may add zeros, which flushes subnormals and loses the sign of a zero (src/subgraph.c:2734).
    #: Its test compares by value, and has no subnormals (test/subgraph/broadcast.cc:103).
    broadcasts_by_adding = auto()
    #: A 1x1 convolution runs as a matrix product, which quantizes each pixel of a qdint8 image by itself.
    #: That is at least as precise as the one scale an image that xnnpack.h:524 describes.
    quantizes_by_pixel = auto()
    #: With fp32 input and a quantized filter, `fully_connected` multiplies the bias by the filter's scale too
    #: (test/subgraph/fully-connected.cc:538).
    scales_fp32_bias = auto()
    #: With fp32 input, 4-bit codes are unsigned even if the zero point is 0 (test/subgraph/fully-connected.cc:536).
    unsigned_4bit_codes = auto()
    #: 4-bit filters cannot be transposed (test/subgraph/fully-connected.cc:252), so nothing says where the rows of
    #: one with an odd size begin. Nor does anything for 2-bit rows that do not fill their bytes (line 240).
    unaligned_4bit_rows = auto()
    #: Of a block's fp16 scale, only as many bits count as bf16 has (xnnpack.h:489).
    narrows_block_scales = auto()
    #: Until commit 9d78ad171b, `math_cvt_bf16_fp32` dropped the low bits, as test/unary-ops.h:144 still allows.
    truncates_to_bf16 = auto()
    #: This one is LiteRT's. Its delegate dequantizes a constant as `code * scale - zero_point * scale`, where each
    #: product is rounded (`Dequantize` in tflite/kernels/internal/optimized/optimized_ops.h).
    dequantizes_constants_by_terms = auto()


@dataclass(frozen=True, kw_only=True)
class Profile:
    """The defaults ask only what any implementation of XNNPACK's API must do. Each True asks for more."""

    #: Functions such as `exp` are within a few epsilons of fp32, not only within what XNNPACK's tests allow.
    tight_functions: bool = False
    #: Arithmetic is in fp32 or better, also on fp16 and bf16 values and under `hint_fp16_inference`.
    computes_in_fp32: bool = False
    #: A result is the nearest float, integer or code. Otherwise it may be either neighbour, or one code off.
    rounds_to_nearest: bool = False
    #: Subnormals are never taken for zero.
    keeps_subnormals: bool = False
    #: Infinity, NaN, the sign of zero and operands outside a function's domain give the defined result everywhere.
    #: So do the other corners that XNNPACK's header and tests leave open, such as an int32 sum that overflows.
    defines_special_values: bool = False
    #: Every invalid case is refused, not only one that breaks a rule of XNNPACK's header or of mathematics.
    checks_every_rule: bool = False
    #: If an input of some rank runs where it was declared so, it also runs where it is reshaped to that rank.
    changes_ranks: bool = False
    #: Nothing is unsupported: every valid case runs, and an invalid one is refused with the exact status.
    complete: bool = False
    #: The error of a reduction, a pooling or a softmax does not grow with its length, and codes are summed exactly.
    sums_in_blocks: bool = False
    exemptions: frozenset[Exemption] = frozenset()
    #: Rules with a source that it need not enforce, since it gives such cases a meaning. The default one's only source
    #: is a test that upstream runs on XNNPACK alone (test/subgraph/fully-connected.cc:794).
    waived_rules: frozenset[Rule] = frozenset([Rule.filter_zero_point])


PORTABLE = Profile()
#: Also for a backend that declares no profile.
XNNPACK = Profile(
    changes_ranks=True,
    exemptions=frozenset(Exemption) - {Exemption.dequantizes_constants_by_terms},
    waived_rules=frozenset(),
)
#: `docs/reference/ynnpack.md` gives the reason for each entry.
YNNPACK = Profile(
    exemptions=frozenset([Exemption.ignores_transpose_a, Exemption.private_packing, Exemption.unaligned_4bit_rows]),
    waived_rules=PORTABLE.waived_rules
    | {Rule.max_rank, Rule.output_rank, Rule.list_length, Rule.axis_reach, Rule.axis_range, Rule.permutation_length},
)
STRICT = Profile(
    tight_functions=True,
    computes_in_fp32=True,
    rounds_to_nearest=True,
    keeps_subnormals=True,
    defines_special_values=True,
    checks_every_rule=True,
    changes_ranks=True,
)
#: For the golden and simd runtimes.
BUILT_IN = replace(STRICT, complete=True, sums_in_blocks=True)
