"""`xnn-conform runner`."""

from pathlib import Path

import click

from ..core.file_kinds import FileKind
from ..core.files import check_kind
from ..destinations import check_replaceable
from ..isolation.runner.building import SOURCE, build_runner, zig_compiler
from ..xnnpack.c_sources import joined_file


@click.command()
@click.option(
    "--target",
    help="Build for this processor and system, such as aarch64-linux-gnu or arm-linux-gnueabihf, with the compiler "
    "that `pip install ziglang` brings.",
)
@click.option("--cc", "compiler", metavar="COMPILER", help="The C compiler, with any options.  [default: cc]")
@click.option(
    "--link",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False),
    metavar="ARCHIVE",
    help="Link this static library into the runner. Give it for libXNNPACK.a, and for each archive that it needs.",
)
@click.option("--source", is_flag=True, help="Write the runner's C source instead of building it.")
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), required=True, help="The file to write.")
def runner(target: str | None, compiler: str | None, link: tuple[str, ...], source: bool, out: Path) -> None:
    """Builds the program that runs XNNPACK on another machine.

    The runner is a small C program that needs no Python. Copy it to the device, and give the command that starts it
    to the --runner option of run, replay, model or bench.
    """
    if source and (target or compiler or link):
        raise click.UsageError("--source builds nothing, so it takes no --target, --cc or --link")
    if target and compiler:
        raise click.UsageError("--target chooses the compiler, so it takes no --cc")
    for archive in link:
        check_kind(Path(archive), FileKind.static_library, FileKind.shared_library, FileKind.object_file)
    check_replaceable(out, lambda content: b"xnn-conform runner: " in content, link)  # As its errors begin.
    out.parent.mkdir(parents=True, exist_ok=True)
    if source:
        out.write_text(joined_file(SOURCE), encoding="utf-8")
    else:
        build_runner(zig_compiler(target) if target else compiler or "cc", out, link)
    click.echo(f"Wrote {out}.")
