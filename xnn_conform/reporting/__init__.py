"""Reports: one `Results`, told to a terminal, a browser, a pull request and a CI server."""

from .baseline import Comparison
from .folder import (
    load_saved,
    publish,
    remove_superseded,
    results_file,
    save_finding,
    write_forms,
    write_reports,
    write_results,
)
from .shards import gather
from .terminal import summary_text

__all__ = [
    "Comparison",
    "gather",
    "load_saved",
    "publish",
    "remove_superseded",
    "results_file",
    "save_finding",
    "summary_text",
    "write_forms",
    "write_reports",
    "write_results",
]
