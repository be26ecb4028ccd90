"""Connecting a model, and using it as the assistant or as the judge."""

from app import events
from app.model_forms import (
    ASSISTANT_OPTIONS,
    CONNECTION_PACE,
    assistant_form,
    assistant_form_name,
    connection_form,
    model_settings,
)
from app.state import State
from app.views.widgets import (
    bullets,
    button,
    callout,
    card,
    field,
    muted,
    option_field,
    row,
    select,
    text_field,
    view_link,
)
from workflow.analysis.reports.caveats import model_notes
from workflow.candidates.model import planned_calls
from workflow.grading.grader import open_questions
from workflow.pipeline.settings import MODEL_SETTINGS
from workflow.presentation.markup import Html, h, join
from workflow.presentation.phrases import call_plan
from workflow.validation.errors import InputError

_PROTOCOLS = {"openai": "OpenAI-compatible", "anthropic": "Anthropic"}
_OTHER_OPTIONS = [option for option in ASSISTANT_OPTIONS if not option.is_number and option.name != "prompt"]


def main(state: State) -> Html:
    return join(_connection(state), state.workspace.suite is not None and assistant_card(state), _judge(state))


def _is_set_up(state: State) -> bool:
    form = connection_form(state)
    return bool(form["endpoint"].strip() and form["model"].strip())


def _connection(state: State) -> Html:
    form = connection_form(state)
    fields = [
        text_field(
            "endpoint",
            "Endpoint",
            form["endpoint"],
            "The base URL that ends in /v1, such as http://localhost:11434/v1",
            inputmode="url",
        ),
        field(
            "protocol",
            "Protocol",
            select(_PROTOCOLS, form["protocol"], id="protocol", name="protocol"),
            "Ollama, llama.cpp and vLLM are OpenAI-compatible.",
        ),
        text_field("model-name", "Model name", form["model"], key="model"),
        text_field(
            "judge-name",
            "Judge's model name",
            form["judge"],
            "Empty means the same model, which may favour its own answers.",
            key="judge",
        ),
        *(option_field(option, form[option.name], prefix="limit-") for option in CONNECTION_PACE),
    ]
    # Outside the form and without a value, so that the key is never among the fields that are stored or painted.
    key = h(
        "input",
        type="password",
        id="key",
        data_input=events.SetKey().json,
        autocomplete="off",
        aria_describedby="key-note",
    )
    held = "A key is held. " if state.key else ""
    return card(
        "Connection",
        muted(
            "Everything else works without a model. Nothing is sent until you press a button here; "
            "then the questions, passages and answers go to this endpoint."
        ),
        h("form", h("div", fields, cls="fields"), data_input=events.ChangeConnection().json),
        h(
            "form",
            field(
                "key",
                "Key",
                key,
                f"{held}It stays in this tab's memory, goes to this endpoint alone, and is never stored.",
            ),
        ),
        row(
            button(
                "Test the connection", events.TryConnection(), disabled=not _is_set_up(state) or bool(state.progress)
            ),
            button("Remove kept replies", events.ForgetReplies()),
        ),
        h("p", state.messages.get("connection"), role="status", id="connection-result"),
    )


def assistant_card(state: State) -> Html:
    """The prompt, and the button that starts the run."""
    form, suite = assistant_form(state), state.workspace.suite
    cases = sum(case.expected.held_out == (state.split == "test") for case in suite.cases) if suite else 0
    fields = h(
        "form",
        option_field(MODEL_SETTINGS["prompt"], form["prompt"]),
        row(
            option_field(option, form[option.name], prefix="model-") for option in ASSISTANT_OPTIONS if option.is_number
        ),
        (option_field(option, form[option.name]) for option in _OTHER_OPTIONS),
        data_input=events.Remember(assistant_form_name(state)).json,
        cls="stack",
    )
    if not _is_set_up(state):
        return card(
            "A model as the assistant", fields, h("p", view_link(state.route, "Connect a model first", "model"))
        )
    try:
        plan = call_plan(*planned_calls(cases, *model_settings(state)), connection_form(state)["endpoint"])
    except InputError as error:
        return card("A model as the assistant", fields, callout(str(error), level="fault"))
    start = button("Start the run", events.AskModel(), cls="primary", disabled=bool(state.progress) or not cases)
    return card("A model as the assistant", fields, row(start, h("p", plan, id="call-plan")))


def _judge(state: State) -> Html:
    run = state.run
    calls = len(open_questions(run)) if run else 0
    if not (run and calls):
        return card(
            "A model as the judge",
            muted(
                "A judge settles rubrics and long references. The live run has none; the built-in suite tickets does."
            ),
        )
    start = button(
        "Judge this run", events.Judge(), cls="primary", disabled=not _is_set_up(state) or bool(state.progress)
    )
    plan = call_plan(calls, calls, connection_form(state)["endpoint"] or "the endpoint above")
    return card(
        "A model as the judge",
        row(start, h("p", plan)),
        h("p", f"The score is {run.score} ({run.breakdown})."),
        bullets(model_notes(run)),
    )
