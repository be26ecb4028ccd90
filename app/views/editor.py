"""The form for one case, document, file or the suite's settings, with its result beside it."""

from itertools import groupby

from app import events
from app.editing import Draft
from app.forms import FORMS, FormField
from app.state import State
from app.views.verdicts import marked_answer, missed_sources, verdict_list
from app.views.widgets import badge, button, callout, card, checkbox, link, muted, prose, row, text_field
from workflow.presentation.markup import Child, Html, h


def editor(state: State, draft: Draft) -> Html:
    """The open form, and what it led to."""
    target = f"{draft.kind}:{draft.target}"
    groups: list[Child] = []
    for title, grouped in groupby(FORMS[draft.kind], lambda field: field.group):
        fields = list(grouped)
        controls = h("div", (_control(draft, field) for field in fields), cls="fields")
        is_used = any(draft.texts[field.name] not in ("", "false") for field in fields)
        has_error = any(field.name in draft.errors for field in fields)
        summary = h("summary", title, has_error and [" ", badge("fault", "needs mending")])
        groups.append(h("details", summary, controls, open=is_used) if title else controls)
    title = {"file": f"Source and expiry of {draft.target}", "suite": "Suite settings"}.get(
        draft.kind, draft.kind.title()
    )
    return card(
        title,
        h(
            "div",
            # The id changes with the row, so that nothing typed for one row stays in the form for the next.
            h(
                "form",
                groups,
                data_input=events.ChangeForm(draft.kind, draft.target).json,
                id=f"form-{target.encode().hex()}",
                cls="stack",
            ),
            h("div", _result(state, draft), cls="evaluator stack", id="editor-result"),
            cls="trace",
        ),
        row(
            button("Done", events.CloseForm(), cls="primary"),
            draft.is_saved
            and draft.kind in ("case", "document")
            and button(f"Remove this {draft.kind}", events.RemoveRow()),
        ),
        id="editor",
        tabindex="-1",
    )


def _control(draft: Draft, field: FormField) -> Html:
    name = f"edit-{draft.kind}-{draft.target.encode().hex()}-{field.name.replace('.', '-')}"
    text, error = draft.texts[field.name], draft.errors.get(field.name, "")
    if field.codec.control == "checkbox":
        return checkbox(name, field.label, text == "true", key=field.control_name, error=error)
    rows = 0
    if field.codec.control == "textarea":
        rows = 5 if field.name == "text" else 2
    return text_field(
        name, field.label, text, field.hint, error, key=field.control_name, rows=rows, cls="wide" if rows else ""
    )


def _result(state: State, draft: Draft) -> Child:
    if draft.errors:
        return [
            h("h3", "Not saved yet"),
            muted("Mend the marked fields, and it is saved and rerun."),
            "" in draft.errors and callout(prose(draft.errors[""]), level="fault"),
        ]
    if not draft.is_saved:
        return [h("h3", "Result"), muted("Fill in the form. It is saved and rerun as you type.")]
    run, suite = state.run, state.workspace.suite
    own = ""
    if suite and draft.kind == "case" and int(draft.target) < len(suite.cases):
        own = suite.cases[int(draft.target)].task.id
    case = run.case(own) if run else None
    explanation = state.explained.get(own)
    return [
        h("h3", "Saved. ", case is not None and badge(case.outcome)),
        case is not None and [h("blockquote", marked_answer(case)), verdict_list(case), missed_sources(case)],
        explanation is not None and h("p", explanation.blame.reason),
        case is not None and h("p", link(state.route, "Open its trace", {"view": "workbench", "case": own})),
        run is not None and h("p", f"The suite scores {run.score}."),
        run is None and muted("There is no result yet: it needs cases, and documents or answers."),
    ]
