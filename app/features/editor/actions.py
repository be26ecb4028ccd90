"""The editor. Each keystroke is stored and rerun at once; frozen runs are never touched."""

import msgspec
from msgspec.structs import replace

from app.core import events
from app.core.context import Context
from app.core.opening import commit, current_key, drafted, move_to
from app.core.state import Notice
from app.features.editor.state.open_form import Form, Unsaved, document_rows, edited, form_at, removed, unsaved_in
from app.features.results.live_run import catch_up
from workflow.presentation.phrases import shorten
from workflow.runs.review import with_case_changed
from workflow.validation.errors import InputError
from workflow.workspace.editable import Rewritten


async def open_form(app: Context, action: events.OpenForm) -> None:
    """Starts an edit, under Suite."""
    state, workspace, target = app.state, app.state.workspace, action.target
    if workspace.suite is None:
        return
    if not target and action.kind in ("case", "document"):
        target = str(len(workspace.suite.cases if action.kind == "case" else document_rows(workspace.source)))
    state.go(view="suite", edit=f"{action.kind}:{target}")
    app.focus = "editor"


async def close(app: Context, action: events.CloseForm) -> None:
    """Ends the edit. Text that could not be saved waits in the form."""
    state = app.state
    form = form_at(state, state.route.edit)
    if form and (unsaved := unsaved_in(state, form)):
        labels = ", ".join(field.label for field in form.fields if field.name in unsaved)
        state.notice = Notice(f"All is saved except {labels}, which waits in the form to be mended.", True)
    state.go(edit="")
    app.focus = "trace" if state.route.view == "workbench" and state.route.case else "content"


async def change(app: Context, action: events.ChangeForm) -> None:
    """Takes what was typed into one field."""
    state, suite = app.state, current_key(app.state, action.suite)
    if suite != state.workspace.key:  # It was typed in a tab that closed before Python had it.
        await move_to(app, replace(state.route, suite=suite, candidate=action.candidate, edit=action.form))
    form = form_at(state, action.form) if suite == state.workspace.key else None
    field = next((control for control in form.fields if control.control_name == action.name), None) if form else None
    if form and field:
        async with app.change(f"the edit of “{field.label}”", f"{action.form} {field.name}"):
            await _type(app, form, {field.name: action.value})


async def _type(app: Context, form: Form, texts: dict[str, str]) -> None:
    """One field's mistake keeps no other from being saved, and one field may be what another was waiting for."""
    state, subject = app.state, form.subject
    waiting = {name: entry.text for name, entry in unsaved_in(state, form).items() if name not in texts}
    unsaved: dict[str, Unsaved] = {}
    if await _save(app, form, waiting | texts):
        for name, text in (waiting | texts).items():
            form = form_at(state, f"{form.kind}:{form.target}") or form
            if error := await _save(app, form, {name: text}):
                unsaved[name] = Unsaved(text, error)
    form = form_at(state, f"{form.kind}:{form.target}") or form
    stored = msgspec.json.encode(unsaved).decode() if unsaved else None
    await app.records.remember(state.own_form("edit"), {subject: None} | {form.subject: stored})


async def _save(app: Context, form: Form, texts: dict[str, str]) -> str:
    """Returns why the texts cannot be saved, or nothing."""
    state, before = app.state, app.state.workspace
    try:
        await _commit(app, edited(state, form, texts))
    except InputError as error:
        return " ".join(problem.message for problem in error.problems)
    except ValueError as hint:
        return str(hint)
    if form.kind == "case" and before.suite and state.workspace.suite:
        task = state.workspace.suite.cases[int(form.target)].task
        if state.route.view == "workbench":
            state.go(case=task.id)
            app.replace_url = True
        if not form.is_new and (reviews := state.decisions.get(state.workspace.key)):
            refiled = with_case_changed(reviews, before.suite.cases[int(form.target)].task, task)
            await app.records.save_decisions(state.workspace.key, refiled)
    return ""


async def _commit(app: Context, rewritten: Rewritten) -> None:
    state, candidate = app.state, app.state.candidate
    await commit(app, drafted(state, rewritten.source))
    if state.route.candidate:
        state.go(candidate=rewritten.names.get(candidate, state.route.candidate))
        app.replace_url = True


async def remove(app: Context, action: events.RemoveRow) -> None:
    """Removes the case or document whose form is open."""
    state = app.state
    form = form_at(state, state.route.edit)
    if form is None or form.is_new or form.kind not in ("case", "document"):
        return
    name = f"the {form.kind} {shorten(str(form.row.get('id', '')), 40)}".strip()
    async with app.change(f"removing {name}"):
        await _commit(app, removed(state, form))
        await app.records.remember(state.own_form("edit"), {form.subject: None})
        state.go(edit="", case="")
    state.notice, app.focus = Notice(f"Removed {name}.", offers_undo=True), "undo"


async def add_must_not_say(app: Context, action: events.AddMustNotSay) -> None:
    """Takes up one of the audit's suggestions, and says what that did to the score."""
    state, before = app.state, app.state.live_run
    if not (form := form_at(state, f"case:{action.position}")) or form.is_new:
        return
    terms = next(field for field in form.fields if field.name == "must_not_say").text_in(form.row)
    async with app.change(f"adding “{action.term}” to must_not_say"):
        error = await _save(app, form, {"must_not_say": "; ".join(filter(None, [terms, action.term]))})
    await catch_up(app)
    after = state.live_run
    score = f" The score was {before.score}, and is {after.score}." if before and after else ""
    state.notice = Notice(error or f"Added “{action.term}” to `must_not_say`.{score}", bool(error), None, not error)
    app.focus = "undo"
