"""Asking the user's assistant at its URL. Nothing is sent until they press a button."""

from msgspec.structs import replace

from app.core import events
from app.core.context import Context
from app.core.ports import PagePorts
from app.core.state import Notice, State
from app.features.assistants.state import PICKED, STOPPED, header_lines, origin_of, paths_of, url_form
from app.features.results.live_run import ask_assistant
from app.storage.store import new_key
from workflow.candidates.call_options import CallOptions
from workflow.candidates.remote.curl import is_curl, read_curl
from workflow.candidates.remote.replies import likely_paths
from workflow.candidates.remote.target import Turn
from workflow.candidates.remote.url import Url, read_headers
from workflow.candidates.specs import RemoteAssistant
from workflow.runtime.retries import ServiceFault
from workflow.trace.task import Task
from workflow.validation.errors import InputError, refuse
from workflow.validation.options import read_from


async def type_address(app: Context, action: events.TypeAddress) -> None:
    """Takes a URL, or takes a curl command apart. The command may hold a key, so it is never stored whole."""
    state, fields = app.state, {"address": action.value.strip()}
    state.messages.pop("url", None)
    if is_curl(action.value) or len(action.value.split()) > 1:
        try:
            request = read_curl(action.value if is_curl(action.value) else "")
        except InputError as error:
            state.messages["url"] = str(error)
            return
        fields = {"address": request.url, "body": request.body}
        state.headers, state.pasted_headers, state.headers_origin = "", request.headers, origin_of(request.url)
        state.pastes += 1
        state.notice, app.focus = Notice("The URL, the body and the headers are filled in from that."), "try-url"
    async with app.change("the change to the URL", "url/address"):
        await app.records.remember(state.own_form("url"), fields)


async def set_headers(app: Context, action: events.SetHeaders) -> None:
    """Holds them in memory."""
    state = app.state
    state.headers = action.value
    if action.is_forgetting:
        state.pasted_headers, state.pastes = [], state.pastes + 1
    if not state.pasted_headers:
        state.headers_origin = ""


def _target(state: State) -> Url:
    form = url_form(state)
    target, origin = (
        Url(form["address"], form["body"], read_headers(header_lines(state))),
        origin_of(form["address"]),
    )
    if header_lines(state) and state.headers_origin not in ("", origin):
        hint = "Forget them, and type this server's."
        raise refuse("", f"The headers were given for {state.headers_origin}, and are sent nowhere else. {hint}")
    state.headers_origin = origin
    return target


async def try_once(app: Context, action: events.TryUrl) -> None:
    """Sends the first question, and shows the reply for the user to pick its parts."""
    state, suite = app.state, app.state.workspace.suite
    target, call_options = _target(state), read_from(CallOptions, url_form(state))
    task = next(
        (case.task for case in (suite.cases if suite else []) if not case.expected.held_out), Task("1", "Hello?")
    )
    target.check([task])
    form, state.reply, state.notice = state.own_form("url"), None, None
    state.messages.pop("url", None)

    async def work() -> None:
        result = await target.send(
            target.request(replace(task, conversation="a first try"), Turn(new_key())),
            call_options.timeout,
            PagePorts(app),
        )
        if isinstance(result, ServiceFault) or result.error:
            why = result.message if isinstance(result, ServiceFault) else result.error
            state.messages["url"] = f"{why[0].upper()}{why[1:]}."
            return
        state.reply = task, result
        await app.records.remember(form, dict.fromkeys(PICKED, "") | likely_paths(result, paths_of(state)))

    await app.jobs.run(work, lambda: ())


def url_spec(state: State, *, resumes: bool = True) -> RemoteAssistant:
    """The assistant that the form describes."""
    return RemoteAssistant(_target(state), paths_of(state), read_from(CallOptions, url_form(state)), resumes)


async def ask(app: Context, action: events.AskUrl) -> None:
    """Sends every question."""
    state = app.state
    spec, form = url_spec(state, resumes=action.resumes), state.own_form("url")
    await app.records.remember(form, {STOPPED: "true"})
    await ask_assistant(app, spec, lambda: app.records.remember(form, {STOPPED: None}))
