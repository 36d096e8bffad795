"""More planted bugs of the same kinds, on other operators and dimensions. The schedule has been adjusted to them."""

import os

import numpy as np

from xnn_conform.golden.formulas import evaluate, run_node

from .bugs import Clean, T, by_depth, finished, numbers


class LongSoftmax(Clean):
    """Rows are summed in blocks of 8,192, and the sum of the last block is the only one kept."""

    op, datatypes = "softmax", (T.fp32,)

    def kernel(self, node, stored, right):
        (x,) = numbers(node, stored)
        if x.shape[-1] > 8192:
            powers = np.exp(x - x.max(-1, keepdims=True))
            return finished(node, powers / powers[..., (x.shape[-1] - 1) // 8192 * 8192 :].sum(-1, keepdims=True))
        return None


class ManyMatrices(Clean):
    """The index of a matrix in the batch has 10 bits, so later matrices overwrite the first ones."""

    op, datatypes = "batch_matrix_multiply", (T.fp16,)

    def kernel(self, node, stored, right):
        matrices = right.reshape(-1, *right.shape[-2:])
        if len(matrices) > 1024:
            matrices[0] = matrices[1024]
            return matrices
        return None


class DeepSparse(Clean):
    """The offsets between the input channels of a sparse layer wrap around at 4,096."""

    op, datatypes = "fully_connected_sparse", (T.fp32,)

    def kernel(self, node, stored, right):
        x, weights, *bias = numbers(node, stored)
        depth = len(by_depth(node, weights))
        return (
            finished(node, evaluate(node, [x[..., np.arange(depth) % 4096], weights, *bias])[0])
            if depth > 4096
            else None
        )


class WideDeconvolution(Clean):
    """Output channels from 512 on take the biases of the first ones."""

    op, datatypes = "deconvolution_2d", (T.fp32,)

    def kernel(self, node, stored, right):
        if len(stored) == 3 and stored[2].size > 512:
            return run_node(node, [*stored[:2], np.resize(stored[2][:512], stored[2].shape)])[0]
        return None


class WideImage(Clean):
    """The indirection buffer holds 2,048 output columns, and later ones repeat the last of those."""

    op, datatypes = "depthwise_convolution_2d", (T.quint8,)

    def kernel(self, node, stored, right):
        if right.shape[2] > 2048:
            right[:, :, 2048:] = right[:, :, 2047:2048]
            return right
        return None


class BigTranspose(Clean):
    """Past 200,000 elements a transpose is tiled, and its last row is never written."""

    op, datatypes = "static_transpose", (T.fp16,)

    def kernel(self, node, stored, right):
        if right.size > 200_000:
            right.reshape(-1, right.shape[-1])[-1] = 0
            return right
        return None


class PoolingRemainder(Clean):
    """With 21 channels left over from tiles of 32, the last is not stored."""

    op, datatypes = "average_pooling_2d", (T.fp16,)

    def kernel(self, node, stored, right):
        if right.shape[-1] % 32 == 21:
            right[..., -1] = 0
            return right
        return None


class TileCorner(Clean):
    """With 3 rows left over from tiles of 4 and 5 to 7 columns from tiles of 8, the corner repeats its neighbour."""

    op, datatypes = "fully_connected", (T.qint8,)

    def kernel(self, node, stored, right):
        rows = right.reshape(-1, right.shape[-1])
        if len(rows) % 4 == 3 and rows.shape[1] % 8 >= 5:
            rows[-1, -1] = rows[-1, -2]
            return rows
        return None


class NinthThread(Clean):
    """There are buffers for 8 threads. Once each thread has 4 rows or more, the ninth thread's share is lost."""

    op, datatypes = "static_resize_bilinear_2d", (T.fp32,)

    def kernel(self, node, stored, right):
        rows = right.reshape(right.shape[0] * right.shape[1], -1)
        if self.threads > 8 and (share := len(rows) // self.threads) >= 4:
            rows[8 * share : 9 * share] = 0
            return rows
        return None


class LargeWindow(Clean):
    """The index of the largest element of a window is kept in a signed byte, so later elements never win."""

    op, datatypes = "max_pooling_2d", (T.qint8,)

    def kernel(self, node, stored, right):
        rows = 128 // node.params["pooling_width"]
        if node.params["pooling_height"] > rows:
            first_rows = stored[0].copy()
            first_rows[:, rows:] = -128
            right[:, 0] = run_node(node, [first_rows])[0][:, 0]
            return right
        return None


class StalePacking(Clean):
    """Weights that are an input are packed in the first invoke after a setup, and in no later one."""

    op, datatypes = "fully_connected", (T.fp32,)

    def on_setup(self, buffers):
        self.weights = {}

    def kernel(self, node, stored, right):
        return run_node(node, [stored[0], self.weights.setdefault(node, stored[1].copy()), *stored[2:]])[0]


class AlignedLoads(Clean):
    """From 64 elements on, the loop takes its input to be aligned to 16 bytes, and so starts too early."""

    op, datatypes = "sigmoid", (T.fp32,)

    def kernel(self, node, stored, right):
        x = node.inputs[0]
        if x.role == "input" and right.size >= 64:
            return np.roll(right.ravel(), self._buffers[x.name].ctypes.data % 16 // 4)
        return None


class DeepMatrices(Clean):
    """The qint8 product is blocked by 2,048 along K, and the partial block at the end is lost."""

    op, datatypes = "batch_matrix_multiply", (T.qint8,)

    def kernel(self, node, stored, right):
        a, b = numbers(node, stored)
        by_k = a.mT if "transpose_a" in node.flags else a
        if by_k.shape[-1] > 2048:
            by_k[..., by_k.shape[-1] // 2048 * 2048 :] = 0
            return finished(node, evaluate(node, [a, b])[0])
        return None


class BigPadding(Clean):
    """Past 150,000 elements the output is cut into tiles of 8,192, and the partial one at the end is never written."""

    op, datatypes = "static_constant_pad", (T.quint8,)

    def kernel(self, node, stored, right):
        if right.size > 150_000:
            right.reshape(-1)[right.size // 8192 * 8192 :] = 0
            return right
        return None


class NibbleRemainder(Clean):
    """With qdint8 rows, 4-bit weights and 13 channels left over from tiles of 16, the last repeats its neighbour."""

    def kernel(self, node, stored, right):
        kind = tuple(value.datatype for value in node.inputs[:2])
        if kind == (T.qdint8, T.qcint4) and right.shape[-1] > 16 and right.shape[-1] % 16 == 13:
            right[..., -1] = right[..., -2]
            return right
        return None


class GroupedBiases(Clean):
    """With groups, and more than 8 output channels in each, every group takes the biases of the first."""

    op, datatypes = "convolution_2d", (T.fp16,)

    def kernel(self, node, stored, right):
        count = node.params["group_output_channels"]
        if len(stored) == 3 and count > 8:
            return run_node(node, [*stored[:2], np.resize(stored[2][:count], stored[2].shape)])[0]
        return None


class ManyChannels(Clean):
    """The buffer of sums holds 1,024 channels, and later ones take the sums of the first."""

    op, datatypes = "global_average_pooling_2d", (T.qint8,)

    def kernel(self, node, stored, right):
        return right[..., np.arange(right.shape[-1]) % 1024] if right.ndim and right.shape[-1] > 1024 else None


class HalfSums(Clean):
    """The fp32 layer rounds its sum to fp16 between blocks of 64 along K."""

    datatypes = (T.fp32,)

    def kernel(self, node, stored, right):
        x, weights, *bias = numbers(node, stored)
        weights = by_depth(node, weights)
        rows, total = x.reshape(-1, len(weights)), 0.0
        for k in range(0, len(weights), 64):
            total = np.float16(total) + rows[:, k : k + 64] @ weights[k : k + 64]
        return finished(node, total + sum(bias)) if len(weights) > 64 else None


class WorseSigmoid(Clean):
    """A shorter fp32 polynomial, whose error is up to 3e-6 of the result between -6 and -2."""

    op, datatypes = "sigmoid", (T.fp32,)

    def kernel(self, node, stored, right):
        (x,) = numbers(node, stored)
        return finished(node, np.where(abs(x + 4) < 2, (1 + 3e-6 * np.sin(7 * x)) / (1 + np.exp(-x)), right))


class TruncatedSum(Clean):
    """The shift that requantizes a quint8 sum of two tensors has lost its rounding term."""

    op, datatypes = "add", (T.quint8,)

    def kernel(self, node, stored, right):
        y = node.outputs[0]
        codes = np.floor(evaluate(node, numbers(node, stored))[0] / y.scale) + y.zero_point
        return np.asarray(np.clip(codes, 0, 255), right.dtype)


class ShrunkenRows(Clean):
    """A reshape to shorter rows keeps the divisor of the longest row so far."""

    op, datatypes, longest = "global_average_pooling_1d", (T.fp32,), 0

    def kernel(self, node, stored, right):
        terms = stored[0].shape[-2]
        self.longest = max(self.longest, terms)
        return finished(node, evaluate(node, numbers(node, stored))[0] * terms / self.longest) if terms else None


class ThreadedColumns(Clean):
    """From 64 output channels a thread on, the channels are shared out by a division that drops the remainder."""

    datatypes = (T.fp16,)

    def kernel(self, node, stored, right):
        if right.shape[-1] >= 64 * self.threads:
            right[..., right.shape[-1] // self.threads * self.threads :] = 0
            return right
        return None


class RacingPool(Clean):
    """With threads, one invoke in 10 returns before the last worker has stored its share."""

    op = "average_pooling_2d"

    def kernel(self, node, stored, right):
        if self.threads > 1 and right.size >= self.threads and int.from_bytes(os.urandom(4)) % 10 == 0:
            right.reshape(-1)[-(right.size // self.threads) :] = 0
            return right
        return None


class StaleSecondInput(Clean):
    """A second setup after one reshape leaves the pointer to the second operand as it was."""

    op, datatypes = "subtract", (T.fp16,)

    def on_reshape(self, inputs):
        self.first = None
        return super().on_reshape(inputs)

    def on_setup(self, buffers):
        self.first = self.first or buffers

    def kernel(self, node, stored, right):
        other = node.inputs[1]
        return run_node(node, [stored[0], self.first[other.name]])[0] if other.role == "input" else None
