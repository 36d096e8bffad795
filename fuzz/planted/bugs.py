"""Golden with one realistic kernel bug each. The tests also load these as plug-in backends."""

import math
import os
from typing import ClassVar

import numpy as np

import xnn_conform as xc
from xnn_conform.golden.encoding import accumulator_unit, apply_bounds, decode_operand, encode
from xnn_conform.golden.formulas import evaluate, run_node

T = xc.Datatype
CODES = (T.qint8, T.quint8)


def numbers(node, stored):
    return [decode_operand(node, slot, array) for slot, array in enumerate(stored)]


def finished(node, result):
    return encode(node.outputs[0], apply_bounds(node, np.asarray(result)))


def by_depth(node, weights):
    """A view of a fully connected layer's filter as [K, N]."""
    return weights if "transpose_weights" in node.flags else weights.T


class Clean(xc.GoldenRuntime):
    """The control: no bug. A subclass replaces the kernel of `op`, for these types of first input."""

    op = "fully_connected"
    datatypes = None

    def kernel(self, node, stored, right):
        """The stored result, or None where the bug has no effect."""

    @np.errstate(all="ignore")
    def on_invoke(self):
        arrays = self._kept | {value: self._buffers[name] for name, value in self._inputs.items()}
        for node in self._nodes:
            stored = [self._narrowed(value, arrays[value]) for value in node.inputs]
            results = run_node(node, stored)
            if node.op == self.op and results[0].size and node.inputs[0].datatype in (self.datatypes or T):
                wrong = self.kernel(node, stored, results[0].copy())
                if wrong is not None and wrong.tobytes() != results[0].tobytes():
                    results = [wrong.reshape(results[0].shape), *results[1:]]
            for value, result in zip(node.outputs, results, strict=True):
                arrays[value] = self._narrowed(value, result)
                if value.role == "persistent":
                    self._kept[value] = arrays[value].copy()
        for name, value in self._outputs.items():
            self._buffers[name][...] = arrays[value]


