"""Every form in which runs can be saved. Each writer loads when it is asked for."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from workflow.runs.storage import Noted, run_with_notes

if TYPE_CHECKING:
    from workflow.analysis.budget import Budget

MEDIA_TYPES = {
    "html": "text/html",
    "md": "text/markdown",
    "csv": "text/csv",
    "junit": "application/xml",
    "json": "application/json",
}


def render(
    runs: Sequence[Noted], form: str, month: "Budget | None" = None, limits: dict[str, Any] | None = None
) -> str:
    """The brief on all the runs, as `html` or `md`, or the last run as `csv`, `junit` or `json`."""
    run = runs[-1].run
    if form == "json":
        return run_with_notes(run, runs[-1].notes).decode()
    if form == "csv":
        from workflow.reports.spreadsheet import to_csv

        return to_csv(run)
    if form == "junit":
        from workflow.reports.junit import to_junit

        return to_junit(run)
    from workflow.reports.brief import brief
    from workflow.reports.document import as_html, as_markdown

    write = as_markdown if form == "md" else as_html
    return write(*brief(runs, month, limits))
