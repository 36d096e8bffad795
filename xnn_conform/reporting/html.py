"""The HTML report: one file that needs nothing else."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from ..campaign.results import Results
from . import tables, wording
from .baseline import Comparison


def html_text(results: Results, comparison: Comparison | None) -> str:
    environment = Environment(loader=PackageLoader("xnn_conform.reporting"), autoescape=True, undefined=StrictUndefined)
    return environment.get_template("report.html").render(
        results=results, comparison=comparison, wording=wording, tables=tables
    )
