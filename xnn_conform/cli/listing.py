"""`xnn-conform list`."""

import shlex

import click
from tabulate import tabulate

from ..backends import Backend, backend_names, has_host_runner
from ..core import CELL_DATATYPES
from ..isolation.errors import WorkerError
from ..isolation.starting import start_worker
from ..ops import OPS
from ..xnnpack.library import installed_libraries


def _operators() -> str:
    rows = [[op.name, op.family, *("run" if t in op.datatypes else "-" for t in CELL_DATATYPES)] for op in OPS.values()]
    return tabulate(rows, ["operator", "family", *CELL_DATATYPES])


def _backends() -> str:
    def state(name: str) -> str:
        try:
            with start_worker(Backend(name)) as worker:
                return f"ready {worker.identity['variant']}"
        except WorkerError as error:
            return str(error)

    table = tabulate([[name, state(name)] for name in backend_names()], ["backend", "state"], maxcolwidths=[None, 90])
    # The system's library comes first, and only the loader knows its folder.
    rows = [
        [origin, "--backend xnnpack" if origin == "system" else f"--library {shlex.quote(path)}"]
        for origin, path in installed_libraries().items()
        if has_host_runner()
    ]
    return f"{table}\n\n{tabulate(rows, ['installed XNNPACK', 'to test it, give'])}" if rows else table


def _isas() -> str:
    try:
        from ..simd import available_isas
        from ..simd.native import select_isa
    except ImportError as error:
        return f"No instruction sets: {error}"
    default = select_isa(None).name
    return tabulate([[isa, "default" if isa == default else ""] for isa in available_isas()], ["isa", ""])


_TOPICS = {"operators": _operators, "backends": _backends, "isas": _isas}


@click.command("list")
@click.argument("topic", type=click.Choice(list(_TOPICS)), required=False)
def listing(topic: str | None) -> None:
    """Lists the operators, the backends and the instruction sets.

    With the backends come the installed files that hold an XNNPACK, such as LiteRT's. The instruction sets are those
    that the simd backend can use on this processor.
    """
    click.echo("\n\n".join(table() for name, table in _TOPICS.items() if topic in (None, name)))
