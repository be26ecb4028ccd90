"""AG-UI's events, which CopilotKit and several frameworks stream."""

from workflow.formats.dialects import plain_messages
from workflow.formats.messages.events import Event, NoEndMark, StreamFailed, objects_of
from workflow.formats.messages.outcomes import outcome_in
from workflow.formats.messages.pieces import Pieces
from workflow.formats.messages.record import Record
from workflow.formats.tables.paths import at, opened


def read_stream(events: list[Event], record: Record) -> bool:
    objects = objects_of(events)
    kinds = [str(event.get("type")) for event in objects]
    if not any(kind.startswith(("RUN_", "TEXT_MESSAGE_")) for kind in kinds):
        return False
    pieces, call_of_message, call_id = Pieces(record), {}, None
    for kind, event in zip(kinds, objects, strict=True):
        call_id = event.get("toolCallId") or call_id
        if kind == "RUN_ERROR":
            raise StreamFailed(str(event.get("message")))
        if kind == "TEXT_MESSAGE_START":
            pieces.flush()
        elif kind in ("TEXT_MESSAGE_CONTENT", "TEXT_MESSAGE_CHUNK"):
            pieces.text(event.get("delta"))
        elif kind in ("TOOL_CALL_START", "TOOL_CALL_ARGS", "TOOL_CALL_CHUNK"):
            pieces.call(call_id, call_id, event.get("toolCallName"), event.get("delta"))
        elif kind == "TOOL_CALL_RESULT":
            pieces.flush()
            record.settle(call_id, plain_messages.outcome_of_result(event))
            call_of_message[str(event.get("messageId"))] = call_id
        elif (outcome := at(opened(event.get("encryptedValue")), "pydantic_ai.outcome")) and str(
            event.get("entityId")
        ) in call_of_message:
            # The protocol has no place for a failure, so Pydantic AI sends it after the result.
            record.settle(call_of_message[str(event["entityId"])], outcome_in({"outcome": outcome}))
    pieces.flush()
    if at(objects[-1], "outcome.type") == "interrupt":
        record.hold_open_calls()
    if "RUN_FINISHED" not in kinds:
        raise NoEndMark
    return True
