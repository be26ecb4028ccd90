"""Getting, using and removing the local model."""

import asyncio

from app.core import events
from app.core.context import Context
from app.core.ports import CANCELLED, PagePorts
from app.core.state import Live, Notice
from app.features.results.live_run import save_grades
from workflow.models.local.model import Pair
from workflow.runs.run import Run
from workflow.validation.errors import refuse

_OBVIOUS = Pair("The library opens at nine on weekdays.", "On weekdays the library opens at nine.")


async def grade(app: Context, action: events.GradeByMeaning) -> None:
    """Grades the live run by meaning. Verdicts are shown as they come, and stay if the work is cancelled."""
    state = app.state
    run, inputs, suite = None if state.slot else state.unreviewed, state.live.inputs(), state.workspace.key
    latest: list[Run] = []

    def show(so_far: Run) -> None:
        latest[:] = [so_far]
        if state.live.inputs() == inputs:
            state.live.keep(Live(so_far))
            app.paint()

    async def work() -> None:
        from workflow.graders.local import LocalGrader

        try:
            if run:
                show(await LocalGrader(show).grade(run, PagePorts(app)))
        except asyncio.CancelledError:
            if state.notice == CANCELLED:
                state.notice = Notice("Cancelled. The verdicts so far are kept; the other cases stay ungraded.")
                app.paint()
            raise
        finally:
            if latest:
                await save_grades(app, suite, latest[0])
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
