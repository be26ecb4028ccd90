"""Dify's chat, agent and workflow apps."""

from typing import Any

from workflow.formats.columns.cells import json_or_text
from workflow.formats.messages.chat import text_of
from workflow.formats.messages.events import Event, NoEndMark, objects_of
from workflow.formats.messages.outcomes import WAITING, outcome_in
from workflow.formats.messages.record import Record
from workflow.formats.tables.paths import at, objects_at, opened

_SIGNS = ("agent_thought", "agent_message", "message_end", "message_replace", "workflow_started", "workflow_finished")
# Dify catches what a tool raises, and gives the model one of these.
_FAILURES = (
    "tool invoke error",
    "unknown error",
    "there is not a tool named",
    "tool parameters validation error",
    "Please check your tool provider credentials",
)


def read_reply(reply: dict[str, Any], record: Record) -> bool:
    if "workflow_run_id" in reply and isinstance(reply.get("data"), dict):
        _read_workflow(reply["data"], record)
    elif "task_id" in reply and "answer" in reply and isinstance(reply.get("metadata"), dict):
        record.say("assistant", text_of(reply["answer"]))
        _read_metadata(reply, record)
    else:
        return False
    record.shows_calls = False
    return True


def _read_metadata(message: dict[str, Any], record: Record) -> None:
    for found in [] if record.passages else objects_at(message, "metadata.retriever_resources"):
        record.retrieve(found.get("content"), found.get("document_name"), found.get("score"))
    fault = record.fault
    record.end_turn(None, at(message, "metadata.usage"))
    record.fault = fault


def _read_workflow(run: dict[str, Any], record: Record) -> None:
    outputs = run["outputs"] if isinstance(run.get("outputs"), dict) else {}
    only = next(iter(outputs.values())) if len(outputs) == 1 else outputs
    if not any(turn.role == "assistant" for turn in record.turns):
        record.say("assistant", json_or_text(outputs.get("answer") or outputs.get("text") or only or ""))
    if run.get("status") not in (None, "succeeded", "partial-succeeded"):
        record.fault = str(run.get("error") or f"its workflow is {run['status']}")


def read_stream(events: list[Event], record: Record) -> bool:
    objects = objects_of(events)
    if not any(event.get("event") in _SIGNS or {"event", "task_id", "answer"} <= event.keys() for event in objects):
        return False
    kinds = [event.get("event") for event in objects]
    record.shows_calls = not {"agent_thought", "node_started", "node_finished"}.isdisjoint(map(str, kinds))
    # A thought is sent again whenever it grows.
    thoughts = {str(event.get("id")): event for event in objects if event.get("event") == "agent_thought"}
    said: list[str] = []
    for kind, event in zip(kinds, objects, strict=True):
        if kind in ("message", "agent_message", "text_chunk"):
            said.append(text_of(event.get("answer") or at(event, "data.text")))
        elif kind == "message_replace":
            said = [text_of(event.get("answer"))]
        elif kind == "agent_thought" and event.get("tool") and thoughts[str(event.get("id"))] is event:
            record.say("assistant", "".join(said))
            said = []
            _read_thought(event, record)
        elif kind == "node_finished" and isinstance(node := event.get("data"), dict):
            _read_node(node, record)
    record.say("assistant", "".join(said))
    if "message_end" in kinds:
        _read_metadata(objects[kinds.index("message_end")], record)
    if "workflow_finished" in kinds:
        _read_workflow(at(objects[kinds.index("workflow_finished")], "data") or {}, record)
    elif "workflow_paused" in kinds:
        record.fault = "it stopped to ask for approval"
    elif "message_end" not in kinds:
        raise NoEndMark
    return True


def _read_thought(thought: dict[str, Any], record: Record) -> None:
    """Its names are joined by `;`, and its arguments and results are keyed by them."""
    inputs, observed = opened(thought.get("tool_input")), opened(thought.get("observation"))
    for name in str(thought["tool"]).split(";"):
        call = record.call(None, name, inputs.get(name, inputs) if isinstance(inputs, dict) else inputs)
        result = observed.get(name, observed) if isinstance(observed, dict) else observed
        is_error = isinstance(result, str) and result.startswith(_FAILURES)
        record.conclude(call, outcome_in({"result": result, "is_error": is_error}) if observed else WAITING)


def _read_node(node: dict[str, Any], record: Record) -> None:
    if node.get("node_type") == "tool":
        outcome = outcome_in(
            {
                "result": at(node, "outputs.text") or "",
                "error": node.get("error"),
                "failed": node.get("status") != "succeeded",
            }
        )
        record.conclude(record.call(node.get("id"), node.get("title"), node.get("inputs")), outcome)
    elif node.get("node_type") == "llm":
        record.end_turn(at(node, "outputs.finish_reason"))
    elif node.get("node_type") == "knowledge-retrieval":
        for found in objects_at(node, "outputs.result"):
            record.retrieve(found.get("content"), found.get("title"), at(found, "metadata.score"))
    elif node.get("node_type") == "agent":  # Its calls are in a log that differs with its plug-in.
        record.call(None, None)
