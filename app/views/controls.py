"""The settings beside every view."""

from functools import cache

from app.state import State
from app.views.widgets import button, checkbox, field, muted, route_choice, select, text_field
from app.workspace import MODEL, WORKFLOW
from workflow.pipeline.settings import LABELS, LARGEST_K, RETRIEVERS
from workflow.presentation.markup import Html, h, join
from workflow.suite.opening import built_in_names

_SWITCH_HINTS = {
    "tools": "One lookup or multiplication for each unresolved fact.",
    "support_check": "Trust only eligible, current documents that agree.",
    "enforce": "Block actions that the task does not allow.",
}
_RATES = {"rate-scored": "Scored", "rate-read": "Read", "rate-call": "Call"}


@cache
def _built_in_suites() -> dict[str, str]:
    return {name: f"{name} (built in)" for name in built_in_names()}


def controls(state: State) -> Html:
    workspace = state.workspace
    can_freeze = state.run is not None and not state.invalid and not state.progress
    return join(
        h(
            "div",
            route_choice("suite", "Suite", _built_in_suites() | state.suites, workspace.key),
            route_choice("candidate", "Answered by", workspace.candidates(), state.candidate),
            workspace.suite is not None
            and workspace.suite.description
            and h("p", workspace.suite.description, cls="muted about"),
            cls="card stack",
        ),
        h(
            "div",
            h("h2", "Settings"),
            _settings(state),
            h(
                "div",
                button("Freeze run", "shelf.freeze", id="freeze", cls="primary", disabled=not can_freeze),
                button("Export JSON", "shelf.export", id="export", disabled=not state.shelf.runs),
                cls="pair",
            ),
            cls="card stack",
        ),
    )


def _settings(state: State) -> Html:
    settings, invalid, suite = state.route.settings, state.invalid, state.workspace.suite
    is_off = suite is None or state.candidate not in (WORKFLOW, MODEL)

    def number(name: str, hint: str, error: str, **limits: float | str) -> Html:
        value = invalid.get(name, str(getattr(settings, name)))
        return text_field(
            name,
            LABELS[name],
            value,
            hint,
            error if name in invalid else "",
            key="",
            rows=0,
            cls="inline",
            type="number",
            disabled=is_off,
            **limits,
        )

    rates = invalid["rates"].split(",") if "rates" in invalid else [f"{rate:g}" for rate in settings.rates]
    retriever = select(
        {name: name for name in RETRIEVERS}, settings.retriever, id="retriever", name="retriever", disabled=is_off
    )
    for_prose = join(
        field("retriever", LABELS["retriever"], retriever, cls="inline"),
        number(
            "threshold",
            "Under this, a quoted sentence is withheld.",
            "Use a number from 0 to 1.",
            min=0,
            max=1,
            step="0.01",
        ),
    )
    is_prose = bool(suite and suite.corpus.documents and (suite.answers_from_prose or suite.corpus.retrieval_only))
    more = h(
        "details",
        h("summary", "More settings"),
        h(
            "div",
            not is_prose and for_prose,
            h(
                "fieldset",
                h("legend", "Assumed ms for each"),
                (
                    text_field(name, label, rate, type="number", min=0, step="any", disabled=is_off)
                    for (name, label), rate in zip(_RATES.items(), rates, strict=False)
                ),
                cls="rates",
            ),
            "rates" in invalid and h("p", "✕ Use a number, zero or more, for each.", cls="error", role="alert"),
            cls="stack",
        ),
        id="more-settings",
    )
    return h(
        "form",
        muted(
            "These apply to the built-in workflow and to a model."
            if is_off
            else "Every change reruns at once."
            if state.candidate == WORKFLOW
            else "A model runs only when you start it."
        ),
        number("k", "", "Use a whole number, 1 or more.", min=1, max=LARGEST_K, step=1),
        (
            checkbox(name, LABELS[name], getattr(settings, name), hint, disabled=is_off)
            for name, hint in _SWITCH_HINTS.items()
        ),
        is_prose and for_prose,
        more,
        data_input="navigation.change_setting",
        cls="stack",
        novalidate=True,
    )
