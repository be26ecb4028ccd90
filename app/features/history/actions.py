"""Keeps the runs from files in step with the route."""

from app.core.context import Context
from app.core.state import Notice
from workflow.validation.errors import InputError

_FROM_A_FILE = "file-"


async def open_run_files(app: Context) -> None:
    """A run that cannot be had is taken out of the route, with a word, so that no other is mistaken for it."""
    state, route = app.state, app.state.route
    wanted = [key for key in (route.run, route.baseline) if key.startswith(_FROM_A_FILE)]
    if not (wanted or route.served or state.run_files):
        return
    why = "That run came from a file. Drop it again, or open it with `stagecheck view`."
    try:
        if route.served and state.run_files is None:
            await _open_served(app)
        if state.run_files:
            await state.run_files.show(wanted)
    except InputError as error:
        why = str(error)
    except OSError:
        why = "Those runs are no longer served. Start `stagecheck view` again."
    missing = [key for key in wanted if key not in state.all_frozen]
    if missing or (route.served and state.run_files is None):
        cleared = {name: "" for name in ("run", "baseline") if getattr(route, name) in missing}
        state.go(**cleared, served=route.served and state.run_files is not None)
        state.notice, app.replace_url = Notice(why, True), True


async def _open_served(app: Context) -> None:
    import msgspec

    from app.features.history.state import RunFiles
    from workflow.analysis.history import SERVED_HISTORY, RunHistory, served_path

    try:
        history = msgspec.json.decode(await app.host.fetch(SERVED_HISTORY), type=RunHistory)
    except msgspec.DecodeError as error:  # A host may answer any path with its front page.
        raise OSError(str(error)) from None
    if skipped := [warning for warning in history.warnings if warning.startswith("Skipped")]:
        app.state.notice = Notice(f"This may not be the latest run. {skipped[-1]}", True)
    app.state.run_files = RunFiles(history, lambda run: app.host.fetch(served_path(run)))
