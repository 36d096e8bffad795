"""The suite's case files at other sizes, to show that nothing is tuned to one:  python -m benchmarks.other_sizes"""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import click
import numpy as np

from xnn_conform.bench.suite import shipped

#: What each of the suite's sizes becomes. An image's side is 56, and 112 once it is doubled.
_SIZES = {
    "small": {56: 14, 112: 28, 64: 96, 128: 32, 768: 256, 1536: 512, 512: 128, 224: 128},
    "ragged": {56: 37, 112: 74, 64: 40, 128: 77, 768: 500, 1536: 1000, 512: 197, 224: 193},
    "large": {56: 112, 112: 224, 64: 128, 128: 256, 768: 1024, 1536: 4096, 512: 1024, 224: 320},
}
#: The inner sizes of these depend on one another, so only their input's change.
_INPUT_SIZES = {"model.mobilenet_v2": 224, "model.encoder_layer": 128}


def _resized(entry: Any, sizes: Mapping[int, int]) -> Any:
    if isinstance(entry, dict):
        return {key: part if key in ("zero_point", "data") else _resized(part, sizes) for key, part in entry.items()}
    if isinstance(entry, list):
        return [_resized(part, sizes) for part in entry]
    return sizes.get(entry, entry) if isinstance(entry, int) else entry


def resized_workload(path: Path, sizes: Mapping[int, int]) -> dict[str, Any]:
    if only := _INPUT_SIZES.get(path.stem.rpartition(".")[0]):
        sizes = {only: sizes[only]}
    document: dict[str, Any] = _resized(json.loads(path.read_bytes()), sizes)
    for value in document["values"].values():
        if value.get("role") not in ("input", "static"):
            value.pop("shape", None)
        elif isinstance(value.get("scale"), list):
            value["scale"] = np.resize(value["scale"], value["shape"][value["channel_dim"]]).tolist()
    return document


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
def main(folder: Path) -> None:
    """Writes a folder of workloads for each size, for `xnn-conform bench FOLDER/small/*` and so on."""
    for name, sizes in _SIZES.items():
        (folder / name).mkdir(parents=True, exist_ok=True)
        for path in shipped().values():
            (folder / name / path.name).write_text(json.dumps(resized_workload(path, sizes)), encoding="utf-8")


if __name__ == "__main__":
    main()
