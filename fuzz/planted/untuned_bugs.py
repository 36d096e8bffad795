"""Planted bugs that the schedule was not adjusted to. Do not tune on these."""

import numpy as np

from xnn_conform.golden.encoding import apply_bounds
from xnn_conform.golden.formulas import evaluate, run_node

from .bugs import Clean, T, by_depth, finished, numbers


class DeepConvolution(Clean):
    """The quint8 kernel counts input channels in 9 bits, so those from 512 on are left out."""

    op, datatypes = "convolution_2d", (T.quint8,)

    def kernel(self, node, stored, right):
        if stored[1].shape[-1] > 512:
            x, weights, *bias = numbers(node, stored)
            weights[..., 512:] = 0
            return finished(node, evaluate(node, [x, weights, *bias])[0])
        return None


class BigResize(Clean):
    """Past 120,000 elements the output is cut into bands of 7 rows, and the partial band at the end is lost."""

    op, datatypes = "static_resize_bilinear_2d", (T.qint8,)

    def kernel(self, node, stored, right):
        if right.size > 120_000:
            rows = right.reshape(right.shape[0] * right.shape[1], -1)
            rows[len(rows) // 7 * 7 :] = 0
            return rows
        return None


class DepthRemainder(Clean):
    """With 7 input channels left over from steps of 8, the fp16 product leaves out the last."""

    op, datatypes = "batch_matrix_multiply", (T.fp16,)

    def kernel(self, node, stored, right):
        a, b = numbers(node, stored)
        by_k = a.mT if "transpose_a" in node.flags else a
        if by_k.shape[-1] > 8 and by_k.shape[-1] % 8 == 7:
            by_k[..., -1] = 0
            return finished(node, evaluate(node, [a, b])[0])
        return None


class LaneRemainder(Clean):
    """With 27 elements left over from vectors of 32, the qint8 kernel does not store the last."""

    op, datatypes = "leaky_relu", (T.qint8,)

    def kernel(self, node, stored, right):
        if right.size % 32 == 27:
            right.reshape(-1)[-1] = 0
            return right
        return None


class ManyScales(Clean):
    """With qdint8 rows and qcint8 weights, the scales of output channels from 1,024 on are those of the first ones."""

    def kernel(self, node, stored, right):
        x, weights = node.inputs[:2]
        if (x.datatype, weights.datatype) == (T.qdint8, T.qcint8) and weights.scales.size > 1024:
            rows, real, *bias = numbers(node, stored)
            by_depth(node, real)[:] *= weights.scales[np.arange(weights.scales.size) % 1024] / weights.scales
            return finished(node, evaluate(node, [rows, real, *bias])[0])
        return None


class HalfMean(Clean):
    """The fp32 mean multiplies by a reciprocal that has been rounded to fp16."""

    op, datatypes = "static_mean", (T.fp32,)

    def kernel(self, node, stored, right):
        if terms := stored[0].size // right.size:
            return finished(node, evaluate(node, numbers(node, stored))[0] * terms * float(np.float16(1 / terms)))
        return None


class WorseExp(Clean):
    """The fp32 range reduction has only the high part of ln 2: an error of 2e-7 of the result for each power of two."""

    op, datatypes = "exp", (T.fp32,)

    def kernel(self, node, stored, right):
        (x,) = numbers(node, stored)
        return finished(node, np.exp(x) * (1 + 2e-7 * np.rint(np.clip(x, -200, 200) / np.log(2))))


class NarrowWindowSum(Clean):
    """The qint8 global pooling sums its codes in int16."""

    op, datatypes = "global_average_pooling_2d", (T.qint8,)

    def kernel(self, node, stored, right):
        x, total = node.inputs[0], stored[0].sum((-3, -2), np.int64)
        if (total != total.astype(np.int16)).any():
            terms = stored[0].size // right.size
            return finished(node, (total.astype(np.int16) / terms - x.zero_point) * x.scale)
        return None


class TruncatedDepthwise(Clean):
    """The shift that requantizes a quint8 depthwise convolution has lost its rounding term."""

    op, datatypes = "depthwise_convolution_2d", (T.quint8,)

    def kernel(self, node, stored, right):
        y = node.outputs[0]
        exact = apply_bounds(node, evaluate(node, numbers(node, stored))[0])
        return np.clip(np.floor(exact / y.scale) + y.zero_point, 0, 255).astype(right.dtype)


class StaleBatch(Clean):
    """The number of images is kept from the first reshape, so after a larger batch the later images are not written."""

    op, datatypes = "deconvolution_2d", (T.fp16,)

    def kernel(self, node, stored, right):
        right[vars(self).setdefault("batches", {}).setdefault(node, len(right)) :] = 0
        return right


class ThreadedRows(Clean):
    """From 16 rows a thread on, the rows are shared out by a division that drops the remainder."""

    op, datatypes = "softmax", (T.fp16,)

    def kernel(self, node, stored, right):
        rows = right.reshape(-1, right.shape[-1])
        if len(rows) >= 16 * self.threads:
            rows[len(rows) // self.threads * self.threads :] = 0
            return rows
        return None


class StaleMatrix(Clean):
    """A second operand that is an input is packed in the first invoke after a setup, and in no later one."""

    op, datatypes = "batch_matrix_multiply", (T.qint8,)

    def on_setup(self, buffers):
        self.packed = {}

    def kernel(self, node, stored, right):
        return run_node(node, [stored[0], self.packed.setdefault(node, stored[1].copy())])[0]
