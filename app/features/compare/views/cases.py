"""Each question's outcome in the compared runs, and its traces stage by stage."""

from collections.abc import Callable

from app.core.state import State
from app.features.results.views.case import work
from app.features.results.views.conversation import aligned
from app.features.results.views.stages import NOT_RECORDED, STAGE_VIEWS, told_in_conversation
from app.features.results.views.verdicts import marked_answer, other_checks, outcome_badge, verdict_lines, verdict_title
from app.ui.widgets import badge, card, case_link, case_steps, muted, paged, prose
from workflow.analysis.compare import first_differing_stage
from workflow.analysis.diagnosis.steps import is_conversation
from workflow.presentation.markup import Html, h, join
from workflow.presentation.phrases import shorten
from workflow.reports.findings import finding_of
from workflow.reports.wording import calls_made, expected_of, teaches_stages
from workflow.runs.pairing import pair_cases
from workflow.runs.run import CaseResult, Run

Paired = list[CaseResult | None]
# With more runs than this, a cell has room for its outcome alone.
_MOST_WITH_ANSWERS = 3


def compared_cases(state: State, names: list[str], runs: list[Run]) -> Html:
    """The open case's traces stand under its row."""
    by_id, route = _under_shared_names(runs), state.route
    paired = {name: [cases.get(name) for cases in by_id] for lookup in by_id for name in lookup}
    order = sorted(paired, key=lambda name: _change(paired[name]) or "unchanged")
    shown, pager = paged(route, order, order.index(route.case) if route.case in paired else None)
    has_answers = len(runs) <= _MOST_WITH_ANSWERS and not teaches_stages(runs[0])
    header, rows = ["Case", *["Expected"] * has_answers, *names, "Change"], []
    for name in shown:
        first = next(case for case in paired[name] if case)
        label = [h("strong", shorten(name, 28)), " ", h("span", shorten(first.question, 120))]
        outcomes = [has_answers and h("td", shorten("; ".join(expected_of(first)), 120), data_label="Expected")]
        for run_name, run, case in zip(names, runs, paired[name], strict=True):
            cell = case and [outcome_badge(run, case), has_answers and _said(case)]
            outcomes.append(h("td", cell or "not asked", data_label=run_name))
        heading, change = h("th", case_link(route, name, label), scope="row"), _change(paired[name])
        rows.append(
            h(
                "tr",
                heading,
                outcomes,
                h("td", h("strong", change, cls=f"sign-{change}")),
                cls="open" if name == route.case else None,
            )
        )
        if name == route.case:
            title = h("h2", f"{name}: {shorten(first.question, 300)}", cls="grow")
            title = h("div", title, case_steps(route, order), cls="row heading")
            pane = h("td", _traces(title, names, runs, paired[name]), colspan=len(header))
            rows.append(h("tr", pane, cls="pane", id="pane"))
    head = h("thead", h("tr", (h("th", name, scope="col") for name in header)))
    kind = "answers" if has_answers else "crowded" * (len(runs) > _MOST_WITH_ANSWERS)
    return card(None, h("table", head, h("tbody", rows), cls=f"grid compared {kind}"), pager, aria_label="Cases")


def _said(case: CaseResult) -> Html:
    calls = calls_made(case)
    return join(h("p", marked_answer(case, 120)), calls and muted("Calls: ", h("code", shorten(calls, 160))))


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
        finding = finding_of(run, case)
        title = h("strong", verdict_title(run, case, finding), cls=f"sign-{case.outcome}")
        advice = finding and h("p", h("strong", "Next: "), prose(finding.advice))
        return join(h("p", title), verdict_lines(case, finding), advice, other_checks(case, finding))

    return card(
        None,
        title,
        part("Verdict", verdicts, "evaluator"),
        is_talk and aligned([name for _, name in present], list(present.values())),
        not (differing or is_talk) and muted("No stage differs for this case."),
        (
            part(stage.title(), show, "differs" * (stage == differing))
            for stage, show in STAGE_VIEWS.items()
            if stage not in told
        ),
        part("Work", work),
        id="trace",
        tabindex="-1",
    )
