"""Rotary position embedding."""

from .operations import Operation
from .planner import TASK_BYTES, Planner, divide_up, even_share, lowering
from .rescaling import rescaling, scale_of


@lowering("rope")
def _lower(plan: Planner, node: Operation) -> None:
    (x, weights), (y,) = node.inputs, node.outputs
    sequence_length, heads, channels = x.shape[-3:]
    tokens = x.size // (heads * channels)
    task_tokens = even_share(tokens, divide_up(TASK_BYTES // 4, heads * channels), plan.threads)
    plan.call(
        "rope",
        "xc_rope",
        tasks=divide_up(tokens, task_tokens),
        x=x,
        weights=weights,
        y=y,
        format=x.format,
        weights_format=weights.format,
        output=rescaling(node, scale_of(x) * scale_of(weights)),
        tokens=tokens,
        task_tokens=task_tokens,
        sequence_length=sequence_length,
        heads=heads,
        channels=channels,
    )
    plan.allow_in_place(y, x)
