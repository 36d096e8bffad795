"""Whether a default run of its operator catches a planted bug."""

from xnn_conform import check
from xnn_conform.core import CELL_DATATYPES
from xnn_conform.scheduling.tasks import SourceName

from ..support.default_run import default_tasks
from .bugs import Clean, SharedPacking

Bug = type[Clean]


def bugs_in(module: object) -> list[Bug]:
    return [bug for bug in Clean.__subclasses__() if bug in vars(module).values()]


def is_caught(bug: Bug, seed: int, source: SourceName = "stream") -> bool:
    """Judges the cases of `run --op OP --seed SEED` in this process, up to the first that fails."""
    for task in default_tasks(seed, ops=[bug.op], source=source):
        if not isinstance(task.target, str) and task.target[1] not in (bug.datatypes or CELL_DATATYPES):
            continue
        SharedPacking.packed.clear()  # A run gives each task a new process.
        if any(check(task.case(index), bug).fault for index in range(task.examples)):
            return True
    return False
