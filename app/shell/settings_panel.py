"""The settings beside every view."""

from functools import cache

from app.core import events
from app.core.state import State
from app.core.workspace import MODEL, URL
from app.route import GENERATE, HISTORY, WHOLE_VIEW
from app.ui.search_model import ABOUT, download_button
from app.ui.widgets import button, file_button, link, muted, option_field, route_choice, text_field
from workflow.models.local.embedding import LIMITS
from workflow.pipeline.settings import WORKFLOW_SETTINGS
from workflow.presentation.markup import Html, h, join
from workflow.retrieval import BY_MEANING
from workflow.suite.built_in import built_in_names
from workflow.validation.options import Option
from workflow.workspace.answer_sets import WORKFLOW

_FREEZE_HINT = "Freezing saves a copy to compare with."


@cache
def _built_in_suites() -> dict[str, str]:
    return {name: f"{name} (built in)" for name in built_in_names()}


def controls(state: State) -> Html:
    workspace = state.workspace
    has_settings = workspace.suite is not None and state.candidate in (WORKFLOW, MODEL) and not state.slot
    has_settings = has_settings and state.route.view != GENERATE
    can_freeze = state.live_run is not None and not (state.invalid or state.progress or state.slot)
    buttons = h(
        "div",
        button("Freeze run", events.Freeze(), id="freeze", cls="primary", disabled=not can_freeze),
        button("Export JSON", events.ExportRuns(), id="export", disabled=not (state.shelf.runs or state.run)),
        cls="pair",
    )
    if state.route.view == HISTORY and not state.slot:
        back = link(state.route, "Back to the current run", {"view": "workbench"}, cls="button")
        more = file_button("Add runs", events.ImportRuns(), "add-runs", accept=".json", multiple=True)
        close = state.run_files is not None and button("Close this history", events.CloseHistory())
        return h("div", h("h2", "Runs from files"), more, back, close, cls="card stack")
    if state.slot:  # The open suite and its settings have no bearing on it.
        back = link(state.route, "Back to the current run", {"run": "", "case": "", "page": 1}, cls="button")
        return h(
            "div",
            h("h2", "A frozen run is open"),
            muted(f"A saved copy, answered by {state.all_frozen[state.slot].description}."),
            back,
            buttons,
            cls="card stack",
        )
    return join(
        h(
            "div",
            route_choice("suite", "Suite", _built_in_suites() | state.suites, workspace.key),
            route_choice("candidate", "Answered by", workspace.candidates, state.candidate),
            cls="card stack choice",
        ),
        h(
            "div",
            has_settings and _settings(state),
            buttons,
            not has_settings and muted(_FREEZE_HINT),
            cls="card stack settings",
        ),
        _doors(state),
    )


def _doors(state: State) -> Html:
    """The ways in for a newcomer and, once they have a suite of their own, the way to its next answers."""
    if not state.workspace.is_built_in and state.workspace.sets.keys() - {WORKFLOW}:
        newer = file_button("Compare newer answers", events.ReceiveFiles(), "newer-answers")
        return h("div", newer, muted("A file with the same questions."), cls="card stack tight doors")
    running = WHOLE_VIEW | {"view": "workbench", "candidate": URL, "case": "", "practice": False}
    return h(
        "div",
        h("h2", "Test your assistant"),
        file_button("I have its answers", events.ReceiveFiles(), "door-answers", "small", multiple=True),
        link(state.route, "I have it running", running, cls="button small"),
        file_button("I have only documents", events.ReceiveFiles(), "door-documents", "small", multiple=True),
        cls="card stack tight doors",
    )


def _settings(state: State) -> Html:
    suite = state.workspace.suite
    is_prose = bool(suite and suite.corpus.documents and (suite.answers_from_prose or suite.corpus.retrieval_only))
    shown, more = [], []
    for option in WORKFLOW_SETTINGS.values():
        control = _control(state, option)
        if option.name == "retriever" and state.route.settings.retriever in BY_MEANING:
            control = join(
                control,
                muted(ABOUT if state.candidate == MODEL else LIMITS),
                state.lacks_search_model and state.candidate == MODEL and download_button(),
            )
        if option.about.place == "main" or (option.about.place == "prose" and is_prose):
            shown.append(control)
        else:
            more.append(control)
    return h(
        "form",
        shown,
        h("details", h("summary", "More settings"), h("div", more, cls="stack"), id="more-settings"),
        data_input=events.ChangeSetting().json,
        cls="stack",
        novalidate=True,
    )


def _control(state: State, option: Option) -> Html:
    name, parts = option.name, option.about.parts
    text = state.invalid.get(name, option.written(getattr(state.route.settings, name)))
    error = option.hint if name in state.invalid else ""
    if not parts:
        return option_field(option, text, error)
    numbers = [
        text_field(f"{name}-{number}", label, value, type="number", min=0, step="any")
        for number, (label, value) in enumerate(zip(parts, text.split(","), strict=False))
    ]
    return join(
        h("fieldset", h("legend", option.about.help or option.about.label), numbers, cls="rates"),
        error and h("p", f"✕ {error}", cls="error", role="alert"),
    )
