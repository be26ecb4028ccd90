"""The preview of files that were unclear. Nothing is stored until it is accepted."""

from app.core import events
from app.core.state import State
from app.features.upload.state import Intake
from app.ui import widgets
from app.ui.widgets import (
    bullets,
    button,
    callout,
    card,
    field,
    muted,
    options,
    problem_list,
    prose,
    row,
    select,
)
from workflow.checks import CHECKS
from workflow.formats.columns.fields import ANSWER_FIELDS
from workflow.presentation.hints import IGNORE
from workflow.presentation.markup import Child, Html, h, join
from workflow.presentation.phrases import count, shorten, some
from workflow.workspace.preview import Preview

_ROLES = {"questions": "the questions", "answers": "recorded answers", "documents": "documents", "prices": "prices"}
_DESTINATIONS = {
    "new": "A new suite",
    "answers": "Answers for {}",
    "update": "Answers, with its changes to the cases",
    "questions": "New questions for {}",
    "join": "Part of {}",
}
_LIKELY = {
    "question": "the question",
    "reference": "the right answer",
    "answer": "the assistant's answer",
    "contexts": "the passages that it read",
    "group": "the group or topic",
    "id": "the id",
    IGNORE: "not used",
}
_OF_QUESTIONS = {check.column: f"check: {check.label.lower()}" for check in CHECKS} | {
    "whole_reference": "the right answer, never split at |",
    "expected_sources": "the sources to read",
    "split": "split: dev or test",
    "history": "the earlier turns",
    "conversation": "the conversation's name",
    "note": "a note",
}
_OF_ANSWERS = {
    "predicted_label": "the assistant's label",
    "sources": "the sources that it cited",
    "tools": "its tool calls",
    "latency_ms": "its time, in ms",
    "tokens_in": "its input tokens",
    "tokens_out": "its output tokens",
}
_NOT_OFFERED = ("spans", "transcript", "facts", "other", "unreadable", "label")
_SHOWN_MESSAGES, _SHOWN_VALUES = 4, 2


def main(state: State) -> Html:
    intake = state.intake
    assert intake is not None
    problems, doubts, remarks = intake.examined
    tables = [table for table in intake.draft.previews if table.file in intake.arrival.files]
    title = f"Check how {shorten(some(list(intake.arrival.files), 2), 90)} is read"
    heading = h("h2", title if len(intake.arrival.files) == 1 else "Check how these files are read", cls="grow")
    accept = button("Use it", events.AcceptFiles(), cls="primary", disabled=bool(problems))
    return card(
        None,
        h(
            "div",
            heading,
            row(muted("Nothing has changed yet."), accept, button("Cancel", events.DiscardFiles())),
            cls="row heading",
        ),
        _destinations(state, intake),
        bool(problems) and h("div", callout(problem_list(problems[:_SHOWN_MESSAGES]), level="fault"), role="alert"),
        bool(intake.guesses or doubts) and callout(bullets(map(prose, [*intake.guesses, *doubts[:_SHOWN_MESSAGES]]))),
        (_table(table, can_change_role=len(intake.arrival.files) > 1 or not intake.dropped) for table in tables),
        (muted(prose(shorten(remark, 300))) for remark in remarks[:_SHOWN_MESSAGES]),
        id="intake",
    )


def _destinations(state: State, intake: Intake) -> Html | None:
    if not intake.dropped or len(intake.dropped.destinations) < 2:
        return None
    choices = []
    for name in intake.dropped.destinations:
        is_chosen, sent = name == intake.destination, events.ChooseDestination().json
        radio = h("input", type="radio", name="destination", value=name, checked=is_chosen, data_input=sent)
        choices.append(h("label", radio, " ", _DESTINATIONS[name].format(f"“{state.workspace.source.name}”")))
    return h("fieldset", h("legend", "Use it as"), h("div", choices, cls="row choices"))


def _table(table: Preview, can_change_role: bool) -> Html:
    file, name = table.file, table.file.encode().hex()
    role = select(_ROLES, table.role, id=f"role-{name}", data_input=events.SetRole(file).json)
    names = {"": "Choose…"} if not table.sheet else {}
    names |= {sheet: sheet for sheet in table.sheets}
    sheet = select(names, table.sheet, id=f"sheet-{name}", data_input=events.ChooseSheet(file).json)
    rows: list[list[Child]] = []
    for position, column in enumerate(table.columns):
        values = [cells[position] for cells in table.first_rows[:_SHOWN_VALUES] if cells[position]]
        rows.append([shorten(column, 60), _column(table, column), [muted(value) for value in values]])
    return join(
        row(
            can_change_role and field(f"role-{name}", f"{file} holds", role),
            bool(table.sheets) and field(f"sheet-{name}", "Sheet", sheet),
        ),
        widgets.table(
            f"Columns of {file}", ["Column", "Holds", f"The first of {count(table.rows, 'row')}"], rows, "preview"
        ),
    )


def _column(table: Preview, column: str) -> Html:
    chosen, is_questions = table.columns[column], table.role == "questions"
    likely = {name: label for name, label in _LIKELY.items() if is_questions or name not in ("reference", "group")}
    others = (_OF_QUESTIONS if is_questions else {}) | _OF_ANSWERS
    others |= {name: name.replace("_", " ") for name in ANSWER_FIELDS if name not in (*others, *_NOT_OFFERED)}
    others = {name: label for name, label in others.items() if name not in likely}
    if chosen not in (*likely, *others):
        likely = {chosen: chosen or "Choose…"} | likely
    named = {"aria_label": f"Read {column} of {table.file} as", "aria_invalid": None if chosen else "true"}
    listed = options(likely, chosen), h("optgroup", options(others, chosen), label="More")
    return h("select", listed, data_input=events.MapColumn(table.file, column).json, **named)
