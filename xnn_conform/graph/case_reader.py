"""Reading case files."""

import json
import math
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from msgspec import Meta, Struct

from ..core import Array, Node, Refusal, Role, Shape, Status, Value
from ..core.datatypes import as_array
from ..core.file_kinds import FileKind
from ..core.files import FileError, check_format, conform, read_json
from ..core.limits import NODES, TENSOR_BYTES, check_tensor_size, extent_bytes
from ..core.names import check_names, unknown_name
from ..ops import make_node
from .case import RUNTIME_FLAGS, CacheKind, Case, CaseRuntime, FirstCall, Step
from .entry_points import ENTRY_POINTS
from .subgraph import Quantization, Subgraph

FORMAT = "xnn-conform/case"
VERSION = 2

_Number = float | Literal["nan", "inf", "-inf"]
# Ranks above 6 are for a runtime to refuse; NumPy itself stops at 64.
_Shape = Annotated[tuple[Annotated[int, Meta(ge=0)], ...], Meta(max_length=32)]


class _CaseFileEntry(Struct, forbid_unknown_fields=True):
    pass


class _ValueEntry(_CaseFileEntry):
    datatype: str
    role: Role = Role.internal
    shape: _Shape | None = None
    data: list[_Number] | None = None
    scale: _Number | list[_Number] | None = None
    zero_point: int | list[_Number] = 0
    channel_dim: int = 0
    block_size: int = 0
    num_nonbatch_dims: int = 1
    scale_datatype: str = "bf16"
    pack_to_fp16: bool = False


class _NodeEntry(_CaseFileEntry):
    op: str
    inputs: list[str | None]
    outputs: list[str]
    params: dict[str, int | _Number | list[int] | None] = {}
    flags: tuple[str, ...] = ()


class _TensorEntry(_CaseFileEntry):
    shape: _Shape
    data: list[_Number] | None = None


class _StepEntry(_CaseFileEntry):
    inputs: dict[str, Any]
    outputs: dict[str, Any] | None = None
    status: Status | None = None
    first_call: FirstCall = FirstCall.reshape
    runtime: Annotated[int, Meta(ge=0)] = 0


class _RuntimeEntry(_CaseFileEntry):
    results: tuple[str, ...] = ()
    made_late: bool = False
    deleted_early: bool = False


class _CaseEntry(_CaseFileEntry):
    format: str
    version: int
    # Entries are checked one by one, so that an error can give the entry's name.
    values: dict[str, Any]
    nodes: list[Any]
    steps: list[Any]
    note: str = ""
    flags: tuple[str, ...] = ()
    threads: Annotated[int, Meta(ge=1, le=1024)] = 1
    status: Status | None = None
    least_aligned: bool = False
    earlier: list[Any] = []
    attempts: Annotated[int, Meta(ge=1, le=100_000)] = 1
    shows: dict[str, Any] | None = None
    runtimes: Annotated[tuple[Any, ...], Meta(min_length=1, max_length=64)] = ({},)
    weights_cache: CacheKind | None = None
    shared_workspace: bool = False
    shared_subgraph: bool = False
    reshapes_first: bool = False
    entry_points: tuple[str, ...] = ()


def load_case(path: os.PathLike[str] | str) -> Case:
    """Reads a case file. A malformed file raises FileError; an invalid graph is a case like any other."""
    document = read_json(Path(path), FileKind.case, FORMAT, VERSION)
    try:
        return case_from(document)
    except ValueError as error:
        raise FileError(path, str(error)) from error


def parse_case(text: str) -> Case:
    """The case in the text of a case file, such as a finding holds. Raises ValueError."""
    try:
        return case_from(json.loads(text))
    except RecursionError as error:
        raise ValueError("the JSON is nested too deeply") from error


def case_from(document: object) -> Case:
    """The case in parsed JSON. Raises ValueError."""
    return _Reader().case(conform(document, _CaseEntry))


@contextmanager
def _at(place: str) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        raise ValueError(f"{place}: {refusal.message}") from refusal
    except (ValueError, TypeError) as error:
        raise ValueError(f"{place}: {error}") from error


def _refusal(status: Status | None) -> Status | None:
    return None if status is Status.success else status


