"""Calling a model from the page. Each call to one starts here, with a button that the user pressed."""

from functools import partial
from urllib.parse import urlsplit

from app.core import events
from app.core.context import Context
from app.core.ports import REPLY, VECTOR, PagePorts
from app.core.state import Notice, State
from app.core.workspace import MODEL
from app.features.assistants.state import connection_form, model_settings, reply_limit
from app.features.compare.state import comparable_runs
from app.features.decide.state import typed_prices
from app.features.grading.actions.grading import compare_answers, grade_live_run
from app.features.grading.state import checks_claims
from app.features.results.live_run import ask_assistant
from workflow.candidates.call_options import CallOptions
from workflow.candidates.params import Params, settings_with
from workflow.candidates.specs import LiveModel
from workflow.graders.judge.asking import Judge
from workflow.graders.judge.routes import EndpointRoute
from workflow.models.chat.connection import Connection
from workflow.runner.grading import Grading
from workflow.runtime.spending import Pricing
from workflow.validation.errors import InputError, refuse
from workflow.validation.options import read_from


def _connection(state: State, *, is_judge: bool = False, model: str = "") -> Connection:
    form = connection_form(state)
    if not form["endpoint"].strip():
        raise refuse("", "No model is connected. Enter an endpoint under Model.")
    model = model or (is_judge and form["judge"].strip()) or form["model"]
    connection = Connection(form["endpoint"], model, form["protocol"], state.key)
    host = urlsplit(connection.endpoint)._replace(path="").geturl()
    if state.key and state.key_host not in ("", host):
        hint = "Enter this endpoint's key, or clear the field."
        raise refuse("", f"The key was given for {state.key_host}, and is sent nowhere else. {hint}")
    state.key_host = host
    return connection


def _call_options(state: State) -> CallOptions:
    return read_from(CallOptions, connection_form(state))


def _pricing(state: State, model: str) -> Pricing | None:
    return next((price.dollars for price in typed_prices(state)[0] if price.model == model), None)


async def set_key(app: Context, action: events.SetKey) -> None:
    """Holds the key in memory."""
    app.state.key, app.state.key_host = action.value, ""


async def change_connection(app: Context, action: events.ChangeConnection) -> None:
    """Stores the form. What the last test found no longer holds."""
    async with app.change("the change to the connection", "connection"):
        await app.records.remember("connection", action.fields)
    app.state.messages.pop("connection", None)


async def try_connection(app: Context, action: events.TryConnection) -> None:
    """Makes one small call."""
    client = PagePorts(app).client(_connection(app.state), _call_options(app.state))

    async def work() -> None:
        try:
            app.state.messages["connection"] = f"✓ {await client.test()}"
        except InputError as error:
            app.state.messages["connection"] = f"✕ {error}"

    await app.jobs.run(work, app.state.live.inputs)


def model_spec(state: State, params: Params) -> LiveModel:
    """The model that the forms describe, with these settings changed."""
    settings, call_options = model_settings(state)
    settings = settings_with(settings, params)
    connection = _connection(state, model=settings.model)
    return LiveModel(connection, settings, call_options, _pricing(state, connection.model))


async def ask(app: Context, action: events.AskModel) -> None:
    """Has the model answer every task."""
    state = app.state
    spec = model_spec(state, {})
    is_held_out = state.split == "test"
    state.go(candidate=MODEL, view="workbench", run="")
    state.held_out_under = state.choices if is_held_out else None
    await ask_assistant(app, spec)


def endpoint_route(state: State, ports: PagePorts) -> EndpointRoute:
    """The way to send a pack to the connected model."""
    return EndpointRoute(_connection(state), _call_options(state), reply_limit(state), ports)


def _judge(state: State) -> Judge:
    return Judge(partial(EndpointRoute, _connection(state, is_judge=True), _call_options(state), reply_limit(state)))


async def judge(app: Context, action: events.Judge) -> None:
    """Has the model settle the live run's ungraded and provisional cases."""
    state = app.state
    grading = Grading(judge=_judge(state), grounded=checks_claims(state))

    async def work() -> None:
        if warnings := await grade_live_run(app, grading):
            state.notice = Notice(" ".join(warnings), True)

    state.notice = None
    await app.jobs.run(work, state.live.inputs, is_requested=True)


async def judge_pair(app: Context, action: events.JudgePair) -> None:
    """Has the model compare two runs' answers."""
    state, judge = app.state, _judge(app.state)
    first, second = (comparable_runs(state)[key].run for key in (action.first, action.second))

    async def work() -> None:
        judging = await compare_answers(app, first, second, judge)
        spent = [judging.spending.describe()] if judging.spending else []
        state.notice = Notice(" ".join([*judging.warnings, *spent]), bool(judging.warnings))

    await app.jobs.run(work, state.live.inputs, is_requested=True)


async def forget_replies(app: Context, action: events.ForgetReplies) -> None:
    """Removes every cached reply and vector."""
    keys = await app.host.keys(REPLY)
    await app.host.write({}, keys + await app.host.keys(VECTOR))
    app.state.notice = Notice(f"Kept replies removed: {len(keys):,}. The next run asks the model again.")
