"""Pydantic AI's messages, and the result of a run."""

from typing import Any

from workflow.formats.columns.cells import json_or_text
from workflow.formats.dialects import plain_messages
from workflow.formats.messages.chat import text_of
from workflow.formats.messages.outcomes import WAITING
from workflow.formats.messages.record import Record
from workflow.formats.tables.paths import objects_at, opened


def read_message(message: dict[str, Any], record: Record) -> bool:
    parts = objects_at(message, "parts")
    if not any("part_kind" in part for part in parts):
        return False
    record.say("assistant", text_of([part.get("content") for part in parts if part.get("part_kind") == "text"]))
    for part in parts:
        kind, call_id, name = str(part.get("part_kind")), part.get("tool_call_id"), part.get("tool_name")
        if kind in ("user-prompt", "system-prompt"):
            record.say(kind.removesuffix("-prompt"), text_of(part.get("content")))
        elif part.get("tool_kind") == "output" or is_output_tool(name):
            record.say("assistant", json_or_text(opened(part.get("args"))) if kind == "tool-call" else "")
        elif kind.endswith("tool-call"):
            record.conclude(record.call(call_id, name, part.get("args")), WAITING)
        elif kind.endswith("tool-return"):
            record.settle(call_id, plain_messages.outcome_of_result(part), name)
        elif kind == "retry-prompt" and name:
            record.settle(call_id, {"error": json_or_text(part.get("content")) or "it failed"}, name)
    if message.get("kind") == "response":
        reason = message.get("finish_reason") if message.get("state") in (None, "complete") else "incomplete"
        record.end_turn(reason, message.get("usage"), message.get("model_name"))
    return True


def is_output_tool(name: Any) -> bool:
    """A structured answer comes as a call of this tool."""
    return str(name).startswith("final_result")


def read_reply(result: dict[str, Any], record: Record) -> bool:
    if "all_messages" not in result:
        return False
    for message in objects_at(result, "all_messages"):
        read_message(message, record)
    output = result.get("output", result.get("data"))
    is_deferred = isinstance(output, dict) and {"calls", "approvals"} <= output.keys()
    if (
        output is not None
        and not is_deferred
        and [json_or_text(output)] != [turn.content for turn in record.turns[-1:]]
    ):
        record.say("assistant", json_or_text(output))
    return True


def with_output_as_answer(cells: dict[str, Any]) -> dict[str, Any]:
    """In the streams of other dialects, its structured answer is still a call."""
    *others, last = cells.get("tools") or [{}]
    if not is_output_tool(last.get("name")):
        return cells
    kept = {name: value for name, value in cells.items() if name != "transcript"}
    return kept | {"answer": json_or_text(last["arguments"]), "tools": others}
