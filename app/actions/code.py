"""Running the user's own assistant and checks."""

from app import events
from app.actions.navigation import adopt
from app.code_forms import code_form
from app.context import Context
from app.live import ask_assistant
from app.state import Notice
from workflow.candidates.pace import Pace
from workflow.candidates.specs import PythonFunction
from workflow.evaluation.own_checks import checks_in
from workflow.formats.decoding import decode
from workflow.formats.files import check_size
from workflow.presentation.phrases import count
from workflow.supervision.usercode import load_module, own_functions
from workflow.validation.errors import refuse
from workflow.validation.options import read_from

_LOAD_SECONDS = 5


async def load_file(app: Context, action: events.LoadCode) -> None:
    """Only fills the box, for the user to read before they run it."""
    file = action.files[0]
    check_size(file.path, file.size)
    await app.records.remember("code", {action.box: decode(file.path, await app.host.read_file(file))})


async def run_function(app: Context, action: events.RunFunction) -> None:
    """Calls the function in the box with every task."""
    form = code_form(app.state)
    pace = read_from(Pace, form)
    functions = own_functions(load_module("Your function", form["assistant"], _LOAD_SECONDS))
    if "assistant" not in functions and len(functions) != 1:
        raise refuse("", "It is unclear which function to call. Name it `assistant`.")
    app.host.allow_silence(pace.timeout)
    await ask_assistant(app, PythonFunction(functions.get("assistant") or next(iter(functions.values())), pace))


async def use_checks(app: Context, action: events.UseChecks) -> None:
    """Puts the checks in the box into use, or takes them out."""
    workspace, functions = app.state.workspace, []
    if action.is_on:
        functions = checks_in(load_module("Your checks", code_form(app.state)["checks"], _LOAD_SECONDS))
    await adopt(app, workspace.key, workspace.source, functions)
    app.state.notice = Notice(f"{count(len(functions), 'check')} of your own in use, until the page is reloaded.")
