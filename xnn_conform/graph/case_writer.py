"""Writing case files."""

import json
import math
import os
from pathlib import Path
from typing import Any

import numpy as np

from ..core import Array, Datatype, Node, Role, Value, round_floats
from ..core.files import write_text
from ..ops import OPS
from .case import Case, CaseRuntime, FirstCall, Step
from .case_reader import FORMAT, VERSION


def save_case(case: Case, path: os.PathLike[str] | str) -> None:
    """Writes a case file that `load_case` reads back to the same numbers."""
    write_text(Path(path), case_text(case))


def case_text(case: Case, *, with_numbers: bool = True) -> str:
    """The case as JSON with one value, node or step a line, so that it reads well in a bug report.

    Unless `with_numbers`, the elements of tensors are left for the reader to fill in, but for those of int32 ones.
    """
    if any(earlier.earlier for earlier in case.earlier):
        raise ValueError("an earlier case cannot have earlier cases of its own")
    header: dict[str, Any] = {"format": FORMAT, "version": VERSION}
    optional = {
        "note": case.note,
        "flags": sorted(case.flags),
        "status": case.status,
        "shows": case.shows,
        "least_aligned": case.least_aligned,
        "weights_cache": case.weights_cache,
        "shared_workspace": case.shared_workspace,
        "shared_subgraph": case.shared_subgraph,
        "reshapes_first": case.reshapes_first,
        "entry_points": sorted(case.entry_points),
    }
    header |= {key: entry for key, entry in optional.items() if entry}
    header |= {key: count for key, count in (("threads", case.threads), ("attempts", case.attempts)) if count != 1}
    sections = [f'"{key}": {_json(entry)}' for key, entry in header.items()]
    values = [f"{_json(name)}: {_json(_value(value, with_numbers))}" for name, value in case.subgraph.values.items()]
    sections.append(_block("values", "{}", values))
    sections.append(_block("nodes", "[]", [_json(_node(node)) for node in case.subgraph.nodes]))
    if case.runtimes != (CaseRuntime(),):
        sections.append(_block("runtimes", "[]", [_json(_runtime(case, runtime)) for runtime in case.runtimes]))
    sections.append(_block("steps", "[]", [_json(_step(step, with_numbers)) for step in case.steps]))
    if case.earlier:
        nested = [case_text(earlier).rstrip().replace("\n", "\n    ") for earlier in case.earlier]
        sections.append(_block("earlier", "[]", nested))
    return "{\n  " + ",\n  ".join(sections) + "\n}\n"


def _runtime(case: Case, runtime: CaseRuntime) -> dict[str, Any]:
    written = dict.fromkeys(value.name for node in case.subgraph.nodes for value in node.outputs)
    entry = {
        "results": [name for name in written if name in runtime.results],
        "made_late": runtime.made_late,
        "deleted_early": runtime.deleted_early,
    }
    return {key: given for key, given in entry.items() if given}


def _json(entry: object) -> str:
    return json.dumps(entry, ensure_ascii=False, allow_nan=False)


def _block(key: str, brackets: str, lines: list[str]) -> str:
    body = ",".join(f"\n    {line}" for line in lines)
    return f'"{key}": {brackets[0]}{body}\n  {brackets[1]}'


def _elements(array: Array) -> list[Any]:
    if array.dtype.kind in "iu":
        return list(array.ravel().tolist())
    with np.errstate(invalid="ignore"):
        singles = array.ravel().astype(np.float32)
        # The shortest decimal, unless reading it through float64 would land on a neighbour.
        short = singles.astype(str).astype(np.float64)
        numbers = np.where(short.astype(np.float32) == singles, short, singles)
    return [number if math.isfinite(number) else str(number) for number in numbers.tolist()]


def _real(number: float) -> Any:
    single = round_floats(number, Datatype.fp32)
    return number if math.isfinite(number) and float(single) != number else _elements(single)[0]


def _value(value: Value, with_numbers: bool) -> dict[str, Any]:
    entry: dict[str, Any] = {"datatype": value.datatype}
    if value.role is not Role.internal:
        entry["role"] = value.role
    if value.declared_shape is not None:
        entry["shape"] = value.declared_shape
    if value.scale is not None:
        entry["scale"] = _real(value.scale)
    if value.scales is not None:
        entry["scale"] = _elements(value.scales)
    entry |= {key: getattr(value, key) for key in ("zero_point", "channel_dim", "block_size") if getattr(value, key)}
    if value.datatype is Datatype.qdint8:
        entry["num_nonbatch_dims"] = value.num_nonbatch_dims
    if value.zero_points is not None:
        entry["zero_point"] = _elements(value.zero_points)
    if value.scale_datatype is not Datatype.bf16:
        entry["scale_datatype"] = value.scale_datatype
    if value.pack_to_fp16:
        entry["pack_to_fp16"] = True
    if value.data is not None:
        entry |= _data(value.data, with_numbers)
    return entry


def _node(node: Node) -> dict[str, Any]:
    entry: dict[str, Any] = {
        "op": node.op,
        "inputs": [value.name for value in node.inputs],
        "outputs": [value.name for value in node.outputs],
    }
    params = {
        param.name: _real(given) if isinstance(given, float) else given
        for param in OPS[node.op].params
        # Compared as text, since a padding_value of -0.0 is not the default.
        if repr(given := node.params[param.name]) != repr(param.default)
    }
    if params:
        entry["params"] = params
    if node.flags:
        entry["flags"] = sorted(node.flags)
    return entry


def _data(array: Array, with_numbers: bool) -> dict[str, Any]:
    return {"data": _elements(array)} if with_numbers or array.dtype == np.int32 else {}


def _tensors(arrays: dict[str, Array], with_numbers: bool = True) -> dict[str, Any]:
    return {name: {"shape": array.shape} | _data(array, with_numbers) for name, array in arrays.items()}


def _step(step: Step, with_numbers: bool) -> dict[str, Any]:
    entry: dict[str, Any] = {"runtime": step.runtime} if step.runtime else {}
    if step.first_call != FirstCall.reshape:
        entry["first_call"] = step.first_call
    entry["inputs"] = _tensors(step.inputs, with_numbers)
    if step.outputs is not None:
        entry["outputs"] = _tensors(step.outputs)
    if step.status:
        entry["status"] = step.status
    return entry
