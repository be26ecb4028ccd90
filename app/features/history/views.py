"""Runs from files, over time. Any of them opens like a live one."""

from app.core.state import State
from app.route import WHOLE_VIEW
from app.ui.widgets import callout, card, link, prose
from workflow.analysis.history import PastRun
from workflow.presentation.markup import Child, Html, h
from workflow.reports.trend import trend


def main(state: State) -> Html:
    files = state.run_files
    if files is None:
        return card("History", h("p", prose("Drop a folder of runs here, or open one with `stagecheck view`.")))

    def opens(label: str, run: PastRun, case: str) -> Child:
        changes = {"view": "workbench", "run": run.key, "baseline": files.before(run.key), "case": case, "among": ""}
        return link(state.route, label, changes | WHOLE_VIEW)

    warnings = files.history.warnings
    return card(
        f"History: {files.history.runs[-1].suite}",
        bool(warnings) and callout(h("p", prose(warning)) for warning in warnings[:5]),
        trend(files.history, opens),
    )
