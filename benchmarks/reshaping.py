"""The workloads with changing shapes, on other models and sizes:  python -m benchmarks.reshaping --library FILE"""

from collections.abc import Iterator

import click
from tabulate import tabulate

from xnn_conform.backends import Backend
from xnn_conform.bench import BenchSession, Workload
from xnn_conform.bench.reshaping import decoding, images, prompts
from xnn_conform.bench.transformer import Transformer

#: Layers, heads, a head's channels and the hidden channels; the tokens; and the sides of the images.
_SIZES = {
    "small": ((4, 4, 32, 512), range(1, 129), range(64, 160, 3)),
    "ragged": ((5, 6, 48, 800), range(37, 150), range(97, 260, 7)),
    "large": ((6, 8, 64, 2048), range(256, 320), range(256, 448, 8)),
}


def workloads() -> Iterator[Workload]:
    for name, (model, tokens, sides) in _SIZES.items():
        yield decoding(f"{name}.decoder", Transformer(*model), tokens)
        yield decoding(f"{name}.decoder_4_bits", Transformer(*model, four_bits=True), tokens)
        yield prompts(f"{name}.prompt", Transformer(*model), tokens[::3])
        yield images(f"{name}.mobilenet_v2", sides)


@click.command()
@click.option("--library", type=click.Path(exists=True), required=True)
@click.option("--threads", type=int, multiple=True, default=[1, 2])
def main(library: str, threads: tuple[int, ...]) -> None:
    with BenchSession([Backend("simd"), Backend("xnnpack", library=library)], "", click.echo) as session:
        for workload in workloads():
            session.measure(workload, threads, 1)
    rows = [(one.workload, one.threads, 1e3 * one.invoke, one.ratio) for one in session.results.timings if one.ratio]
    click.echo(tabulate(rows, ["workload", "threads", "simd's step, ms", "XNNPACK's over that"], floatfmt=".2f"))


if __name__ == "__main__":
    main()
