"""Running the user's own assistant and checks."""

from app.actions.navigation import adopt
from app.actions.running import make_live_run, rerun
from app.code_forms import code_form, number_in
from app.controller import App
from app.host import Event
from app.state import Notice
from app.workspace import PYTHON
from workflow.candidates.function import python_function
from workflow.evaluation.own_checks import OwnChecks, checks_in
from workflow.formats.decoding import decode
from workflow.formats.files import check_size
from workflow.presentation.phrases import count
from workflow.supervision.usercode import load_module, own_functions
from workflow.validation.errors import refuse

_LOAD_SECONDS = 5
# Longer than this, and the bridge would take a function that never yields for a hung worker.
_LONGEST_CALL_SECONDS = 45


async def load_file(app: App, event: Event) -> None:
    """Only fills the box, for the user to read before they run it."""
    file = event.files[0]
    check_size(file.path, file.size)
    await app.records.remember("code", {event.arg: decode(file.path, await app.host.read_file(file))})


async def run_assistant(app: App, event: Event) -> None:
    state, workspace, form = app.state, app.state.workspace, code_form(app.state)
    suite, split = workspace.suite, state.split
    if not suite:
        return
    timeout = number_in(form, "timeout", "The time limit", 0.1, _LONGEST_CALL_SECONDS)
    concurrency, trials = (int(number_in(form, name, name.title(), 1, 100)) for name in ("concurrency", "trials"))
    functions = own_functions(load_module("Your function", form["assistant"], _LOAD_SECONDS))
    function = functions.get("assistant") or (next(iter(functions.values())) if len(functions) == 1 else None)
    if function is None:
        raise refuse("", "It is unclear which function to call. Name it `assistant`.")
    tasks = [case.task for case in suite.select(split)]

    async def job() -> None:
        answering = python_function(
            function,
            tasks,
            suite.policy.labels,
            timeout=timeout,
            concurrency=concurrency,
            trials=trials,
            report=app.report,
        )
        workspace.collected[PYTHON, split] = await answering
        await app.with_packages(lambda: make_live_run(app))

    state.notice, state.run, state.unreviewed = None, None, None
    await app.run_job(job)


async def use_checks(app: App, event: Event) -> None:
    workspace = app.state.workspace
    functions = (
        checks_in(load_module("Your checks", code_form(app.state)["checks"], _LOAD_SECONDS)) if event.arg else []
    )
    workspace.own_checks = OwnChecks(functions)
    await adopt(app, workspace.key, workspace.source)
    app.state.workspace.collected = workspace.collected
    await rerun(app)
    app.state.notice = Notice(f"{count(len(functions), 'check')} of your own in use, until the page is reloaded.")
