"""A log with one message a row, as a row for each question, with the reply to it."""

from typing import Any

from workflow.formats.columns.cells import json_or_text
from workflow.formats.columns.fields import ANSWER_FIELDS, SESSION_NAMES, squash
from workflow.formats.dialects.conversations import record_of
from workflow.formats.importers.rows import given, with_rows, without
from workflow.formats.messages.chat import role_of, text_of
from workflow.formats.tables.links import Origin
from workflow.formats.tables.table import Row, Table

_ROLE_NAMES, _TEXT_NAMES = ("role", "speaker", "sender"), ("content", "message", "text")
_USERS = ("customer", "client", "visitor")


def _column(table: Table, names: tuple[str, ...]) -> str | None:
    return next((name for name in table.header if squash(name) in names), None)


def _role(cells: dict[str, Any], column: str | None) -> str | None:
    given = cells.get(column or "")
    return "user" if str(given).strip().lower() in _USERS else role_of({"role": given})


def recognises(table: Table) -> bool:
    """Whether each row is a message, and both sides speak."""
    roles = {_role(cells, _column(table, _ROLE_NAMES)) for _, cells in table.rows}
    has_question = any(ANSWER_FIELDS.named(name) == "question" for name in table.header)
    return (
        bool(_column(table, _TEXT_NAMES)) and not has_question and None not in roles and {"user", "assistant"} <= roles
    )


def convert(table: Table, origin: Origin) -> list[Table]:
    role, text, session = (_column(table, names) for names in (_ROLE_NAMES, _TEXT_NAMES, SESSION_NAMES))
    sessions: dict[str, list[tuple[int, dict[str, Any], list[dict[str, Any]]]]] = {}
    for line, cells in table.rows:
        exchanges = sessions.setdefault(json_or_text(cells.get(session or "", "")), [])
        if _role(cells, role) == "user":
            exchanges.append((line, cells, []))
        elif exchanges:
            exchanges[-1][2].append(cells | {"role": _role(cells, role), "content": cells.get(text or "")})
    rows: list[Row] = []
    for name, exchanges in sessions.items():
        for line, asked, replies in exchanges:
            record = record_of(replies)
            said = "\n".join(turn.content for turn in record.turns if turn.role == "assistant")
            row = without(asked, "id", *filter(None, (role, text, session))) | {
                "question": text_of(asked.get(text or "")),
                "answer": said,
            }
            rows.append((line, row | given(conversation=name or None, tools=record.calls or None)))
    return [with_rows(table, rows)]
