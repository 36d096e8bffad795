"""A model's tensors during import: constant, computed on the host, or computed by the subgraph."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from ..core import CELL_DATATYPES, Array, Datatype, Shape, Value
from .spool import Kept

#: For each stored axis, the axis of the file's tensor that it is.
Order = tuple[int, ...]


class Unsupported(Exception):
    """A node has no exact equivalent in a subgraph. The message says why."""


def demand(condition: object, reason: str) -> None:
    if not condition:
        raise Unsupported(reason)


@dataclass(frozen=True)
class ValueType:
    """A datatype with its quantization."""

    datatype: Datatype
    scale: float | tuple[float, ...] | None = None
    zero_point: int = 0
    channel_dim: int = 0
    num_nonbatch_dims: int = 1
    block_size: int = 0
    scale_datatype: Datatype = Datatype.bf16
    #: How many bits the file gives each code. Narrower ones than 8 are unpacked as it is read.
    bits: int = 8

    @property
    def settings(self) -> dict[str, Any]:
        """The keywords with which a subgraph defines a value of this encoding."""
        return {name: setting for name, setting in vars(self).items() if name != "bits"}


#: XNNPACK has no plain 8-bit integers, but a quantized type with scale 1 holds the same numbers.
PLAIN: dict[np.dtype[Any], ValueType] = {
    datatype.storage: ValueType(datatype, 1.0 if datatype.has_scale else None) for datatype in CELL_DATATYPES
}


def plain_encoding(dtype: DTypeLike) -> ValueType:
    dtype = np.dtype(dtype)
    demand(dtype in PLAIN, f"XNNPACK has no {dtype} tensors")
    return PLAIN[dtype]


def bias_encoding(x: ValueType, weights: ValueType) -> ValueType:
    """Gives the encoding of a quantized layer's bias, whose unit is the input's scale times the filter's."""
    units = np.multiply(weights.scale or 1, x.scale or 1)
    if weights.datatype.has_many_scales:
        return ValueType(Datatype.qcint32, tuple(units.tolist()))
    return ValueType(Datatype.qint32, float(units))


@dataclass(frozen=True, eq=False)
class Recipe:
    """How to get a tensor's elements without running the subgraph."""

    #: The elements, for the inputs at hand during import.
    kept: Kept
    #: The model's inputs on whose elements these depend and, in a partitioned model, the subgraph's values.
    sources: frozenset[str | Value] = frozenset()
    #: Whether they follow from the size of a dimension that is left open.
    follows_sizes: bool = False
    function: Callable[..., Array] | None = None
    operands: tuple["Recipe", ...] = ()
    #: Whether the function is a kernel of the format's runtime, which rounds in its own way.
    is_rounded: bool = False

    @property
    def sample(self) -> Array:
        return np.asarray(self.kept)

    def evaluate(
        self,
        arrays: Mapping[Any, Kept],
        done: dict["Recipe", Kept],
        keep: Callable[["Recipe", Array], Kept] = lambda _recipe, result: result,
    ) -> Array:
        """Computes the elements from the sources in `arrays`. Each result goes through `keep`, and into `done`.

        It does not recurse, since chains can be very long.
        """
        pending = [self]
        while pending:
            recipe = pending[-1]
            if recipe in done:
                pending.pop()
            elif not recipe.sources:
                done[recipe] = recipe.kept
            elif recipe.function is None:
                (source,) = recipe.sources
                done[recipe] = arrays[source]
            elif missing := [operand for operand in recipe.operands if operand not in done]:
                pending += missing
            else:
                done[recipe] = keep(recipe, recipe.function(*(np.asarray(done[one]) for one in recipe.operands)))
        return np.asarray(done[self])


@dataclass(frozen=True, eq=False)
class ModelTensor:
    """A tensor as the file sees it. It has a recipe, a value of the subgraph, or both.

    The value may hold the axes in another `order`. A transposition only changes that order, and elements
    move when a node needs them to: this is how a chain of NCHW layers stays in NHWC.
    """

    shape: Shape
    dtype: np.dtype[Any]
    recipe: Recipe | None = None
    value: Value | None = None
    order: Order = ()
    quantization: ValueType | None = None
    name: str = ""

    @property
    def rank(self) -> int:
        return len(self.shape)

    @property
    def encoding(self) -> ValueType:
        return self.quantization or plain_encoding(self.dtype)

    @property
    def is_float(self) -> bool:
        return self.dtype in PLAIN and PLAIN[self.dtype].datatype.is_float

    @property
    def is_8bit(self) -> bool:
        return self.dtype in (np.int8, np.uint8)

    @property
    def is_constant(self) -> bool:
        return self.recipe is not None and not self.recipe.sources and not self.recipe.follows_sizes

    @property
    def is_known(self) -> bool:
        """Whether the inputs' shapes are all that it depends on."""
        return self.recipe is not None and not self.recipe.sources

    @property
    def scalar(self) -> float | None:
        """The number that a constant of one element holds."""
        if self.recipe and self.is_constant and self.recipe.sample.size == 1:
            return float(self.recipe.sample.item())
        return None

    def axis(self, axis: int) -> int:
        """Resolves an axis that may count from the end."""
        demand(-self.rank <= axis < self.rank, f"axis {axis} is outside the shape {list(self.shape)}")
        return int(axis) % self.rank


def from_recipe(recipe: Recipe, quantization: ValueType | None = None, name: str = "") -> ModelTensor:
    return ModelTensor(recipe.kept.shape, recipe.kept.dtype, recipe, quantization=quantization, name=name)


def constant(elements: ArrayLike, dtype: DTypeLike | None = None, quantization: ValueType | None = None) -> ModelTensor:
    return from_recipe(Recipe(np.asarray(elements, dtype)), quantization)


def computed(function: Callable[..., ArrayLike], operands: Sequence[ModelTensor]) -> ModelTensor:
    """Applies a NumPy function to tensors that have recipes: now, and again in `prepare` if inputs matter."""

    def quietly(*arrays: Array) -> Array:
        with np.errstate(all="ignore"):
            return np.asarray(function(*arrays))

    recipes = tuple(operand.recipe for operand in operands if operand.recipe)
    demand(len(recipes) == len(operands), "it needs an operand that is known before the subgraph runs")
    sample = quietly(*(recipe.sample for recipe in recipes))
    sources = frozenset(name for recipe in recipes for name in recipe.sources)
    follows_sizes = any(recipe.follows_sizes for recipe in recipes)
    return from_recipe(Recipe(sample, sources, follows_sizes, quietly if sources else None, recipes if sources else ()))


def rearranged(function: Callable[[Array], Array], tensor: ModelTensor) -> ModelTensor:
    """Applies a function that only moves elements, as `computed` does, and keeps the quantization and the name."""
    return replace(computed(function, [tensor]), quantization=tensor.quantization, name=tensor.name)
