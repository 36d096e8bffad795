from contextlib import ExitStack

import numpy as np
import pytest

import xnn_conform as xc
from xnn_conform.backends import Backend
from xnn_conform.scheduling.batch import run_task
from xnn_conform.scheduling.tasks import Task
from xnn_conform.triage.starting import start_tester
from xnn_conform.triage.triage import Triage


@pytest.fixture
def tester(faulty_backends):
    """Starts a tester on a plug-in backend."""
    with ExitStack() as testers:
        yield lambda name: testers.enter_context(start_tester(Backend(name)))


@pytest.fixture
def triage(tester):
    """Starts the triage of a plug-in backend, with some known failures."""
    return lambda name, known=(): Triage(tester(name), known)


@pytest.fixture
def run(triage):
    """Gives the results of a task on a plug-in backend."""
    return lambda name, task, known=(): run_task(triage(name, known), task).results


@pytest.fixture
def given():
    """Makes a task of the cell abs.fp32 that has exactly these cases, over and over."""

    def make(*cases, examples=None):
        class Given(Task):
            def case(self, index):
                return cases[index % len(cases)]

        return Given(("abs", "fp32"), seed=0, examples=examples or len(cases))

    return make


@pytest.fixture
def chain():
    """Makes a case of operators in a row, with one step for each shape."""

    def make(*ops, shapes=((5, 37),), datatype="fp32", between=(1, 9), **settings):
        g = xc.Subgraph()
        value = g.input("x", datatype, shapes[0], **({"scale": 0.25} if datatype.startswith("q") else {}))
        for op in ops:
            value = getattr(g, op)(value, value) if op in ("add", "multiply") else getattr(g, op)(value)
        g.output("y", value)
        random, storage = np.random.default_rng(0), xc.Datatype(datatype).storage
        return xc.Case(g, [xc.Step({"x": random.uniform(*between, s).astype(storage)}) for s in shapes], **settings)

    return make
