"""Connecting a model, and using it as the assistant or as the judge."""

from app.core import events
from app.core.state import State
from app.features.assistants.state import (
    ASSISTANT_OPTIONS,
    CONNECTION_OPTIONS,
    assistant_form,
    connection_form,
    model_settings,
)
from app.features.grading.state import judgeable
from app.features.grading.views.judge import endpoint_offer
from app.ui.widgets import (
    bullets,
    button,
    callout,
    card,
    field,
    folded,
    muted,
    option_field,
    prose,
    row,
    select,
    text_field,
    view_link,
)
from workflow.candidates.model.assistant import planned_calls
from workflow.models.local.model import DOWNLOAD_MB, FILES, MODEL
from workflow.pipeline.settings import MODEL_SETTINGS
from workflow.presentation.markup import Html, h, join
from workflow.presentation.phrases import call_plan
from workflow.reports.notes import model_notes
from workflow.reports.wording import score_in_words
from workflow.validation.errors import InputError

_PROTOCOLS = {"openai": "OpenAI-compatible", "anthropic": "Anthropic"}
_OTHER_OPTIONS = [option for option in ASSISTANT_OPTIONS if not option.is_number and option.name != "prompt"]


def main(state: State) -> Html:
    assistant = state.workspace.suite is not None and assistant_card(state)
    return join(_connection(state), assistant, _judge(state), _local_model(state))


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
    ]
    limits = (option_field(option, form[option.name], prefix="limit-") for option in CONNECTION_OPTIONS)
    # Outside the form and without a value, so that the key is never among the fields that are stored or painted.
    key = h(
        "input",
        type="password",
        id="key",
        data_input=events.SetKey().json,
        autocomplete="off",
        placeholder="•••••••• (a key is held)" if state.key else None,
        aria_describedby="key-note",
    )
    held = "A key is held. " if state.key else ""
    return card(
        "Connection",
        muted(
            "Everything else works without a model. Nothing is sent until you press a button here; "
            "then the questions, passages and answers go to this endpoint."
        ),
        h(
            "form",
            h("div", fields, cls="fields"),
            h("div", limits, cls="fields"),
            cls="stack",
            data_input=events.ChangeConnection().json,
        ),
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
            bool(state.key) and button("Forget the key", events.SetKey(), data_clears="key"),
            button("Remove kept replies", events.ForgetReplies()),
        ),
        h("p", prose(state.messages.get("connection", "")), role="status", id="connection-result"),
    )


def assistant_card(state: State) -> Html:
    """The prompt, and the button that starts the run."""
    form, suite = assistant_form(state), state.workspace.suite
    cases = sum(case.expected.held_out == (state.split == "test") for case in suite.cases) if suite else 0
    fields = h(
        "form",
        option_field(MODEL_SETTINGS["prompt"], form["prompt"]),
        folded(
            "More options",
            row(
                option_field(option, form[option.name], prefix="model-")
                for option in ASSISTANT_OPTIONS
                if option.is_number
            ),
            (option_field(option, form[option.name]) for option in _OTHER_OPTIONS),
        ),
        data_input=events.Remember(state.own_form("assistant")).json,
        cls="stack",
    )
    if not _is_set_up(state):
        connect = state.route.view != "model" and view_link(
            state.route, "Connect a model first", "model", cls="button primary"
        )
        return card("A model as the assistant", fields, h("p", connect or "Enter an endpoint and a model above."))
    try:
        plan = call_plan(*planned_calls(cases, *model_settings(state)), connection_form(state)["endpoint"])
    except InputError as error:
        return card("A model as the assistant", fields, callout(prose(str(error)), level="fault"))
    start = button("Start the run", events.AskModel(), cls="primary", disabled=bool(state.progress) or not cases)
    return card("A model as the assistant", fields, row(start, h("p", plan, id="call-plan")), id="assistant")


def _judge(state: State) -> Html:
    run = state.run
    if not (run and judgeable(state)):
        about = muted("A judge settles ungraded and provisional cases. The current run has none.")
        return card("A model as the judge", about, run is not None and bullets(model_notes(run)))
    return card(
        "A model as the judge",
        endpoint_offer(state) or muted("Enter an endpoint and a model above."),
        h("p", f"The score is {score_in_words(run)}."),
        bullets(model_notes(run)),
    )


def _local_model(state: State) -> Html:
    picker = h("input", type="file", id="model-files", multiple=True, data_model_files=True, cls="unseen")
    controls = [button("Remove it from this browser", events.ForgetModel())]
    if not state.has_model:
        download = button(f"Download it ({DOWNLOAD_MB} MB)", events.LoadModel(), disabled=bool(state.progress))
        controls = [download, h("label", picker, "Choose its files from a folder", cls="button")]
    return card(
        "The local model",
        muted(
            f"{MODEL} grades English by meaning in this tab, and sends nothing anywhere. It is downloaded once from "
            f"Hugging Face, and then works offline. Its files are {' and '.join(file.name for file in FILES)}."
        ),
        row(controls),
    )
