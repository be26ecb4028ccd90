"""Calling a model from the page. Each call to one starts here, with a button that the user pressed."""

from contextlib import suppress
from urllib.parse import urlsplit

from app.actions.running import make_live_run, rerun, show
from app.code_forms import number_in
from app.controller import App
from app.deciding import typed_prices
from app.host import Event, Host
from app.model_forms import connection_form, model_settings
from app.state import Notice
from app.workspace import MODEL
from workflow.analysis.judge_trust import tally_pairs
from workflow.candidates.model import live_model
from workflow.judging.judge import judge_run
from workflow.judging.pairwise import judge_pairs
from workflow.models.client import Client
from workflow.models.connection import Connection
from workflow.models.spending import Caps
from workflow.runs.making import prepare
from workflow.validation.errors import InputError, refuse

_REPLY = "reply/"


class _Replies:
    def __init__(self, host: Host) -> None:
        self._host = host

    async def get(self, key: str) -> str | None:
        with suppress(OSError):
            return (await self._host.read(_REPLY + key)).get(_REPLY + key, b"").decode("utf-8", "replace")
        return None

    async def put(self, key: str, reply: str) -> None:
        await self._host.write({_REPLY + key: reply.encode()})


def _client(app: App, *, is_judge: bool = False) -> Client:
    state, form = app.state, connection_form(app.state)
    if not form["endpoint"].strip():
        raise refuse("", "No model is connected. Enter an endpoint under Model.")
    model = (is_judge and form["judge"].strip()) or form["model"]
    connection = Connection(
        form["endpoint"], model, "anthropic" if form["protocol"] == "anthropic" else "openai", state.key
    )
    host = urlsplit(connection.endpoint)._replace(path="").geturl()
    if state.key and state.key_host not in ("", host):
        raise refuse(
            "",
            f"The key was given for {state.key_host}, and is sent nowhere else. Enter this endpoint's key, "
            "or clear the field.",
        )
    state.key_host = host
    calls, tokens = (
        int(number_in(form, name, "A cap", 0, 10**12)) if form[name].strip() else None
        for name in ("max_calls", "max_tokens")
    )
    timeout = number_in(form, "timeout", "The time limit", 0.1, 3600)
    concurrency = int(number_in(form, "concurrency", "Calls at a time", 1, 64))
    return Client(connection, app.host.post, _Replies(app.host), Caps(calls, tokens), timeout, concurrency)


async def set_key(app: App, event: Event) -> None:
    app.state.key, app.state.key_host = event.value, ""


async def change(app: App, event: Event) -> None:
    """The model's answers belong to the prompt that made them, so they leave the screen when that changes."""
    await app.records.remember(event.arg, event.fields)
    app.state.messages.pop("connection", None)
    if event.arg != "connection" or event.name in ("endpoint", "model", "protocol"):
        workspace = app.state.workspace
        workspace.collected = {key: own for key, own in workspace.collected.items() if key[0] != MODEL}
        if app.state.candidate == MODEL:
            await rerun(app, app.state.split)


async def test(app: App, event: Event) -> None:
    client = _client(app)

    async def job() -> None:
        try:
            app.state.messages["connection"] = f"✓ {await client.test()}"
        except InputError as error:
            app.state.messages["connection"] = f"✕ {error}"

    await app.run_job(job)


async def answer(app: App, event: Event) -> None:
    state, workspace = app.state, app.state.workspace
    suite, indexes, split = workspace.suite, workspace.indexes, state.split
    if not (suite and indexes):
        return
    client, (settings, trials) = _client(app), model_settings(state)
    tasks, pricing = [case.task for case in suite.select(split)], None
    with suppress(InputError):
        pricing = next((price.dollars for price in typed_prices(state) if price.model == settings.model), None)

    async def job() -> None:
        if indexes.documents:
            await app.drive(prepare(suite, indexes, settings.retriever))
        answering = live_model(
            client, tasks, indexes, settings, suite.policy.labels, trials=trials, pricing=pricing, report=app.report
        )
        workspace.collected[MODEL, split] = await answering
        await app.with_packages(lambda: make_live_run(app))

    state.go(candidate=MODEL, view="workbench")
    state.notice, state.run, state.unreviewed, state.run_problems = None, None, None, []
    await app.run_job(job)


async def judge(app: App, event: Event) -> None:
    run, client = app.state.unreviewed, _client(app, is_judge=True)

    async def job() -> None:
        if run:
            show(app, await judge_run(run, client, app.state.workspace.read_file, app.report))

    app.state.notice = None
    await app.run_job(job)


async def judge_pair(app: App, event: Event) -> None:
    state, client = app.state, _client(app, is_judge=True)
    first, second = (state.shelf.runs[key] for key in event.arg.split())

    async def job() -> None:
        preferences = await judge_pairs(first, second, client, state.workspace.read_file, app.report)
        state.pairwise[first.digest, second.digest] = tally_pairs(preferences)
        state.notice = Notice(client.spending.describe())

    await app.run_job(job)


async def forget_replies(app: App, event: Event) -> None:
    keys = await app.host.keys(_REPLY)
    await app.host.write({}, keys)
    app.state.notice = Notice(f"Kept replies removed: {len(keys):,}. The next run asks the model again.")
