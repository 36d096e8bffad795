"""Reports: `Results` as text for a terminal, a browser, a pull request and a CI server."""

from .baseline import Comparison
from .folder import publish, remove_superseded, save_finding, write_forms, write_reports, write_results
from .shards import gather

__all__ = [
    "Comparison",
    "gather",
    "publish",
    "remove_superseded",
    "save_finding",
    "write_forms",
    "write_reports",
    "write_results",
]
