"""The cases of a default run, and running one on simd."""

from collections.abc import Sequence

from xnn_conform.backends import Backend
from xnn_conform.cli.run import run
from xnn_conform.graph import Case
from xnn_conform.runtime import Outcome, execute
from xnn_conform.scheduling.tasks import SourceName, Task, plan, runs, select_cells
from xnn_conform.strategies import Scope

DEFAULT_EXAMPLES: int = run.make_context("run", []).params["examples"]


def default_tasks(
    seed: int, examples: int = DEFAULT_EXAMPLES, *, ops: Sequence[str] = (), source: SourceName = "stream"
) -> list[Task]:
    """Gives the tasks of `xnn-conform run --seed SEED`, for all operators unless `ops` names some."""
    cells = select_cells(ops)
    return plan(cells, Scope(cells=frozenset(filter(runs, cells))), seed=seed, examples=examples, source=source)


def run_simd(case: Case, isa: str) -> Outcome:
    return execute(case, Backend("simd", isa=isa).create)
