"""Golden with one planted fault each, registered as plug-in backends by the dist-info folder beside this file."""

import copy
import ctypes
import os
import signal
from pathlib import Path

import numpy as np

import xnn_conform as xc


class Faulty(xc.GoldenRuntime):
    read_slack = 16

    def on_setup(self, buffers):
        super().on_setup(buffers)
        self.results = [buffers[value.name] for value in self.subgraph.outputs]
        self.operands = [buffers[value.name] for value in self.subgraph.inputs]

    def on_invoke(self):
        before = [array.copy() for array in self.results]
        super().on_invoke()
        for array, poison in zip(self.results, before, strict=True):
            self.damage(array.reshape(-1), poison.reshape(-1))

    def uses(self, op):
        return any(node.op == op for node in self.subgraph.nodes)

    def damage(self, result, poison):
        if self.uses("abs") and result.size > 2:
            self.misbehave(result)


class Sound(Faulty):
    """The base of backends whose fault is not in how they finish their results."""

    def damage(self, result, poison):
        pass


class SkippedTail(Faulty):
    """Every unary operator leaves what follows its last whole vector unwritten."""

    def damage(self, result, poison):
        if result.size > 8 and result.size % 8 and any(len(node.inputs) == 1 for node in self.subgraph.nodes):
            result[-(result.size % 8) :] = poison[-(result.size % 8) :]


class BadFusion(Faulty):
    def damage(self, result, poison):
        hidden = {node.outputs[0] for node in self.subgraph.nodes if node.op == "negate"} - set(self.subgraph.outputs)
        if any(node.op == "abs" and node.inputs[0] in hidden for node in self.subgraph.nodes):
            result[:] = -7


class Stale(Faulty):
    first_size = None

    def damage(self, result, poison):
        self.first_size = self.first_size or result.size
        result[self.first_size :] = poison[self.first_size :]


class NoGrowth(Faulty):
    def on_reshape(self, inputs):
        if any(shape != self.subgraph.values[name].shape for name, shape in inputs.items()):
            raise xc.Refusal("invalid_parameter", "another shape")
        return super().on_reshape(inputs)

    def damage(self, result, poison):
        pass


class Lingering(Faulty):
    """An abs of three or more elements goes wrong, and so does all that the process runs after it."""

    damaged = False

    def damage(self, result, poison):
        Lingering.damaged |= self.uses("abs") and result.size > 2
        if self.damaged:
            result[:] = -7


class LostRank(Faulty):
    """abs gives a scalar, which the next node then refuses."""

    def on_reshape(self, inputs):
        results = {node.outputs[0] for node in self.subgraph.nodes if node.op == "abs"}
        if any(inputs.values()) and any(node.inputs[0] in results for node in self.subgraph.nodes):
            raise xc.Refusal("invalid_state", "a scalar")
        return dict(super().on_reshape(inputs)) | {v.name: () for v in self.subgraph.outputs if v in results}

    def on_invoke(self):
        if not self.uses("abs"):
            super().on_invoke()


class DroppedAfterConvert(Faulty):
    """A node that follows a hidden convert does nothing."""

    def damage(self, result, poison):
        first, *others = self.subgraph.nodes
        if first.op == "convert" and others and first.outputs[0] not in self.subgraph.outputs:
            result[:] = self.operands[0].reshape(-1)


class HiddenAbs(Faulty):
    """Whatever reads the hidden result of an abs goes wrong."""

    def damage(self, result, poison):
        hidden = {node.outputs[0] for node in self.subgraph.nodes if node.op == "abs"} - set(self.subgraph.outputs)
        if any(hidden.intersection(node.inputs) for node in self.subgraph.nodes):
            result[:] = -77


class OverRead(Faulty):
    """Adds the element past the end of its input to each result."""

    def damage(self, result, poison):
        (x,) = self.operands
        result += np.frombuffer(ctypes.string_at(x.ctypes.data + x.nbytes, x.itemsize), x.dtype)


class Idle(Faulty):
    def on_reshape(self, inputs):
        raise xc.Refusal("unsupported_parameter", "it runs nothing")


class Garbage(Faulty):
    def on_reshape(self, inputs):
        return dict(super().on_reshape(inputs)) | {value.name: (2**40, 3) for value in self.subgraph.outputs}


class Crash(Faulty):
    def misbehave(self, result):
        ctypes.string_at(0)


