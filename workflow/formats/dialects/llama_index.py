"""LlamaIndex: the responses of its query and chat engines, and the output of its agents."""

from typing import Any

from workflow.formats.columns.cells import json_or_text
from workflow.formats.messages.chat import text_of
from workflow.formats.messages.outcomes import outcome_in
from workflow.formats.messages.record import Record
from workflow.formats.tables.paths import at, objects_at


def read_reply(reply: dict[str, Any], record: Record) -> bool:
    is_agent = "current_agent_name" in reply and isinstance(reply.get("response"), dict)
    if not (is_agent or ("response" in reply and isinstance(reply.get("source_nodes"), list))):
        return False
    for found in objects_at(reply, "source_nodes"):
        text = at(found, "node.text") or at(found, "node.text_resource.text") or found.get("text")
        about = at(found, "node.metadata") or at(found, "node.extra_info")
        record.retrieve(text, at(about, "file_name") or at(about, "source"), found.get("score"))
    for call in objects_at(reply, "tool_calls"):
        made = record.call(call.get("tool_id"), call.get("tool_name"), call.get("tool_kwargs"))
        if isinstance(output := call.get("tool_output"), dict):
            record.conclude(
                made,
                outcome_in({"result": output.get("raw_output") or _said(output), "is_error": output.get("is_error")}),
            )
    record.shows_calls = is_agent
    response = reply.get("structured_response") or reply["response"]
    record.say(
        "assistant", _said(response) if is_agent and response is reply["response"] else json_or_text(response or "")
    )
    record.end_turn(at(reply, "raw.choices.0.finish_reason") or at(reply, "raw.stop_reason"))
    return True


def _said(message: dict[str, Any]) -> str:
    blocks = [block.get("text") for block in objects_at(message, "blocks") if block.get("block_type", "text") == "text"]
    return text_of(blocks or message.get("content"))
