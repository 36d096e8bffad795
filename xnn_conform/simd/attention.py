"""Attention, a block of queries and a block of keys at a time."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ..core import Datatype, Shape
from ..core.sizes import larger, smaller
from .loops import dense_strides
from .native import lib
from .operations import Operation, Tensor
from .panels import panel_columns
from .planner import Planner, divide_up, lowering, round_up

#: A block's weights should stay in the first-level cache from one product to the next.
_BLOCK_BYTES = 24 * 1024
#: With more, the sum of a block's weights could have a larger error than a softmax may.
_BLOCK_KEYS = 192
#: The queries and sums of a task should stay in the second-level cache, beside a block of keys and values.
_TASK_QUERIES = 128
_TASKS_PER_THREAD = 4


@dataclass(frozen=True)
class View:
    """A tensor's elements, seen through strides."""

    tensor: Tensor
    shape: Shape
    strides: tuple[int, ...]

    @classmethod
    def of(cls, tensor: Tensor, shape: Shape | None = None) -> "View":
        shape = tensor.shape if shape is None else shape
        return cls(tensor, shape, tuple(dense_strides(shape)))

    def permuted(self, axes: Sequence[int]) -> "View":
        return View(self.tensor, tuple(self.shape[axis] for axis in axes), tuple(self.strides[axis] for axis in axes))

    def transposed(self) -> "View":
        *batch, rows, columns = range(len(self.shape))
        return self.permuted((*batch, columns, rows))

    @property
    def has_runs(self) -> bool:
        """Whether the elements of a matrix's rows, or those of its columns, are next to each other."""
        return self.strides[-1] == 1 or self.strides[-2] == 1

    def fields(self) -> dict[str, Any]:
        """Its `struct xc_heads`. A dimension of 1 broadcasts, and so does a missing one."""
        strides = [stride if size > 1 else 0 for size, stride in zip(self.shape, self.strides, strict=True)]
        channel_stride, token_stride, *head_strides = strides[::-1] + [0] * (2 - len(strides))
        return {
            "data": self.tensor,
            "format": self.tensor.format,
            "size": self.tensor.size,
            "head_strides": head_strides,
            "token_stride": token_stride,
            "channel_stride": channel_stride,
        }


@dataclass
class Attention:
    """`softmax(capped((query * scale) @ key^T) * factor + mask) @ value`."""

    query: View
    key: View
    value: View
    output: View
    scale: View | None = None
    mask: View | None = None
    factor: float = 1.0
    cap: float = 0.0

    @property
    def views(self) -> dict[str, View]:
        return {name: view for name, view in vars(self).items() if isinstance(view, View)}


@lowering("scaled_dot_product_attention")
def _lower(plan: Planner, node: Operation) -> None:
    query, key, value, scale, mask = map(View.of, node.inputs)
    if len(key.shape) < len(query.shape):  # One head serves all.
        key, value = (View.of(x.tensor, (*x.shape[:-2], 1, *x.shape[-2:])) for x in (key, value))
    attention = Attention(query, key, value, View.of(node.outputs[0]), scale, mask, cap=node.params["cap"] or 0.0)
    lower_attention(plan, attention)


def lower_attention(plan: Planner, attention: Attention) -> None:
    *heads, queries, value_channels = attention.output.shape
    keys, channels = attention.key.shape[-2:]
    fields: dict[str, Any] = {name: view.fields() for name, view in attention.views.items()}
    is_decoded = attention.key.tensor.datatype is not Datatype.fp32
    has_runs = attention.key.has_runs and attention.value.has_runs
    if 4 * queries <= plan.isa.lanes and attention.key.tensor.datatype.is_float and has_runs:
        kernel, width, task_queries, block_keys = "attention_by_rows", 1, 1, keys
        lengths = keys, channels, larger(larger(keys, channels), value_channels)
        elements = sum(round_up(length, plan.isa.lanes) for length in lengths)
    else:
        kernel, width = "attention", panel_columns(plan.isa, queries)
        block_keys = divide_up(keys, divide_up(keys, smaller(_BLOCK_BYTES // (4 * width), _BLOCK_KEYS)))
        block_keys = smaller(round_up(block_keys, math.lcm(plan.isa.lanes, plan.isa.constant("tile_rows"))), keys)
        panels = divide_up(queries, width)
        worthwhile = divide_up(_TASKS_PER_THREAD * plan.threads, math.prod(heads))
        head_tasks = larger(divide_up(panels, smaller(_TASK_QUERIES // width, lib.XC_QUERY_PANELS)), worthwhile)
        task_queries = divide_up(panels, head_tasks) * width
        elements = (value_channels + 2 * block_keys) * width + (channels + value_channels) * task_queries
        elements += is_decoded * block_keys * (channels + value_channels)
    plan.call(
        kernel,
        "xc_attention",
        tasks=math.prod(heads) * divide_up(queries, task_queries),
        scratch=4 * elements,
        factor=attention.factor,
        cap=attention.cap,
        heads=heads[::-1],
        queries=queries,
        keys=keys,
        channels=channels,
        value_channels=value_channels,
        task_queries=task_queries,
        panel_queries=width,
        block_keys=block_keys,
        **fields,
    )
