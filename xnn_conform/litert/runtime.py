"""Runtimes that get a case as a TFLite file."""

import tempfile
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import NoReturn

from ..core import Array, Refusal, Shape, Status
from ..graph import CacheKind, Case, Subgraph
from ..runtime import XNNPACK, Exemption, FaultKind, Incident, Runtime, Session
from .callers import Compiled, Interpreted
from .lowering import model_of, resized
from .names import DELEGATE_FLAGS
from .writing import file_of

#: Among a case's entry points, this leaves it to LiteRT's own kernels. Only the harness asks for that.
WITHOUT_DELEGATE = "without the delegate"
#: Signed and unsigned 8-bit operators, and fully connected layers whose weights are not constant.
DEFAULT_FLAGS = 0x1 | 0x2 | 0x8


def _lacks(what: str) -> NoReturn:
    raise Refusal(Status.unsupported_parameter, what)


@contextmanager
def _errors_as(status: Status, start: str) -> Iterator[None]:
    try:
        yield
    except (RuntimeError, ValueError) as error:
        raise Refusal(status, f"{start}: {' '.join(str(error).split())}") from None


@contextmanager
def _only_valid_graphs() -> Iterator[None]:
    """Our refusal of a graph or a shape must not pass for the backend's."""
    try:
        yield
    except Refusal as refusal:
        _lacks(f"only valid graphs are written as files, and {refusal.message}" if refusal.rule else refusal.message)


def _check_with_own_kernels(file: bytes, inputs: Mapping[str, Shape]) -> None:
    """They define what TFLite allows. The delegate takes a node without asking them."""
    with _errors_as(Status.unsupported_parameter, "TFLite does not allow it"):
        Interpreted(file, False, 1).resize(inputs)


def is_refusal_by_own_kernels(incident: Incident | None) -> bool:
    """Some of their checks, such as those of scales that are far apart, end the process and raise no error."""
    return (
        incident is not None and incident.kind is FaultKind.abort and _check_with_own_kernels.__name__ in incident.stack
    )


class TfliteRuntime(Runtime):
    """A backend that runs TFLite files. A subclass loads `self.file`, and implements `on_resize` and `on_run`.

    It gets only the files and the shapes that LiteRT's own kernels accept. So it should refuse with
    `unsupported_parameter` what it lacks, and any other refusal is a fault.
    """

    conformance = replace(
        XNNPACK, changes_ranks=False, exemptions=frozenset(Exemption) - {Exemption.ignores_transpose_a}
    )

    @classmethod
    def backend_identity(cls) -> dict[str, str]:
        return {"format": "tflite"}

    def __init__(
        self, subgraph: Subgraph, *, threads: int = 1, flags: Iterable[str] = (), session: Session | None = None
    ) -> None:
        super().__init__(subgraph, threads=threads, flags=flags)
        self._case = session.case if session else Case(subgraph, [])
        if len(self._case.runtimes) > 1:
            _lacks("a TFLite file is one runtime")
        with _only_valid_graphs():
            self._model = self._resized = model_of(self.subgraph, {}, self._case.entry_points, self.flags)
        if not self._model.outputs:
            _lacks("a TFLite model needs an output")
        #: The bytes of the model. Its tensors and its signature name inputs and outputs as the subgraph does.
        self.file = file_of(self._model)
        _check_with_own_kernels(self.file, {})

    @abstractmethod
    def on_resize(self, inputs: dict[str, Shape]) -> Mapping[str, Shape]:
        """Gives the model's inputs these shapes, and returns those of its outputs."""

    @abstractmethod
    def on_run(self, inputs: dict[str, Array]) -> Mapping[str, Array]:
        """Invokes the model, and returns its outputs."""

    def on_reshape(self, inputs: dict[str, Shape]) -> Mapping[str, Shape]:
        with _only_valid_graphs():
            self._resized = resized(self._model, self.subgraph, inputs)
        if self._resized is not self._model:
            _check_with_own_kernels(self.file, inputs)
        return self.on_resize(inputs)

    def on_setup(self, buffers: dict[str, Array]) -> None:
        self._bound = buffers

    def on_invoke(self) -> None:
        for name, array in self.on_run({name: self._bound[name] for name in self._model.inputs}).items():
            if array.shape != self._bound[name].shape:
                _lacks(f"the shape of {name!r} is known only after an invoke")
            self._bound[name][...] = array


