"""OpenAI's Responses API, and the results of its Agents SDK, which are made of the same items."""

from typing import Any

from workflow.formats.columns.cells import json_or_text
from workflow.formats.dialects import plain_messages
from workflow.formats.messages.calls import calls_within
from workflow.formats.messages.chat import text_of
from workflow.formats.messages.events import Event, NoEndMark, StreamFailed, objects_of
from workflow.formats.messages.outcomes import DENIED, WAITING, outcome_in
from workflow.formats.messages.pieces import Pieces
from workflow.formats.messages.record import Record
from workflow.formats.tables.paths import at, objects_at


def read_message(item: dict[str, Any], record: Record) -> bool:
    kind = item.get("type")
    if isinstance(item.get("raw_item"), dict):  # One of the Agents SDK's `new_items`.
        _read_items([item["raw_item"]], record)
    elif kind == "mcp_approval_request":
        record.conclude(record.call(item.get("id"), item.get("name"), item.get("arguments")), WAITING)
    elif kind == "mcp_approval_response":
        record.settle(item.get("approval_request_id"), {} if item.get("approve") else DENIED)
    elif kind == "mcp_call":
        call = record.call(item.get("approval_request_id") or item.get("id"), item.get("name"), item.get("arguments"))
        record.conclude(call, outcome_in(item))
    elif kind == "file_search_call":
        record.conclude(record.call(item.get("id"), "file_search"), outcome_in(item))
        for found in objects_at(item, "results"):
            record.retrieve(found.get("text"), found.get("filename"), found.get("score"))
    elif kind == "message" and item.get("role") == "assistant" and "stop_reason" not in item and not calls_within(item):
        refusals = [part.get("refusal") for part in objects_at(item, "content")]
        record.say("assistant", text_of(item) or text_of(refusals))
        record.end_turn(item.get("status") if item.get("status") != "in_progress" else "incomplete")
    elif kind not in ("reasoning", "mcp_list_tools"):
        return False
    return True


def read_reply(reply: dict[str, Any], record: Record) -> bool:
    if "to_input_list" in reply:
        _read_agents_result(reply, record)
        return True
    if reply.get("object") != "response" or not isinstance(reply.get("output"), list):
        return False
    _read_items(objects_at(reply, "output"), record)
    status = "incomplete" if reply.get("status") in ("in_progress", "queued") else reply.get("status")
    record.end_turn(at(reply, "incomplete_details.reason") or status, reply.get("usage"), reply.get("model"))
    return True


def _read_items(items: list[dict[str, Any]], record: Record) -> None:
    for item in items:
        if not read_message(item, record):
            plain_messages.read_message(item, record)


def _read_agents_result(result: dict[str, Any], record: Record) -> None:
    _read_items(objects_at(result, "to_input_list"), record)
    record.hold_open_calls()
    fault, output = record.fault, result.get("final_output")
    if output is not None and (text := json_or_text(output)) != (record.turns[-1].content if record.turns else ""):
        record.say("assistant", text)
    for response in objects_at(result, "raw_responses"):
        record.end_turn(None, response.get("usage"))
    unfinished = result.get("is_complete") is False
    record.fault = "its stream was not read to its end" if unfinished else fault


def read_stream(events: list[Event], record: Record) -> bool:
    objects = objects_of(events)
    if not any(str(event.get("type")).startswith("response.") for event in objects):
        return False
    pieces, response = Pieces(record), None
    for event in objects:
        kind = event.get("type")
        if kind in ("response.output_text.delta", "response.refusal.delta"):
            pieces.text(event.get("delta"))
        elif kind == "response.function_call_arguments.delta":
            pieces.call(event.get("item_id"), arguments=event.get("delta"))
        elif kind == "response.output_item.added" and str(at(event, "item.type")).endswith("_call"):
            item = event["item"]
            pieces.call(item.get("id"), item.get("call_id") or item.get("id"), at(calls_within(item), "0.name"))
        elif kind == "response.output_item.done" and isinstance(item := event.get("item"), dict):
            pieces = Pieces(record)  # The whole item takes the place of its pieces.
            _read_items([item], record)
        elif kind == "response.failed":
            raise StreamFailed(json_or_text(at(event, "response.error") or "the response failed"))
        elif kind in ("response.completed", "response.incomplete"):
            response = event["response"] if isinstance(event.get("response"), dict) else {}
            response = response | {"status": str(kind).removeprefix("response.")}
    pieces.flush()
    if response is None:
        raise NoEndMark
    read_reply(
        response | {"object": "response", "output": [] if record.turns else response.get("output") or []}, record
    )
    return True
