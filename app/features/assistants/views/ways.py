"""The ways to reach an assistant that is running, and the form for the chosen one."""

from importlib import import_module

from app.core import events
from app.core.state import State
from app.core.workspace import MODEL, PYTHON, URL
from app.ui.widgets import button, card, file_button, link, muted, row
from workflow.presentation.markup import Html, h
from workflow.presentation.phrases import count

_WAYS = {URL: ("url", "At a URL"), MODEL: ("model", "A model and a prompt"), PYTHON: ("code", "Python code")}


def form(state: State) -> Html:
    """For the chosen way."""
    shown: Html = import_module(f"app.features.assistants.views.{_WAYS[state.candidate][0]}").assistant_card(state)
    return shown


def first_steps(state: State, cases: int) -> Html:
    """Until it has answered: which questions it will get, and how to reach it."""
    workspace = state.workspace
    ways = (
        link(state.route, label, {"candidate": way}, aria_current="true" if way == state.candidate else None)
        for way, (_, label) in _WAYS.items()
    )
    questions = f"It will be asked {count(cases, 'held-out question' if state.split == 'test' else 'question')}"
    own = workspace.is_built_in and [
        file_button("Use my own questions", events.ReceiveFiles(), "own-questions", cls="small"),
        button("Write them here", events.StartEmpty(), cls="small"),
    ]
    whose = f"the built-in example “{workspace.source.name}”" if workspace.is_built_in else workspace.source.name
    return card(
        "Nothing has answered the cases yet",
        row(h("p", f"{questions}, from {whose}."), own),
        row(h("strong", "Your assistant is"), h("div", ways, cls="tabs")),
        muted("If you have its answers in a file already, drop that on this page."),
    )
