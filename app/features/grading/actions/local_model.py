"""Getting, using and removing the local model."""

from app.core import events
from app.core.context import Context
from app.core.ports import PagePorts
from app.core.state import Notice
from app.features.grading.actions.grading import grade_live_run
from app.features.grading.state import checks_claims
from workflow.models.local.model import Pair
from workflow.runner.grading import Grading
from workflow.validation.errors import refuse

_OBVIOUS = Pair("The library opens at nine on weekdays.", "On weekdays the library opens at nine.")


async def grade(app: Context, action: events.GradeByMeaning) -> None:
    """Has the local model grade what is open in the live run."""
    state = app.state

    async def work() -> None:
        if warnings := await grade_live_run(app, Grading(local=True, grounded=checks_claims(state))):
            state.notice = Notice(" ".join(warnings), True)
        state.has_model = await app.host.has_model()

    state.notice = None
    await app.jobs.run(work, state.live.inputs, is_requested=True)


async def load(app: Context, action: events.LoadModel) -> None:
    """Downloads the model if it has to be, and tries it on one pair."""

    async def work() -> None:
        entailer = await PagePorts(app).entailer()
        [inference] = await entailer.infer([_OBVIOUS])
        if not inference.entails > 0.9:
            raise refuse("", "The local model computes wrongly in this browser. Use another, or the command.")
        app.state.notice, app.state.has_model = (
            Notice("The local model is ready."),
            await app.host.has_model(),
        )

    app.state.notice = None
    await app.jobs.run(work, lambda: ())


async def files_chosen(app: Context, action: events.ModelFilesChosen) -> None:
    """Says whether the bridge could take the files."""
    app.state.has_model = await app.host.has_model()
    app.state.notice = Notice(action.fault or "The local model's files are in place.", bool(action.fault))


async def forget(app: Context, action: events.ForgetModel) -> None:
    """Removes the model's files from this browser."""
    await app.host.forget_model()
    app.state.has_model = False
    app.state.notice = Notice("The local model is removed from this browser.")


async def allow_search_model(app: Context, action: events.AllowSearchModel) -> None:
    """Runs again, and this time downloads it."""
    app.state.allows_search_model, app.state.lacks_search_model = True, False
    app.state.requests += 1
