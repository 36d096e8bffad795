"""The workloads in which every step has a shape that the runtime has not seen."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial

import numpy as np

from ..core import Array, Shape
from ..graph import Case, Step, Subgraph, load_case
from .transformer import Transformer
from .workload import FOLDER, Workload


def decoding(name: str, model: Transformer, cached_tokens: Sequence[int] = range(64, 192)) -> Workload:
    g = model.decoder(cached_tokens[0])
    caches = [value.name for value in g.inputs if value.name != "x"]
    steps = [
        {"x": (1, 1, model.channels)} | dict.fromkeys(caches, (1, model.heads, tokens, model.head_channels))
        for tokens in cached_tokens
    ]
    return _workload(name, g, steps)


def prompts(name: str, model: Transformer, lengths: Sequence[int] = range(8, 136, 3)) -> Workload:
    lengths = _shuffled(lengths)
    steps = [{"x": (1, tokens, model.channels), "mask": (tokens, tokens)} for tokens in lengths]
    return _workload(name, model.prompt(lengths[0]), steps)


def images(name: str, sides: Sequence[int] = range(128, 288, 5)) -> Workload:
    """MobileNetV2, starting at its usual size."""
    case = load_case(FOLDER / "model.mobilenet_v2.fp32.json")
    (image,) = case.steps[0].shapes
    steps = [{image: (1, height, width, 3)} for height, width in zip(_shuffled(sides), sides, strict=True)]
    return _workload(name, case.subgraph, [case.steps[0].shapes, *steps])


#: The function that makes each workload, given its name.
RESHAPING: dict[str, Callable[[str], Workload]] = {
    "reshaping.decoder.fp32": partial(decoding, model=Transformer()),
    "reshaping.decoder_qdint8_qbint4.fp32": partial(decoding, model=Transformer(four_bits=True)),
    "reshaping.mobilenet_v2.fp32": images,
    "reshaping.prompt.fp32": partial(prompts, model=Transformer()),
}


def seeded_inputs(steps: Sequence[Mapping[str, Shape]]) -> list[dict[str, Array]]:
    """Draws inputs of these shapes. An input's arrays share one buffer, as they would in an application."""
    random = np.random.default_rng(0)
    buffers = {
        name: random.uniform(-1, 1, max(math.prod(step[name]) for step in steps)).astype(np.float32)
        for name in steps[0]
    }
    return [{name: buffers[name][: math.prod(shape)].reshape(shape) for name, shape in step.items()} for step in steps]


def _workload(name: str, subgraph: Subgraph, shapes: Sequence[Mapping[str, Shape]]) -> Workload:
    # The last step is the one that reuses the most.
    judged = [Step(inputs) for inputs in seeded_inputs([*shapes[:2], shapes[-1]])]
    return Workload(name, Case(subgraph, judged), shapes)


def _shuffled(sizes: Sequence[int]) -> list[int]:
    return [int(size) for size in np.random.default_rng(0).permutation(sizes)]
