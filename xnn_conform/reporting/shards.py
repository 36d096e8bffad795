"""Adding up saved results, and checking that their shards add up to whole runs."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from ..core.files import FileError
from ..results import Results, merge

_MOST_LISTED = 20


def gather(files: Sequence[tuple[Path, Results]]) -> Results:
    """Adds up the files. A repeated shard is a FileError, as its cases would count twice."""
    parts = [part for _, part in files]
    shards: dict[tuple[str, int, object], dict[int, Path]] = defaultdict(dict)
    for path, part in files:
        for run in part.runs:
            index, total = run.shard
            # This is equal for the shards of one run, and for two copies of an unsharded one.
            campaign = (
                (run.seed, run.tool_version, run.plan, run.against)
                if total > 1
                else (run.command, run.started, run.seconds)
            )
            seen = shards[run.subject, total, campaign]
            if index in seen:
                what = f"shard {index}/{total}" if total > 1 else "this run"
                raise FileError(path, f"{what} of {run.subject} is repeated: {seen[index]} has it too")
            seen[index] = path
    results = parts[0] if len(parts) == 1 else merge(parts)
    results.missing = []
    for (subject, total, _), seen in shards.items():
        absent = list(islice((f"{index}/{total}" for index in range(1, total + 1) if index not in seen), _MOST_LISTED))
        if absent:
            listed = ", ".join(absent) + (" and more" if total - len(seen) > len(absent) else "")
            given = ", ".join(dict.fromkeys(map(str, seen.values())))
            results.missing.append(f"Missing shards of {subject}: {listed}, with the seed and options of {given}.")
    return results
