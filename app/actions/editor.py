"""The editor. A valid change is stored and rerun at once; frozen runs are never touched."""

from app.actions.files import commit
from app.controller import App
from app.editing import Draft
from app.forms import FORMS
from app.host import Event
from app.state import Notice
from app.workspace import read_source
from workflow.validation.errors import InputError


async def open_form(app: App, event: Event) -> None:
    state, workspace = app.state, app.state.workspace
    kind, _, target = event.arg.partition(":")
    if workspace.suite:
        state.draft = Draft(kind, target, workspace.source, workspace.suite)
        state.go(view="suite")
        app.focus = "editor"


async def close(app: App, event: Event) -> None:
    app.state.draft, app.focus = None, "content"


async def change(app: App, event: Event) -> None:
    draft = app.state.draft
    if draft and event.arg == f"{draft.kind}:{draft.target}":
        draft.texts |= {
            field.name: event.fields.get(field.control_name, draft.texts[field.name]) for field in FORMS[draft.kind]
        }
        await _apply(app, draft)


async def _apply(app: App, draft: Draft) -> None:
    workspace = app.state.workspace
    source = draft.edited(workspace.source, workspace.suite) if workspace.suite else None
    if source is None:
        return
    try:
        read_source(source, needs_checks=not workspace.own_checks.on_every_case)
    except InputError as error:
        names = {part: field.name for field in FORMS[draft.kind] for part in field.name.split(".")}
        for problem in error.problems:
            field = names.get(problem.field, "")
            draft.errors[field] = f"{draft.errors.get(field, '')} {problem.message if field else problem}".strip()
        return
    await commit(app, source)
    app.state.draft, draft.is_saved = draft, True


async def remove(app: App, event: Event) -> None:
    state, before = app.state, app.state.workspace.source
    if state.draft and state.workspace.suite:
        source = state.draft.removed(before, state.workspace.suite)
        read_source(source, needs_checks=False)
        await commit(app, source)
        state.draft, state.notice, app.focus = None, Notice("Removed.", undo=lambda: commit(app, before)), "undo"


async def add_must_not_say(app: App, event: Event) -> None:
    """Takes up one of the audit's suggestions."""
    state, workspace = app.state, app.state.workspace
    position, _, term = event.arg.partition(":")
    if workspace.suite:
        draft = Draft("case", position, workspace.source, workspace.suite)
        draft.texts["must_not_say"] = "; ".join(filter(None, [draft.texts["must_not_say"], term]))
        await _apply(app, draft)
        state.draft = None
        state.notice = (
            Notice(" ".join(draft.errors.values()), True)
            if draft.errors
            else Notice(f"Added “{term}” to must_not_say.")
        )
