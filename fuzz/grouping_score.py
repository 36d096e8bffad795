"""How well forms are grouped into findings, and what each rule adds:  python -m fuzz.grouping_score"""

from collections import Counter, defaultdict
from functools import cache
from pathlib import Path
from typing import NamedTuple

import click
import msgspec
from tabulate import tabulate

from xnn_conform.findings import Clues, Form, Identity, group
from xnn_conform.findings.causes import RULES, GroupingRule

LABELLED_FORMS = Path(__file__).with_name("labelled_forms.jsonl")
#: Two bugs in one finding hide a bug, while one bug in two findings only costs a reader's time.
JOIN_WEIGHT = 3
#: The labels of this set come from experiments. Those of the others are model-labelled, and so count for less.
_PROVEN_SET, _PROVEN_WEIGHT = "tuning", 3


class LabelledForm(msgspec.Struct, forbid_unknown_fields=True):
    #: The forms of one set could come from one run: "2024", "2026" (with 75db3c0), or "tuning".
    set: str
    #: The id of a listed fault, or the hash of a reverted fix.
    bug: str
    identity: Identity
    clues: Clues

    def form(self) -> Form:
        """Gives a form that is not tied to the list, and whose title is its label."""
        texts = {"title": self.bug, "summary": "", "case_text": ""}
        return Form(backend=self.set, identity=self.identity, clues=self.clues, ops=[], **texts).named()  # type: ignore[arg-type]


class Score(NamedTuple):
    #: The findings of each bug beyond its first, and the bugs of each finding beyond its first.
    splits: int
    joins: int
    cost: int


@cache
def labelled_forms() -> list[LabelledForm]:
    return msgspec.json.Decoder(LabelledForm).decode_lines(LABELLED_FORMS.read_bytes())


def score(rules: tuple[GroupingRule, ...]) -> Score:
    joins: Counter[str] = Counter()
    findings_of: dict[str, Counter[str]] = defaultdict(Counter)
    for finding in group((one.form() for one in labelled_forms()), rules):
        bugs = {form.title for form in finding.forms}
        joins[finding.backend] += len(bugs) - 1
        findings_of[finding.backend].update(bugs)
    splits = Counter({name: counts.total() - len(counts) for name, counts in findings_of.items()})
    costs = (
        (splits[name] + JOIN_WEIGHT * joins[name]) * (_PROVEN_WEIGHT if name == _PROVEN_SET else 1) for name in splits
    )
    return Score(splits.total(), joins.total(), sum(costs))


def without_each_rule() -> dict[str, Score]:
    return {rule.__name__: score(tuple(other for other in RULES if other is not rule)) for rule in RULES}


@click.command()
def main() -> None:
    """Scores the rules of grouping on labelled forms: all of them, none, and all but each one."""
    scores = {"all": score(RULES), "none": score(())}
    scores |= {f"all but {name}": one for name, one in without_each_rule().items()}
    click.echo(tabulate([[name, *one] for name, one in scores.items()], ["rules", *Score._fields]))


if __name__ == "__main__":
    main()
