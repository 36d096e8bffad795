"""`xnn-conform run`."""

import contextlib
import random
import re
import tempfile
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import click

from ..backends import Backend
from ..core import CELL_DATATYPES
from ..core.files import FileError
from ..destinations import check_writable
from ..diagnosis.summary import without_names
from ..findings import FaultClass, Form
from ..judge import Verdict
from ..ops import OPS
from ..results import Results, results_file
from ..results.plans import CasePlan, digest_of
from ..stops import stops_put_off
from .backend_options import against_option, backend_options, default_jobs, lacking_isas
from .excuses import Excuses, excuse_options
from .options import (
    CannotRun,
    Name,
    command_line,
    dim_option,
    fail_on_option,
    limit_option,
    out_option,
    parse_dims,
)
from .progress import progress_bar, remarks

if TYPE_CHECKING:
    from ..scheduling.tasks import CellKey
    from ..scheduling.templates import Template


def _shard(_context: click.Context, _option: click.Parameter, text: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d+)/(\d+)", text)
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise click.BadParameter(f"{text!r} is not I/N with I from 1 to N")
    return int(match[1]), int(match[2])


def _words(_context: click.Context, _option: click.Parameter, texts: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(sorted({word for text in texts for word in text.split()}))


@click.command()
@click.option(
    "--op", "ops", type=Name("operator", OPS.keys), multiple=True, help="Test only this operator. Repeatable."
)
@click.option(
    "--datatype",
    "datatypes",
    type=Name("datatype", lambda: CELL_DATATYPES),
    multiple=True,
    help="Test only this datatype. Repeatable.",
)
@click.option(
    "--examples",
    type=click.IntRange(min=1),
    default=25,
    show_default=True,
    metavar="N",
    help="How many cases to judge for each operator in each datatype.",
)
@click.option(
    "--time",
    "seconds",
    type=click.FloatRange(min=0, min_open=True),
    metavar="SECONDS",
    help="Search for this long, and spend less of the time on faults that were already found.",
)
@click.option(
    "--seed", type=int, metavar="N", help="The same seed gives the same cases.  [default: random; 0 in a shard]"
)
@click.option(
    "--source",
    type=click.Choice(["stream", "hypothesis"]),
    default="stream",
    show_default=True,
    help="Where the random choices come from: a seeded stream of numbers, which is faster, or Hypothesis.",
)
@click.option(
    "--jobs",
    type=click.IntRange(min=1),
    metavar="N",
    help="How many cases to run at a time.  [default: the number of cores, or the runner's if that has fewer]",
)
@click.option(
    "--shard",
    default="1/1",
    callback=_shard,
    metavar="I/N",
    help="Do only part I of a run that is split into N, counting from 1. `xnn-conform report` merges the parts.",
)
@excuse_options
@click.option(
    "--corpus",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Start with the case files in this folder. If the library was built with coverage, "
    "add the cases that reach new code.",
)
@click.option(
    "--aim",
    "aims",
    multiple=True,
    callback=_words,
    metavar="NAMES",
    help="Favour the cases that reach these source files or functions of a library with coverage. Repeatable.",
)
@click.option(
    "--model",
    "models",
    type=click.Path(path_type=Path),
    multiple=True,
    metavar="FILE",
    help="Make the cases from this model's layers, with new weights and inputs. Repeatable.",
)
@dim_option
@fail_on_option
@out_option
@against_option
@backend_options
@limit_option
@click.pass_context
def run(
    context: click.Context,
    backends: list[Backend],
    ops: tuple[str, ...],
    datatypes: tuple[str, ...],
    examples: int,
    seconds: float | None,
    seed: int | None,
    source: Literal["stream", "hypothesis"],
    jobs: int | None,
    shard: tuple[int, int],
    known: Path | None,
    write_known: Path | None,
    baseline: Path | None,
    corpus: Path | None,
    aims: tuple[str, ...],
    models: tuple[Path, ...],
    dims: tuple[str, ...],
    fail_on: tuple[FaultClass, ...],
    out: Path,
) -> None:
    """Tests a backend on generated cases, and writes reports.

    The cases are single operators, whole graphs, and invalid graphs that should be refused. Each one that fails is
    made as small as possible, and is saved as a file for `xnn-conform replay`.
    """
    # Imported here because Hypothesis is slow to load, and the other commands do without it.
    from hypothesis.configuration import set_hypothesis_home_dir

    from .. import reporting
    from ..scheduling.campaign import CampaignSettings
    from ..scheduling.isas import run_on_each
    from ..scheduling.tasks import select_cells
    from ..scheduling.time_limit import Deadlines, OutOfTime, time_limit

    if seed is None:  # The shards of one run must agree on it.
        seed = context.params["seed"] = random.randrange(10**6) if shard[1] == 1 else 0
    backend = backends[0]
    cells = select_cells(ops, datatypes)
    excuses = Excuses(out, baseline, known, write_known)
    excuses.check_backend(backend.name)
    if corpus:
        check_writable(corpus)
    if models and (corpus or aims or source != "stream"):
        raise click.UsageError("--model makes its cases from the model, so it takes no --corpus, --aim or --source")
    if dims and not models:
        raise click.UsageError("--dim applies only with --model")
    try:
        with time_limit(Deadlines.after(context.meta["started"], seconds).end):
            templates = _templates(models, parse_dims(dims), backend, cells) if models else None
            jobs = jobs or default_jobs(backend)
    except OutOfTime:
        doing = "the model was being read" if models else "the backend was starting"
        raise CannotRun(f"the time ran out while {doing}; give a longer --time") from None
    settings = CampaignSettings(
        backend=backend,
        cells=cells,
        seed=seed,
        examples=examples,
        jobs=jobs,
        command=command_line(context),
        seconds=seconds,
        started=context.meta["started"],
        shard=shard,
        known=excuses.known,
        baseline=excuses.baseline,
        source=source,
        corpus=corpus,
        templates=templates,
        aims=aims,
    )
    plan = None
    if shard[1] > 1:
        plan = CasePlan(
            ops=tuple(sorted(set(ops))),
            datatypes=tuple(sorted(set(datatypes))),
            examples=examples,
            seconds=seconds,
            threads=backend.threads,
            source=source,
            models=tuple(map(digest_of, models)),
            dims=tuple(sorted((name, tuple(sizes)) for name, sizes in parse_dims(dims).items())),
            has_corpus=bool(corpus),
            aims=aims,
            known=digest_of(known) if known else None,
            baseline=digest_of(results_file(baseline)) if baseline else None,
        )

    saved: list[Form] = []

    def save(form: Form) -> None:
        saved.append(form)
        with contextlib.suppress(FileError):  # The run goes on, and its end prints what could not be written.
            reporting.write_forms([form], out)

    with tempfile.TemporaryDirectory() as cache, progress_bar("cases") as show:
        set_hypothesis_home_dir(cache)
        results = run_on_each(backends, settings, on_form=save, on_progress=show)
    for one in results.runs:
        one.lacking_isas, one.plan, one.named = lacking_isas(backends), plan, sorted({*ops, *datatypes})
    if corpus and not results.coverage and not results.incomplete:
        click.echo(f"Nothing was added to {corpus}: that takes an XNNPACK built with -fsanitize-coverage.", err=True)
    results = without_names(results) if models else results
    results.fail_on, comparison = fail_on, None
    try:
        with stops_put_off():  # What was found is saved first, whatever becomes of the timings.
            with contextlib.suppress(FileError):  # Publishing meets it again, and reports it.
                reporting.write_results(results, out)
            excuses.write_known(results)
        if shard[0] == 1 and not results.incomplete and not seconds and not backend.against:
            _add_timings(results, backends)
    finally:
        try:
            comparison = excuses.compare(results)
        finally:
            reporting.publish(results, out, click.echo, comparison)
        reporting.remove_superseded(saved, results, out)
        excuses.say_what_was_written()
    exit_code = (comparison or results).exit_code
    if exit_code == 2:
        partial = results.runs[-1].partial
        if results.never_reached and not partial:
            raise CannotRun(f"no case reached {', '.join(results.never_reached)}")
        untested = f"no valid case of {', '.join(results.never_judged)}" if not results.judged_nothing else "nothing"
        raise CannotRun(f"the run is partial: {partial}" if partial else f"{untested} was judged")
    context.exit(exit_code)


def _add_timings(results: Results, backends: Sequence[Backend]) -> None:
    """Times some of the cells that passed on every backend."""
    from ..bench import quick_timings

    passes = Counter((cell.op, cell.datatype) for cell in results.cells if cell.verdict is Verdict.PASS)
    passing = [cell for cell, count in passes.items() if count == len(backends)]
    with remarks() as remark:
        results.timings = quick_timings(backends[0], passing, remark, backends[1:])


def _templates(
    models: Sequence[Path], dims: dict[str, list[int]], backend: Backend, cells: "Collection[CellKey]"
) -> "dict[CellKey | str, list[Template]]":
    """Cuts the models into templates. A lone node belongs to its cell, and a group of nodes to the graphs."""
    from ..diagnosis.excerpts import cell_of, is_quantizer
    from ..diagnosis.kinds import Kinds
    from ..diagnosis.workloads import distinct_excerpts
    from ..isolation.starting import start_worker
    from ..scheduling.tasks import GRAPHS
    from ..scheduling.templates import Template

    templates: dict[CellKey | str, list[Template]] = defaultdict(list)
    with start_worker(backend) as worker:
        for case in (case for path in models for case in distinct_excerpts(path, dims, Kinds(worker).has)):
            own = [cell_of(node) for node in case.subgraph.nodes if not is_quantizer(node)]
            if all(cell in cells for cell in own):
                templates[GRAPHS if own[1:] else own[0]].append(Template.of(case))
    if not templates:
        raise CannotRun("the model has no node of these operators and datatypes")
    return dict(templates)
