"""The lifecycle that every runtime shares: create, reshape, setup, invoke."""

import copy
import math
import operator
import threading
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from enum import StrEnum, auto
from typing import Any, ClassVar, NoReturn, Self

import numpy as np
from numpy.typing import ArrayLike

from ..core import Array, Refusal, Role, Shape, Status, Value, refuse, require
from ..core.datatypes import as_array
from ..core.names import unknown_name
from ..core.values import as_shape
from ..graph import RUNTIME_FLAGS, Subgraph
from .buffers import check_buffers, check_definition, pin
from .profiles import BUILT_IN, XNNPACK, Profile

MAX_THREADS = 1024


class State(StrEnum):
    created = auto()
    reshaped = auto()
    ready = auto()
    closed = auto()


_READY = State.ready  # Looking up an enum's member is a noticeable part of a small invoke.
_PLANNED_ROLES = (Role.internal, Role.output)


class Runtime(ABC):
    """A subgraph made executable.

    This class keeps the order of calls, checks the caller's buffers and serializes threads. A backend
    builds in `__init__`, implements the `on_*` methods, and raises `Refusal` to decline.
    """

    #: How many bytes the backend may read past the end of a buffer.
    read_slack: ClassVar[int] = 0
    #: The accuracy and the rules that the judge holds the backend to.
    conformance: ClassVar[Profile] = XNNPACK

    def __init_subclass__(cls, **options: object) -> None:
        super().__init_subclass__(**options)
        # A plug-in may build on a built-in runtime without making its promises.
        if cls.conformance is BUILT_IN and "conformance" not in vars(cls):
            cls.conformance = Runtime.conformance

    @classmethod
    def _profile_with(cls, settings: Mapping[str, Any]) -> Profile:
        """For a class whose settings choose what is really run."""
        return cls.conformance

    @classmethod
    def backend_identity(cls) -> dict[str, str]:
        """What the harness and its reports need to know of the backend, beyond its name."""
        return {}

    def __init__(self, subgraph: Subgraph, *, threads: int = 1, flags: Iterable[str] = ()) -> None:
        if not isinstance(subgraph, Subgraph):
            raise TypeError(f"a runtime is made from a Subgraph, not from a {type(subgraph).__name__}")
        self.subgraph = copy.copy(subgraph)  # The caller may go on editing theirs.
        for value in self.subgraph.values.values():
            check_definition(value)
        self._threads = operator.index(threads)
        self.flags = frozenset([flags] if isinstance(flags, str) else flags)
        require(1 <= threads <= MAX_THREADS, f"threads must be from 1 to {MAX_THREADS}, not {threads}")
        for flag in self.flags.difference(RUNTIME_FLAGS):
            raise Refusal(Status.invalid_parameter, unknown_name("runtime flag", flag, RUNTIME_FLAGS))
        #: Whether the last reshape outgrew the memory planned until then.
        self.reallocated = False
        self._state = State.created
        self._lock = threading.RLock()
        self._inputs = {value.name: value for value in self.subgraph.inputs}
        self._outputs = {value.name: value for value in self.subgraph.outputs}
        self._externals = self._inputs | self._outputs
        self._shapes = {name: value.shape or () for name, value in self._externals.items()}
        self._largest: dict[str, int] = {}
        self._buffers: dict[str, Array] = {}
        self._pins: list[object] = []

    @abstractmethod
    def on_reshape(self, inputs: dict[str, Shape]) -> Mapping[str, Shape]:
        """Plans for these input shapes. Gives the shape of each output, and of any internal values it knows."""

    @abstractmethod
    def on_setup(self, buffers: dict[str, Array]) -> None:
        """Binds every input and output. The arrays are checked, dense, and kept alive by this class."""

    @abstractmethod
    def on_invoke(self) -> None:
        """Computes the outputs from what the inputs hold now."""

    def on_profile(self) -> list[tuple[str, float]]:
        """The name and microseconds of each operator in the last invoke."""
        raise Refusal(Status.unsupported_parameter, f"{type(self).__name__} does not profile")

    def on_close(self) -> None:  # noqa: B027 - most backends hold nothing that needs it
        """Frees what the backend holds. Called at most once."""

    @property
    def threads(self) -> int:
        return self._threads

    @property
    def state(self) -> State:
        return self._state

    def shape(self, name: str) -> Shape:
        """An input's or output's shape after the last reshape; before that, as declared."""
        self._find(name, self._externals, "input or output")
        return self._shapes[name]

    def reshape(self, shapes: Mapping[str, Iterable[int]] | None = None) -> dict[str, Shape]:
        """Plans for new input shapes and returns the outputs'. An input left out keeps its shape.

        Setup is needed afterwards. A refusal leaves the runtime as if the call had not been made, except
        that it must be reshaped before it runs again.
        """
        if shapes is not None and type(shapes) is not dict:
            _check_named(shapes, "reshape", "shape", self._inputs)
        with self._lock:
            self._require_state("reshape", State.created, State.reshaped, State.ready)
            self._state, self.reallocated = State.created, False
            inputs = {name: self._shapes[name] for name in self._inputs}
            for name, dimensions in (shapes or {}).items():
                self._find(name, self._inputs, "input")
                inputs[name] = shape = as_shape(name, dimensions)
                if shape and min(shape) < 0:
                    refuse(f"{name!r} cannot have the shape {list(shape)}")
            planned = self.on_reshape(dict(inputs))
            outputs = {name: inputs[name] if name in inputs else tuple(planned[name]) for name in self._outputs}
            self._note_growth(planned)
            self._shapes = inputs | outputs
            self._state = State.reshaped
            return outputs

    def setup(self, buffers: Mapping[str, Array]) -> None:
        """Binds the caller's arrays to all inputs and outputs, without copying them."""
        if type(buffers) is not dict:
            _check_named(buffers, "setup", "array", self._externals)
        with self._lock:
            self._require_state("setup", State.reshaped, State.ready)
            self._state = State.reshaped
            for name in buffers:
                self._find(name, self._externals, "input or output")
            checked = check_buffers(self._externals, self._shapes, buffers)
            self.on_setup(checked)
            self._buffers, self._pins = checked, list(map(pin, checked.values()))
            self._state = State.ready

    def invoke(self) -> None:
        """Runs the graph on what the bound buffers hold now."""
        with self._lock:
            if self._state is not _READY:
                self._require_state("invoke", State.ready)
            self.on_invoke()

    def run(self, inputs: Mapping[str, ArrayLike]) -> dict[str, Array]:
        """Reshapes if it must, sets up, invokes, and returns new output arrays."""
        if type(inputs) is not dict:
            _check_named(inputs, "run", "array", self._inputs)
        if not self._outputs and not any(value.is_state for value in self.subgraph.values.values()):
            raise Refusal(Status.invalid_parameter, "the subgraph has no output: name one with output(name, value)")
        with self._lock:
            arrays = {name: self._as_input(name, given) for name, given in inputs.items()}
            for name in self._inputs:
                if name not in arrays:
                    refuse(f"no array was given for the input {name!r}")
            planned = self._state in (State.reshaped, State.ready)
            if planned and all(array.shape == self._shapes[name] for name, array in arrays.items()):
                self.reallocated = False
            else:
                self.reshape({name: array.shape for name, array in arrays.items()})
            outputs = {
                name: np.empty(self._shapes[name], value.datatype.storage) for name, value in self._outputs.items()
            }
            for name in outputs.keys() & arrays.keys():  # The caller's array stays as it is.
                outputs[name] = arrays[name].copy()
            self.setup(arrays | outputs)
            self.invoke()
            return outputs

    def profile(self) -> list[tuple[str, float]]:
        """The name and microseconds of each operator left after rewriting, in the last invoke."""
        with self._lock:
            require(
                "basic_profiling" in self.flags,
                "profiling needs the runtime flag basic_profiling",
                status=Status.invalid_state,
            )
            self._require_state("profile", State.ready)
            return self.on_profile()

    def close(self) -> None:
        """Frees the runtime now, instead of when it is collected."""
        with self._lock:
            if self._state is not State.closed:
                self._state = State.closed
                self.on_close()
                self._buffers, self._pins = {}, []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __reduce__(self) -> NoReturn:
        # A copy would share native memory, which either of the two could free.
        raise TypeError("a runtime cannot be copied or pickled; make another from its subgraph")

    def _require_state(self, call: str, *states: State) -> None:
        if self._state not in states:
            message = f"{call} needs a runtime that is {' or '.join(states)}, but this one is {self._state}"
            raise Refusal(Status.invalid_state, message)

    def _find(self, name: str, values: dict[str, Value], kind: str) -> Value:
        if name not in values:
            raise Refusal(Status.invalid_parameter, unknown_name(kind, name, values))
        return values[name]

    def _as_input(self, name: str, given: ArrayLike) -> Array:
        value = self._find(name, self._inputs, "input")
        if isinstance(given, np.ndarray | np.generic):  # Never cast: setup refuses another dtype.
            array = np.asarray(given, order="C")
            return array if array.flags.aligned else array.copy()
        return as_array(given, value.datatype)

    def _note_growth(self, shapes: Mapping[str, Shape]) -> None:
        for name, shape in shapes.items():
            size = math.prod(shape)
            if size > self._largest.get(name, 0) and self.subgraph.values[name].role in _PLANNED_ROLES:
                self._largest[name] = size
                self.reallocated = True


def _check_named(given: object, call: str, entry: str, names: Iterable[str]) -> None:
    if not hasattr(given, "items"):
        wanted = ", ".join(f"{name!r}: {entry}" for name in names)
        raise TypeError(f"{call} takes a dict such as {{{wanted}}}, not {type(given).__name__}")
