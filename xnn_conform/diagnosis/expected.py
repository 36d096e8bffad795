"""Judging the outputs that a user gives `model --expected`, of which there may be several versions."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager

from msgspec.structs import replace

from ..core import Array, Datatype
from ..golden.formulas import only_moves
from ..importers.partition import PartitionedModel
from ..results import Difference
from ..results.models import MARGIN
from .rounding import FP16_FLAGS, Spread


class ExpectedOutputs:
    """Compares outputs with one model's. The disturbed runs are made when first needed, and then kept."""

    def __init__(
        self,
        model: PartitionedModel,
        flags: frozenset[str],
        seed: int,
        progress_bar: Callable[[], AbstractContextManager[Callable[[float, int], None]]],
    ) -> None:
        self._model, self._flags, self._seed, self._progress_bar = model, flags, seed, progress_bar
        self._spreads: dict[frozenset[str], Spread] = {}

    def differences(self, outputs: Mapping[str, Array]) -> list[Difference]:
        """Raises ValueError if the model's outputs cannot be computed, or if these cannot be its outputs."""
        found = [self._spread(self._flags).difference(name, array) for name, array in outputs.items()]
        arithmetic = (node for node in self._model.subgraph.nodes if node.op != "convert" and not only_moves(node))
        has_fp32 = any(node.outputs[0].datatype is Datatype.fp32 for node in arithmetic)
        if all(one.is_rounding for one in found) or not has_fp32 or not self._flags.isdisjoint(FP16_FLAGS):
            return found
        in_fp16 = self._spread(self._flags | {"force_fp16_inference"})
        retried = [in_fp16.difference(name, array) for name, array in outputs.items()]
        if not all(one.is_rounding and not one.is_undecided for one in retried):
            return found
        # Where quantization causes most of the spread, new runs may explain an output by luck, and not through fp16.
        return [
            replace(one, fits_fp16=not one.is_rounding and wider.rms_by_rounding > MARGIN * one.rms_by_rounding)
            for one, wider in zip(found, retried, strict=True)
        ]

    def _spread(self, flags: frozenset[str]) -> Spread:
        if flags not in self._spreads:
            with self._progress_bar() as progress:
                self._spreads[flags] = Spread(self._model, flags, self._seed, progress)
        return self._spreads[flags]
