"""The invokes with which a model is tested: the user's, then other sizes, other seeds, or the state that it leaves."""

import operator
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

from ..core import Array
from ..importers import Source
from ..importers.partition import Capability, Evaluation, PartitionedModel, partition
from ..importers.signatures import dims_by_source, input_names, inputs_by_source
from .expected import read_versions
from .sizes import first_sizes, in_turn, redrawn, turns_of

#: A model that keeps state is invoked at least this often.
_INVOKES = 3


@dataclass(frozen=True)
class Request:
    """What the user gave for one signature."""

    source: Source
    #: The inputs of each invoke. There is at least one, and it may lack any.
    inputs: Sequence[Mapping[str, Array]]
    dims: Mapping[str, Sequence[int]]
    seed: int

    @property
    def has_all_inputs(self) -> bool:
        return all(len(given) == len(self.source.ports) for given in self.inputs)

    @property
    def invokes(self) -> int:
        return max(len(self.inputs), len(turns_of(self.dims)))

    def turns(self, has_kind: Capability | None) -> list[PartitionedModel]:
        """Gives the model for each invoke that one runtime gets."""
        source, seed = self.source, self.seed
        if len(self.inputs) == 1:
            return in_turn(source, self.dims, self.inputs[0], seed, has_kind)
        sizes = (first_sizes(source, self.dims, given) for given in self.inputs)
        return [partition(source, *one, seed=seed, has_kind=has_kind) for one in zip(sizes, self.inputs, strict=True)]

    def with_other_seeds(self, first: PartitionedModel, has_kind: Capability | None) -> list[PartitionedModel]:
        return redrawn(first, self.inputs[0], self.seed, has_kind)

    def with_state(self) -> list[PartitionedModel]:
        """Gives the invokes for a runtime that keeps the model's state itself. No size changes unless that is asked."""
        turns = self.turns(None)[: self.invokes]
        seeds = range(self.seed + 1, self.seed + 1 + _INVOKES - len(turns))
        sizes, shapes = turns[-1].sizes, self.source.shapes(turns[-1].sizes)
        given = {name: array for name, array in self.inputs[-1].items() if array.shape == shapes[name]}
        return [*turns, *(partition(self.source, sizes, given, seed=seed) for seed in seeds)]


def requests_of(
    sources: Sequence[Source], entries: Sequence[str], dims: Mapping[str, list[int]], seed: int
) -> list[Request]:
    """Reads the inputs in the files of `entries`. One that comes again starts an invoke, which keeps the others."""
    invokes = [arrays for _, arrays in read_versions(entries, input_names(sources))] or [{}]
    invokes = list(accumulate(invokes, operator.or_))
    sources = [source.resized(invokes) for source in sources]
    inputs = zip(*(inputs_by_source(sources, arrays) for arrays in invokes), strict=True)
    return [Request(*one, seed) for one in zip(sources, inputs, dims_by_source(sources, dims), strict=True)]


def later_invokes(model: PartitionedModel) -> list[PartitionedModel]:
    """Gives the model again for each further invoke, with the variables as golden leaves them."""
    models = [model]
    while model.state and len(models) < _INVOKES:
        golden = Evaluation(replace(models[-1], outputs=model.state))
        for node in model.subgraph.nodes:
            golden.step(node)
        models.append(replace(model, inputs=model.inputs | golden.outputs()))
    return models[1:]
