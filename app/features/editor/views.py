"""The form for one case, document, file or the suite's settings, with its result beside it."""

from itertools import groupby

from app.core import events
from app.core.state import State
from app.features.editor.state.fields import FormField
from app.features.editor.state.open_form import Form, Unsaved, form_at, unsaved_in
from app.features.results.views.verdicts import marked_answer, other_checks, verdict_lines, verdict_title
from app.ui.widgets import badge, button, callout, card, checkbox, link, muted, prose, row, text_field
from workflow.presentation.markup import Child, Html, h
from workflow.reports.findings import finding_of


def editor(state: State) -> Html | None:
    """The open form, and what it led to."""
    if not (form := form_at(state, state.route.edit)):
        return None
    unsaved, flaws = unsaved_in(state, form), form.flaws or {}
    groups: list[Child] = []
    for title, grouped in groupby(form.fields, lambda field: field.group):
        fields = list(grouped)
        controls = h("div", (_control(form, field, unsaved.get(field.name)) for field in fields), cls="fields")
        is_used = any(field.text_in(form.row) not in ("", "false") or field.name in unsaved for field in fields)
        has_error = any(field.name in unsaved or field.name in flaws for field in fields)
        summary = h("summary", title, has_error and [" ", badge("fault", "needs correcting")])
        groups.append(h("details", summary, controls, open=is_used) if title else controls)
    titles = {"file": f"Source and expiry of {form.target}", "suite": "Suite settings"}
    change = events.ChangeForm(state.workspace.key, state.candidate, state.route.edit)
    # The id changes with the row, so that nothing typed for one row stays in the form for the next.
    controls = h("form", groups, data_input=change.json, id=f"form-{state.route.edit.encode().hex()}", cls="stack")
    can_remove = not form.is_new and form.kind in ("case", "document")
    return card(
        None,
        row(
            h("h2", titles.get(form.kind, form.kind.title()), cls="grow"),
            _next_flagged(state, form),
            can_remove and button(f"Remove this {form.kind}", events.RemoveRow(), cls="small"),
            button("Done", events.CloseForm(), cls="small primary"),
        ),
        "" in flaws and callout(prose(flaws[""])),
        h(
            "div",
            controls,
            h("div", _result(state, form, unsaved), cls="evaluator stack", id="editor-result"),
            cls="trace",
        ),
        id="editor",
        tabindex="-1",
    )


def _next_flagged(state: State, form: Form) -> Html | None:
    run, suite = state.live_run, state.workspace.suite
    if not (run and suite and form.kind == "case" and run.totals.ungraded):
        return None
    flagged = {case.id for case in run.cases if case.is_flagged}
    here = int(form.target)
    for position in [*range(here + 1, len(suite.cases)), *range(here)]:
        if (name := suite.cases[position].task.id) in flagged:
            return link(
                state.route, "Next row to correct", {"edit": f"case:{position}", "case": name}, cls="button small"
            )
    return None


def _control(form: Form, field: FormField, unsaved: Unsaved | None) -> Html:
    name = f"edit-{form.kind}-{form.target.encode().hex()}-{field.name.replace('.', '-')}"
    text, error = unsaved or (field.text_in(form.row), (form.flaws or {}).get(field.name, ""))
    if field.codec.control == "checkbox":
        return h(
            "div",
            checkbox(name, field.label, text == "true", key=field.control_name, error=error),
            cls="wide" if error else None,
        )
    rows = 0
    if field.codec.control == "textarea":
        rows = 5 if field.name == "text" else 2
    return text_field(
        name, field.label, text, field.hint, error, key=field.control_name, rows=rows, cls="wide" if rows else ""
    )


def _result(state: State, form: Form, unsaved: dict[str, Unsaved]) -> Child:
    waiting = ", ".join(field.label for field in form.fields if field.name in unsaved)
    note = waiting and callout(f"Kept, but not used until it is corrected: {waiting}.")
    if form.is_new:
        return [h("h3", "Result"), muted("Fill in the form. It is saved and rerun as you type."), note]
    run, name = state.live_run, str(form.row["id"]) if form.kind == "case" else ""
    trace = link(state.route, "Open its trace", {"view": "workbench", "case": name, "edit": "", "run": ""})
    if run is None:
        waits = not state.progress and muted("There is no result yet: it needs cases, and documents or answers.")
        return [h("h3", "Saved."), note, waits]
    score = f"Saved. The suite scores {run.score}. "
    if (case := run.case(name)) is None:
        return [h("p", score), note]
    finding = finding_of(run, case)
    return [
        h("h3", verdict_title(run, case, finding), cls=f"sign-{case.outcome}"),
        note,
        verdict_lines(case, finding),
        h("blockquote", marked_answer(case)),
        other_checks(case, finding),
        muted(score, trace),
    ]
