"""Notes on a run, and the files that a run can be saved as."""

from app.controller import App
from app.deciding import subject
from app.host import Event
from workflow.analysis.reports.brief import brief
from workflow.analysis.reports.document import as_html, as_markdown
from workflow.runs.notes import PROMPTS, Notes
from workflow.suite.policy import BLOCKABLE


async def write_notes(app: App, event: Event) -> None:
    if not (own := subject(app.state)) or own.run.digest != event.arg:
        return
    blocking = [name for name in BLOCKABLE if event.fields[name] == "true"]
    is_as_suite = set(blocking) == set(own.run.suite.policy.gate.block_on)
    notes = app.state.notes[event.arg] = Notes(
        None if is_as_suite else blocking, **{name: event.fields[name] for name in PROMPTS}
    )
    await app.records.save("notes", {event.arg: notes})


async def download(app: App, event: Event) -> None:
    if not (own := subject(app.state)):
        return
    if event.arg == "csv":
        from workflow.analysis.reports.spreadsheet import to_csv

        app.host.download("stagecheck-results.csv", "text/csv", to_csv(own.run).encode())
    elif event.arg == "junit":
        from workflow.analysis.reports.junit import to_junit

        app.host.download("stagecheck-junit.xml", "application/xml", to_junit(own.run).encode())
    elif event.arg == "json":
        app.host.download("stagecheck-run.json", "application/json", own.run.to_json().encode())
    else:
        render, media_type = (as_markdown, "text/markdown") if event.arg == "md" else (as_html, "text/html")
        app.host.download(f"stagecheck-brief.{event.arg}", media_type, render(*brief(own.for_brief)).encode())
        app.state.messages["brief"] = own.run.digest
