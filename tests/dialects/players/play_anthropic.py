"""Anthropic's client, over a scripted service."""
# requires: anthropic

import json

import anthropic
from anthropic.types import ErrorResponse, Message, RawMessageStreamEvent
from scenes import PASSAGE, QUESTION, SOURCE, TOKENS_IN, TOKENS_OUT, emit, snapshot
from scripted import ARGUMENTS, LOOPS, MODEL, OUTAGE, REPLIES, THOUGHT, check, outcome, pieces, sent, serve, sse, turn

ASKED = [{"role": "user", "content": QUESTION}]
FAILURE = check(ErrorResponse, {"type": "error", "error": {"type": "overloaded_error", "message": OUTAGE}})
CITATION = {"type": "search_result_location", "cited_text": PASSAGE, "source": SOURCE, "title": "Policy"}
CITATION |= {"search_result_index": 0, "start_block_index": 0, "end_block_index": 1}


def block_events(index, block):
    if block["type"] == "thinking":
        empty = {"thinking": "", "signature": ""}
        deltas = [{"type": f"{key}_delta", key: block[key]} for key in empty]
    elif block["type"] == "text":
        empty = {"text": ""} | ({"citations": []} if "citations" in block else {})
        deltas = [{"type": "citations_delta", "citation": citation} for citation in block.get("citations", [])]
        deltas += [{"type": "text_delta", "text": piece} for piece in pieces(block["text"])]
    else:
        empty, text = {"input": {}}, json.dumps(block["input"])
        deltas = [{"type": "input_json_delta", "partial_json": piece} for piece in ("", text[:5], text[5:])]
    yield {"type": "content_block_start", "index": index, "content_block": block | empty}
    yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
    yield {"type": "content_block_stop", "index": index}


def reply(scene, _path, request):
    text, names = turn(scene, len(request["messages"]) > 1)
    blocks = [{"type": "thinking", "thinking": THOUGHT, "signature": "c2lnbmVk"}] if scene == "plain" else []
    if text:
        blocks.append({"type": "text", "text": text} | ({"citations": [CITATION]} if scene == "retrieval" else {}))
    blocks += [{"type": "tool_use", "id": f"toolu_{name}", "name": name, "input": ARGUMENTS} for name in names]
    reason = "tool_use" if names else "max_tokens" if scene == "cut_off" else "end_turn"
    stop, usage = (
        {"stop_reason": reason, "stop_sequence": None},
        {"input_tokens": TOKENS_IN, "output_tokens": TOKENS_OUT},
    )
    message = {"id": "msg_1", "type": "message", "role": "assistant", "model": MODEL, "content": blocks, "usage": usage}
    if not request.get("stream"):
        return (529, FAILURE) if scene == "service_error" else (200, check(Message, message | stop))
    begun = message | dict.fromkeys(stop) | {"content": [], "usage": usage | {"output_tokens": 1}}
    events = [{"type": "message_start", "message": begun}]
    events += [event for index, block in enumerate(blocks) for event in block_events(index, block)]
    events += [
        {"type": "message_delta", "delta": stop, "usage": {"output_tokens": TOKENS_OUT}},
        {"type": "message_stop"},
    ]
    events = [check(RawMessageStreamEvent, event) for event in events]
    events.insert(2, {"type": "ping"})
    return 200, sse([*events[:-3], FAILURE] if scene == "service_error" else events, named=True)


URL = serve(reply)


def service(scene):
    return anthropic.Anthropic(base_url=f"{URL}/{scene}", api_key="none", max_retries=0).messages


def loop(scene):
    messages = list(ASKED)
    while True:
        content = service(scene).create(model=MODEL, max_tokens=99, messages=messages).content
        messages.append({"role": "assistant", "content": [block.to_dict() for block in content]})
        results = []
        for call in reversed([block for block in content if block.type == "tool_use"]):
            text, failed = outcome(scene, call.name)
            results.append({"type": "tool_result", "tool_use_id": call.id, "content": text, "is_error": failed})
        if not results or scene == "waiting":
            return messages
        messages.append({"role": "user", "content": results})


objects, bodies, streams = {}, {}, {}
for scene in (*REPLIES, "retrieval"):
    try:
        message = service(scene).create(model=MODEL, max_tokens=99, messages=ASKED)
        objects[scene] = snapshot(message)
    except anthropic.APIStatusError as error:
        assert OUTAGE in str(error)
    bodies[scene] = sent[0]
    try:
        with service(scene).stream(model=MODEL, max_tokens=99, messages=ASKED) as stream:
            assert stream.get_final_message().model_dump(exclude_none=True) == message.model_dump(exclude_none=True)
    except anthropic.APIStatusError as error:
        assert OUTAGE in str(error)
    streams[scene] = sent[0]

emit(
    {
        "message": ("object", objects),
        "json": ("json", bodies),
        "stream": ("stream", streams),
        "loop": ("json", {scene: loop(scene) for scene in LOOPS}),
    },
    "written from the SDK's types, and run through its client",
)