class Abort(Faulty):
    def misbehave(self, result):
        os.write(2, b"/some/folder/kernel.c:12: run: Assertion `n < 3' failed.\n")
        os.abort()


class Hang(Faulty):
    def misbehave(self, result):
        while True:
            pass


class Announced(Hang):
    """Makes the file `reached` before it hangs on 16 elements."""

    def misbehave(self, result):
        if result.size == 16:
            Path("reached").touch()
            super().misbehave(result)


class Greedy(Faulty):
    def misbehave(self, result):
        hoard = []
        while True:
            hoard.append(np.ones(2**27, np.uint8))


class Overrun(Faulty):
    def misbehave(self, result):
        ctypes.memset(result.ctypes.data + result.nbytes, 0, 1)


class Scribble(Faulty):
    def misbehave(self, result):
        self.operands[0].reshape(-1).view(np.uint8)[0] ^= 1


class HeapDamage(Faulty):
    def misbehave(self, result):
        # Through Python's own calls to malloc: dlsym would bypass the checking allocator.
        ctypes.pythonapi.PyMem_RawMalloc.restype = ctypes.c_void_p
        block = ctypes.pythonapi.PyMem_RawMalloc(24)
        ctypes.memset(block, 0xFF, 25)
        ctypes.pythonapi.PyMem_RawFree(ctypes.c_void_p(block))


class Killed(Faulty):
    def misbehave(self, result):
        os.kill(os.getpid(), signal.SIGKILL)


class SlightSigmoid(Faulty):
    def damage(self, result, poison):
        if self.uses("sigmoid") and result.dtype == np.float32:
            result += 3e-5


class GrossSigmoid(Faulty):
    def damage(self, result, poison):
        if self.uses("sigmoid") and result.dtype == np.float32:
            result[:] = -7


class SlightAndGrossSigmoid(SlightSigmoid):
    """The gross error needs a negative input, so plainer numbers leave only the slight one."""

    def damage(self, result, poison):
        super().damage(result, poison)
        if self.uses("sigmoid") and result.dtype == np.float32:
            result[self.operands[0].reshape(-1) < 0] = -7


class FloatNegate(Faulty):
    def damage(self, result, poison):
        if self.uses("negate") and result.dtype.kind == "f":
            result[:] = 77


class FloatAndCodeNegate(Faulty):
    def damage(self, result, poison):
        if self.uses("negate"):
            result[:] = 77


class LongNegate(Faulty):
    def damage(self, result, poison):
        if self.uses("negate"):
            result[64:] = 77


class LongAndShortNegate(LongNegate):
    """Its second bug is in the kernel for fewer elements than a vector holds."""

    def damage(self, result, poison):
        super().damage(result, poison)
        if self.uses("negate") and result.size < 4:
            result[:] = 77


class LongGraphs(Faulty):
    def damage(self, result, poison):
        if len(self.subgraph.nodes) >= 7:
            result[:] = -7


class Flaky(Faulty):
    """With threads, every fifth invoke goes wrong. They are counted across processes, in the file FLAKY_COUNT."""

    def damage(self, result, poison):
        if self.threads > 1 and self.uses("abs") and self.is_due(self.count()):
            result[-1:] = -7

    def count(self):
        with Path(os.environ["FLAKY_COUNT"]).open("ab") as counter:
            counter.write(b".")
            return counter.tell()

    def is_due(self, count):
        return count % 5 == 1


class FlakyCrash(Flaky):
    def damage(self, result, poison):
        if self.uses("abs") and self.is_due(self.count()):
            ctypes.string_at(0)


class OnlyOnce(Flaky):
    def is_due(self, count):
        return count == 1


class QuietDamage(Faulty):
    """An abs is right, but the next negate in its process crashes."""

    damaged = False

    def damage(self, result, poison):
        if QuietDamage.damaged and self.uses("negate"):
            ctypes.string_at(0)
        QuietDamage.damaged |= self.uses("abs")


class Choosy(Sound):
    """Runs only inputs of an even rank."""

    def on_reshape(self, inputs):
        if any(len(shape) % 2 for shape in inputs.values()):
            raise xc.Refusal("unsupported_parameter", "not that rank")
        return super().on_reshape(inputs)


class HugeSigmoid(Faulty):
    """sigmoid gives NaN for numbers that no network has."""

    def damage(self, result, poison):
        if self.uses("sigmoid") and len(self.subgraph.nodes) == 1:
            result[self.operands[0].ravel() > 1e30] = np.nan