class LitertRuntime(TfliteRuntime):
    """The installed LiteRT. It runs a subgraph only if its XNNPACK delegate takes every node."""

    @classmethod
    def backend_identity(cls) -> dict[str, str]:
        number = version("ai-edge-litert")
        return super().backend_identity() | {"variant": number, "api": "litert", "file": f"ai-edge-litert {number}"}

    def __init__(
        self, subgraph: Subgraph, *, threads: int = 1, flags: Iterable[str] = (), session: Session | None = None
    ) -> None:
        super().__init__(subgraph, threads=threads, flags=flags, session=session)
        self._with_xnnpack, self._cleanup = WITHOUT_DELEGATE not in self._case.entry_points, ExitStack()
        with self._errors("loads"):
            self._caller: Interpreted | Compiled = Interpreted(self.file, self._with_xnnpack, threads)
        if self._with_xnnpack:
            _check_delegation(self._caller)
            if settings := compiled_settings(self.flags, self._case.weights_cache):
                self._caller = self._compiled(*settings)

    def on_resize(self, inputs: dict[str, Shape]) -> Mapping[str, Shape]:
        if isinstance(self._caller, Compiled) and self._resized.has_empty_tensor:
            _lacks("CompiledModel has no empty tensors")
        with self._errors("resizes"):
            shapes = self._caller.resize(inputs)
        if self._with_xnnpack and isinstance(self._caller, Interpreted):
            # A new process is likely to find zeros in an output that is never written. So a case must not expect them.
            for name, index in self._caller.outputs.items():
                if all(shapes[name]):
                    self._caller.litert.tensor(index)().fill(0)
        return shapes

    def on_run(self, inputs: dict[str, Array]) -> Mapping[str, Array]:
        with self._errors("accepts"):
            return self._caller.invoke(inputs)

    def on_close(self) -> None:
        del self._caller
        self._cleanup.close()

    def _compiled(self, flags: int, cache_loads: int) -> Compiled:
        cache = ""
        if cache_loads:
            cache = str(Path(self._cleanup.enter_context(tempfile.TemporaryDirectory()), "cache"))
        # A processor may lack what a node needs in fp16.
        lacking = _errors_as(Status.unsupported_hardware, "it does not load in fp16")
        with lacking if "force_fp16_inference" in self.flags else self._errors("loads"):
            for _ in range(max(cache_loads, 1)):
                compiled = Compiled(self.file, self.threads, flags, cache)
        if not self._model.setup and not compiled.litert.is_fully_accelerated():
            _lacks("with these flags, the delegate leaves a node to LiteRT's own kernels")
        return compiled

    def _errors(self, verb: str) -> AbstractContextManager[None]:
        if self._with_xnnpack:
            return _errors_as(Status.invalid_parameter, f"LiteRT {verb} it without the delegate, but with it says")
        return _errors_as(Status.unsupported_parameter, "LiteRT's own kernels say")


def compiled_settings(flags: Iterable[str], cache: CacheKind | None) -> tuple[int, int] | None:
    """Gives the delegate's flags and how often to load with one cache file, unless the defaults will do.

    A cache that is finalized hard stands for a file that an earlier load has filled.
    """
    chosen = sum(DELEGATE_FLAGS.get(flag, 0) for flag in flags)
    loads = 0 if cache is None else 2 if cache is CacheKind.hard else 1
    return (DEFAULT_FLAGS | chosen, loads) if chosen or loads else None


def delegated_ends(caller: Interpreted) -> list[tuple[list[str], list[str]]]:
    """Names the inputs and the outputs of each part that the delegate has taken."""
    wrapper = caller.litert._interpreter  # LiteRT has no public way to ask.

    def names(indices: Iterable[int]) -> list[str]:
        return [wrapper.TensorName(index, 0) for index in indices]

    parts = [node for node in range(wrapper.NumNodes()) if wrapper.NodeName(node) == "DELEGATE"]
    return [(names(wrapper.NodeInputs(part)), names(wrapper.NodeOutputs(part))) for part in parts]


def _check_delegation(caller: Interpreted) -> None:
    """Refuses a model unless one part of it is delegated, which gives all outputs and needs no other node's result."""
    nodes = caller.litert._get_ops_details()  # LiteRT has no public way to ask. It lists the replaced nodes too.
    parts = [node for node in nodes if node["op_name"] == "DELEGATE"]
    computed = {index for node in nodes for index in node["outputs"]}
    outputs = {output["index"] for output in caller.litert.get_output_details()}
    if len(parts) != 1 or set(parts[0]["outputs"]) != outputs or not computed.isdisjoint(parts[0]["inputs"]):
        _lacks("the delegate leaves a node to LiteRT's own kernels")
