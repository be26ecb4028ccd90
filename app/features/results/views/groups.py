"""The score of each group and of each JSON field, and what was fixed and broken in each group."""

from collections.abc import Sequence

from app.core.state import State
from app.ui.widgets import card, link, muted, table
from workflow.analysis.compare import Comparison
from workflow.presentation.markup import Child, Html, h
from workflow.presentation.phrases import percent, shorten
from workflow.reports.notes import weakest_fields, weakest_first
from workflow.runs.run import Run

_LISTED = 40


def scores(state: State, run: Run) -> Html | None:
    """Nothing where no case has a group."""
    groups = weakest_first(run)
    rows: list[list[Child]] = []
    for group in groups[:_LISTED]:
        name = link(state.route, shorten(group.name, 60), {"group": group.name, "page": 1, "case": ""})
        bar = h("meter", value=group.passed, max=group.cases, aria_label=f"Passed in {group.name}")
        rows.append([name, f"{group.passed:,} of {group.cases:,}", bar, " to ".join(map(percent, group.interval))])
    if not rows:
        return None
    more = len(groups) > _LISTED and muted(f"These are the weakest {_LISTED} of {len(groups):,}.")
    return card("By group, the weakest first", table("Groups", ["Group", "Passed", "Share", "Likely"], rows), more)


def fields(run: Run) -> Html:
    """For a run whose cases expect JSON values."""
    rows: list[list[Child]] = []
    for field in weakest_fields(run)[:_LISTED]:
        bar = h("meter", value=field.right, max=field.cases, aria_label=f"Right in {field.path}")
        rows.append([shorten(field.path, 60), f"{field.right:,} of {field.cases:,}", bar])
    more = len(run.fields) > _LISTED and muted(f"These are the weakest {_LISTED} of {len(run.fields):,}.")
    return card("JSON fields, the weakest first", table("Fields", ["Field", "Right", "Share"], rows), more, id="fields")


def changes(names: Sequence[str], results: Sequence[Comparison]) -> Html | None:
    """One column for each run that is compared with the baseline."""
    cells: dict[str, list[str]] = {}
    for number, result in enumerate(results):
        for group in result.groups:
            if group.fixed or group.broken:
                said = f"{len(group.fixed):,} fixed and {len(group.broken):,} broken, of {group.cases:,}"
                cells.setdefault(group.name, ["no change"] * len(results))[number] = said
    rows = [[shorten(name, 60), *group_cells] for name, group_cells in cells.items()]
    return table("Changes by group", ["Group", *names], rows[:_LISTED], "columns") if rows else None
