"""Getting and removing the local model."""

from app import events
from app.context import Context
from app.ports import PagePorts
from app.state import Notice
from workflow.entailment.model import Pair
from workflow.validation.errors import refuse

_OBVIOUS = Pair("The library opens at nine on weekdays.", "On weekdays the library opens at nine.")


async def load(app: Context, action: events.LoadModel) -> None:
    """Downloads the model if it has to be, and tries it on one pair."""

    async def work() -> None:
        entailer = await PagePorts(app).entailer()
        [inference] = await entailer.infer([_OBVIOUS])
        if not inference.entails > 0.9:
            raise refuse("", "The local model computes wrongly in this browser. Use another, or the command.")
        app.state.notice = Notice("The local model is ready.")

    app.state.notice = None
    await app.jobs.run(work, lambda: ())


async def files_chosen(app: Context, action: events.ModelFilesChosen) -> None:
    """Says whether the bridge could take the files."""
    app.state.notice = Notice(action.fault or "The local model's files are in place.", bool(action.fault))


async def forget(app: Context, action: events.ForgetModel) -> None:
    """Removes the model's files from this browser."""
    await app.host.forget_model()
    app.state.notice = Notice("The local model is removed from this browser.")
