"""Which of a library's code a run reached. Only a library built with -fsanitize-coverage tells."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Annotated, Any, NamedTuple, Self

from msgspec import Meta, Struct


class FileCoverage(NamedTuple):
    file: str
    #: Basic blocks.
    reached: int
    blocks: int
    #: The functions of which no block was reached.
    never_reached: list[str]


class Aim(Struct, frozen=True):
    """What a run reached of a source file or function that it was aimed at."""

    #: How many lines with code it has. It has none if it is not in the library.
    lines: Annotated[int, Meta(ge=0)]
    #: One bit for each of those lines, least significant first.
    reached: bytes
    #: The judged cases that reached it.
    cases: int

    @property
    def lines_run(self) -> int:
        return min(_as_bits(self.reached).bit_count(), self.lines)


class Coverage(Struct, frozen=True, omit_defaults=True):
    #: By source file and function, how many basic blocks it has.
    blocks: dict[str, dict[str, Annotated[int, Meta(ge=1, le=2**24)]]]
    #: One bit for each of those blocks, in that order, least significant first.
    reached: bytes
    #: By source file, the lines that have code and those that ran. Bit N stands for line N.
    lines: dict[str, tuple[bytes, bytes]] = {}
    #: Why there are no lines.
    no_lines: str = ""
    aims: dict[str, Aim] = {}

    @classmethod
    def of(cls, points: Sequence[tuple[str, str]], reached: int, **others: Any) -> Self:
        """Makes it from the file and the function of each point, and one bit for each that says if it was reached."""
        blocks: dict[str, dict[str, int]] = {}
        for (file, function), count in sorted(Counter(points).items()):
            blocks.setdefault(file, {})[function] = count
        digits = f"{reached:0{len(points)}b}"[::-1]
        in_order = "".join(digits[point] for point in sorted(range(len(points)), key=points.__getitem__))
        return cls(blocks, as_bytes(int(in_order[::-1], 2)), **others)

    def lines_of(self, file: str) -> dict[int, bool]:
        """Says, for each line of a file that has code, whether it ran."""
        known, run = map(_as_bits, self.lines[file])
        return {number: bool(run >> number & 1) for number in range(known.bit_length()) if known >> number & 1}

    def by_file(self) -> Iterator[FileCoverage]:
        bits = _as_bits(self.reached)
        for file, functions in self.blocks.items():
            reached = {}
            for function, count in functions.items():
                reached[function] = (bits & (1 << count) - 1).bit_count()
                bits >>= count
            never = [function for function, count in reached.items() if not count]
            yield FileCoverage(file, sum(reached.values()), sum(functions.values()), never)


def union(parts: Iterable[Coverage]) -> Coverage:
    """Adds up the coverage of one library. Blocks that are named otherwise than in the first part are left out."""
    first, *others = parts
    reached, lines, aims = first.reached, dict(first.lines), dict(first.aims)
    for other in others:
        if other.blocks == first.blocks:
            reached = _either(reached, other.reached)
        for file, (known, run) in other.lines.items():
            earlier_known, earlier_run = lines.get(file, (b"", b""))
            lines[file] = _either(earlier_known, known), _either(earlier_run, run)
        for name, aim in other.aims.items():
            earlier = aims.get(name, Aim(0, b"", 0))
            aims[name] = Aim(aim.lines, _either(earlier.reached, aim.reached), earlier.cases + aim.cases)
    # Lines that only some parts have are still true, but too few, so the reason stays.
    no_lines = max(part.no_lines for part in (first, *others))
    return Coverage(first.blocks, reached, lines, no_lines, aims)


def as_bytes(bits: int) -> bytes:
    return bits.to_bytes(-(-bits.bit_length() // 8), "little")


def _as_bits(stored: bytes) -> int:
    return int.from_bytes(stored, "little")


def _either(one: bytes, other: bytes) -> bytes:
    return as_bytes(_as_bits(one) | _as_bits(other))
