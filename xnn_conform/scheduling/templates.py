"""Cases that keep to one model: its own layers and groups of nodes, at its own shapes, with other numbers."""

import copy
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np

from ..core import Array
from ..graph import Case, FirstCall, Step, Subgraph
from ..shrinking.disguise import with_neutral_names
from .tasks import BATCHES_A_SHARD, CellKey, Task

_SAMPLE_SIZE = 4096
#: A constant of up to this many elements is a setting, such as an epsilon. A backend may fuse only for its value.
_SETTING_SIZE = 4


@dataclass(frozen=True)
class Template:
    """A subgraph without its weights, and some of the stored elements that each input and each weight really has."""

    subgraph: Subgraph
    samples: Mapping[str, Array]

    @staticmethod
    def of(case: Case) -> "Template":
        case = with_neutral_names(case)
        subgraph, arrays, random = case.subgraph, dict(case.steps[0].inputs), np.random.default_rng(0)
        for value in subgraph.values.values():
            if value.data is not None and value.data.size > _SETTING_SIZE:
                arrays[value.name], value.data = value.data, None
        samples = {
            name: array.ravel() if array.size <= _SAMPLE_SIZE else random.choice(array.ravel(), _SAMPLE_SIZE)
            for name, array in arrays.items()
        }
        return Template(subgraph, samples)

    def case(self, random: np.random.Generator) -> Case:
        subgraph = copy.copy(self.subgraph)
        for value in subgraph.values.values():
            if value.is_static and value.data is None:
                value.data = random.choice(self.samples[value.name], value.shape or ())
        steps = [
            Step({one.name: _input(random, self.samples[one.name], one.shape or ()) for one in subgraph.inputs})
            for _ in range(random.choice([1, 1, 1, 2]))
        ]
        if len(steps) > 1:
            steps[-1].first_call = list(FirstCall)[random.integers(len(FirstCall))]
        return Case(subgraph, steps, threads=int(random.choice([1, 1, 2, 4])), least_aligned=random.random() < 0.25)


def _input(random: np.random.Generator, sample: Array, shape: tuple[int, ...]) -> Array:
    """Draws elements from the model's own, or evenly over their range, or from the two ends of that range."""
    finite = sample[np.isfinite(sample)].astype(np.float64)
    style = random.choice(["like", "like", "even", "ends"]) if finite.size else "like"
    if style == "like":
        return np.asarray(random.choice(sample, shape))
    ends = finite.min(), finite.max()
    numbers = random.uniform(*ends, shape) if style == "even" else random.choice(ends, shape)
    return np.asarray(numbers).astype(sample.dtype)


#: By cell, or by the name of a suite.
Templates = Mapping[CellKey | str, Sequence[Template]]


@dataclass(frozen=True, eq=False)
class TemplateTask(Task):
    templates: Sequence[Template] = ()

    def case(self, index: int) -> Case:
        return self.templates[index % len(self.templates)].case(np.random.default_rng(self.seed_for(index)))


def template_tasks(templates: Templates, seed: int, examples: int, batch: int = 0) -> list[Task]:
    """Gives one task for each target, with at least one case for each of its templates."""
    return [
        TemplateTask(target, seed, max(examples, len(its)), batch, templates=its) for target, its in templates.items()
    ]


def endless_tasks(templates: Templates, seed: int, examples: int, shard: int) -> Iterator[Task]:
    for batch in count(shard * BATCHES_A_SHARD):
        yield from template_tasks(templates, seed, examples, batch)
