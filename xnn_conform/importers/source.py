"""A model file that has been read: its inputs, and the sizes and numbers with which to try them."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..core import Array, Shape
from ..core.file_kinds import FileKind
from ..core.limits import TENSOR_BYTES
from ..core.names import unknown_name
from .builder import ModelBuilder

TESTED_SIZE = 32


class ImportFailure(ValueError):
    """A model has nodes that a subgraph cannot express. `problems` has a line for each."""

    def __init__(self, problems: Sequence[str], hint: str = "", heading: str = "cannot import the model") -> None:
        self.problems = list(problems)
        super().__init__("\n  ".join([f"{heading}:", *problems]) + (hint and f"\n{hint}"))


@dataclass(frozen=True)
class Port:
    """One of the file's inputs. A string in `dims` names a symbolic dimension."""

    name: str
    dtype: np.dtype[Any]
    dims: tuple[int | str, ...]
    #: The shape that the file suggests, if it does.
    usual: Shape = ()
    #: Whether it is one number that the model divides by, such as a speed or a temperature.
    is_divisor: bool = False

    @property
    def is_mask(self) -> bool:
        return "mask" in self.name.lower()

    @property
    def is_integer_mask(self) -> bool:
        return self.is_mask and self.dtype.kind in "iu" and self.dtype.itemsize > 2

    def opened_for(self, shape: Shape) -> "Port":
        """Makes each dimension symbolic that has another size than in `shape`."""
        pairs = enumerate(zip(self.dims, shape, strict=True))
        dims = (dim if isinstance(dim, str) or dim == size else f"{self.name}:{axis}" for axis, (dim, size) in pairs)
        return replace(self, dims=tuple(dims))

    def accept(self, given: ArrayLike, sizes: dict[str, int]) -> Array:
        """Checks an array against the declaration, and notes the sizes that it gives to symbolic dimensions."""
        array = np.asarray(given)
        if array.dtype != self.dtype:
            with np.errstate(all="ignore"):
                converted = array.astype(self.dtype) if array.dtype.kind in "biuf" else None
            if converted is None or not (self.dtype.kind in "fV" or np.array_equal(converted, array)):
                raise ValueError(f"the input {self.name!r} is {self.dtype}, which cannot hold this {array.dtype} array")
            array = converted
        if array.ndim == len(self.dims):
            pairs = zip(self.dims, array.shape, strict=True)
            if all(size == (sizes.setdefault(dim, size) if isinstance(dim, str) else dim) for dim, size in pairs):
                return array
        dims = ", ".join(f"{dim}={sizes[dim]}" if dim in sizes else str(dim) for dim in self.dims)
        raise ValueError(f"the input {self.name!r} must have the shape [{dims}], not {list(array.shape)}")


