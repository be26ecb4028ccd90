"""What a score rests on: who answered, who else had a say, and what makes it doubtful."""

from app import events
from app.code_forms import checks_in_use
from app.comparing import frozen_names
from app.state import State
from app.views.widgets import button, callout, muted, prose, row, view_link
from app.workspace import PYTHON, URL
from workflow.analysis.reports.breakdown_notes import origin
from workflow.formats.faulty_rows import REWORDED
from workflow.presentation.markup import Child, Html, h, join
from workflow.presentation.phrases import count, shorten, some
from workflow.runs.run import CHECKS_NOT_RUN, TYPED, Run

_WHO = {
    "workflow": "the built-in workflow",
    "python": "your function {}",
    "model": "the model {}",
    "rules": "the rules in {}",
}


def basis(state: State, run: Run) -> Html:
    """One line, and a warning for each thing that keeps the run from passing the gate."""
    verdicts = [[verdict for attempt in case.attempts for verdict in attempt.checks] for case in run.cases]
    reviewed = sum(any(verdict.decided_by for verdict in own) for own in verdicts)
    who = _WHO.get(run.candidate.kind, "{}").format(run.settings.model or run.candidate.name)
    parts: list[str] = [f"Answered by {who}", f"{reviewed:,} of {len(verdicts):,} reviewed by a person"]
    if graded := sum(any(verdict.judge or verdict.grader for verdict in own) for own in verdicts):
        parts.append(f"{graded:,} graded by a model")
    if typed := sum(any(TYPED in attempt.trace.answer.other for attempt in case.attempts) for case in run.cases):
        parts.append(f"{count(typed, 'answer')} typed in the page")
    if any(REWORDED in warning for warning in run.warnings):
        parts.append("some questions were reworded after they were answered")
    if not state.slot and (names := state.workspace.own_checks.names):
        parts.append(f"with your {some(names, 3)}")
    return join(
        h("p", " · ".join(parts), cls="muted", id="basis"),
        bool(state.slot) and _frozen(state),
        (callout(row(h("p", prose(why)), _cure(state, name))) for name, why in run.holds.items()),
        bool(state.reviews) and _lapsed(state),
    )


def _frozen(state: State) -> Html:
    run, names = state.all_frozen[state.slot], frozen_names(state)
    about = " · ".join(filter(None, [names[state.slot], run.suite.name, origin(run.made_at, run.commit)]))
    compared = state.route.baseline in names and state.route.view != "decide"
    compare = compared and view_link(
        state.route, f"Compare with {shorten(names[state.route.baseline], 30)}", "compare", cls="button small"
    )
    return row(muted(f"This is a frozen run: {about}."), compare)


def _cure(state: State, hold: str) -> Child:
    if state.slot:
        return None
    if hold != CHECKS_NOT_RUN:
        again = {PYTHON: events.RunFunction(), URL: events.AskUrl()}.get(state.candidate, events.AskModel())
        return button("Ask again", again, cls="small", disabled=bool(state.progress))
    if not (code := checks_in_use(state, state.workspace.key)):
        return view_link(state.route, "Load them under Suite", "suite", cls="button small")
    return [
        button("Run my checks", events.RunStoredChecks(), cls="small"),
        h("details", h("summary", "Stored code never runs unasked. Read it first"), h("pre", code)),
    ]


def _lapsed(state: State) -> Html | None:
    from workflow.runs.review import lapsed

    names = lapsed(state.unreviewed, state.reviews) if state.unreviewed else []
    if not names:
        return None
    return callout(f"A person passed {some(names, 5)} before the question or its checks changed. Review again.")
