"""Which of a library's code a run reached. Only a library built with -fsanitize-coverage tells."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Annotated, NamedTuple, Self

import msgspec
from msgspec import Meta, Struct


class FileCoverage(NamedTuple):
    file: str
    #: Basic blocks.
    reached: int
    blocks: int
    #: The functions of which no block was reached.
    never_reached: list[str]


class Coverage(Struct, frozen=True):
    #: By source file and function, how many basic blocks it has.
    blocks: dict[str, dict[str, Annotated[int, Meta(ge=1, le=2**24)]]]
    #: One bit for each of those blocks, in that order, least significant first.
    reached: bytes

    @classmethod
    def of(cls, points: Sequence[tuple[str, str]], reached: int) -> Self:
        """Makes it from the file and the function of each point, and one bit for each that says if it was reached."""
        blocks: dict[str, dict[str, int]] = {}
        for (file, function), count in sorted(Counter(points).items()):
            blocks.setdefault(file, {})[function] = count
        digits = f"{reached:0{len(points)}b}"[::-1]
        in_order = "".join(digits[point] for point in sorted(range(len(points)), key=points.__getitem__))
        return cls(blocks, _as_bytes(int(in_order[::-1], 2)))

    def by_file(self) -> Iterator[FileCoverage]:
        bits = int.from_bytes(self.reached, "little")
        for file, functions in self.blocks.items():
            reached = {}
            for function, count in functions.items():
                reached[function] = (bits & (1 << count) - 1).bit_count()
                bits >>= count
            never = [function for function, count in reached.items() if not count]
            yield FileCoverage(file, sum(reached.values()), sum(functions.values()), never)


def union(parts: Iterable[Coverage]) -> Coverage:
    """Adds up the coverage of one library. Parts that name its functions otherwise than the first are left out."""
    first, *others = parts
    bits = int.from_bytes(first.reached, "little")
    for other in others:
        if other.blocks == first.blocks:
            bits |= int.from_bytes(other.reached, "little")
    return msgspec.structs.replace(first, reached=_as_bytes(bits))


def _as_bytes(bits: int) -> bytes:
    return bits.to_bytes(-(-bits.bit_length() // 8), "little")
