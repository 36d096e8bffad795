"""Gathering the batches of all workers into one set of reports."""

import contextlib
from collections import defaultdict
from datetime import UTC, datetime
from pathlib import Path

import msgspec
from msgspec import Struct

from ..core.files import FileError
from ..findings import chosen_classes
from ..reporting import publish, remove_superseded, write_forms
from ..results import Results, Run, merge


class BatchResults(Struct):
    """The results of one batch."""

    gate: str
    label: str
    #: How many batches its gate has.
    planned: int
    results: Results


class Collector:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        #: By gate and subject, then by label: a test that is run again replaces its earlier results.
        self.batches: dict[tuple[str, str], dict[str, BatchResults]] = defaultdict(dict)

    def receive(self, text: str) -> None:
        batch = msgspec.json.decode(text, type=BatchResults)
        self.batches[batch.gate, batch.results.runs[0].subject][batch.label] = batch
        with contextlib.suppress(FileError):  # `finish` meets it again, and reports it.
            write_forms(batch.results.findings, self.folder)

    def finish(self) -> tuple[str, bool]:
        """Writes the reports. Gives their summary, and False if pytest must fail although no test did."""
        batches = [batch for by_label in self.batches.values() for batch in by_label.values()]
        results = merge(batch.results for batch in batches)
        results.runs = _one_a_machine(batches)
        results.fail_on = chosen_classes([one for batch in batches for one in batch.results.fail_on])
        shown: list[str] = []
        try:
            publish(results, self.folder, shown.append)
        except FileError as error:
            return "\n".join([*shown, f"Error: {error}"]), False
        remove_superseded((one for batch in batches for one in batch.results.findings), results, self.folder)
        # When every batch is skipped, pytest alone would call it a pass.
        is_skipped = results.judged_nothing or results.never_judged
        return "\n".join(shown), not is_skipped or any(run.partial for run in results.runs)


def _one_a_machine(batches: list[BatchResults]) -> list[Run]:
    runs: dict[tuple[str, str, str], Run] = {}
    for batch in sorted(batches, key=lambda batch: batch.results.runs[0].started):
        (run,) = batch.results.runs
        if runs.setdefault((batch.gate, run.subject, run.cpu), run) is run:
            run.seconds = max(0.0, (datetime.now(UTC) - datetime.fromisoformat(run.started)).total_seconds())
            done = len({other.label for other in batches if other.gate == batch.gate})
            if done < batch.planned:
                run.partial = f"only {done} of its {batch.planned} tests ran to the end"
    return [runs[key] for key in sorted(runs)]
