"""Finding which axes of a method's dynamic inputs may vary, and which of them vary together.

The file says only that a tensor is dynamic, and gives its largest shape. So axes are shrunk on trial. A trial succeeds
if every call takes its operands, and every result fits what the file declares.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from itertools import combinations

import numpy as np

from ...core import Array
from ..builder import DECLINED, HostNode, ModelBuilder, Origin, Results
from ..source import TESTED_SIZE, Port, Source
from ..tensors import ModelTensor, Recipe, from_recipe
from .method import Method, NoKernel

#: An input's name, and one of its axes.
Axis = tuple[str, int]
#: Of more axes with one bound than this, not every subset is tried.
_MOST_COMBINED = 5


def source_of(method: Method) -> Source:
    """Describes a method, with a symbolic dimension for each group of axes that vary together."""
    declared = {name: method.declared[index] for name, index in method.inputs.items()}
    dynamic = [name for name, index in method.inputs.items() if index in method.dynamic]
    bounds = {(name, axis): size for name in dynamic for axis, size in enumerate(declared[name].shape) if size > 1}
    groups, smaller = _varying_groups(method, bounds)
    # If no trial found what varies in a dynamic input, it still takes any size up to its bounds.
    groups += [[axis] for axis in bounds if all(name != axis[0] for name, _ in smaller)]
    symbols = {axis: "{}_axis_{}".format(*group[0]) for group in groups for axis in group}
    ports = [
        Port(name, x.dtype, tuple(symbols.get((name, axis), size) for axis, size in enumerate(x.shape)), x.shape)
        for name, x in declared.items()
    ]
    # A fixed height or width often passes a trial too. So only a batch, a sequence after it, or the first axis that
    # passes starts below its bound.
    leading = [axis for axis in smaller if axis[1] <= 1 or axis == min(one for one in smaller if one[0] == axis[0])]
    return Source(
        ports,
        list(method.outputs),
        method.translate,
        method.name,
        bounds={symbol: bounds[axis] for axis, symbol in symbols.items()},
        small_sizes={symbols[axis]: smaller[axis] for axis in leading},
    )


def _varying_groups(method: Method, bounds: Mapping[Axis, int]) -> tuple[list[list[Axis]], dict[Axis, int]]:
    """Finds the smallest groups of axes that can shrink, and a size below the bound for each of their axes."""
    by_bound = defaultdict(list)
    for axis, bound in bounds.items():
        by_bound[bound].append(axis)
    groups: list[list[Axis]] = []
    smaller: dict[Axis, int] = {}

    def takes(group: Sequence[Axis], size: int) -> bool:
        return _takes(method, smaller | dict.fromkeys(group, size))

    for bound, axes in by_bound.items():
        for group in (group for group in _subsets(axes) if smaller.keys().isdisjoint(group)):
            if size := next((size for size in _trial_sizes(bound) if takes(group, size)), None):
                is_batch = all(axis == 0 for _, axis in group)
                smaller |= dict.fromkeys(group, 1 if is_batch and takes(group, 1) else size)
                groups.append(group)
    return groups, smaller


def _subsets(axes: Sequence[Axis]) -> Iterator[list[Axis]]:
    """Yields the groups to try, the smallest first. Of many axes, those are the ones at each position, and all."""
    if len(axes) <= _MOST_COMBINED:
        yield from (list(group) for count in range(len(axes)) for group in combinations(axes, count + 1))
        return
    for position in sorted({axis for _, axis in axes}):
        yield [axis for axis in axes if axis[1] == position]
    yield list(axes)


def _trial_sizes(bound: int) -> list[int]:
    """Lists sizes below a bound. Most keep it a multiple of a power of two, as strided layers may need."""
    small = bound // 2
    while small > TESTED_SIZE:
        small //= 2
    sizes = dict.fromkeys([small, bound // 2, bound & (bound - 1), bound - 1])
    return [size for size in sizes if size > 1] or [
        1
    ]  # A size of 1 broadcasts, and so hides that axes belong together.


def _takes(method: Method, sizes: Mapping[Axis, int]) -> bool:
    shapes = {
        name: tuple(sizes.get((name, axis), size) for axis, size in enumerate(method.declared[index].shape))
        for name, index in method.inputs.items()
    }
    try:
        method.translate(_Trial((), {}, open_sizes=False), shapes)
    except DECLINED:
        return False
    return True


class _Trial(ModelBuilder):
    """Follows shapes through a method, and raises at the first call that fails. Delegates' results count as zeros."""

    partitions = True

    def translating(self, origin: Origin) -> AbstractContextManager[None]:  # type: ignore[override]
        self.origin = origin
        return nullcontext()

    def attempt(self, lower: Callable[[], Results], host_node: Callable[[], HostNode]) -> Results:
        node = host_node()
        try:
            arrays = node.run(*(_elements(x) for x in node.operands if x))
        except NoKernel:
            arrays = [_elements(y) for y in node.declared if y]
        return [from_recipe(Recipe(array)) for array in arrays]

    def handed_over(self, tensor: ModelTensor, perm: Sequence[int]) -> ModelTensor:
        return from_recipe(Recipe(_elements(tensor).transpose(perm)))

    def output(self, name: str, tensor: ModelTensor) -> None:
        """Needs no outputs."""


def _elements(tensor: ModelTensor) -> Array:
    return tensor.recipe.sample if tensor.recipe else np.zeros(tensor.shape, tensor.dtype)
