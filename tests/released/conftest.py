import shutil
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def release(tmp_path_factory):
    """A folder with the case files, results and known failures that release 7147ee5 had in its tree."""
    folder = tmp_path_factory.mktemp("release")
    shutil.unpack_archive(Path(__file__).with_name("7147ee5.tar.xz"), folder, filter="data")
    return folder


@pytest.fixture
def written(tmp_path, monkeypatch):
    """The working folder, with what the commands of release c228865 wrote while testing XNNPACK's build of 2026.

    | Path | Written by |
    | --- | --- |
    | `first`, `known.toml`, `known.cases` | `run --write-known known.toml` |
    | `second` | `run --known known.toml --baseline first`, on other operators |
    | `shard1`, `shard2` | `run --shard 1/2` and `2/2` |
    | `model`, `parts` | `model --save-parts parts` |
    | `recorded` | `replay --record recorded`, of the findings in `first` |
    """
    shutil.unpack_archive(Path(__file__).with_name("c228865.tar.xz"), tmp_path, filter="data")
    monkeypatch.chdir(tmp_path)
    return tmp_path
