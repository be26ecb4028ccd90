"""Running the user's own assistant and checks."""

from contextlib import redirect_stdout
from io import StringIO
from types import ModuleType

from msgspec.structs import replace

from app.core import events
from app.core.code_form import checks_in_use, code_form
from app.core.context import Context
from app.core.opening import commit, drafted
from app.core.state import Notice
from app.features.results.live_run import ask_assistant
from workflow.candidates.call_options import CallOptions
from workflow.candidates.specs import PythonFunction
from workflow.evaluation.own_checks import OwnChecks, checks_in
from workflow.formats.decoding import decode
from workflow.formats.files import check_size
from workflow.presentation.phrases import count
from workflow.runtime.user_code import load_module, own_functions
from workflow.suite.writing import config_of, with_config
from workflow.validation.errors import refuse
from workflow.validation.options import read_from

_LOAD_SECONDS = 5


async def load_file(app: Context, action: events.LoadCode) -> None:
    """Only fills the box, for the user to read before they run it."""
    file = action.files[0]
    check_size(file.path, file.size)
    code = decode(file.path, await app.host.read_file(file))
    async with app.change(f"loading {file.path}"):
        await app.records.remember(app.state.own_form("code"), {action.box: code})


def _loaded(app: Context, name: str, code: str) -> ModuleType:
    app.state.printed = StringIO()
    with redirect_stdout(app.state.printed):
        return load_module(name, code, _LOAD_SECONDS)


async def function_spec(app: Context) -> PythonFunction:
    """This runs the code in the box."""
    form = code_form(app.state)
    call_options = read_from(CallOptions, form)
    await app.jobs.offer_cancel("Asking your assistant")
    functions = own_functions(_loaded(app, "Your function", form["assistant"]))
    if "assistant" not in functions and len(functions) != 1:
        raise refuse("", "It is unclear which function to call. Name it `assistant`.")
    app.host.allow_silence(call_options.timeout)
    return PythonFunction(functions.get("assistant") or next(iter(functions.values())), call_options)


async def run_function(app: Context, action: events.RunFunction) -> None:
    """Calls the function in the box with every task."""
    await ask_assistant(app, await function_spec(app))


async def _load_checks(app: Context, code: str) -> list[str]:
    await app.jobs.offer_cancel("Running your checks")
    checks = OwnChecks(checks_in(_loaded(app, "Your checks", code)))
    app.state.loaded_checks[code] = tuple(checks.functions)
    return checks.names


async def use_checks(app: Context, action: events.UseChecks) -> None:
    """Makes the checks in the box part of the suite, or takes them out of it."""
    state, source = app.state, app.state.workspace.source
    code = code_form(state)["checks"] if action.is_on else None
    names = [] if code is None else await _load_checks(app, code)
    async with app.change("using your checks" if action.is_on else "taking out your checks"):
        await app.records.remember(state.own_form("code"), {"in_use": code, "names": " ".join(names) or None})
        if not action.is_on and state.workspace.suite and "own_checks" in config_of(source.files):
            files = with_config(source.files, source.name, {"own_checks": None})
            await commit(app, drafted(state, replace(source, files=files)))
    state.notice = Notice(f"{count(len(names), 'check')} of your own in use.", offers_undo=True)


async def run_stored_checks(app: Context, action: events.RunStoredChecks) -> None:
    """Runs the code that the suite's checks were last used with."""
    if code := checks_in_use(app.state, app.state.workspace.key):
        await _load_checks(app, code)
