"""Calling a model from the page. Each call to one starts here, with a button that the user pressed."""

from urllib.parse import urlsplit

from app import events
from app.comparing import contestants, pair_key
from app.context import Context
from app.deciding import typed_prices
from app.live import ask_assistant, keep_grades
from app.model_forms import connection_form, model_settings, reply_limit
from app.ports import REPLY, PagePorts
from app.state import Live, Notice, State
from app.workspace import MODEL
from workflow.analysis.judge_trust import tally_pairs
from workflow.candidates.pace import Pace
from workflow.candidates.specs import LiveModel
from workflow.grading.asking import Judging
from workflow.grading.by_model import ModelGrader
from workflow.grading.grader import Grader
from workflow.grading.judge import ModelJudge
from workflow.grading.pairwise import judge_pairs
from workflow.models.connection import Connection
from workflow.models.spending import Pricing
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
        cure = "Enter this endpoint's key, or clear the field."
        raise refuse("", f"The key was given for {state.key_host}, and is sent nowhere else. {cure}")
    state.key_host = host
    return connection


def _pace(state: State) -> Pace:
    return read_from(Pace, connection_form(state))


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
    client = PagePorts(app).client(_connection(app.state), _pace(app.state))

    async def work() -> None:
        try:
            app.state.messages["connection"] = f"✓ {await client.test()}"
        except InputError as error:
            app.state.messages["connection"] = f"✕ {error}"

    await app.jobs.run(work, app.state.live.inputs)


async def ask(app: Context, action: events.AskModel) -> None:
    """Has the model answer every task."""
    state = app.state
    connection, (settings, pace) = _connection(state), model_settings(state)
    is_held_out = state.split == "test"
    state.go(candidate=MODEL, view="workbench", run="")
    state.held_out_under = state.choices if is_held_out else None
    await ask_assistant(app, LiveModel(connection, settings, pace, _pricing(state, connection.model)))


async def judge(app: Context, action: events.Judge) -> None:
    """Has the model settle the live run's rubrics and long references."""
    await _grade_with(app, ModelJudge(_connection(app.state, is_judge=True), _pace(app.state), reply_limit(app.state)))


async def grade(app: Context, action: events.GradeWithModel) -> None:
    """Has the model go through the live run's points and claims."""
    await _grade_with(app, ModelGrader(_connection(app.state, is_judge=True), _pace(app.state), reply_limit(app.state)))


async def _grade_with(app: Context, grader: Grader) -> None:
    state, run, suite = app.state, app.state.unreviewed, app.state.workspace.key

    async def work() -> None:
        if run:
            graded = await grader.grade(run, PagePorts(app))
            state.live.keep(Live(graded))
            await keep_grades(app, suite, graded)

    state.notice = None
    await app.jobs.run(work, state.live.inputs, is_requested=True)


async def judge_pair(app: Context, action: events.JudgePair) -> None:
    """Has the model compare two runs' answers."""
    state, ports = app.state, PagePorts(app)
    client = ports.client(_connection(state, is_judge=True), _pace(state))
    judging = Judging(client, reply_limit(state))
    first, second = (contestants(state)[key].run for key in (action.first, action.second))

    async def work() -> None:
        preferences = await ports.wait(judge_pairs(first, second, judging, ports.read_file, ports.report))
        result = {pair_key(first, second): tally_pairs(preferences, first)}
        state.pairwise |= result
        await app.records.save("pairwise", result)
        state.notice = Notice(client.spending.describe())

    await app.jobs.run(work, state.live.inputs, is_requested=True)


async def forget_replies(app: Context, action: events.ForgetReplies) -> None:
    """Removes every kept reply."""
    keys = await app.host.keys(REPLY)
    await app.host.write({}, keys)
    app.state.notice = Notice(f"Kept replies removed: {len(keys):,}. The next run asks the model again.")
