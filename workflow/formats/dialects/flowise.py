"""Flowise's predictions."""

from typing import Any

from workflow.formats.columns.cells import json_or_text
from workflow.formats.messages.calls import calls_within
from workflow.formats.messages.chat import text_of
from workflow.formats.messages.events import Event, NoEndMark, StreamFailed, objects_of
from workflow.formats.messages.outcomes import WAITING, outcome_in
from workflow.formats.messages.pieces import extended
from workflow.formats.messages.record import Record
from workflow.formats.tables.paths import at, objects_at, opened


def read_reply(reply: dict[str, Any], record: Record) -> bool:
    if "text" not in reply or not ("chatId" in reply or "usedTools" in reply):
        return False
    _read_details(reply, record)
    record.say("assistant", text_of(reply["text"]))
    return True


def _read_details(reply: dict[str, Any], record: Record) -> None:
    # An agentflow has them under each of its nodes.
    outputs = [at(node, "data.output") for node in objects_at(reply, "agentFlowExecutedData")]

    def listed(name: str) -> list[dict[str, Any]]:
        return [item for output in outputs for item in objects_at(output, name)] or objects_at(reply, name)

    record.shows_calls = "usedTools" in reply or bool(outputs)
    for used in listed("usedTools"):
        record.conclude(record.call(None, used.get("tool"), used.get("toolInput")), outcome_in(used))
    for call in [] if record.calls else calls_within(reply.get("calledTools")):
        record.conclude(record.call(call["id"], call["name"], call["arguments"]), WAITING)
    for found in listed("sourceDocuments"):
        record.retrieve(found.get("pageContent"), at(found, "metadata.source"))
    for output in outputs:
        if about := at(output, "responseMetadata"):
            record.end_turn(at(about, "finish_reason") or at(about, "stop_reason"))
    if reply.get("action"):
        record.fault = "it stopped to ask for approval"


def read_stream(events: list[Event], record: Record) -> bool:
    named = [(str(event["event"]), event["data"]) for event in objects_of(events) if event.keys() == {"event", "data"}]
    if not any(
        (kind == "token" and isinstance(data, str)) or kind in ("usedTools", "agentFlowEvent") for kind, data in named
    ):
        return False
    details: dict[str, Any] = {}
    for kind, data in named:
        if kind in ("error", "abort"):
            raise StreamFailed(json_or_text(data))
        details[kind] = extended(details.get(kind), data if kind == "token" else opened(data))
    _read_details(details, record)
    record.say("assistant", "".join(data for kind, data in named if kind == "token" and isinstance(data, str)))
    if "end" not in details:
        raise NoEndMark
    return True
