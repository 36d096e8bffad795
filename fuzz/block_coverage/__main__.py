"""The share of XNNPACK's graph and operator code that a run reached, and why it did not reach the rest."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import click

from xnn_conform.results.coverage import Coverage

from ..support.saved_coverage import load_coverage
from .proofs import STAGES, Block, Program

#: One of XNNPACK's dependencies has a cache.c too.
FILES = re.compile(r"(^|(?<!cpuinfo)/)src/(subgraph|operator|(runtime|memory-planner|tensor|cache|indirection)\.c$)")
_REFUSAL = re.compile(
    r"return (status|xnn_status_(invalid|unsupported|out_of))|goto error|_IF_ERROR|status = xnn_status_"
)
_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


def counted_blocks(coverage: Coverage) -> Iterator[tuple[Block, bool]]:
    """Each with whether it was reached."""
    bits = int.from_bytes(coverage.reached, "little")
    for file, functions in coverage.blocks.items():
        for function, count in functions.items():
            if FILES.search(file):
                yield from ((Block(file, function, number), bool(bits >> number & 1)) for number in range(count))
            bits >>= count


def kind_of(block: Block, line: int) -> str:
    """For a block that is not shown to be out of reach. It goes by the source's text, and so is approximate."""
    lines = _lines_of(block.file)
    if not (0 < line <= len(lines) and _REFUSAL.search(lines[line - 1])):
        return "other code"
    return "refusals by operators" if "src/operator" in block.file else "refusals by nodes, values and runtimes"


@cache
def _lines_of(file: str) -> list[str]:
    return Path(file).read_text(encoding="utf-8").splitlines() if Path(file).exists() else []


def share_of(reached: dict[Block, bool]) -> str:
    count = sum(reached.values())
    return f"{count:,} of {len(reached):,} basic blocks: {count / len(reached):.1%}"


def explain(reached: dict[Block, bool], program: Program) -> None:
    lines = dict(program.blocks)
    files = {block.file for block in lines}
    reached = {block: is_reached for block, is_reached in reached.items() if block.file in files}
    if reached.keys() != {block for block in lines if FILES.search(block.file)}:
        raise click.UsageError("the bitcode has other blocks than the library of the run")
    proofs, count = program.unreachable(), sum(reached.values())
    click.echo(share_of(reached))
    missed = [block for block in reached if not reached[block]]
    click.echo("Out of reach:")
    reasons = Counter(proofs[block] for block in missed if block in proofs)
    for stage in STAGES:
        click.echo(f"{reasons[stage.reason]:7,}  {stage.reason}")
    left = [block for block in missed if block not in proofs]
    click.echo(f"{count / (count + len(left)):.1%} of the other {count + len(left):,}. Not reached:")
    for kind, number in Counter(kind_of(block, lines[block]) for block in left).most_common():
        click.echo(f"{number:7,}  {kind}")
    click.echo("The functions with the most of those:")
    for function, number in Counter(block.function for block in left).most_common(20):
        click.echo(f"{number:7,}  {function}")
    click.echo("Reached all the same, through undefined behaviour or because an assumption does not hold:")
    for block in (block for block in reached if reached[block] and block in proofs):
        click.echo(f"  {Path(block.file).name}:{lines[block]}, {proofs[block]}")


@click.command()
@click.argument("folder", type=_FOLDER)
@click.option(
    "--bitcode", type=_FOLDER, help="With the library's .bc files, the unreached blocks are sorted by reason."
)
def main(folder: Path, bitcode: Path | None) -> None:
    """Prints the figure for the results in FOLDER."""
    reached = dict(counted_blocks(load_coverage(folder)))
    if not reached:
        raise click.UsageError("the library has no counters in XNNPACK's graph and operator code")
    if bitcode:
        explain(reached, Program(bitcode))
    else:
        click.echo(share_of(reached))


if __name__ == "__main__":
    main()
