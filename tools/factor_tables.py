"""Writes the tables of factors and of sizes in docs/reference/generators.md from the generator's own."""

from collections import defaultdict
from pathlib import Path

from xnn_conform.strategies.covering import Factor
from xnn_conform.strategies.factors import ALL_KINDS, CALLER, TABLES, WEIGHTS, SizedCase

PAGE = Path(__file__).parents[1] / "docs" / "reference" / "generators.md"
START, END = "<!-- Written by tools/factor_tables.py -->\n", "<!-- End of the written part -->\n"
_KINDS = {0: "", 1: ", with the plainest weights", 2: ", with the first two kinds of weights"}


def _factor(factor: Factor) -> str:
    levels = [level.name for level in factor.levels]
    if factor.telling:
        levels[0] = f"**{levels[0]}**"
    return f"*{factor.name}*: {'each that the cell has' if factor is WEIGHTS else '; '.join(levels)}"


def _size(size: SizedCase) -> str:
    return size.name + (", with each kind of weights" if size.kinds == ALL_KINDS else _KINDS[size.kinds])


def tables() -> str:
    lines = ["| Operators | Factors |", "| --- | --- |", f"| All | {'<br>'.join(map(_factor, CALLER))} |"]
    titles = defaultdict(list)
    for table in TABLES:
        lines.append(f"| {table.title} | {'<br>'.join(map(_factor, table.factors))} |")
        for size in table.sizes:
            titles[_size(size)].append(table.title.lower())
    by_titles = defaultdict(list)
    for size_name, names in titles.items():
        by_titles["All" if len(names) == len(TABLES) else ", ".join(names).capitalize()].append(size_name)
    lines += ["", "| Operators | Sizes |", "| --- | --- |"]
    lines += [f"| {names} | {'<br>'.join(sizes)} |" for names, sizes in by_titles.items()]
    return "\n" + "\n".join(lines) + "\n\n"


def page() -> str:
    before, _, rest = PAGE.read_text(encoding="utf-8").partition(START)
    return before + START + tables() + rest[rest.index(END) :]


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
