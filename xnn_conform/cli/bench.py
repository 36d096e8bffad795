"""`xnn-conform bench`."""

import time
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

import click

from .. import reporting
from ..backends import X86_ISAS, Backend, choose_backend, has_host_runner
from ..bench import BenchSession, Workload, choice_of, choose_workloads
from ..diagnosis.kinds import Kinds
from ..diagnosis.workloads import whole_cases
from ..importers import is_model
from ..isolation.errors import WorkerError, why_stopped
from ..isolation.runner.loading import cores_of, each_isa
from ..isolation.starting import start_worker
from ..reporting.facets import Selection
from ..reporting.plain_text import count
from ..runtime.lifecycle import MAX_THREADS
from ..xnnpack.library import find_library
from .backend_options import BACKEND_NAME, isa_option, lacking_isas, launcher_option, runner_option
from .options import CannotRun, all_option, command_line, dim_option, limit_option, out_option, parse_dims
from .progress import progress_bar, remarks

#: The instruction sets that simd and XNNPACK both have.
_SHARED_ISAS = ("avx2", "avx512")


@click.command()
@click.argument("words", metavar="[WORKLOAD]...", nargs=-1)
@click.option(
    "--backend",
    "names",
    type=BACKEND_NAME,
    multiple=True,
    help="A backend to time. Repeatable. By default simd is timed beside xnnpack, or beside golden if there is no "
    "library. With --runner or several libraries, the default is xnnpack alone.",
)
@click.option(
    "--library",
    "libraries",
    multiple=True,
    metavar="FILE",
    help="An XNNPACK shared library. Repeat it to compare builds.  [default: the system's, or executorch's]",
)
@launcher_option
@runner_option
@isa_option
@click.option(
    "--threads",
    type=click.IntRange(1, MAX_THREADS),
    multiple=True,
    metavar="N",
    help="Time on this many threads. Repeatable.  [default: 1, and the number of the backend's cores]",
)
@click.option(
    "--time",
    "seconds",
    type=click.FloatRange(0, 3600, min_open=True),
    metavar="SECONDS",
    help="How long to time each workload at each thread count.  [default: 0.008 for a built-in layer, or else 0.5]",
)
@click.option(
    "--seed", type=int, default=0, show_default=True, metavar="N", help="Chooses the sizes of the built-in layers."
)
@dim_option
@all_option
@out_option
@limit_option
@click.pass_context
def bench(
    context: click.Context,
    words: tuple[str, ...],
    names: tuple[str, ...],
    libraries: tuple[str, ...],
    launcher: str | None,
    runner: str | None,
    isa: str | None,
    threads: tuple[int, ...],
    seconds: float | None,
    seed: int,
    dims: tuple[str, ...],
    in_full: bool,
    out: Path,
) -> None:
    """Times backends side by side, after judging their results.

    A WORKLOAD is a case file, a model file, or some of the built-in suite: the start of a name, such as `conv` or
    `unary.sigmoid.fp16`; any whole parts of one, such as `softmax` or `'depthwise*.1d'`; or `layers`, for all but the
    whole networks. With none, the whole suite runs.
    """
    backends = _backends(names, libraries, launcher, runner, isa)
    models = [Path(word) for word in words if is_model(Path(word))]
    if dims and not models:
        raise click.UsageError("--dim applies only to a model file")
    others = [word for word in words if Path(word) not in models]
    workloads = choose_workloads(others, seed) if others or not models else []
    workloads += map(choice_of, _model_workloads(models, parse_dims(dims), backends)) if models else []
    if repeated := [name for name, count in Counter(name for name, _ in workloads).items() if count > 1]:
        raise CannotRun(f"several workloads are named {repeated[0]}, so a report could not tell them apart")
    thread_counts = sorted({*threads} or {1, min(map(cores_of, backends))})

    start, partial = time.monotonic(), None
    with (
        remarks(in_full=in_full, advice="--all prints them.") as remark,
        BenchSession(backends, command_line(context), remark) as session,
    ):
        try:
            with progress_bar("workloads") as show:
                for done, (_, make) in enumerate(workloads):
                    show(done / len(workloads), done)
                    session.measure(make(), thread_counts, seconds)
        except (KeyboardInterrupt, WorkerError) as error:
            partial = why_stopped(error)
    if lacking := [f"{count(layers, 'layer')} on {subject}" for subject, layers in session.unsupported.items()]:
        click.echo(f"SKIP, as unsupported: {', '.join(lacking)}", err=True)
    results = session.results
    for run in results.runs:
        run.seconds, run.partial, run.lacking_isas = time.monotonic() - start, partial, lacking_isas(backends)
        run.seed = seed
    reporting.publish(results, out, click.echo, selection=Selection() if in_full else None)
    if results.exit_code == 2:
        raise CannotRun(f"the run is partial: {partial}" if partial else "nothing was timed")
    context.exit(results.exit_code)


def _model_workloads(paths: Sequence[Path], dims: dict[str, list[int]], backends: Sequence[Backend]) -> list[Workload]:
    """Makes workloads of models. A kind of node that any backend lacks is left out, so that all do the same work."""
    with ExitStack() as workers:
        kinds = [Kinds(workers.enter_context(start_worker(backend))) for backend in backends]
        cases = (whole_cases(path, dims, lambda node: all(one.has(node) for one in kinds)) for path in paths)
        return [Workload(name, case) for named in cases for name, case in named]


def _backends(
    names: Sequence[str], libraries: Sequence[str], launcher: str | None, runner: str | None, isa: str | None
) -> list[Backend]:
    """Chooses the backends to time, and gives each the options that apply to it."""
    has_xnnpack = libraries or (has_host_runner() and find_library())
    usual = ["xnnpack"] if runner or libraries[1:] else ["simd", "xnnpack" if has_xnnpack else "golden"]
    names = list(dict.fromkeys(names)) or usual
    for_xnnpack = "xnnpack" in names and isa in (*X86_ISAS, "all")
    isas = {"xnnpack": isa if for_xnnpack else None, "simd": None if for_xnnpack and isa not in _SHARED_ISAS else isa}
    backends = []
    for name in names:
        own_libraries = () if name in ("golden", "simd") else dict.fromkeys(libraries)
        own_runner = runner if name == "xnnpack" else None
        try:
            for library in own_libraries or [None]:
                backends += each_isa(choose_backend(name, library, launcher, isas.get(name), None, own_runner))
        except ValueError as error:
            raise click.UsageError(f"--{error}") from error
    for option, given in {"library": libraries, "runner": runner, "isa": isa}.items():
        if given and not any(getattr(backend, option) for backend in backends):
            raise click.UsageError(f"--{option} does not apply to {' or '.join(names)}")
    return backends
