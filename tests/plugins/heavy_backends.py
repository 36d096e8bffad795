"""Backends that start as frameworks and drivers do. `HEAVY` names their habits, as these begin at the import."""

import os
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import faulty_backends
import numpy as np

import xnn_conform as xc

HABITS = os.environ["HEAVY"].split()
held = [np.ones(600 * 2**20, np.uint8)] if "import_memory" in HABITS else []
driver = ThreadPoolExecutor(1)
if "import_thread" in HABITS:
    driver.submit(int).result()
is_warm = False


def warm_up():
    global is_warm
    if not is_warm:
        is_warm = True
        with Path(os.environ["HEAVY_LOG"]).open("a") as log:
            log.write("x")
        if "spin" in HABITS:
            end = time.process_time() + 3
            while time.process_time() < end:
                pass
        if "sleep" in HABITS:
            time.sleep(1)
        if "memory" in HABITS:
            held.append(np.ones(600 * 2**20, np.uint8))


class Heavy(xc.GoldenRuntime):
    def on_invoke(self):
        warm_up()
        if "import_thread" in HABITS or "thread" in HABITS:
            driver.submit(super().on_invoke).result()
        else:
            super().on_invoke()


class HeavyHang(Heavy, faulty_backends.Hang):
    pass


class HeavyGreedy(Heavy, faulty_backends.Greedy):
    pass


class Unspeakable(xc.GoldenRuntime):
    def on_invoke(self):
        raise OSError(os.fsdecode(b"no device \xff"))
