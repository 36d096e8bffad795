"""Recording what was tested, on what, and how."""

from datetime import UTC, datetime

from .. import __version__
from .schema import Run


def describe_run(backend: str, identity: dict[str, str], command: str) -> Run:
    """A run that starts now. `identity` is a worker's."""
    return Run(
        backend=backend,
        variant=identity.get("variant", ""),
        identity={key: text for key, text in identity.items() if key not in ("variant", "cpu")},
        command=command,
        tool_version=__version__,
        started=datetime.now(UTC).isoformat(timespec="seconds"),
        cpu=identity.get("cpu", ""),
    )
