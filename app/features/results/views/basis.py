"""What a score rests on, where that could change a decision."""

from collections.abc import Iterator
from typing import Literal

from app.core import events
from app.core.code_form import checks_in_use
from app.core.state import State
from app.core.workspace import MODEL, PYTHON, URL
from app.features.compare.state import frozen_names
from app.ui.widgets import button, callout, link, muted, prose, row, view_link
from workflow.formats.columns.faulty_rows import REWORDED
from workflow.presentation.markup import Child, Html, h, join
from workflow.presentation.phrases import count, shorten, some
from workflow.reports.notes import authorship_line, judge_warnings, origin
from workflow.runs.run import CHECKS_NOT_RUN, STALE, TYPED, Run

_OUTDATED: tuple[tuple[Literal["pass", "fail"], str], ...] = (
    ("pass", "That no longer counts."),
    ("fail", "That still stands."),
)
_ASKS = {PYTHON: events.RunFunction(), URL: events.AskUrl(), MODEL: events.AskModel()}


def basis(state: State, run: Run) -> Html:
    """One line if there is anything to say, and a warning for each thing that keeps the run from passing the gate."""
    verdicts = [[verdict for attempt in case.attempts for verdict in attempt.checks] for case in run.cases]
    graded = [of_case for case, of_case in zip(run.cases, verdicts, strict=True) if case.outcome != "ungraded"]
    parts = []
    if reviewed := sum(any(verdict.decided_by for verdict in of_case) for of_case in verdicts):
        parts.append(f"{reviewed:,} of {len(verdicts):,} reviewed by a person")
    if judged := sum(any(verdict.judge for verdict in of_case) for of_case in graded):
        parts.append(f"{judged:,} decided by a judge")
    if local := sum(any(verdict.grader and not verdict.judge for verdict in of_case) for of_case in graded):
        parts.append(f"{local:,} graded by a model")
    if typed := sum(any(TYPED in attempt.trace.answer.other for attempt in case.attempts) for case in run.cases):
        parts.append(f"{count(typed, 'answer')} typed in the page")
    if any(REWORDED in warning for warning in run.warnings):
        parts.append("some questions were reworded after they were answered")
    if not state.slot and (names := state.workspace.own_checks.names):
        parts.append(f"with your {some(names, 3)}")
    if written := authorship_line(run):
        parts.append(written.removesuffix("."))
    if run.suite.split == "test":
        parts.append(f"held-out cases, scored {count(run.test_scorings or 1, 'time')}")
    return join(
        bool(parts) and h("p", " · ".join(parts), cls="muted", id="basis"),
        bool(state.slot) and _frozen(state),
        (callout(row(h("p", prose(why)), _cure(state, name))) for name, why in run.holds.items()),
        bool(judged) and map(callout, judge_warnings(run)),
        bool(state.reviews) and [*_lapsed(state), unfinished_sample(state, run)],
    )


def ask_again(state: State, cls: str = "small") -> Html | None:
    """Nothing unless the page can ask the assistant."""
    if state.slot or state.candidate not in _ASKS:
        return None
    return button("Ask again", _ASKS[state.candidate], cls=cls, disabled=bool(state.progress))


def _frozen(state: State) -> Html:
    run, names = state.all_frozen[state.slot], frozen_names(state)
    about = " · ".join(filter(None, [names[state.slot], f"suite {run.suite.name}", origin(run.made_at, run.commit)]))
    compared = state.route.baseline in names and state.route.view != "decide"
    compare = compared and view_link(
        state.route, f"Compare with {shorten(names[state.route.baseline], 30)}", "compare", cls="button small"
    )
    return row(muted(f"This is a frozen run: {about}."), compare)


def _cure(state: State, hold: str) -> Child:
    if hold == STALE:
        return ask_again(state)
    if state.slot or hold != CHECKS_NOT_RUN:
        return None
    if not (code := checks_in_use(state, state.workspace.key)):
        return view_link(state.route, "Load them under Suite", "suite", cls="button small")
    return [
        button("Run my checks", events.RunStoredChecks(), cls="small"),
        h("details", h("summary", "Stored code never runs unasked. Read it first"), h("pre", code)),
    ]


def _lapsed(state: State) -> Iterator[Html]:
    from workflow.runs.review import decided_under_other_checks

    for verdict, standing in _OUTDATED:
        if state.unreviewed and (names := decided_under_other_checks(state.unreviewed, state.reviews, verdict)):
            changes = {"view": "review", "show": "all", "case": names[0]}
            told = f"A person {verdict}ed {some(names, 5)} before the question or its checks changed. {standing} "
            yield callout(told, link(state.route, "Review again", changes))


def unfinished_sample(state: State, run: Run) -> Html | None:
    """Why a sample that is nearly decided gives no estimate, and the way back to it."""
    from app.core.sampling import skipped_in_sample

    if not (skipped := state.reviews and skipped_in_sample(run)):
        return None
    back = link(
        state.route, f"Decide {shorten(skipped[0], 40)}", {"view": "review", "show": "sample", "case": skipped[0]}
    )
    waits = "The next estimate waits" if run.estimate else "The estimate waits"
    return h("p", f"{waits} for {count(len(skipped), 'undecided case')} of the random sample. ", back, id="unfinished")
