"""Recording what was tested, on what, and how."""

from datetime import UTC, datetime
from importlib.metadata import PackageNotFoundError, version

from .schema import Run


def describe_run(backend: str, identity: dict[str, str], command: str) -> Run:
    """A run that starts now. `identity` is a worker's."""
    return Run(
        backend=backend,
        variant=identity.get("variant", ""),
        identity={key: text for key, text in identity.items() if key not in ("variant", "cpu")},
        command=command,
        tool_version=tool_version(),
        started=datetime.now(UTC).isoformat(timespec="seconds"),
        cpu=identity.get("cpu", ""),
    )


def tool_version() -> str:
    try:
        return version("xnn-conform")
    except PackageNotFoundError:
        return "not installed"
