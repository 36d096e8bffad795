"""Numbers, lists and the user's own text, made fit to print."""

import re
from collections.abc import Iterable

_MOST_NAMED = 8


def printable(text: object) -> str:
    """Spells out what would steer a terminal or break XML. Tabs and line ends stay."""
    unfit = r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
    return re.sub(unfit, lambda match: ascii(match[0])[1:-1], str(text))


def one_line(text: object) -> str:
    return printable(" ".join(str(text).split()))


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def some(names: Iterable[str]) -> str:
    """Lists the first few names, and how many more there are."""
    distinct = list(dict.fromkeys(names))
    more = len(distinct[_MOST_NAMED:])
    return ", ".join(distinct[:_MOST_NAMED]) + (f" and {more:,} more" if more else "")


def duration(seconds: float) -> str:
    if seconds >= 300:
        return f"{seconds / 60:,.0f} min"
    for unit, size in (("s", 1.0), ("ms", 1e-3), ("µs", 1e-6)):
        if seconds >= size:
            return f"{significant(seconds / size)} {unit}"
    return f"{seconds * 1e9:.0f} ns"


def significant(number: float) -> str:
    return f"{number:,.0f}" if number >= 99.5 else f"{number:.3g}"


def percent(share: float) -> str:
    return "<1%" if 0 < share < 0.005 else f"{share:.0%}"
