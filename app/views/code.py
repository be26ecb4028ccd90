"""Boxes for the user's own Python."""

from app.code_forms import code_form
from app.state import State
from app.views.widgets import button, card, file_button, muted, row, text_field
from workflow.presentation.markup import Html, h

_TRUST = "It runs in this browser, with access to everything in this page. Run only code that you trust."


def code_box(name: str, label: str, text: str, key: str = "") -> Html:
    return text_field(
        name,
        label,
        text,
        key=key,
        rows=max(5, min(24, text.count("\n") + 2)),
        cls="code",
        spellcheck="false",
        wrap="off",
        autocapitalize="off",
    )


def assistant_card(state: State) -> Html:
    form = code_form(state)
    limits = {"timeout": "Time limit (s)", "concurrency": "Calls at a time", "trials": "Trials"}
    return card(
        "Your Python function",
        muted(f"It is called with each task, and never sees an expectation. {_TRUST}"),
        h(
            "form",
            code_box("assistant-code", "Python", form["assistant"], "assistant"),
            row(
                text_field(f"code-{name}", label, form[name], key=name, type="number", min=0, step="any")
                for name, label in limits.items()
            ),
            data_input="forms.remember",
            data_arg="code",
            cls="stack",
        ),
        row(
            button("Run my function", "code.run_assistant", cls="primary", disabled=bool(state.progress)),
            file_button("Load a .py file", "code.load_file", "load-assistant", "assistant", accept=".py"),
        ),
    )


def checks_card(state: State) -> Html:
    in_use = bool(state.workspace.own_checks.functions)
    body = h(
        "div",
        muted(_TRUST),
        h(
            "form",
            code_box("checks-code", "Python", code_form(state)["checks"], "checks"),
            data_input="forms.remember",
            data_arg="code",
        ),
        row(
            button("Use these checks", "code.use_checks", "on"),
            in_use and button("Stop using them", "code.use_checks", ""),
            file_button("Load a .py file", "code.load_file", "load-checks", "checks", accept=".py"),
        ),
        cls="stack",
    )
    return card(
        None, h("details", h("summary", "Your own checks in Python", in_use and " (in use)"), body, id="own-checks")
    )