class _Reader:
    def __init__(self) -> None:
        self.subgraph = Subgraph()
        self.random = np.random.default_rng(0)
        self.invented_bytes = 0

    def case(self, entry: _CaseEntry) -> Case:
        earlier = []
        for index, document in enumerate(entry.earlier):
            with _at(f"earlier[{index}]"):
                earlier.append(self.earlier_case(document))
        self.subgraph = Subgraph()
        with _at("flags"):
            check_names("runtime flag", entry.flags, sorted(RUNTIME_FLAGS))
        with _at("entry_points"):
            check_names("entry point", entry.entry_points, sorted(ENTRY_POINTS))
        with _at("nodes"):
            NODES.check(len(entry.nodes), "the subgraph")
        for name, value in entry.values.items():
            with _at(f"values[{name!r}]"):
                self.value(name, conform(value, _ValueEntry))
        for index, node in enumerate(entry.nodes):
            with _at(f"nodes[{index}]"):
                self.subgraph.nodes.append(self.node(conform(node, _NodeEntry)))
        runtimes = []
        for index, runtime in enumerate(entry.runtimes):
            with _at(f"runtimes[{index}]"):
                runtimes.append(self.runtime(conform(runtime, _RuntimeEntry)))
        steps = []
        for index, step in enumerate(entry.steps):
            with _at(f"steps[{index}]"):
                steps.append(self.step(conform(step, _StepEntry), runtimes))
        return Case(
            self.subgraph,
            steps,
            flags=frozenset(entry.flags),
            threads=entry.threads,
            note=entry.note,
            status=_refusal(entry.status),
            least_aligned=entry.least_aligned,
            earlier=tuple(earlier),
            attempts=entry.attempts,
            shows=entry.shows,
            runtimes=tuple(runtimes),
            weights_cache=entry.weights_cache,
            shared_workspace=entry.shared_workspace,
            shared_subgraph=entry.shared_subgraph,
            reshapes_first=entry.reshapes_first,
            entry_points=frozenset(entry.entry_points),
        )

    def earlier_case(self, document: object) -> Case:
        check_format(document, FORMAT, VERSION)
        entry = conform(document, _CaseEntry)
        if entry.earlier:
            raise ValueError("an earlier case cannot have earlier cases of its own")
        return self.case(entry)

    def value(self, name: str, entry: _ValueEntry) -> None:
        if entry.shape is None and entry.role not in (Role.internal, Role.output):
            raise ValueError(f"a value with the role {entry.role} needs a shape")
        if entry.data is not None and entry.role is not Role.static:
            raise ValueError(f"only a static value has data, but the role is {entry.role}")
        quantization = Quantization(
            scale=None if entry.scale is None else np.array(entry.scale, np.float64),
            zero_point=entry.zero_point
            if isinstance(entry.zero_point, int)
            else np.array(entry.zero_point, np.float64),
            channel_dim=entry.channel_dim,
            block_size=entry.block_size,
            num_nonbatch_dims=entry.num_nonbatch_dims,
            scale_datatype=entry.scale_datatype,
        )
        value = self.subgraph.internal(entry.datatype, entry.shape, name=name, **quantization)
        value.role, value.pack_to_fp16 = entry.role, entry.pack_to_fp16
        check_tensor_size(name, entry.shape or (), value.datatype)
        if value.is_static:
            value.data = self.tensor(value, entry.shape or (), entry.data)
            value.data.flags.writeable = False

    def node(self, entry: _NodeEntry) -> Node:
        names = entry.inputs[:2] if entry.inputs[2:] == [None] else entry.inputs  # An absent bias.
        return make_node(entry.op, map(self.find, names), map(self.find, entry.outputs), entry.params, entry.flags)

    def find(self, name: str | None) -> Value:
        if name is None:
            raise ValueError("only a bias may be null")
        if name not in self.subgraph.values:
            raise ValueError(unknown_name("value", name, self.subgraph.values))
        return self.subgraph.values[name]

    def runtime(self, entry: _RuntimeEntry) -> CaseRuntime:
        written = {value.name for node in self.subgraph.nodes for value in node.outputs}
        check_names("result", entry.results, sorted(written))
        return CaseRuntime(frozenset(entry.results), entry.made_late, entry.deleted_early)

    def step(self, entry: _StepEntry, runtimes: list[CaseRuntime]) -> Step:
        if entry.runtime >= len(runtimes):
            raise ValueError(f"there is no runtime {entry.runtime}: the last is {len(runtimes) - 1}")
        # Some releases left an array behind when shrinking turned an input-output value into an output.
        stale = {value.name for value in self.subgraph.outputs if not value.is_input}
        given = {name: tensor for name, tensor in entry.inputs.items() if name not in stale}
        inputs = self.tensors(given, Role.input, self.subgraph)
        step = Step(inputs, status=_refusal(entry.status), first_call=entry.first_call, runtime=entry.runtime)
        if entry.outputs is not None:
            if step.status:
                raise ValueError("a step records outputs or a status, not both")
            part = Case(self.subgraph, [], runtimes=tuple(runtimes)).part(entry.runtime)
            step.outputs = self.tensors(entry.outputs, Role.output, part)
        return step

    def tensors(self, entries: dict[str, Any], role: Role, subgraph: Subgraph) -> dict[str, Array]:
        values = {name: value for name, value in subgraph.values.items() if value.role in (role, Role.input_output)}
        arrays = {}
        for name, given in entries.items():
            if name not in values:
                raise ValueError(unknown_name(role, name, values))
            with _at(f"{role}s[{name!r}]"):
                entry = conform(given, _TensorEntry)
                if entry.data is None and role is Role.output:
                    raise ValueError("a recorded output needs data")
                arrays[name] = self.tensor(values[name], entry.shape, entry.data)
        if missing := [name for name in values if name not in arrays]:
            raise ValueError(f"{role}s lacks {missing[0]!r}")
        return arrays

    def tensor(self, value: Value, shape: Shape, data: list[_Number] | None) -> Array:
        check_tensor_size(value.name, shape, value.datatype)
        if data is None:
            return self.invent(value, shape)
        if len(data) != math.prod(shape):
            raise ValueError(f"data has {len(data)} elements, but the shape {list(shape)} has {math.prod(shape)}")
        return as_array(np.array(data, np.float64), value.datatype).reshape(shape)

    def invent(self, value: Value, shape: Shape) -> Array:
        """Seeded elements for a workload, small enough that a deep model stays finite."""
        datatype = value.datatype
        # A few bytes of file can ask for any number of tensors, so it is their total that is limited.
        self.invented_bytes += extent_bytes(shape, datatype)
        TENSOR_BYTES.check(self.invented_bytes, "the data left for the reader to fill in")
        if not datatype.is_float:
            least, greatest = (-1000, 1000) if datatype.storage == np.int32 else datatype.code_range
            return self.random.integers(least, greatest, shape, datatype.storage, endpoint=True)
        numbers = np.asarray(self.random.random(shape, np.float32))
        numbers -= 0.5
        fan_in = math.prod(shape[1:]) if value.is_static else 1
        numbers *= 4 / math.sqrt(fan_in or 1)
        return numbers.astype(datatype.storage, copy=False)
