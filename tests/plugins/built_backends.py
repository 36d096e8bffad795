"""Golden as a library that can be built in several ways: its `library` is a text file that names its quirks."""

import os
import signal
import time
from pathlib import Path

import numpy as np

import xnn_conform as xc


class Built(xc.GoldenRuntime):
    conformance = xc.PORTABLE

    def __init__(self, subgraph, *, library, **settings):
        ops = {node.op for node in subgraph.nodes}
        words = (word.split(":") for word in Path(library).read_text().split())
        self.counter = Path(f"{library}.invokes")
        self.quirks = {quirk for quirk, op in words if op in ops}
        if "lacks" in self.quirks:
            raise xc.Refusal("unsupported_parameter", "it was left out")
        super().__init__(subgraph, **settings)

    def count_invoke(self):
        """Counts across processes."""
        with self.counter.open("ab") as file:
            return file.tell() + file.write(b".")

    def on_setup(self, buffers):
        super().on_setup(buffers)
        self.results = [buffers[value.name].reshape(-1) for value in self.subgraph.outputs]

    def on_invoke(self):
        super().on_invoke()
        if "crash" in self.quirks or ("race" in self.quirks and self.count_invoke() % 3 == 0):
            os.kill(os.getpid(), signal.SIGSEGV)
        if "slow" in self.quirks and self.results[0].size > 10_000:
            time.sleep(0.02)
        for result in self.results:
            if "wrong" in self.quirks:
                result[2:] = 77
            if "nudged" in self.quirks and result.dtype == np.float32:
                first = np.flatnonzero(abs(result - 0.5) < 0.25)[:1]
                result[first] = np.nextafter(result[first], np.float32(0))
