"""What a backend promises: its accuracy, and the rules that it is held to. `docs/plugins.md` explains each part."""

from dataclasses import dataclass, replace
from enum import StrEnum, auto


class Exemption(StrEnum):
    """Something that XNNPACK does on purpose, and that another implementation has no reason to copy."""

    #: The header defines `transpose_a`, but does not list it as supported (xnnpack.h:1996). It has no effect.
    ignores_transpose_a = auto()
    #: The output of `pack_lh` has a private layout (src/xnnpack/internal.h).
    private_packing = auto()
    #: A broadcast may add zeros, which flushes subnormals and loses the sign of a zero.
    broadcasts_by_adding = auto()
    #: A 1x1 convolution runs as a matrix product, which quantizes each pixel of a qdint8 image by itself.
    quantizes_by_pixel = auto()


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
    defines_special_values: bool = False
    #: Every invalid case is refused, not only one that breaks a rule of XNNPACK's header or of mathematics.
    checks_every_rule: bool = False
    #: Nothing is unsupported: every valid case runs, and an invalid one is refused with the exact status.
    complete: bool = False
    exemptions: frozenset[Exemption] = frozenset()


PORTABLE = Profile()
#: Also for a backend that declares no profile.
XNNPACK = Profile(exemptions=frozenset(Exemption))
STRICT = Profile(
    tight_functions=True,
    computes_in_fp32=True,
    rounds_to_nearest=True,
    keeps_subnormals=True,
    defines_special_values=True,
    checks_every_rule=True,
)
#: For the golden and simd runtimes.
BUILT_IN = replace(STRICT, complete=True)
