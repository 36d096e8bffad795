"""The layers of a language model, for the workloads whose shapes change."""

from dataclasses import dataclass

import numpy as np

from ..core import Value
from ..graph import Subgraph

_BLOCK = 32


@dataclass(frozen=True)
class Transformer:
    layers: int = 6
    heads: int = 4
    head_channels: int = 64
    hidden_channels: int = 1024
    #: Blockwise 4-bit weights with dynamically quantized inputs, in place of fp32.
    four_bits: bool = False

    @property
    def channels(self) -> int:
        return self.heads * self.head_channels

    def decoder(self, cached_tokens: int) -> Subgraph:
        """Takes one token `x`, and each layer's `keys` and `values` so far. Gives `y`, and those with one more."""
        builder = _Builder(self)
        g, shape = builder.g, (1, self.heads, cached_tokens, self.head_channels)
        x = g.input("x", "fp32", (1, 1, self.channels))
        for layer in range(self.layers):
            query, key, value = builder.heads_of(x)
            keys, values = (
                g.output(f"new_{name}", g.concatenate(g.input(name, "fp32", shape), new, axis=2))
                for name, new in ((f"keys{layer}", key), (f"values{layer}", value))
            )
            x = builder.feed_forward(g.add(x, builder.attend(query, keys, values)))
        g.output("y", x)
        return g

    def prompt(self, tokens: int) -> Subgraph:
        """Takes all the tokens `x` at once, and a `mask` for each pair of them. Gives `y`."""
        builder = _Builder(self)
        g = builder.g
        x, mask = g.input("x", "fp32", (1, tokens, self.channels)), g.input("mask", "fp32", (tokens, tokens))
        for _ in range(self.layers):
            query, keys, values = builder.heads_of(x)
            x = builder.feed_forward(g.add(x, builder.attend(query, keys, values, mask)))
        g.output("y", x)
        return g


class _Builder:
    def __init__(self, model: Transformer) -> None:
        self.model, self.g, self.random = model, Subgraph(), np.random.default_rng(0)

    def heads_of(self, x: Value) -> list[Value]:
        """The queries, keys and values, each `[1, heads, tokens, channels]`."""
        g, model = self.g, self.model
        x, shape = self.operand(self.normalized(x)), (1, 0, model.heads, model.head_channels)
        projections = [self.linear(x, model.channels, model.channels) for _ in range(3)]
        return [g.static_transpose(g.static_reshape(y, new_shape=shape), perm=(0, 2, 1, 3)) for y in projections]

    def attend(self, query: Value, keys: Value, values: Value, mask: Value | None = None) -> Value:
        g, channels = self.g, self.model.channels
        query = g.multiply(query, g.constant([self.model.head_channels**-0.5], "fp32"))
        scores = g.batch_matrix_multiply(query, keys, flags=["transpose_b"])
        mixed = g.batch_matrix_multiply(g.softmax(g.add(scores, mask) if mask else scores), values)
        merged = g.static_reshape(g.static_transpose(mixed, perm=(0, 2, 1, 3)), new_shape=(1, 0, channels))
        return self.linear(self.operand(merged), channels, channels)

    def feed_forward(self, x: Value) -> Value:
        channels, hidden = self.model.channels, self.model.hidden_channels
        widened = self.g.gelu(self.linear(self.operand(self.normalized(x)), channels, hidden))
        return self.g.add(x, self.linear(self.operand(widened), hidden, channels))

    def normalized(self, x: Value) -> Value:
        g = self.g
        mean_square = g.static_mean(g.square(x), reduction_axes=[2], flags=["keep_dims"])
        factor = g.reciprocal_square_root(g.add(mean_square, g.constant([1e-5], "fp32")))
        return g.multiply(g.multiply(x, factor), g.constant(self.random.uniform(0.5, 1.5, self.model.channels), "fp32"))

    def operand(self, x: Value) -> Value:
        return self.g.convert(x, out=self.g.internal("qdint8", num_nonbatch_dims=1)) if self.model.four_bits else x

    def linear(self, x: Value, inputs: int, outputs: int) -> Value:
        g, size = self.g, inputs**-0.5
        if self.model.four_bits:
            scales = self.random.integers(64, 128, outputs * inputs // _BLOCK) * 2.0 ** round(np.log2(size / 512))
            codes = self.random.integers(1, 16, (outputs, inputs))
            weights = g.constant(codes, "qbint4", scale=scales, zero_point=8, block_size=_BLOCK)
        else:
            weights = g.constant(self.random.uniform(-size, size, (outputs, inputs)), "fp32")
        return g.fully_connected(x, weights, output_datatype="fp32")