@dataclass(frozen=True)
class Source:
    """One entry point of a file. It can be translated for any input shapes."""

    ports: Sequence[Port]
    output_names: Sequence[str]
    translate: Callable[[ModelBuilder, Mapping[str, Shape]], None]
    #: The name of a TFLite signature or an ExecuTorch method.
    signature: str = ""
    #: A signature has names of its own for the inputs and outputs. These map them to the tensors' names.
    input_aliases: Mapping[str, str] = field(default_factory=dict)
    output_aliases: Mapping[str, str] = field(default_factory=dict)
    #: The scale and the zero point of each input and output that holds quantized codes.
    quantization: Mapping[str, tuple[float, int]] = field(default_factory=dict)
    #: The largest size of each symbolic dimension that has one, and for some of those a size at which to start.
    bounds: Mapping[str, int] = field(default_factory=dict)
    small_sizes: Mapping[str, int] = field(default_factory=dict)
    kind: FileKind | None = None
    #: The runtime flags that the format's runtime sets by itself for this model.
    flags: frozenset[str] = frozenset()
    #: Whether the format's runtime keeps nodes from XNNPACK, if it has been asked, and why it could not be.
    keeps_nodes: bool = False
    obstacle: str = ""

    def handed_to_xnnpack(self) -> "Source":
        """Gives the model as the format's runtime divides and translates it."""
        return self

    def resized(self, invokes: Sequence[Mapping[str, Array]]) -> "Source":
        """Opens the dimensions in which these inputs are not as declared, if the format's runtime would take them."""
        return self

    @property
    def symbols(self) -> list[str]:
        return list(dict.fromkeys(dim for port in self.ports for dim in port.dims if isinstance(dim, str)))

    @property
    def batch_symbols(self) -> set[str]:
        return {port.dims[0] for port in self.ports if port.dims and isinstance(port.dims[0], str)}

    def accept(self, inputs: Mapping[str, ArrayLike], sizes: dict[str, int]) -> dict[str, Array]:
        """Checks some of the inputs, and notes the sizes that they give to symbolic dimensions."""
        ports = {port.name: port for port in self.ports}
        ports = {alias: ports[name] for alias, name in self.input_aliases.items()} | ports
        for name in inputs:
            if name not in ports:
                raise ValueError(unknown_name("input", name, ports))
        accepted = {ports[name].name: ports[name].accept(given, sizes) for name, given in inputs.items()}
        self._check_bounds(sizes)
        return accepted

    def _check_bounds(self, sizes: Mapping[str, int]) -> None:
        for symbol, size in sizes.items():
            if size > self.bounds.get(symbol, size):
                raise ValueError(f"the file allows {symbol!r} a size of at most {self.bounds[symbol]}, not {size}")

    def checked_sizes(self, dims: Mapping[str, int]) -> dict[str, int]:
        for symbol, size in dims.items():
            if symbol not in self.symbols:
                raise ValueError(unknown_name("symbolic dimension", symbol, self.symbols))
            if not isinstance(size, int | np.integer) or size < 1:
                raise ValueError(f"the size of {symbol!r} must be a positive integer, not {size!r}")
        self._check_bounds(dims)
        return {symbol: int(size) for symbol, size in dims.items()}

    def usual_sizes(self) -> dict[str, int]:
        """Gives each symbolic dimension the size that the file suggests, or else 1."""
        usual = {dim: size for port in self.ports for dim, size in zip(port.dims, port.usual, strict=False)}
        return {symbol: usual.get(symbol) or 1 for symbol in self.symbols}

    def tested_sizes(self, given: Mapping[str, int]) -> dict[str, int]:
        """Completes `given` with a size that is worth testing for each other symbol."""
        sizes = {
            symbol: TESTED_SIZE if size == 1 and symbol not in self.batch_symbols else size
            for symbol, size in self.usual_sizes().items()
        } | {**self.small_sizes, **given}
        totals = {total: sum(map(sizes.__getitem__, terms)) for total, terms in self.sums().items()}
        return sizes | totals | dict(given)

    def sums(self) -> dict[str, list[str]]:
        """Finds the symbols that are sums of others: a decoder's mask spans the cached tokens and the new ones."""
        others = [port for port in self.ports if not port.is_mask]
        terms = [symbol for symbol in self.symbols if any(symbol in port.dims[1:] for port in others)]
        has_cache = any(len(port.dims) > 2 and term in port.dims for port in others for term in terms)
        totals = [port.dims[-1] for port in self.ports if port.is_mask and len(port.dims) > 1]
        return {
            total: terms
            for total in totals
            if isinstance(total, str) and total not in terms and has_cache and len(terms) <= 2
        }

    def shapes(self, sizes: Mapping[str, int]) -> dict[str, Shape]:
        return {
            port.name: tuple(sizes[dim] if isinstance(dim, str) else dim for dim in port.dims) for port in self.ports
        }

    def seeded_inputs(self, sizes: Mapping[str, int], seed: int, limits: Mapping[str, int]) -> dict[str, Array]:
        """Draws an array for each input. An integer input stays below its entry in `limits`."""
        random, shapes = np.random.default_rng(seed), self.shapes(sizes)
        drawn = {port.name: seeded(random, shapes[port.name], port.dtype, limits.get(port.name)) for port in self.ports}
        # Near 0, a divisor would blow up the numbers after it, and any length that is worked out from those.
        divisors = [port for port in self.ports if port.is_divisor]
        return drawn | {port.name: np.asarray(1 + drawn[port.name] / 4, port.dtype) for port in divisors}


def seeded(random: np.random.Generator, shape: Shape, dtype: np.dtype[Any], limit: int | None = None) -> Array:
    TENSOR_BYTES.check(math.prod(shape) * dtype.itemsize, f"a tensor of shape {list(shape)}")
    if dtype.kind in "fV":
        return np.asarray(random.uniform(-1, 1, shape), dtype)
    if dtype.kind in "iu" and dtype.itemsize <= 2 and not limit:  # Quantized numbers.
        return np.asarray(random.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, endpoint=True))
    # An integer that picks no row of a table is most often a mask.
    return np.asarray(random.integers(0, limit or 2, shape)).astype(dtype)
