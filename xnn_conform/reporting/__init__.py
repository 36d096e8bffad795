"""Reports: one `Results`, told to a terminal, a browser, a pull request and a CI server."""

from .folder import write_findings, write_reports
from .terminal import summary_text

__all__ = ["summary_text", "write_findings", "write_reports"]
