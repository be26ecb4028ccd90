"""Rows whose question is a list of chat messages, or whose answer is a message, whichever tool wrote them."""

from typing import Any

from workflow.formats.columns.fields import ANSWER_FIELDS, CHAT_NAMES, squash
from workflow.formats.columns.headings import sounds_expected
from workflow.formats.dialects.conversations import record_of, with_record
from workflow.formats.dialects.replies import record_in
from workflow.formats.importers.rows import with_rows, without
from workflow.formats.messages.chat import asked_in, is_chat, reply_in, role_of
from workflow.formats.messages.record import Record
from workflow.formats.tables.links import Origin
from workflow.formats.tables.paths import opened
from workflow.formats.tables.table import Table
from workflow.presentation.phrases import some
from workflow.trace.task import CALL

# For a chat in the question's own column. In a log this is the answer, and in a training set it is the expected one,
# so a person has to say which.
_TURN_AFTER_THE_QUESTION = "last_turn"


def recognises(table: Table) -> bool:
    """Whether a question is a chat, or an answer a message."""
    questions, answers = _columns(table)
    for _, cells in table.rows:
        if any(_chat(cells, name) for name in [*questions, *_records(table)]):
            return True
        if any(_reply(cells.get(name)) is not None for name in answers):
            return True
    return False


def convert(table: Table, origin: Origin) -> list[Table]:
    """The last user message is the question, and the turns before it are the task's history."""
    questions, answers = _columns(table)
    for name in _records(table):
        transcripts = [record_of(_chat(cells, name)) for _, cells in table.rows]
        if not answers and _is_record(table, transcripts):
            return [_recorded(table, name, transcripts)]
    asked = questions or _records(table)
    return [with_rows(table, ((line, _row(cells, asked, answers)) for line, cells in table.rows))]


def _columns(table: Table) -> tuple[list[str], list[str]]:
    fields = {name: ANSWER_FIELDS.named(name) for name in table.header if name.lower() not in CHAT_NAMES}
    return [name for name in fields if fields[name] == "question"], [
        name for name in fields if fields[name] == "answer"
    ]


def _records(table: Table) -> list[str]:
    """The columns that may hold a whole conversation."""
    names = [name for name in table.header if name.lower() in CHAT_NAMES]
    return [name for name in names if any(_chat(cells, name) for _, cells in table.rows)]


def _chat(cells: dict[str, Any], name: str) -> list[Any]:
    cell = opened(cells.get(name)) if name.lower() in CHAT_NAMES else cells.get(name)
    messages = cell.get("messages") if isinstance(cell, dict) and name.lower() in CHAT_NAMES else cell
    return messages if isinstance(messages, list) and is_chat(messages) else []


def _is_record(table: Table, transcripts: list[Record]) -> bool:
    """False for prompts, which all end on the user, and for a training set, whose replies are its references."""
    has_calls = any(transcript.calls for transcript in transcripts)
    if not any(map(_ends_on_the_assistant, transcripts)):
        checks_calls = any(word in squash(name) for name in table.header for word in ("call", "tool"))
        return checks_calls and has_calls
    replies = [transcript.as_answer(is_whole=True)["answer"] for transcript in transcripts]
    for name in filter(sounds_expected, table.header):
        if not has_calls and all(
            cells.get(name) == reply for (_, cells), reply in zip(table.rows, replies, strict=True)
        ):
            return False
    return True


def _ends_on_the_assistant(transcript: Record) -> bool:
    return bool(transcript.turns) and transcript.turns[-1].role in ("assistant", CALL)


def _recorded(table: Table, name: str, transcripts: list[Record]) -> Table:
    """A row's conversation gives its answer and calls, and its question and history unless it has its own."""
    has_question = bool(_columns(table)[0])
    # Where each turn has a row, the calls of the earlier ones belong to those.
    is_whole = not any(
        squash(column) in ("conversation", "conversationid") for column in table.header if column != name
    )
    is_answered = any(map(_ends_on_the_assistant, transcripts))
    rows = []
    only_listed: list[str] = []
    for (line, cells), transcript in zip(table.rows, transcripts, strict=True):
        if not transcript.turns:
            rows.append(
                (line, without(cells, name) | {"unreadable": {"row": f"`{name}` holds no messages. Fill it in."}})
            )
            continue
        row = with_record(without(cells, name), transcript.as_answer(is_whole=is_whole))
        only_listed += _only_listed(row, transcript)
        if not has_question:
            asked = transcript.last_question(answered=is_answered and is_whole)
            row |= {"question": transcript.turns[asked].content, "history": transcript.history(asked)}
        rows.append((line, row))
    warnings = []
    if not is_answered:
        warnings.append("every conversation ends on the user, so the reply before that is the recorded answer.")
    if only_listed and any(recorded.calls for recorded in transcripts):
        warnings.append(
            f"`{name}` never calls {some(list(dict.fromkeys(only_listed)))}, but a list of tools names it, so it "
            "counts as called. If that list holds the tools on offer, remove its column."
        )
    return with_rows(table, rows, *warnings)


def _only_listed(row: dict[str, Any], transcript: Record) -> list[str]:
    """A bare name may be a call, or a tool that was only offered."""
    called = {call["name"] for call in transcript.calls}
    return [tool for tool in row.get("tools") or [] if isinstance(tool, str) and tool not in called]


def _reply(cell: Any) -> dict[str, Any] | None:
    """The cells of an answer that is a message, a chat or a service's whole response."""
    if record := record_in(cell):
        return record.as_answer(is_whole=False)
    is_message = isinstance(cell, dict) and role_of(cell) == "assistant" and "content" in cell
    return record_of([cell] if is_message else cell).as_answer(is_whole=False) if is_message or is_chat(cell) else None


def _row(cells: dict[str, Any], questions: list[str], answers: list[str]) -> dict[str, Any]:
    row = dict(cells)
    for name in answers:
        if (reply := _reply(cells.get(name))) is not None:
            row[name] = reply["answer"]
            # A bare message does not show that there was no call.
            row = with_record(row, reply) if reply.get("tools") or "error" in reply or "contexts" in reply else row
    for name in questions:
        if not (chat := _chat(cells, name)):
            continue
        del row[name]
        asked = asked_in(chat)
        row["question" if name.lower() in CHAT_NAMES else name] = asked.pop("question")
        row |= asked
        if last := reply_in(chat):
            row[_TURN_AFTER_THE_QUESTION] = last
    return row
