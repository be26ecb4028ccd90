"""Calling a model from the page. Each call to one starts here, with a button that the user pressed."""

from urllib.parse import urlsplit

from app.core import events
from app.core.context import Context
from app.core.ports import REPLY, PagePorts
from app.core.state import Live, Notice, State
from app.core.workspace import MODEL
from app.features.assistants.state import connection_form, model_settings, reply_limit
from app.features.compare.state import comparable_runs, pair_key
from app.features.decide.state import typed_prices
from app.features.results.live_run import ask_assistant, save_grades
from workflow.analysis.trust import tally_pairs
from workflow.candidates.call_options import CallOptions
from workflow.candidates.specs import LiveModel
from workflow.graders.chat_model import ModelGrader
from workflow.graders.grader import Grader
from workflow.graders.judge import ModelJudge
from workflow.graders.pairwise import judge_pairs
from workflow.graders.requests import Judging
from workflow.models.chat.connection import Connection
from workflow.runtime.spending import Pricing
from workflow.validation.errors import InputError, refuse
from workflow.validation.options import read_from


def _connection(state: State, *, is_judge: bool = False) -> Connection:
    form = connection_form(state)
    if not form["endpoint"].strip():
        raise refuse("", "No model is connected. Enter an endpoint under Model.")
    model = (is_judge and form["judge"].strip()) or form["model"]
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


async def ask(app: Context, action: events.AskModel) -> None:
    """Has the model answer every task."""
    state = app.state
    connection, (settings, call_options) = _connection(state), model_settings(state)
    is_held_out = state.split == "test"
    state.go(candidate=MODEL, view="workbench", run="")
    state.held_out_under = state.choices if is_held_out else None
    await ask_assistant(app, LiveModel(connection, settings, call_options, _pricing(state, connection.model)))


async def judge(app: Context, action: events.Judge) -> None:
    """Has the model settle the live run's rubrics and long references."""
    await _grade_with(
        app, ModelJudge(_connection(app.state, is_judge=True), _call_options(app.state), reply_limit(app.state))
    )


async def grade(app: Context, action: events.GradeWithModel) -> None:
    """Has the model go through the live run's points and claims."""
    await _grade_with(
        app, ModelGrader(_connection(app.state, is_judge=True), _call_options(app.state), reply_limit(app.state))
    )


async def _grade_with(app: Context, grader: Grader) -> None:
    state, run, suite = app.state, app.state.unreviewed, app.state.workspace.key

    async def work() -> None:
        if run:
            graded = await grader.grade(run, PagePorts(app))
            state.live.keep(Live(graded))
            await save_grades(app, suite, graded)

    state.notice = None
    await app.jobs.run(work, state.live.inputs, is_requested=True)


async def judge_pair(app: Context, action: events.JudgePair) -> None:
    """Has the model compare two runs' answers."""
    state, ports = app.state, PagePorts(app)
    client = ports.client(_connection(state, is_judge=True), _call_options(state))
    judging = Judging(client, reply_limit(state))
    first, second = (comparable_runs(state)[key].run for key in (action.first, action.second))

    async def work() -> None:
        preferences = await ports.wait(judge_pairs(first, second, judging, ports.read_file, ports.report))
        result = {pair_key(first, second): tally_pairs(preferences, first)}
        state.pairwise |= result
        await app.records.save("pairwise", result)
        state.notice = Notice(client.spending.describe())

    await app.jobs.run(work, state.live.inputs, is_requested=True)


async def forget_replies(app: Context, action: events.ForgetReplies) -> None:
    """Removes every cached reply."""
    keys = await app.host.keys(REPLY)
    await app.host.write({}, keys)
    app.state.notice = Notice(f"Kept replies removed: {len(keys):,}. The next run asks the model again.")
