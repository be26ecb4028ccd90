"""The preview of files that were unclear. Nothing is stored until it is accepted."""

from app.core import events
from app.core.state import State
from app.features.upload.state import Intake
from app.ui.widgets import bullets, button, callout, card, field, muted, problem_list, prose, row, scrolling, select
from workflow.checks import CHECKS
from workflow.formats.columns.fields import ANSWER_FIELDS
from workflow.presentation.hints import IGNORE
from workflow.presentation.markup import Html, h, join
from workflow.presentation.phrases import count, shorten, some
from workflow.workspace.preview import Preview

_ROLES = {"questions": "the questions", "answers": "recorded answers", "documents": "documents", "prices": "prices"}
_DESTINATIONS = {
    "new": "A new suite",
    "answers": "Answers for {}",
    "questions": "New questions for {}",
    "join": "Part of {}",
}
_OF_ANY_TABLE = {IGNORE: "not used", "question": "the question", "answer": "the assistant's answer", "id": "the id"}
_OF_QUESTIONS = {check.column: f"check: {check.label.lower()}" for check in CHECKS} | {
    "reference": "the right answer",
    "whole_reference": "the right answer, never split at |",
    "expected_sources": "the sources to read",
    "split": "split: dev or test",
    "history": "the earlier turns",
    "conversation": "the conversation's name",
    "group": "the group or topic",
    "note": "a note",
}
_OF_ANSWERS = {"predicted_label": "the assistant's label", "contexts": "its passages", "sources": "its sources"}
_NOT_OFFERED = ("spans", "transcript", "facts", "other", "unreadable", "label")
_SHOWN_MESSAGES = 4


def main(state: State) -> Html:
    intake = state.intake
    assert intake is not None
    problems, doubts, remarks = intake.examined
    tables = [table for table in intake.draft.previews if table.file in intake.arrival.files]
    title = f"Check how {shorten(some(list(intake.arrival.files), 2), 90)} is read"
    return card(
        title if len(intake.arrival.files) == 1 else "Check how these files are read",
        _destinations(state, intake),
        (_table(table, can_change_role=len(intake.arrival.files) > 1 or not intake.dropped) for table in tables),
        bool(problems) and h("div", callout(problem_list(problems[:_SHOWN_MESSAGES]), level="fault"), role="alert"),
        bool(intake.guesses or doubts) and callout(bullets(map(prose, [*intake.guesses, *doubts[:_SHOWN_MESSAGES]]))),
        (muted(prose(shorten(remark, 300))) for remark in remarks[:_SHOWN_MESSAGES]),
        row(
            button("Use it", events.AcceptFiles(), cls="primary", disabled=bool(problems)),
            button("Cancel", events.DiscardFiles()),
            muted("Nothing has changed yet."),
        ),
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
    head = h("tr", (h("th", _column(table, column), scope="col") for column in table.columns))
    body = (h("tr", (h("td", cell) for cell in cells)) for cells in table.first_rows)
    return join(
        row(
            can_change_role and field(f"role-{name}", f"{file} holds", role),
            bool(table.sheets) and field(f"sheet-{name}", "Sheet", sheet),
            muted(f"The first of {count(table.rows, 'row')}:" if table.rows > len(table.first_rows) else "Its rows:"),
        ),
        scrolling(f"Rows of {file}", h("table", h("thead", head), h("tbody", body), cls="preview")),
    )


def _column(table: Preview, column: str) -> Html:
    chosen = table.columns[column]
    options = _OF_ANY_TABLE | ({"reference": ""} | _OF_QUESTIONS if table.role == "questions" else {}) | _OF_ANSWERS
    options |= {
        field_name: field_name
        for field_name in ANSWER_FIELDS
        if field_name not in options and field_name not in _NOT_OFFERED
    }
    options.setdefault(chosen, chosen or "Choose…")
    named = {"aria_label": f"Read {column} of {table.file} as", "aria_invalid": None if chosen else "true"}
    control = select(options, chosen, data_input=events.MapColumn(table.file, column).json, **named)
    return h("div", h("span", shorten(column, 60)), control, cls="stack tight")