class HugeAndSlightSigmoid(SlightSigmoid, HugeSigmoid):
    def damage(self, result, poison):
        SlightSigmoid.damage(self, result, poison)
        HugeSigmoid.damage(self, result, poison)


class CoarseAndSaturatingAbs(Faulty):
    """A quantized abs goes wrong at an extreme scale. So does a long one, at any scale."""

    def damage(self, result, poison):
        if self.uses("abs") and (self.subgraph.inputs[0].scale > 2**12 or result.size > 8):
            result[:] = -100


class HiddenOperand(Faulty):
    """An abs goes wrong if it reads an intermediate value, whichever node wrote that."""

    def damage(self, result, poison):
        if any(node.op == "abs" and node.inputs[0].role == "internal" for node in self.subgraph.nodes):
            result[:] = -7


class AfterFallback(Faulty):
    """An abs goes wrong if it reads the fp16 result of an operator that has no fp16 kernel."""

    def damage(self, result, poison):
        widened = {node.outputs[0] for node in self.subgraph.nodes if node.op in ("softmax", "atan2", "cube_root")}
        reads = (node.inputs[0] for node in self.subgraph.nodes if node.op == "abs")
        if any(value in widened and value.datatype == "fp16" for value in reads):
            result[:] = -7


class RefusesLarge(Sound):
    def on_reshape(self, inputs):
        if any(np.prod(shape) > 16 for shape in inputs.values()):
            raise xc.Refusal("unsupported_parameter", "too large")
        return super().on_reshape(inputs)


class FailsInvoke(Sound):
    def on_invoke(self):
        if any(array.size > 16 for array in self.operands):
            raise xc.Refusal("invalid_parameter", "too large")
        super().on_invoke()


class LostConvolution(Sound):
    status = "invalid_parameter"

    def on_reshape(self, inputs):
        if self.uses("convolution_2d"):
            raise xc.Refusal(self.status, "no convolutions")
        return super().on_reshape(inputs)


class NoConvolution(LostConvolution):
    """It is honest about what it lacks."""

    status = "unsupported_parameter"


class SoftmaxByFours(Sound):
    def on_reshape(self, inputs):
        if self.uses("softmax") and any(shape and shape[-1] % 4 for shape in inputs.values()):
            raise xc.Refusal("unsupported_parameter", "the channels do not divide by 4")
        return super().on_reshape(inputs)


class RefusesOrCrashes(Sound):
    """It refuses an intermediate value, and an input of rank 1. Whatever else it is given, it crashes."""

    def on_reshape(self, inputs):
        if any(value.role == "internal" for value in self.subgraph.values.values()) or 1 in map(len, inputs.values()):
            raise xc.Refusal("unsupported_parameter", "not that")
        ctypes.string_at(0)


class AlwaysHangs(Sound):
    def on_invoke(self):
        while True:
            pass


class Asleep(Sound):
    def on_invoke(self):
        signal.pause()


class OneWeight(Faulty):
    """A layer goes wrong only if it has this very weight."""

    WEIGHT = np.float32(0.7182817)

    def damage(self, result, poison):
        if any(value.is_static and (value.data == self.WEIGHT).any() for value in self.subgraph.values.values()):
            result[:] = -77


class WrongLayer(Faulty):
    def damage(self, result, poison):
        if self.uses("fully_connected"):
            result[:] = -77


class WrongLayerOnce(Faulty):
    """It goes wrong only in the first large layer that any process runs."""

    def damage(self, result, poison):
        if self.uses("fully_connected") and self.operands[0].size == 48 and not Path("reached").exists():
            Path("reached").touch()
            result[:] = -77


class WrongLayerThenAsleep(WrongLayerOnce):
    """Once it has gone wrong, it makes the file `asleep` and never returns."""

    def on_invoke(self):
        if Path("reached").exists():
            Path("asleep").touch()
            signal.pause()
        super().on_invoke()


class DeepLayer(Sound):
    """The twelfth layer of a graph loses its positive results."""

    def __init__(self, subgraph, **options):
        subgraph = copy.copy(subgraph)
        for node in [node for node in subgraph.nodes if node.op == "fully_connected"][11:12]:
            node.params["output_max"] = 0.0
        super().__init__(subgraph, **options)
