"""The optional packages that some formats need."""

from importlib.util import find_spec
from pathlib import Path

from ..core.files import FileError


def require(path: Path, *modules: str) -> None:
    if missing := [module.replace("_", "-") for module in modules if find_spec(module) is None]:
        raise FileError(path, f"reading it needs {' and '.join(missing)}: pip install {' '.join(missing)}")
