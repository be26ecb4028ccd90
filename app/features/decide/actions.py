"""Notes on a run, and the files that a run can be saved as."""

from msgspec.structs import replace

from app.core import events
from app.core.context import Context
from app.features.decide.state import decided, priced_month
from workflow.reports.rendering import MEDIA_TYPES, render
from workflow.runs.decisions import decisions_table
from workflow.runs.run import PROMPTS, Notes
from workflow.suite.policy import BLOCKABLE

_FILE_NAMES = {
    "html": "stagecheck-brief.html",
    "md": "stagecheck-brief.md",
    "csv": "stagecheck-results.csv",
    "junit": "stagecheck-junit.xml",
    "json": "stagecheck-run.json",
}


async def write_notes(app: Context, action: events.WriteNotes) -> None:
    """Stores the brief's form, under the keys that it was drawn for."""
    decision = decided(app.state)
    blocking = [name for name in BLOCKABLE if action.fields[name] == "true"]
    is_open = decision is not None and decision.keys[0] == action.keys[0]
    is_as_suite = decision is not None and is_open and set(blocking) == set(decision.run.suite.policy.gate.block_on)
    notes = Notes(None if is_as_suite else blocking, **{name: action.fields[name] for name in PROMPTS})
    # The form may still show what another tab has since rewritten, so only the control that changed counts.
    await app.records.load(["notes"])
    if action.name and (stored := app.state.notes.get(action.keys[0])):
        field = action.name if action.name in PROMPTS else "block_on"
        notes = replace(stored, **{field: getattr(notes, field)})
    async with app.change("the change to the notes", f"{action.keys[0]}/{action.name}" * (action.name in PROMPTS)):
        await app.records.save_notes(action.keys, notes)


async def download(app: Context, action: events.DownloadRun) -> None:
    """Saves the brief, or the run in another form."""
    if not (decision := decided(app.state)):
        return
    if action.form == "decisions":
        app.host.download("stagecheck-decisions.csv", MEDIA_TYPES["csv"], decisions_table(decision.run).encode())
        return
    text = render(decision.for_brief, action.form, priced_month(app.state, decision))
    app.host.download(_FILE_NAMES[action.form], MEDIA_TYPES[action.form], text.encode())
    if action.form in ("html", "md"):
        await app.records.remember("practice", {"brief": decision.keys[0]})
