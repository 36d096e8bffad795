import shutil
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def release(tmp_path_factory):
    """A folder with the case files, results and known failures that release 7147ee5 had in its tree."""
    folder = tmp_path_factory.mktemp("release")
    shutil.unpack_archive(Path(__file__).with_name("7147ee5.tar.xz"), folder, filter="data")
    return folder
