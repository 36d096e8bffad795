"""Starting a runner, and getting XNNPACK ready in it."""

from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial

from ...backends import X86_ISAS, Backend
from ...xnnpack.api import CALLER_SIGNATURES, LOOKED_UP
from ...xnnpack.library import cannot_load, check_functions, check_initialized, check_symbol_table, default_library
from ..errors import WorkerError
from ..machine import usable_cores
from ..process import split_command
from . import isa
from .building import host_runner
from .client import Client, Module

#: What a runner on another machine is asked for, if it is told no library.
_USUAL_NAME = "libXNNPACK.so"


def runner_command(backend: Backend) -> list[str]:
    runner = split_command("runner", backend.runner) or [str(host_runner())]
    return [*split_command("launcher", backend.launcher), *runner]


def each_isa(backend: Backend) -> list[Backend]:
    """The backend; or for XNNPACK with the isa "all", one for each set that its processor can run."""
    if backend.name != "xnnpack" or backend.isa != "all":
        return [backend]
    with closing(Client(runner_command(backend))) as client:
        isa.check_processor(client.processor, X86_ISAS[0])
        return [replace(backend, isa=name) for name in isa.isas_of(client.processor)]


def cores_of(backend: Backend) -> int:
    """Counts the cores that a backend may use. With a `runner`, they are those of its machine."""
    if not backend.runner:
        return usable_cores()
    with closing(Client(runner_command(backend))) as client:
        return client.cores


def start(backend: Backend) -> tuple[Client, dict[str, int], Module]:
    """A runner whose XNNPACK is initialized, the addresses of its functions, and the module that has them."""
    command = runner_command(backend)
    library = backend.library or (None if backend.runner else default_library())
    with ExitStack() as on_failure:
        client = on_failure.enter_context(closing(Client(command)))
        if backend.isa:
            functions, module = _open_held(client, command, library, backend.isa)
        else:
            functions, module = _open(client, library)
        check_initialized(module.path, client.call(functions["xnn_initialize"]))
        on_failure.pop_all()
    return client, functions, module


def _open(client: Client, library: str | None) -> tuple[dict[str, int], Module]:
    name = library or _USUAL_NAME
    if (library or not client.linked) and (complaint := client.open(name)):
        raise cannot_load(name, complaint)
    if client.opened and not client.look_up(["xnn_initialize"]):
        check_symbol_table(name, client.symbols(client.opened), partial(client.image, client.opened))
        client.uses_symbol_table = True
    functions = client.look_up([*LOOKED_UP, *CALLER_SIGNATURES])
    check_functions(name, functions, is_hidden=client.uses_symbol_table)
    module = client.module_at(functions["xnn_initialize"])
    if module is None:
        raise WorkerError(f"the runner cannot tell which file {name} is")
    return functions, module


def _open_held(client: Client, command: Sequence[str], library: str | None, name: str) -> tuple[dict[str, int], Module]:
    isa.check_processor(client.processor, name)
    if provider := None if client.linked else _cpuinfo_library(command, library):
        # It is set up first, since some builds of XNNPACK initialize themselves on loading.
        if complaint := client.open(provider):
            raise cannot_load(provider, complaint)
        cpuinfo = client.look_up(isa.NAMES)
        isa.hold(client, cpuinfo, name, xnnpack_is_loaded=bool(client.look_up(["xnn_initialize"])))
        functions, module = _open(client, library)
        if client.look_up(isa.NAMES) != cpuinfo:
            isa.cannot_hold(name, "it loaded a second copy of cpuinfo")
        return functions, module
    functions, module = _open(client, library)
    own = client.symbols(module).addresses(isa.NAMES, module.base)
    isa.hold(client, client.look_up(isa.NAMES) if client.linked else own, name, xnnpack_is_loaded=True)
    return functions, module


def _cpuinfo_library(command: Sequence[str], library: str | None) -> str | None:
    """The other library from which XNNPACK takes cpuinfo, if any. Finding out takes loading it, in a spare runner."""
    with closing(Client(command)) as spare:
        _, module = _open(spare, library)
        if "cpuinfo_isa" not in spare.symbols(module).imported:
            return None
        provider = spare.module_at(spare.look_up(["cpuinfo_isa"]).get("cpuinfo_isa", 0))
        return provider.path if provider else None
