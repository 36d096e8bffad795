"""What a caller probably meant by a name that NumPy, PyTorch or TensorFlow has, and XNNPACK spells otherwise."""

import re
from collections.abc import Collection, Sequence
from difflib import get_close_matches

from ..core.names import unknown_name
from ..ops import OPS, Op

#: Names that spelling alone would lead to no operator, or to a wrong one.
_OPERATORS = {
    "avg_pool2d": "average_pooling_2d",
    "bmm": "batch_matrix_multiply",
    "cast": "convert",
    "cat": "concatenate",
    "cbrt": "cube_root",
    "clip": "clamp",
    "conv": "convolution_2d",
    "conv2d": "convolution_2d",
    "conv_transpose2d": "deconvolution_2d",
    "cos": "cosine",
    "dense": "fully_connected",
    "dequantize": "convert",
    "flatten": "fuse_dims",
    "linear": "fully_connected",
    "matmul": "batch_matrix_multiply",
    "mul": "multiply",
    "pad": "static_constant_pad",
    "permute": "static_transpose",
    "quantize": "convert",
    "relu": "clamp",
    "relu6": "clamp",
    "resize": "static_resize_bilinear_2d",
    "round": "bankers_rounding",
    "rsqrt": "reciprocal_square_root",
    "sin": "sine",
    "split": "even_split",
    "sqrt": "square_root",
    "sub": "subtract",
    "unsqueeze": "static_expand_dims",
}

#: For keywords of other libraries, without underscores: a pattern for the parameters that do the same job.
_KEYWORDS = {
    "strides?": "(stride|subsampling|upsampling)_",
    "strides?h(eight)?": "(stride|subsampling|upsampling)_height",
    "strides?w(idth)?": "(stride|subsampling|upsampling)_width",
    "kernel(size|shape)?|ksize|pool(ing)?size|window": "(kernel|pooling)_",
    "dilations?(rate)?": "dilation_",
    "pads?|paddings?": ".*padding(?!_value)",
    "outputpadding": "adjustment_",
    "axis|axes|dims?": ".*(axis|axes|dim|perm)$",
    "shape|size": "new_(shape|height|width)",
    "value|constantvalues?": "padding_value",
    "alpha|slope": "negative_slope",
    "min": "output_min",
    "max": "output_max",
    "dtype|datatype": "output_datatype",
    "scale": "output_scale",
    "zeropoint": "output_zero_point",
    "weights?": "filter",
}


def unknown_operator(name: str, methods: Collection[str]) -> str:
    meant = _OPERATORS.get(name, f"static_{name.removeprefix('reduce_')}")
    known = [method for method in methods if not method.startswith("_")]
    if meant in OPS:
        return f"unknown Subgraph method {name!r}; did you mean {meant!r}?"
    return unknown_name("Subgraph method", name, known)


def unknown_keyword(op: Op, keyword: str, known: Sequence[str]) -> str:
    """Words the error for a wrong keyword. `known` lists the keywords of the operator's method."""
    problem, word = f"unknown keyword {keyword!r}", keyword.lower().replace("_", "")
    patterns = [pattern for foreign, pattern in _KEYWORDS.items() if re.fullmatch(foreign, word)]
    if meant := [name for name in known if any(re.match(pattern, name) for pattern in patterns)]:
        same = [flag for flag in op.flags if "padding" in flag and word.startswith("pad")]
        return f"{problem}; did you mean {', '.join(map(repr, meant))}{f', or flags={same}' if same else ''}?"
    for close in get_close_matches(keyword, [*known, *op.flags], n=1, cutoff=0.7):
        return f"{problem}; did you mean {f'flags={[close]}' if close in op.flags else repr(close)}?"
    return f"{problem}; choose from {', '.join(known)}"
