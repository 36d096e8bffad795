"""Fitting text to a terminal: short lines, narrow tables, and only as many items as there is room for."""

import math
import re
import textwrap
from collections.abc import Callable, Sequence
from typing import NamedTuple

from tabulate import tabulate

from .plain_text import one_line
from .tables import TextTable

WIDTH = 120
#: The lines of a command's summary. With its remarks and its last words, a command stays within 60.
HEIGHT = 50
INDENT = " " * 4


class Part(NamedTuple):
    """A paragraph that can be cut short."""

    #: Gives the paragraph with so many of its items, which are those that matter most.
    text_with: Callable[[int], str]
    items: int
    #: In order of rank, each part gets up to `first` items. The room that is left then goes to all parts in turn.
    rank: int
    first: int = 1
    #: It gets no more than this, even if there is room.
    most: int = HEIGHT


class Fitted(NamedTuple):
    paragraphs: list[str]
    is_cut: bool


def fit(parts: Sequence[Part], room: int) -> Fitted:
    """Gives the paragraphs in their own order. With a blank line after each, they take at most `room` lines."""
    texts, shown = [""] * len(parts), [0] * len(parts)

    def grow(at: int) -> bool:
        if shown[at] >= min(parts[at].items, parts[at].most):
            return False
        text = parts[at].text_with(shown[at] + 1)
        # A first item that would fill the screen is clipped, so that it neither vanishes nor crowds out all else.
        longer = [*texts[:at], text if shown[at] else _clipped(text, 2 * room // 3), *texts[at + 1 :]]
        if has_room := sum(height(text) + 1 for text in longer if text) <= room:
            texts[at], shown[at] = longer[at], shown[at] + 1
        return has_room

    growing = sorted(range(len(parts)), key=lambda at: parts[at].rank)
    for at in growing:
        while shown[at] < parts[at].first and grow(at):
            pass
    while growing:
        growing = list(filter(grow, growing))
    return Fitted(list(filter(None, texts)), shown != [part.items for part in parts])


def uncut(parts: Sequence[Part]) -> Fitted:
    return Fitted([part.text_with(part.items) for part in parts if part.items], False)


def listing(items: Sequence[str], rank: int, first: int = 1, title: str = "") -> Part:
    """Makes a part of sentences, each on a line of its own. They are indented if there is a title."""
    indent = INDENT if title else ""

    def text_with(shown: int) -> str:
        more = [f"... and {len(items) - shown:,} more"] if items[shown:] else []
        lines = [wrapped(item, indent) for item in (*items[:shown], *more)]
        return "\n".join([wrapped(title), *lines] if title else lines)

    return Part(text_with, len(items), rank, first)


def height(text: str) -> int:
    """Counts the lines that a text takes on the screen, where a long one takes several."""
    return sum(max(1, math.ceil(len(line) / WIDTH)) for line in text.split("\n"))


def wrapped(text: str, indent: str = "", most_lines: int | None = None) -> str:
    """Breaks a text into short lines. A sentence that fits a line stays whole, so that `grep` finds it."""
    wrapper = textwrap.TextWrapper(WIDTH, indent, indent + "  ", break_on_hyphens=False, break_long_words=False)
    lines: list[str] = []
    for sentence in re.split(r"(?<=\.) (?=[A-Z])", one_line(text)):
        if lines and len(lines[-1]) + 1 + len(sentence) <= WIDTH:
            lines[-1] += f" {sentence}"
        else:
            lines += wrapper.wrap(sentence)
    return _clipped("\n".join(lines), most_lines) if most_lines else "\n".join(lines)


def _clipped(text: str, most_lines: int) -> str:
    if height(text) <= most_lines:
        return text
    *lines, last = (line[:WIDTH] for line in text.split("\n")[: max(most_lines, 1)])
    return "\n".join([*lines, f"{last[: WIDTH - 4]} ..."])


def narrow_table(table: TextTable, spare: Sequence[str] = (), wordy: Sequence[str] = ()) -> str:
    """Lays out a table and its caption. Empty columns go, and then the `spare` ones in turn while it is too wide.

    The columns named in `wordy` are aligned to the left, and the others, which hold numbers, to the right.
    """
    columns = {header: [one_line(row[at]) for row in table.rows] for at, header in enumerate(table.headers)}
    columns = {one_line(header): texts for header, texts in columns.items() if any(texts)}
    to_drop = list(spare)
    while True:
        alignment = ["left" if header in map(one_line, wordy) else "right" for header in columns]
        text = tabulate(columns, "keys", disable_numparse=True, colalign=alignment)
        if not to_drop or max(map(len, text.splitlines())) <= WIDTH:
            return "\n".join(filter(None, [text, wrapped(table.caption)]))
        columns.pop(to_drop.pop(0), None)
