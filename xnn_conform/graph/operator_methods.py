"""One method for each operator. Written by tools/operator_methods.py: do not edit it."""

# mypy: disable-error-code="empty-body"
# fmt: off

from collections.abc import Iterable
from math import inf
from typing import Unpack

from ..core import Value
from .operator_calls import Output, adds_node, like


class OperatorMethods:
    @adds_node
    def add(
        self, input1: Value, input2: Value, *, output_min: float = -inf, output_max: float = inf,
        flags: Iterable[str] = (), **output: Unpack[Output],
    ) -> Value:
        """`a + b`. Flags: no_broadcast."""

    subtract = like(add, "subtract")
    """`a - b`. Flags: no_broadcast."""
    multiply = like(add, "multiply")
    """`a * b`. Flags: no_broadcast."""
    divide = like(add, "divide")
    """`a / b`. int32 division is Euclidean, and gives 0 for `b = 0`. Flags: no_broadcast."""
    maximum = like(add, "maximum")
    """The larger operand. Flags: no_broadcast."""
    minimum = like(add, "minimum")
    """The smaller operand. Flags: no_broadcast."""
    copysign = like(add, "copysign")
    """The magnitude of `a` with the sign of `b`. Flags: no_broadcast."""
    squared_difference = like(add, "squared_difference")
    """`(a - b)^2`. Flags: no_broadcast."""
    prelu = like(add, "prelu")
    """`a * b` where `a < 0`, else `a`. Flags: no_broadcast."""
    modulus = like(add, "modulus")
    """C's `fmod`; Euclidean for int32; 0 for `b = 0`. Flags: no_broadcast."""
    atan2 = like(add, "atan2")
    """C's `atan2(a, b)`. Flags: no_broadcast."""
    pow = like(add, "pow")
    """C's `pow(a, b)`. In int32 a negative power is truncated toward zero. Flags: no_broadcast."""
    bitwise_and = like(add, "bitwise_and")
    """`a & b`. Flags: no_broadcast."""
    bitwise_or = like(add, "bitwise_or")
    """The bits set in either operand. Flags: no_broadcast."""
    bitwise_xor = like(add, "bitwise_xor")
    """`a ^ b`. Flags: no_broadcast."""
    shift_left = like(add, "shift_left")
    """`a << (b & 31)`. Flags: no_broadcast."""
    shift_right_logical = like(add, "shift_right_logical")
    """`a >> (b & 31)`, shifting in zeros. Flags: no_broadcast."""
    shift_right_arithmetic = like(add, "shift_right_arithmetic")
    """`a >> (b & 31)`, shifting in the sign. Flags: no_broadcast."""

    @adds_node
    def convert(self, input: Value, *, flags: Iterable[str] = (), **output: Unpack[Output]) -> Value:
        """The same number in the output's datatype; to qdint8, quantized row by row; qint8 to qcint8 keeps the
        codes."""

    abs = like(convert, "abs")
    """`abs(x)`."""
    negate = like(convert, "negate")
    """`-x`."""
    sign = like(convert, "sign")
    """-1, 0 or 1."""
    square = like(convert, "square")
    """`x * x`."""
    bankers_rounding = like(convert, "bankers_rounding")
    """The nearest integer, ties to even."""
    ceiling = like(convert, "ceiling")
    """`x` rounded up."""
    floor = like(convert, "floor")
    """`x` rounded down."""
    gelu = like(convert, "gelu")
    """`x/2 * (1 + erf(x / sqrt(2)))`."""
    approxgelu = like(convert, "approxgelu")
    """`x/2 * (1 + tanh(sqrt(2/pi) * (x + 0.044715 * x^3)))`."""
    hardswish = like(convert, "hardswish")
    """`x * (clamp(x + 3, 0, 6) / 6)`."""
    sigmoid = like(convert, "sigmoid")
    """`1 / (1 + exp(-x))`."""
    tanh = like(convert, "tanh")
    """`tanh(x)`."""
    exp = like(convert, "exp")
    """`e^x`."""
    log = like(convert, "log")
    """The natural logarithm."""
    square_root = like(convert, "square_root")
    """`sqrt(x)`."""
    reciprocal_square_root = like(convert, "reciprocal_square_root")
    """`1 / sqrt(x)`."""
    cube_root = like(convert, "cube_root")
    """The real cube root."""
    sine = like(convert, "sine")
    """`sin(x)`, in radians."""
    cosine = like(convert, "cosine")
    """`cos(x)`, in radians."""
    bitwise_not = like(convert, "bitwise_not")
    """`~x`."""
    popcount = like(convert, "popcount")
    """How many bits are set."""
    count_leading_zeros = like(convert, "count_leading_zeros")
    """How many zero bits precede the first one; 32 for 0."""
    copy = like(convert, "copy")
    """The input."""
    pack_lh = like(convert, "pack_lh")
    """The input. XNNPACK may repack it as the left operand of a matrix product."""
    softmax = like(convert, "softmax")
    """`exp(x) / sum(exp(x))` along the last axis."""

    @adds_node
    def clamp(
        self, input: Value, *, min: float = -inf, max: float = inf, flags: Iterable[str] = (), **output: Unpack[Output],
    ) -> Value:
        """`x` held between `min` and `max`."""

    @adds_node
    def elu(self, input: Value, *, alpha: float, flags: Iterable[str] = (), **output: Unpack[Output]) -> Value:
        """`alpha * expm1(x)` where `x < 0`, else `x`."""

    @adds_node
    def leaky_relu(
        self, input: Value, *, negative_slope: float, flags: Iterable[str] = (), **output: Unpack[Output],
    ) -> Value:
        """`negative_slope * x` where `x < 0`, else `x`."""

    @adds_node
    def static_sum(
        self, input: Value, *, reduction_axes: Iterable[int], flags: Iterable[str] = (), **output: Unpack[Output],
    ) -> Value:
        """The sum over the axes. Flags: keep_dims."""

    static_mean = like(static_sum, "static_mean")
    """The mean over the axes; int32 truncates it. Flags: keep_dims."""
    static_max = like(static_sum, "static_max")
    """The greatest element along the axes. Flags: keep_dims."""
    static_min = like(static_sum, "static_min")
    """The least element along the axes. Flags: keep_dims."""
    static_sum_squared = like(static_sum, "static_sum_squared")
    """The sum of squares over the axes. Flags: keep_dims."""
    static_mean_squared = like(static_sum, "static_mean_squared")
    """The mean of squares over the axes. Flags: keep_dims."""

    @adds_node
    def global_average_pooling_1d(
        self, input: Value, *, output_min: float = -inf, output_max: float = inf, flags: Iterable[str] = (),
        **output: Unpack[Output],
    ) -> Value:
        """`static_mean` over the axes [-2]. Flags: keep_dims."""

    global_average_pooling_2d = like(global_average_pooling_1d, "global_average_pooling_2d")
    """`static_mean` over the axes [-3, -2]. Flags: keep_dims."""
    global_sum_pooling_1d = like(global_average_pooling_1d, "global_sum_pooling_1d")
    """`static_sum` over the axes [-2]. Flags: keep_dims."""
    global_sum_pooling_2d = like(global_average_pooling_1d, "global_sum_pooling_2d")
    """`static_sum` over the axes [-3, -2]. Flags: keep_dims."""

    @adds_node
    def static_reshape(
        self, input: Value, *, new_shape: Iterable[int], flags: Iterable[str] = (), **output: Unpack[Output],
    ) -> Value:
        """The same elements in `new_shape`, where one 0 entry is inferred."""

    static_broadcast = like(static_reshape, "static_broadcast")
    """Repeats the input up to `new_shape`, where a 0 entry keeps the input's size."""

    @adds_node
    def static_expand_dims(
        self, input: Value, *, new_axes: Iterable[int], flags: Iterable[str] = (), **output: Unpack[Output],
    ) -> Value:
        """Inserts dimensions of size 1, so that they are the output's `new_axes`."""

    @adds_node
    def fuse_dims(
        self, input: Value, *, axis: int, axes_count: int, flags: Iterable[str] = (), **output: Unpack[Output],
    ) -> Value:
        """Merges `axes_count` dimensions, starting at `axis`."""

    @adds_node
    def split_dim(
        self, input: Value, *, axis: int, splits: Iterable[int], flags: Iterable[str] = (), **output: Unpack[Output],
    ) -> Value:
        """Replaces dimension `axis` by `splits`, where one 0 entry is inferred."""

    @adds_node
    def concatenate(
        self, input1: Value, input2: Value, input3: Value | None = None, input4: Value | None = None,
        input5: Value | None = None, *, axis: int, flags: Iterable[str] = (), **output: Unpack[Output],
    ) -> Value:
        """Joins 2 to 5 inputs along `axis`."""

    @adds_node
    def even_split(
        self, input: Value, *, split_dim: int, num_outputs: int | None = None, flags: Iterable[str] = (),
        **output: Unpack[Output],
    ) -> tuple[Value, ...]:
        """Cuts axis `split_dim` into 2 to 4 equal parts."""

    @adds_node
    def static_slice(
        self, input: Value, *, offsets: Iterable[int], sizes: Iterable[int], flags: Iterable[str] = (),
        **output: Unpack[Output],
    ) -> Value:
        """`sizes` elements from `offsets` on each axis, where size 0 takes the whole axis."""

    @adds_node
    def static_slice_v3(
        self, input: Value, *, begins: Iterable[int], ends: Iterable[int], strides: Iterable[int] | None = None,
        flags: Iterable[str] = (), **output: Unpack[Output],
    ) -> Value:
        """Python's `x[begin:end]` on each axis, where end 0 is the axis's end. Every stride must be 1."""

    @adds_node
    def static_transpose(
        self, input: Value, *, perm: Iterable[int], flags: Iterable[str] = (), **output: Unpack[Output],
    ) -> Value:
        """Output axis `i` is input axis `perm[i]`."""

    @adds_node
    def static_constant_pad(
        self, input: Value, *, pre_paddings: Iterable[int], post_paddings: Iterable[int], padding_value: float = 0.0,
        flags: Iterable[str] = (), **output: Unpack[Output],
    ) -> Value:
        """Surrounds the input with the real number `padding_value`."""

    @adds_node
    def depth_to_space_2d(
        self, input: Value, *, block_size: int, flags: Iterable[str] = (), **output: Unpack[Output],
    ) -> Value:
        """Spreads each pixel's channels over a square of `block_size` pixels."""

    space_to_depth_2d = like(depth_to_space_2d, "space_to_depth_2d")
    """Gathers each square of `block_size` pixels into one pixel's channels."""

    @adds_node
    def convolution_2d(
        self, input: Value, filter: Value, bias: Value | None = None, *, input_padding_top: int = 0,
        input_padding_right: int = 0, input_padding_bottom: int = 0, input_padding_left: int = 0, kernel_height: int,
        kernel_width: int, subsampling_height: int = 1, subsampling_width: int = 1, dilation_height: int = 1,
        dilation_width: int = 1, groups: int = 1, group_input_channels: int, group_output_channels: int,
        output_min: float = -inf, output_max: float = inf, flags: Iterable[str] = (), **output: Unpack[Output],
    ) -> Value:
        """Grouped convolution with a filter `[groups * group_output_channels, KH, KW, group_input_channels]`. Flags:
        tensorflow_same_padding, transient_indirection_buffer."""

    @adds_node
    def depthwise_convolution_2d(
        self, input: Value, filter: Value, bias: Value | None = None, *, input_padding_top: int = 0,
        input_padding_right: int = 0, input_padding_bottom: int = 0, input_padding_left: int = 0, kernel_height: int,
        kernel_width: int, subsampling_height: int = 1, subsampling_width: int = 1, dilation_height: int = 1,
        dilation_width: int = 1, depth_multiplier: int = 1, input_channels: int, output_min: float = -inf,
        output_max: float = inf, flags: Iterable[str] = (), **output: Unpack[Output],
    ) -> Value:
        """Convolves each channel alone, with a filter `[1, KH, KW, input_channels * depth_multiplier]`. Flags:
        tensorflow_same_padding, transient_indirection_buffer."""

    @adds_node
    def deconvolution_2d(
        self, input: Value, filter: Value, bias: Value | None = None, *, padding_top: int = 0, padding_right: int = 0,
        padding_bottom: int = 0, padding_left: int = 0, adjustment_height: int = 0, adjustment_width: int = 0,
        kernel_height: int, kernel_width: int, upsampling_height: int = 1, upsampling_width: int = 1,
        dilation_height: int = 1, dilation_width: int = 1, groups: int = 1, group_input_channels: int,
        group_output_channels: int, output_min: float = -inf, output_max: float = inf, flags: Iterable[str] = (),
        **output: Unpack[Output],
    ) -> Value:
        """Transposed convolution: each input pixel adds the unflipped filter to the output."""

    @adds_node
    def fully_connected(
        self, input: Value, filter: Value, bias: Value | None = None, *, output_min: float = -inf,
        output_max: float = inf, flags: Iterable[str] = (), **output: Unpack[Output],
    ) -> Value:
        """`[..., K]` times a filter `[N, K]`, plus a bias `[N]`; both may be dynamic. Flags: transpose_weights,
        tensorflow_reshape_2d, fp32_static_weights."""

    fully_connected_sparse = like(fully_connected, "fully_connected_sparse")
    """`fully_connected` with a static filter of mostly zeros."""

    @adds_node
    def batch_matrix_multiply(
        self, input1: Value, input2: Value, *, flags: Iterable[str] = (), **output: Unpack[Output],
    ) -> Value:
        """`[..., M, K]` times `[..., K, N]`, broadcasting the batch dimensions. Flags: transpose_a, transpose_b,
        no_broadcast."""

    @adds_node
    def average_pooling_2d(
        self, input: Value, *, input_padding_top: int = 0, input_padding_right: int = 0, input_padding_bottom: int = 0,
        input_padding_left: int = 0, pooling_height: int, pooling_width: int, stride_height: int = 1,
        stride_width: int = 1, output_min: float = -inf, output_max: float = inf, flags: Iterable[str] = (),
        **output: Unpack[Output],
    ) -> Value:
        """The mean of the window's pixels that are inside the image. Flags: tensorflow_same_padding."""

    @adds_node
    def max_pooling_2d(
        self, input: Value, *, input_padding_top: int = 0, input_padding_right: int = 0, input_padding_bottom: int = 0,
        input_padding_left: int = 0, pooling_height: int, pooling_width: int, stride_height: int = 1,
        stride_width: int = 1, dilation_height: int = 1, dilation_width: int = 1, output_min: float = -inf,
        output_max: float = inf, flags: Iterable[str] = (), **output: Unpack[Output],
    ) -> Value:
        """The greatest of the window's pixels that are inside the image. Flags: tensorflow_same_padding."""

    @adds_node
    def argmax_pooling_2d(
        self, input: Value, *, input_padding_top: int = 0, input_padding_right: int = 0, input_padding_bottom: int = 0,
        input_padding_left: int = 0, pooling_height: int, pooling_width: int, flags: Iterable[str] = (),
        **output: Unpack[Output],
    ) -> tuple[Value, ...]:
        """Each window's first greatest pixel and its index, counted down the columns; padding repeats the edge. Flags:
        tensorflow_same_padding."""

    @adds_node
    def unpooling_2d(
        self, input_value: Value, input_index: Value, *, padding_top: int = 0, padding_right: int = 0,
        padding_bottom: int = 0, padding_left: int = 0, pooling_height: int, pooling_width: int,
        flags: Iterable[str] = (), **output: Unpack[Output],
    ) -> Value:
        """Puts each value where its index says, in a window of zeros."""

    @adds_node
    def static_resize_bilinear_2d(
        self, input: Value, *, new_height: int, new_width: int, flags: Iterable[str] = (), **output: Unpack[Output],
    ) -> Value:
        """Bilinear interpolation, between half-pixel centres unless a flag says otherwise. Flags: align_corners,
        tensorflow_legacy_mode, transient_indirection_buffer."""

    @adds_node
    def rope(
        self, input: Value, weights: Value, *, max_sequence_size: int = 0, flags: Iterable[str] = (),
        **output: Unpack[Output],
    ) -> Value:
        """Multiplies token `t` of `[..., T, heads, C]` by weight row `t`; the halves of C are real and imaginary."""

    @adds_node
    def scaled_dot_product_attention(
        self, query: Value, key: Value, value: Value, scale: Value, mask: Value, *, cap: float | None = None,
        flags: Iterable[str] = (), **output: Unpack[Output],
    ) -> Value:
        """`softmax(capped(query * scale @ key^T) + mask) @ value`; a key without the head axis serves all heads."""
