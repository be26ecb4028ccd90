"""Connecting a model, and using it as the assistant or as the judge."""

from app.model_forms import assistant_form, assistant_form_name, connection_form, model_settings
from app.state import State
from app.views.widgets import bullets, button, callout, card, field, muted, row, select, text_field, view_link
from workflow.analysis.reports.caveats import model_notes
from workflow.candidates.model import planned_calls
from workflow.judging.judge import questions_for_judge
from workflow.pipeline.settings import LABELS
from workflow.presentation.markup import Html, h, join
from workflow.presentation.phrases import call_plan
from workflow.validation.errors import InputError

_PROTOCOLS = {"openai": "OpenAI-compatible", "anthropic": "Anthropic"}
_LIMITS = {
    "max_calls": "Stop after this many calls",
    "max_tokens": "Stop after this many tokens",
    "concurrency": "Calls at a time",
    "timeout": "Time limit (s)",
}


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
        *(
            text_field(f"limit-{name}", label, form[name], key=name, type="number", min=0)
            for name, label in _LIMITS.items()
        ),
    ]
    # Outside the form and without a value, so that the key is never among the fields that are stored or painted.
    key = h(
        "input", type="password", id="key", data_input="model.set_key", autocomplete="off", aria_describedby="key-note"
    )
    held = "A key is held. " if state.key else ""
    return card(
        "Connection",
        muted(
            "Everything else works without a model. Nothing is sent until you press a button here; "
            "then the questions, passages and answers go to this endpoint."
        ),
        h("form", h("div", fields, cls="fields"), data_input="model.change", data_arg="connection"),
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
            button("Test the connection", "model.test", disabled=not _is_set_up(state) or bool(state.progress)),
            button("Remove kept replies", "model.forget_replies"),
        ),
        h("p", state.messages.get("connection"), role="status", id="connection-result"),
    )


def assistant_card(state: State) -> Html:
    form, suite = assistant_form(state), state.workspace.suite
    cases = sum(case.expected.held_out == (state.split == "test") for case in suite.cases) if suite else 0
    numbers = {name: LABELS[name] for name in ("critic", "temperature", "max_tool_calls")} | {
        "max_reply_tokens": "Longest reply (tokens)",
        "trials": "Trials",
    }
    fields = h(
        "form",
        text_field("prompt", LABELS["prompt"], form["prompt"], rows=4),
        row(text_field(name, label, form[name], type="number", min=0, step="any") for name, label in numbers.items()),
        text_field(
            "block",
            LABELS["block"],
            form["block"],
            "A reply with one of these terms or /patterns/ is blocked. One on each line.",
            rows=1,
        ),
        data_input="model.change",
        data_arg=assistant_form_name(state),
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
    start = button("Start the run", "model.answer", cls="primary", disabled=bool(state.progress) or not cases)
    return card("A model as the assistant", fields, row(start, h("p", plan, id="call-plan")))


def _judge(state: State) -> Html:
    run = state.run
    calls = len(questions_for_judge(run)) if run else 0
    if not (run and calls):
        return card(
            "A model as the judge",
            muted(
                "A judge settles rubrics and long references. The live run has none; the built-in suite tickets does."
            ),
        )
    start = button(
        "Judge this run", "model.judge", cls="primary", disabled=not _is_set_up(state) or bool(state.progress)
    )
    plan = call_plan(calls, calls, connection_form(state)["endpoint"] or "the endpoint above")
    return card(
        "A model as the judge",
        row(start, h("p", plan)),
        h("p", f"The score is {run.score} ({run.breakdown})."),
        bullets(model_notes(run)),
    )
