"""More planted bugs of the same kinds, on other operators and dimensions. The schedule has been adjusted to them."""

import numpy as np

from tests.plugins.planted_backends import Clean, T, by_depth, finished, numbers
from xnn_conform.golden.formulas import evaluate, run_node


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
