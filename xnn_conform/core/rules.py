"""The rules by which a graph or a step is refused, and which of them every backend must enforce."""

from enum import StrEnum, auto


class Rule(StrEnum):
    """Results and known-failure files store these names, so a name never changes."""

    #: One of this harness's own size limits. The case may well be valid.
    limit = auto()
    # Values.
    max_rank = auto()
    needless_quantization = auto()
    missing_scale = auto()
    scale_range = auto()
    zero_point_range = auto()
    symmetric_zero_point = auto()
    channel_dim_range = auto()
    nonbatch_dims = auto()
    external_qdint8 = auto()
    stored_qdint8 = auto()
    channel_zero_points = auto()
    packed_to_fp16 = auto()
    # The graph.
    output_unwritten = auto()
    read_before_write = auto()
    read_only = auto()
    written_twice = auto()
    persistent_shape = auto()
    overlapping_operands = auto()
    # Any operator.
    operand_count = auto()
    missing_parameter = auto()
    parameter_range = auto()
    positive_parameter = auto()
    finite_parameter = auto()
    list_length = auto()
    unknown_flag = auto()
    unused_flag = auto()
    exclusive_flags = auto()
    bounds_order = auto()
    elementwise_bounds_order = auto()
    operand_rank = auto()
    output_rank = auto()
    empty_dimension = auto()
    axis_range = auto()
    broadcast = auto()
    # Datatypes.
    input_datatype = auto()
    mixed_datatypes = auto()
    mixed_quantization = auto()
    datatype_combination = auto()
    index_datatype = auto()
    # Weights.
    static_weights = auto()
    weights_shape = auto()
    filter_zero_point = auto()
    nibble_zero_point = auto()
    filter_channel_dim = auto()
    matrix_channel_dim = auto()
    scale_count = auto()
    weight_blocks = auto()
    transposed_blocks = auto()
    quantized_rows = auto()
    converted_scales = auto()
    # Products.
    input_channels = auto()
    whole_rows = auto()
    matrix_rank = auto()
    matrix_depth = auto()
    transposed_a_depth = auto()
    attention_cap = auto()
    attention_shapes = auto()
    rope_channels = auto()
    rope_tokens = auto()
    # Windows.
    same_and_explicit_padding = auto()
    window_fits = auto()
    adjustment = auto()
    cropped_output = auto()
    index_shape = auto()
    resize_size = auto()
    # Reductions.
    reduction_axis_count = auto()
    #: Nothing breaks this one, as an axis may be repeated, but stored files name it.
    repeated_axis = auto()
    # Data movement.
    concatenated_shapes = auto()
    even_parts = auto()
    broadcast_target = auto()
    paired_lists = auto()
    entry_count = auto()
    no_axes = auto()
    open_slice_offset = auto()
    slice_range = auto()
    slice_stride = auto()
    permutation = auto()
    permutation_length = auto()
    block_size = auto()
    whole_blocks = auto()
    inferred_dimensions = auto()
    element_count = auto()
    axis_order = auto()
    axis_reach = auto()
    fused_axis_count = auto()
    no_splits = auto()
    inferred_splits = auto()


#: These come up while a node is checked, but do not belong to its operator.
GRAPH_RULES = frozenset({Rule.limit, Rule.read_before_write, Rule.read_only, Rule.written_twice, Rule.persistent_shape})

#: The rules that every backend must enforce, each with its source. Lines are those of XNNPACK's commit 75db3c0.
#: A source in words is plain mathematics: no result could be right. Any other rule is only this project's choice.
SOURCES = {
    Rule.max_rank: "xnnpack.h:34",
    Rule.list_length: "xnnpack.h:34",
    Rule.output_rank: "xnnpack.h:34",
    Rule.axis_reach: "xnnpack.h:34",
    Rule.channel_dim_range: "xnnpack.h:418",
    Rule.nonbatch_dims: "xnnpack.h:524",
    Rule.external_qdint8: "xnnpack.h:532",
    Rule.positive_parameter: "a window or a stride of 0 defines no result",
    Rule.exclusive_flags: "xnnpack.h:1907",
    Rule.bounds_order: "no number lies between the bounds",
    Rule.axis_range: "the tensor has no such axis; test/subgraph/split-fuse.cc:233",
    Rule.broadcast: "xnnpack.h:1165",
    Rule.filter_zero_point: "test/subgraph/fully-connected.cc:1055",
    Rule.input_channels: "xnnpack.h:656, 953; test/subgraph/convolution-2d.cc:417",
    Rule.matrix_rank: "xnnpack.h:1982",
    Rule.matrix_depth: "xnnpack.h:1983",
    Rule.attention_shapes: "xnnpack.h, while it had that operator",
    Rule.rope_channels: "a channel would have no partner to be rotated with",
    Rule.rope_tokens: "a token would have no weights",
    Rule.same_and_explicit_padding: "xnnpack.h:636",
    Rule.concatenated_shapes: "xnnpack.h:1581",
    Rule.even_parts: "xnnpack.h:1757",
    Rule.permutation: "xnnpack.h:2298",
    Rule.permutation_length: "xnnpack.h:2297; test/subgraph/static-transpose.cc:108",
    Rule.whole_blocks: "xnnpack.h:810, 2180",
    Rule.element_count: "xnnpack.h:1466; a reshape cannot change the number of elements",
}
