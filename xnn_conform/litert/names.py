"""TFLite's names for XNNPACK's operators and flags. Files are both read and written by these tables."""

UNARY = {
    "ABS": "abs",
    "CEIL": "ceiling",
    "COS": "cosine",
    "EXP": "exp",
    "FLOOR": "floor",
    "HARD_SWISH": "hardswish",
    "LOG": "log",
    "LOGISTIC": "sigmoid",
    "NEG": "negate",
    "ROUND": "bankers_rounding",
    "RSQRT": "reciprocal_square_root",
    "SIGN": "sign",
    "SIN": "sine",
    "SQRT": "square_root",
    "SQUARE": "square",
    "TANH": "tanh",
}
BINARY = {
    "ADD": "add",
    "ATAN2": "atan2",
    "DIV": "divide",
    "MAXIMUM": "maximum",
    "MINIMUM": "minimum",
    "MUL": "multiply",
    "POW": "pow",
    "PRELU": "prelu",
    "SQUARED_DIFFERENCE": "squared_difference",
    "SUB": "subtract",
}
REDUCTIONS = {"MEAN": "static_mean", "REDUCE_MAX": "static_max", "REDUCE_MIN": "static_min", "SUM": "static_sum"}
CONVOLUTIONS = {"CONV_2D": "convolution_2d", "DEPTHWISE_CONV_2D": "depthwise_convolution_2d"}
POOLINGS = {"AVERAGE_POOL_2D": "average_pooling_2d", "MAX_POOL_2D": "max_pooling_2d"}
BLOCKS = {"DEPTH_TO_SPACE": "depth_to_space_2d", "SPACE_TO_DEPTH": "space_to_depth_2d"}

TFLITE_NAMES = {
    op: name for table in (UNARY, BINARY, REDUCTIONS, CONVOLUTIONS, POOLINGS, BLOCKS) for name, op in table.items()
}

#: Each activation that is a clamp, with its bounds.
CLAMPS = {"NONE": (None, None), "RELU": (0, None), "RELU6": (0, 6), "RELU_N1_TO_1": (-1, 1), "RELU_0_TO_1": (0, 1)}
#: LiteRT's kernels for these work on the stored codes, and never look at a scale or a zero point.
ON_CODES = {"AVERAGE_POOL_2D", "MAX_POOL_2D", "MAXIMUM", "MINIMUM", "PACK", "PAD", "PADV2", "REDUCE_MAX", "REDUCE_MIN"}

#: By runtime flag, the delegate's flag that has the same effect (tflite/delegates/xnnpack/xnnpack_delegate.h).
DELEGATE_FLAGS = {
    "force_fp16_inference": 0x4,
    "transient_indirection_buffer": 0x20,
    "slow_consistent_arithmetic": 0x200,
}
