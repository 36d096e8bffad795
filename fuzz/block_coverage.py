"""The share of XNNPACK's graph and operator code that a run reached, and what kinds of code the rest is."""

import re
import subprocess
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import click

from xnn_conform.backends import Backend
from xnn_conform.isolation.runner.connection import Request
from xnn_conform.isolation.runner.worker import RunnerWorker
from xnn_conform.results import load_results
from xnn_conform.results.coverage import Coverage

FILES = re.compile(r"(^|/)src/(subgraph|operator|(runtime|memory-planner|tensor|cache|indirection)\.c$)")

#: What no case can reach on x86, by the name of a block's function.
BY_FUNCTION = {
    "packed layouts of Arm's KleidiAI": re.compile(
        r"_(pf32|pf16|pqs8|qp8|qpint8|x(8|16|32)_pack_lh)(_|$)|pack_lh|qp8gemm"
    ),
    "names for logs": re.compile(r"_to_string|^xnn_subgraph_log|^print_node_type"),
}
#: And by the statement at a block's first line.
BY_STATEMENT = {
    "failed assertions": re.compile(r"^\s*(assert\(|XNN_UNREACHABLE)"),
    "failed allocations": re.compile(r"failed to allocate|xnn_status_out_of_memory"),
    "calls before xnn_initialize": re.compile(r"not initialized|xnn_status_uninitialized|xnnpack_initialized"),
    "hardware without a kernel": re.compile(r"unsupported[ _]hardware"),
}
UNCALLED = "operator API that the library never calls"
#: These are not shown to be out of reach, although a node's own checks come before many of an operator's.
OPERATOR_REFUSALS, GRAPH_REFUSALS, OTHER = "refusals by operators", "refusals by the subgraph API", "other code"


class Block(NamedTuple):
    file: str
    function: str
    #: The lines from its own to the end of the statement there.
    statement: str


def figure(coverage: Coverage) -> tuple[int, int]:
    files = [one for one in coverage.by_file() if FILES.search(one.file)]
    return sum(one.reached for one in files), sum(one.blocks for one in files)


def unreached_blocks(coverage: Coverage, library: str, source: Path) -> Iterator[Block]:
    with RunnerWorker(Backend("xnnpack", library)) as worker:
        points, addresses = worker.coverage_points, memoryview(worker.client.connection.ask(Request.POINTS)).cast("Q")
        module = worker.client.module_at(addresses[0])
    assert module
    bits = f"{int.from_bytes(coverage.reached, 'little'):0{len(points)}b}"[::-1]
    in_order = sorted(range(len(points)), key=lambda number: (points[number].file, points[number].function))
    missed = [one for one, bit in zip(in_order, bits, strict=True) if bit == "0" and FILES.search(points[one].file)]
    questions = "".join(f"{addresses[number] - module.base:#x}\n" for number in missed)
    places = subprocess.run(["llvm-addr2line", "-e", library], input=questions, capture_output=True, text=True).stdout
    texts: dict[str, list[str]] = {}
    for number, place in zip(missed, places.splitlines(), strict=True):
        found, statement = re.search(r"(src/[^:]+):([1-9]\d*)", place), ""
        if found and (source / found[1]).exists():
            if found[1] not in texts:
                texts[found[1]] = (source / found[1]).read_text(encoding="utf-8").splitlines()
            statement = "\n".join(texts[found[1]][int(found[2]) - 1 :][:12]).partition(";")[0]
        yield Block(points[number].file, points[number].function, statement)


def uncalled_functions(source: Path) -> set[str]:
    """The functions of the operator API whose names occur only once in the library's source: where they are defined."""
    header = (source / "include/xnnpack.h").read_text(encoding="utf-8")
    declared = set(re.findall(r"\bxnn_\w+(?=\()", header[header.index("typedef struct xnn_operator*") :]))
    files = (path for pattern in ("*", "subgraph/**/*", "operators/*") for path in source.glob(f"src/{pattern}.c*"))
    uses = Counter(name for path in files for name in re.findall(r"\bxnn_\w+", path.read_text(encoding="utf-8")))
    return {name for name in declared if uses[name] == 1}


def kind_of(block: Block, uncalled: set[str]) -> str:
    if block.function in uncalled:
        return UNCALLED
    for patterns, text in ((BY_FUNCTION, block.function), (BY_STATEMENT, block.statement)):
        if kind := next((kind for kind, pattern in patterns.items() if pattern.search(text)), None):
            return kind
    if re.search(r"xnn_log_error|return xnn_status_(invalid|unsupported)", block.statement):
        return OPERATOR_REFUSALS if "src/operator" in block.file else GRAPH_REFUSALS
    return OTHER


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--library", help="The library of the run. With --source, the unreached blocks are sorted into kinds.")
@click.option("--source", type=click.Path(exists=True, file_okay=False, path_type=Path), help="XNNPACK's source.")
def main(folder: Path, library: str | None, source: Path | None) -> None:
    """Prints the figure for the results in FOLDER."""
    coverages = list(load_results(folder / "results.json").coverage.values())
    if len(coverages) != 1:
        raise click.UsageError("the results must be those of one library that was built with -fsanitize-coverage")
    reached, blocks = figure(coverages[0])
    click.echo(f"{reached:,} of {blocks:,} basic blocks: {reached / blocks:.1%}")
    if library and source:
        uncalled = uncalled_functions(source)
        kinds = [(kind_of(block, uncalled), block) for block in unreached_blocks(coverages[0], library, source)]
        counts = Counter(kind for kind, _ in kinds)
        for kind, count in counts.most_common():
            click.echo(f"{count:7,}  {kind}")
        within = reached + counts[OPERATOR_REFUSALS] + counts[GRAPH_REFUSALS] + counts[OTHER]
        click.echo(f"{reached / within:.1%} of the {within:,} blocks that are not shown to be out of reach")
        click.echo("The functions with the most blocks of other code:")
        for function, count in Counter(block.function for kind, block in kinds if kind == OTHER).most_common(40):
            click.echo(f"{count:7,}  {function}")


if __name__ == "__main__":
    main()
