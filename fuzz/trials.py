"""What the tools share: the cases of a default run, and a process to risk on them."""

import ctypes
import os
import pickle
import resource
import tempfile
import traceback
from collections.abc import Callable
from importlib import import_module
from typing import TypeVar

import click

from xnn_conform.backends import Backend
from xnn_conform.cli.run import run
from xnn_conform.graph import Case
from xnn_conform.runtime import Outcome, execute
from xnn_conform.scheduling.tasks import Task, plan, runs, select_cells
from xnn_conform.strategies import Scope

T = TypeVar("T")

DEFAULT_EXAMPLES: int = run.make_context("run", []).params["examples"]

seed_option = click.option("--seed", type=int, default=0, show_default=True)
jobs_option = click.option("--jobs", type=click.IntRange(min=1), default=os.cpu_count(), help="Compilers at once.")


class ChildDiedError(Exception):
    pass


def default_tasks(seed: int, examples: int = DEFAULT_EXAMPLES) -> list[Task]:
    """The tasks of `xnn-conform run --seed SEED`."""
    cells = select_cells()
    return plan(cells, Scope(cells=frozenset(filter(runs, cells))), seed=seed, examples=examples)


def run_simd(case: Case, isa: str) -> Outcome:
    return execute(case, Backend("simd", isa=isa).create)


def runnable_isas() -> list[str]:
    """From the slowest to the fastest. A child asks, so that this process can still load other kernels."""
    return in_child(lambda: list(import_module("xnn_conform.simd").available_isas()))


def in_child(function: Callable[[], T]) -> T:
    """Calls `function` in a forked process, which can load a library of its own and may crash."""
    with tempfile.TemporaryFile() as answer:
        if (child := os.fork()) == 0:
            status = 1
            try:
                resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
                pickle.dump(function(), answer)
                answer.flush()
                status = 0
            except Exception:
                traceback.print_exc()
            finally:
                ctypes.CDLL(None).exit(status)  # C's own exit, at which gcov writes its counts.
        if status := os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]):
            raise ChildDiedError(f"signal {-status}" if status < 0 else f"exit status {status}")
        answer.seek(0)
        result: T = pickle.load(answer)
        return result
