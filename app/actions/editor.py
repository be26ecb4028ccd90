"""The editor. A valid change is stored and rerun at once; frozen runs are never touched."""

from app import events
from app.actions.files import commit
from app.context import Context
from app.editing import Draft
from app.forms import FORMS
from app.state import Notice
from workflow.sources.source import read_source
from workflow.validation.errors import InputError, Problem


async def open_form(app: Context, action: events.OpenForm) -> None:
    """Starts an edit."""
    state, workspace = app.state, app.state.workspace
    if workspace.suite:
        state.draft = Draft(action.kind, action.target, workspace.source, workspace.suite)
        state.go(view="suite")
        app.focus = "editor"


async def close(app: Context, action: events.CloseForm) -> None:
    """Ends the edit."""
    app.state.draft, app.focus = None, "content"


async def change(app: Context, action: events.ChangeForm) -> None:
    """Takes what was typed, if its form is still the open one."""
    draft = app.state.draft
    if not draft or (action.kind, action.target) != (draft.kind, draft.target):
        return
    for field in FORMS[draft.kind]:
        draft.texts[field.name] = action.fields.get(field.control_name, draft.texts[field.name])
    await _apply(app, draft)


async def _apply(app: Context, draft: Draft) -> None:
    workspace = app.state.workspace
    source = draft.edited(workspace.source, workspace.suite) if workspace.suite else None
    if source is None:
        return
    try:
        workspace.read(source)
    except InputError as error:
        _mark_fields(draft, error.problems)
        return
    await commit(app, source)
    app.state.draft, draft.is_saved = draft, True


def _mark_fields(draft: Draft, problems: list[Problem]) -> None:
    names = {part: field.name for field in FORMS[draft.kind] for part in field.name.split(".")}
    for problem in problems:
        field = names.get(problem.field, "")
        message = problem.message if field else str(problem)
        draft.errors[field] = f"{draft.errors.get(field, '')} {message}".strip()


async def remove(app: Context, action: events.RemoveRow) -> None:
    """Removes the case or document whose form is open."""
    state, before = app.state, app.state.workspace.source
    if state.draft and state.workspace.suite:
        source = state.draft.removed(before, state.workspace.suite)
        read_source(source, needs_checks=False, may_be_empty=True)
        await commit(app, source)
        state.draft, state.notice, app.focus = None, Notice("Removed.", undo=lambda: commit(app, before)), "undo"


async def add_must_not_say(app: Context, action: events.AddMustNotSay) -> None:
    """Takes up one of the audit's suggestions."""
    state, workspace = app.state, app.state.workspace
    if not workspace.suite:
        return
    draft = Draft("case", str(action.position), workspace.source, workspace.suite)
    draft.texts["must_not_say"] = "; ".join(filter(None, [draft.texts["must_not_say"], action.term]))
    await _apply(app, draft)
    state.draft = None
    if draft.errors:
        state.notice = Notice(" ".join(draft.errors.values()), True)
    else:
        state.notice = Notice(f"Added “{action.term}” to must_not_say.")
