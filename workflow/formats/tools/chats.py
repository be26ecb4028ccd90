"""Rows whose question is a list of chat messages, or whose answer is a message, whichever tool wrote them."""

from typing import Any

from workflow.formats.chat import asked_in, is_chat, reply_in, role_of, text_of
from workflow.formats.fields import ANSWER_FIELDS, CHAT_NAMES
from workflow.formats.origin import Origin
from workflow.formats.paths import at
from workflow.formats.table import Table
from workflow.formats.tools.rows import with_rows

# In a log this is the answer, and in a training set it is the expected one, so a person has to say which.
_TURN_AFTER_THE_QUESTION = "last_turn"


def recognises(table: Table) -> bool:
    """Whether a question is a chat, or an answer a message."""
    questions, answers = _columns(table)
    for _, cells in table.rows:
        if any(is_chat(cells.get(name)) for name in questions):
            return True
        if any(_reply(cells.get(name)) is not None for name in answers):
            return True
    return False


def convert(table: Table, origin: Origin) -> list[Table]:
    """The last user message is the question, and the turns before it are the task's history."""
    questions, answers = _columns(table)
    return [with_rows(table, ((line, _row(cells, questions, answers)) for line, cells in table.rows))]


def _columns(table: Table) -> tuple[list[str], list[str]]:
    questions = [name for name in table.header if ANSWER_FIELDS.named(name) == "question"]
    answers = [name for name in table.header if ANSWER_FIELDS.named(name) == "answer"]
    return questions or [name for name in table.header if name.lower() in CHAT_NAMES], answers


def _reply(cell: Any) -> str | None:
    """The assistant's words in a message, a chat or a service's whole response."""
    if is_chat(cell):
        return reply_in(cell) or ""
    if not isinstance(cell, dict):
        return None
    message = at(cell, "choices.0.message") or cell
    return text_of(message) if role_of(message) == "assistant" and "content" in message else None


def _row(cells: dict[str, Any], questions: list[str], answers: list[str]) -> dict[str, Any]:
    row = dict(cells)
    for name in answers:
        if (reply := _reply(cells.get(name))) is not None:
            row[name] = reply
    for name in questions:
        if not is_chat(cells.get(name)):
            continue
        own = asked_in(row.pop(name))
        row["question" if name.lower() in CHAT_NAMES else name] = own["question"]
        if "inputs" in own:
            row["inputs"] = own["inputs"] | (row.get("inputs") or {})
        if last := reply_in(cells[name]):
            row[_TURN_AFTER_THE_QUESTION] = last
    return row
