"""Each question's outcome in the compared runs, and its traces stage by stage."""

from collections.abc import Callable

from app.core.state import State
from app.features.results.views.case import work
from app.features.results.views.conversation import aligned
from app.features.results.views.stages import NOT_RECORDED, STAGE_VIEWS, told_in_conversation
from app.features.results.views.verdicts import missed_sources, verdict_list
from app.ui.widgets import badge, card, case_heading, case_link, muted, paged
from workflow.analysis.compare import first_differing_stage
from workflow.analysis.diagnosis.steps import is_conversation
from workflow.presentation.markup import Html, h, join
from workflow.presentation.phrases import shorten
from workflow.runs.pairing import pair_cases
from workflow.runs.run import CaseResult, Run

Paired = list[CaseResult | None]


def compared_cases(state: State, names: list[str], runs: list[Run]) -> Html:
    """The open case's traces stand under its row."""
    by_id, route = _under_shared_names(runs), state.route
    paired = {name: [cases.get(name) for cases in by_id] for lookup in by_id for name in lookup}
    order = sorted(paired, key=lambda name: _change(paired[name]) or "unchanged")
    shown, pager = paged(route, order, order.index(route.case) if route.case in paired else None)
    rows = []
    for name in shown:
        question = next(case.question for case in paired[name] if case)
        label = [h("strong", shorten(name, 28)), " ", h("span", shorten(question, 120))]
        outcomes = [
            h("td", badge(case.outcome) if case else "absent", data_label=run_name)
            for run_name, case in zip(names, paired[name], strict=True)
        ]
        heading, change = h("th", case_link(route, name, label), scope="row"), h("strong", _change(paired[name]))
        rows.append(h("tr", heading, outcomes, h("td", change), cls="open" if name == route.case else None))
        if name == route.case:
            title = case_heading(route, f"{name}: {shorten(question, 300)}", order)
            pane = h("td", _traces(title, names, runs, paired[name]), colspan=len(names) + 2)
            rows.append(h("tr", pane, cls="pane", id="pane"))
    head = h("thead", h("tr", (h("th", name, scope="col") for name in ["Case", *names, "Change"])))
    return card(
        "Cases",
        muted("Broken and fixed cases come first. Open one to see its traces side by side."),
        h("table", head, h("tbody", rows), cls="grid compared"),
        pager,
    )


def _change(cases: Paired) -> str:
    first, *later = cases
    if first is None or all(case.passed == first.passed for case in later if case):
        return ""
    return "broken" if first.passed else "fixed"


def _under_shared_names(runs: list[Run]) -> list[dict[str, CaseResult]]:
    """Each run's cases, under the id that their question has in the first run that asks it."""
    named = [{case.id: case for case in runs[0].cases}]
    for number, run in enumerate(runs[1:], 1):
        names: dict[str, str] = {}
        for earlier, earlier_named in zip(runs, named, strict=False):
            known = {case.id: name for name, case in earlier_named.items()}
            for old, new in pair_cases(earlier, run).pairs:
                names.setdefault(new.id, known[old.id])
        by_stage = {}
        for case in run.cases:
            is_taken = any(case.id in earlier_named for earlier_named in named)
            by_stage[names.get(case.id, f"{case.id} (run {number + 1})" if is_taken else case.id)] = case
        named.append(by_stage)
    return named


def _traces(title: Html, names: list[str], runs: list[Run], cases: Paired) -> Html:
    present = {name: case for name, case in zip(enumerate(names), cases, strict=True) if case}
    is_talk = len(present) > 1 and any(map(is_conversation, present.values()))
    told = set.intersection(*(set(told_in_conversation(case)) for case in present.values())) if is_talk else set()
    differing = first_differing_stage(list(present.values()))

    def part(label: str, show: Callable[[Run, CaseResult], Html], cls: str = "") -> Html | None:
        shown = [show(run, case) if case else muted("Not in this run.") for run, case in zip(runs, cases, strict=True)]
        if all(content is NOT_RECORDED or not content for content in shown):
            return None
        columns = (
            h("div", h("p", name, cls="whose"), content, cls="stack tight")
            for name, content in zip(names, shown, strict=True)
        )
        heading = h("h3", label, " ", cls == "differs" and badge("warn", "first difference"))
        return h("section", heading, h("div", columns, cls="abreast"), cls=f"stage {cls}".strip())

    def verdicts(run: Run, case: CaseResult) -> Html:
        return join(h("p", badge(case.outcome)), verdict_list(case), missed_sources(case))

    return card(
        None,
        title,
        is_talk and aligned([name for _, name in present], list(present.values())),
        not (differing or is_talk) and muted("No stage differs for this case."),
        (
            part(stage.title(), show, "differs" * (stage == differing))
            for stage, show in STAGE_VIEWS.items()
            if stage not in told
        ),
        part("Work", work),
        part("Evaluator", verdicts, "evaluator"),
        id="trace",
        tabindex="-1",
    )