class DeepK(Clean):
    """The fp32 product is blocked by 1,024 along K, and each block overwrites the sums of the one before."""

    datatypes = (T.fp32,)

    def kernel(self, node, stored, right):
        x, weights, *bias = numbers(node, stored)
        depth = len(by_depth(node, weights))
        if depth > 1024:
            by_depth(node, weights)[: (depth - 1) // 1024 * 1024] = 0
            return encode(node.outputs[0], evaluate(node, [x, weights, *bias])[0])
        return None


class BigOutput(Clean):
    """Past 100,000 elements an add is cut into tiles of 4,096, and the partial one at the end is lost."""

    op = "add"

    def kernel(self, node, stored, right):
        if right.size > 100_000:
            right.reshape(-1)[right.size // 4096 * 4096 :] = 0
            return right
        return None


class ChannelRemainder(Clean):
    """With 11 channels left over from tiles of 16, the qint8 kernel stores its last but one lane twice."""

    op, datatypes = "depthwise_convolution_2d", (T.qint8,)

    def kernel(self, node, stored, right):
        if right.shape[-1] % 16 == 11:
            right[..., -1] = right[..., -2]
            return right
        return None


class WideChannels(Clean):
    """Per-channel scales are indexed by a byte, so output channels from 256 on take those of the first ones."""

    op, datatypes = "convolution_2d", (T.qint8,)

    def kernel(self, node, stored, right):
        scales = node.inputs[1].scales
        if scales is not None and scales.size > 256:
            x, weights, *bias = numbers(node, stored)
            ratios = scales[np.arange(scales.size) % 256] / scales.astype(np.float64)
            operands = [x, weights * ratios[:, None, None, None], *(row * ratios for row in bias)]
            return encode(node.outputs[0], evaluate(node, operands)[0])
        return None


class TruncatedRequantization(Clean):
    """The shift that requantizes has lost its rounding term: every code is half a step low on average."""

    datatypes = CODES

    def kernel(self, node, stored, right):
        y = node.outputs[0]
        codes = np.floor(evaluate(node, numbers(node, stored))[0] / y.scale) + y.zero_point
        return np.clip(codes, *y.datatype.code_range).astype(right.dtype)


class HalfAccumulator(Clean):
    """The fp32 product keeps its sums in fp16 between blocks of 16 along K."""

    op, datatypes = "batch_matrix_multiply", (T.fp32,)

    def kernel(self, node, stored, right):
        a, b = numbers(node, stored)
        a, b = (a.mT if "transpose_a" in node.flags else a), (b.mT if "transpose_b" in node.flags else b)
        total = np.zeros(right.shape)
        for k in range(0, a.shape[-1], 16):
            total = total.astype(np.float16) + a[..., k : k + 16] @ b[..., k : k + 16, :]
        return finished(node, total)


class SaturatedPairs(Clean):
    """As with vpmaddubsw: the input is made unsigned, and each pair of products saturates at int16."""

    datatypes = (T.qint8,)

    def kernel(self, node, stored, right):
        if node.inputs[1].datatype.is_4bit:
            return None
        weights = by_depth(node, stored[1]).astype(np.int64)
        x, even = stored[0].reshape(-1, len(weights)).astype(np.int64) + 128, len(weights) // 2 * 2
        pairs = x[:, 0:even:2, None] * weights[0:even:2] + x[:, 1:even:2, None] * weights[1:even:2]
        lost = (np.clip(pairs, -32768, 32767) - pairs).sum(1)
        if lost.any():
            x, weights, *bias = numbers(node, stored)
            exact = x.reshape(len(lost), -1) @ by_depth(node, weights) + sum(bias)
            return finished(node, exact + lost * accumulator_unit(node))
        return None


class NarrowSum(Clean):
    """The qint8 mean sums its codes in int16, which holds only 256 of the largest."""

    op, datatypes = "static_mean", (T.qint8,)

    def kernel(self, node, stored, right):
        x = node.inputs[0]
        if terms := stored[0].size // right.size:
            total = stored[0].sum(tuple(set(node.params["reduction_axes"])), np.int64)
            if (total != total.astype(np.int16)).any():
                return finished(node, (total.astype(np.int16) / terms - x.zero_point) * x.scale)
        return None


class WorseTanh(Clean):
    """A refitted fp32 polynomial whose error ripples up to 1e-6 of the result: 8 epsilons, where 4 are allowed."""

    op, datatypes = "tanh", (T.fp32,)

    def kernel(self, node, stored, right):
        (x,) = numbers(node, stored)
        return finished(node, np.tanh(x) * (1 + 1e-6 * np.where(abs(x) < 9, np.sin(5 * x), 0)))


class WorseSoftmax(Clean):
    """The fp32 exponential has a polynomial of degree 4 instead of 5: an error of up to 4e-6, or 30 epsilons."""

    op, datatypes = "softmax", (T.fp32,)
    fit = np.polynomial.Chebyshev.interpolate(np.exp, 4, (-math.log(2) / 2, math.log(2) / 2))

    def kernel(self, node, stored, right):
        (x,) = numbers(node, stored)
        x = np.maximum(x - x.max(-1, keepdims=True), -1e4)
        n = np.rint(x / math.log(2))
        powers = self.fit(x - n * math.log(2)) * np.exp2(n)
        return finished(node, powers / powers.sum(-1, keepdims=True))


class ThirdReshape(Clean):
    """Two slots of parameters take turns, and are filled only once: the third reshape gets the first one's divisor."""

    op, reshapes = "static_mean", 0

    def on_reshape(self, inputs):
        shapes = super().on_reshape(inputs)
        self.reshapes += 1
        return shapes

    def kernel(self, node, stored, right):
        terms = stored[0].size // right.size
        divisor = vars(self).setdefault("divisors", {}).setdefault((node, self.reshapes % 2), terms)
        if terms and divisor and divisor != terms:
            return finished(node, evaluate(node, numbers(node, stored))[0] * terms / divisor)
        return None


class ThreadRemainder(Clean):
    """From 8 output rows a thread on, the rows are shared out by a division that drops the remainder."""

    op = "max_pooling_2d"

    def kernel(self, node, stored, right):
        rows = right.reshape(right.shape[0] * right.shape[1], -1)
        if len(rows) >= 8 * self.threads:
            rows[len(rows) // self.threads * self.threads :] = 0
            return rows
        return None


class Race(Clean):
    """With threads, one invoke in 20 returns before the last worker has stored its share."""

    op = "multiply"

    def kernel(self, node, stored, right):
        if self.threads > 1 and right.size >= self.threads and int.from_bytes(os.urandom(4)) % 20 == 0:
            right.reshape(-1)[-(right.size // self.threads) :] = 0
            return right
        return None


class StaleSetup(Clean):
    """The indirection buffer points into the input of the first setup after a reshape. A second setup leaves it so."""

    op = "convolution_2d"

    def on_reshape(self, inputs):
        self.first = None
        return super().on_reshape(inputs)

    def on_setup(self, buffers):
        self.first = self.first or buffers

    def kernel(self, node, stored, right):
        x = node.inputs[0]
        if x.role == "input":
            return run_node(node, [self._narrowed(x, self.first[x.name]), *stored[1:]])[0]
        return None


class SharedPacking(Clean):
    """The process-wide cache of packed weights leaves their contents out of its key, and outlives the runtimes."""

    packed: ClassVar = {}

    def kernel(self, node, stored, right):
        weights = node.inputs[1]
        if weights.is_static:
            cached = self.packed.setdefault((weights.datatype, weights.shape), stored[1])
            return run_node(node, [stored[0], cached, *stored[2:]])[0]
        return None
