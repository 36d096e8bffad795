"""Judging the outputs that a user gives `model --expected`, of which there may be several versions."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from functools import cache, cached_property

from msgspec.structs import replace

from ..core import Array, Datatype
from ..golden.formulas import only_moves
from ..importers import Source
from ..importers.arrays import read_arrays
from ..importers.builder import Origin
from ..importers.partition import PartitionedModel, partition
from ..importers.signatures import as_computed, expected_of
from ..results import Difference
from ..results.models import MARGIN
from .overflow import first_overflow
from .rounding import FP16_FLAGS, Spread
from .sizes import first_sizes

ProgressBar = Callable[[], AbstractContextManager[Callable[[float, int], None]]]


def differences_by_source(
    sources: Sequence[Source],
    inputs: Sequence[Mapping[str, Array]],
    dims: Sequence[Mapping[str, Sequence[int]]],
    entries: Sequence[str],
    flags: frozenset[str],
    seed: int,
    progress_bar: ProgressBar,
) -> list[list[Difference]]:
    """Compares the outputs in the files of `entries` with golden's. If they fit several signatures, the nearest counts.

    Raises ValueError if the model's outputs cannot be computed, or if these cannot be its outputs.
    """

    @cache
    def judge(at: int) -> ExpectedOutputs:
        as_written = partition(sources[at], first_sizes(sources[at], dims[at], inputs[at]), inputs[at])
        return ExpectedOutputs(as_written, flags, seed, progress_bar)

    differences: list[list[Difference]] = [[] for _ in sources]
    names = list(dict.fromkeys(name for source in sources for name in source.output_names))
    for file, arrays in read_versions(entries, names):
        found = {at: judge(at).differences(outputs) for at, outputs in expected_of(sources, inputs, arrays).items()}
        nearest = min(found, key=lambda at: max((not one.is_rounding, one.rms) for one in found[at]))
        differences[nearest] += (replace(one, file=file) for one in found[nearest])
    return differences


def read_versions(entries: Sequence[str], names: Sequence[str]) -> list[tuple[str, dict[str, Array]]]:
    """Reads sets of outputs, each after the entries that gave it. An entry joins the first set that lacks its names."""
    versions: list[tuple[list[str], dict[str, Array]]] = []
    for entry in entries:
        arrays = read_arrays([entry], names)
        version = next((one for one in versions if one[1].keys().isdisjoint(arrays)), None)
        if version is None:
            versions.append(version := ([], {}))
        version[0].append(entry)
        version[1].update(arrays)
    return [(" + ".join(files) if len(versions) > 1 else "", arrays) for files, arrays in versions]


class ExpectedOutputs:
    """Compares outputs with one model's. The disturbed runs are made when first needed, and then kept."""

    def __init__(self, model: PartitionedModel, flags: frozenset[str], seed: int, progress_bar: ProgressBar) -> None:
        self._model, self._flags, self._seed, self._progress_bar = model, flags, seed, progress_bar
        self._spreads: dict[tuple[frozenset[str], bool], Spread] = {}

    def differences(self, outputs: Mapping[str, Array]) -> list[Difference]:
        """Raises ValueError if the model's outputs cannot be computed, or if these cannot be its outputs."""
        outputs = as_computed(self._model, outputs)
        found = self._compare(outputs, self._flags)
        arithmetic = (node for node in self._model.subgraph.nodes if node.op != "convert" and not only_moves(node))
        has_fp32 = any(node.outputs[0].datatype is Datatype.fp32 for node in arithmetic)
        if all(one.is_rounding for one in found) or not has_fp32:
            return found
        in_fp16 = self._flags
        if in_fp16.isdisjoint(FP16_FLAGS):
            in_fp16 |= {"force_fp16_inference"}
            retried = self._compare(outputs, in_fp16)
            if all(one.is_rounding and not one.is_undecided for one in retried):
                # Where quantization causes most of the spread, new runs may explain an output by luck.
                return [
                    replace(one, fits_fp16=not one.is_rounding and wider.rms_by_rounding > MARGIN * one.rms_by_rounding)
                    for one, wider in zip(found, retried, strict=True)
                ]
        if self._overflow and all(one.is_rounding for one in self._compare(outputs, in_fp16, overflows=True)):
            return [one if one.is_rounding else replace(one, overflow=self._overflow.plain) for one in found]
        return found

    @cached_property
    def _overflow(self) -> Origin | None:
        return first_overflow(self._model)

    def _compare(
        self, outputs: Mapping[str, Array], flags: frozenset[str], *, overflows: bool = False
    ) -> list[Difference]:
        if (flags, overflows) not in self._spreads:
            with self._progress_bar() as progress:
                self._spreads[flags, overflows] = Spread(self._model, flags, self._seed, progress, overflows=overflows)
        return [self._spreads[flags, overflows].difference(name, array) for name, array in outputs.items()]
