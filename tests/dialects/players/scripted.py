"""A scripted service on the loopback interface, what it says in OpenAI's two dialects, and the scenes' tools."""

import json
import re
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from scenes import ANSWER, CALLS, ERROR, FRAGMENT, PASSAGE, RESULTS, SOURCE, TOKENS_IN, TOKENS_OUT

MODEL, THOUGHT, OUTAGE = "scripted", "Perhaps hunter2", "The service is overloaded"
ARGUMENTS = {"order": 7}
CREATED = 1767225600
# What one reply of a bare service can show, and what the user's own loop can.
REPLIES = ("plain", "requested", "cut_off", "service_error")
LOOPS = ("plain", "one_call", "two_calls", "tool_throws", "denied", "waiting", "cut_off")
AGENT_SCENES = tuple(scene for scene in CALLS if scene != "retrieval")


def turn(scene, has_results):
    """The text and the calls of the model's next reply."""
    calls = [] if has_results else ["refund"] if scene == "requested" else CALLS.get(scene, [])
    return "" if calls else FRAGMENT if scene in ("cut_off", "service_error") else ANSWER, calls


def pieces(text):
    return re.findall(r"\s*\S+(?:\s+\S+)?", text)


def tools(scene, error=RuntimeError):
    def lookup(order: int) -> str:
        """Look an order up."""
        time.sleep(0.2)
        return RESULTS["lookup"]

    def refund(order: int) -> str:
        """Refund an order."""
        if scene == "tool_throws":
            raise error(ERROR)
        return RESULTS["refund"]

    return lookup, refund


def outcome(scene, name):
    """What the user's own loop tells the model of a call, and whether that is an error."""
    problem = {"tool_throws": f"Error: {ERROR}", "denied": "The user refused this call."}.get(scene)
    return problem or RESULTS[name], bool(problem)


def sse(events, named=False):
    return "".join((f"event: {e['type']}\n" if named else "") + f"data: {json.dumps(e)}\n\n" for e in events)


def serve(reply, stream_type="text/event-stream"):
    """The address of a server. `reply(scene, path, request)` gives a status, and a dictionary or a stream's text."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            _, scene, path = self.path.split("/", 2)
            status, body = reply(scene, path, json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            is_stream = isinstance(body, str)
            sent[:] = [body]
            self.send_response(status)
            self.send_header("Content-Type", stream_type if is_stream else "application/json")
            self.end_headers()
            self.wfile.write((body if is_stream else json.dumps(body)).encode())

        do_PATCH = do_POST

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}"


# The body of the latest reply.
sent = []


def check(kind, body):
    """Fails unless the SDK's type accepts the body, and declares every field of it."""
    from pydantic import BaseModel, TypeAdapter

    def visit(value, raw):
        if isinstance(value, BaseModel):
            fields = type(value).model_fields
            names = {name: name for name in fields} | {field.alias: name for name, field in fields.items()}
            for key, item in raw.items():
                assert key in names, (type(value), key)
                visit(getattr(value, names[key]), item)
        elif isinstance(value, list):
            for pair in zip(value, raw, strict=True):
                visit(*pair)

    visit(TypeAdapter(kind).validate_python(body), body)
    return body


def openai_reply(scene, path, request):
    return (_chat if path == "chat/completions" else _responses)(scene, request)


def _chat(scene, request):
    from openai.types.chat import ChatCompletion, ChatCompletionChunk

    text, names = turn(scene, any(message["role"] == "tool" for message in request["messages"]))
    asked = dict.fromkeys(names, ARGUMENTS)
    if scene == "structured":
        text, asked = "", {request["tools"][-1]["function"]["name"]: {"answer": ANSWER}}
    calls = [
        {"id": f"call_{name}", "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
        for name, arguments in asked.items()
    ]
    finish = "tool_calls" if calls else "length" if scene == "cut_off" else "stop"
    head = {"id": f"chatcmpl-{len(request['messages'])}", "created": CREATED, "model": MODEL}
    usage = {"prompt_tokens": TOKENS_IN, "completion_tokens": TOKENS_OUT, "total_tokens": TOKENS_IN + TOKENS_OUT}
    error = {"error": {"message": OUTAGE, "type": "server_error", "param": None, "code": None}}
    if not request.get("stream"):
        if scene == "service_error":
            return 500, error
        message = {"role": "assistant", "content": text or None, "refusal": None, "annotations": []}
        message |= {"tool_calls": calls} if calls else {}
        choice = {"index": 0, "message": message, "logprobs": None, "finish_reason": finish}
        return 200, check(ChatCompletion, head | {"object": "chat.completion", "choices": [choice], "usage": usage})

    head["object"] = "chat.completion.chunk"

    def chunk(delta, reason=None):
        choice = {"index": 0, "delta": delta, "logprobs": None, "finish_reason": reason}
        return check(ChatCompletionChunk, head | {"choices": [choice]})

    deltas = [{"role": "assistant", "content": None if calls else "", "refusal": None}]
    deltas += [{"content": piece} for piece in pieces(text)]
    for index, call in enumerate(calls):
        arguments = call["function"]["arguments"]
        deltas.append({"tool_calls": [call | {"index": index, "function": call["function"] | {"arguments": ""}}]})
        for piece in arguments[:5], arguments[5:]:
            deltas.append({"tool_calls": [{"index": index, "function": {"arguments": piece}}]})
    chunks = [chunk(delta) for delta in deltas]
    if scene == "service_error":
        return 200, sse([*chunks, error])
    chunks.append(chunk({}, finish))
    if request.get("stream_options", {}).get("include_usage"):
        chunks.append(check(ChatCompletionChunk, head | {"choices": [], "usage": usage}))
    return 200, sse(chunks) + "data: [DONE]\n\n"


def _output(scene, request):
    given = request["input"] if isinstance(request["input"], list) else []
    text, names = turn(scene, any(item.get("type") == "function_call_output" for item in given))
    items, annotations = [], []
    for name in names:
        call = {"name": name, "arguments": json.dumps(ARGUMENTS)}
        hosted = call | {"id": f"mcp_{name}", "server_label": "shop"}
        if not any(tool["type"] == "mcp" for tool in request.get("tools", [])):
            call |= {"id": f"fc_{name}", "call_id": f"call_{name}", "status": "completed"}
            items.append({"type": "function_call"} | call)
        elif scene == "waiting":
            items.append({"type": "mcp_approval_request"} | hosted)
        else:
            text, result = ANSWER, {"status": "completed", "output": RESULTS[name], "error": None}
            if scene == "tool_throws":
                error = {"type": "mcp_tool_execution_error", "content": [{"type": "text", "text": ERROR}]}
                result = {"status": "failed", "output": None, "error": error}
            items.append({"type": "mcp_call"} | hosted | result)
    if scene == "retrieval":
        file = {"file_id": "file-1", "filename": SOURCE}
        search = {"queries": ["refunds"], "results": [file | {"score": 0.9, "text": PASSAGE, "attributes": {}}]}
        items.append({"type": "file_search_call", "id": "fs_1", "status": "completed"} | search)
        annotations = [{"type": "file_citation", "index": len(text)} | file]
    if scene == "structured":
        text = json.dumps({"answer": ANSWER})
    if text:
        part = {"type": "output_text", "text": text, "annotations": annotations, "logprobs": []}
        status = "incomplete" if text == FRAGMENT else "completed"
        items.append({"type": "message", "id": "msg_1", "role": "assistant", "status": status, "content": [part]})
    return items


def _item_events(item):
    """The item as it is first announced, and the events that fill it in."""
    kind, begun = item["type"], item | ({"status": "in_progress"} if "status" in item else {})
    if kind == "message":
        part, at = item["content"][0], {"content_index": 0}
        return begun | {"content": []}, [
            ("content_part.added", at | {"part": part | {"text": "", "annotations": []}}),
            *(("output_text.delta", at | {"delta": piece, "logprobs": []}) for piece in pieces(part["text"])),
            *(
                ("output_text.annotation.added", at | {"annotation_index": 0, "annotation": annotation})
                for annotation in part["annotations"]
            ),
            ("output_text.done", at | {"text": part["text"], "logprobs": []}),
            ("content_part.done", at | {"part": part}),
        ]
    if kind == "file_search_call":
        steps = [(f"{kind}.{step}", {}) for step in ("in_progress", "searching", "completed")]
        return begun | {"queries": [], "results": None}, steps
    if kind == "mcp_approval_request":
        return item, []
    arguments = item["arguments"]
    steps = [(f"{kind}_arguments.delta", {"delta": piece}) for piece in (arguments[:5], arguments[5:])]
    steps.append((f"{kind}_arguments.done", {"arguments": arguments}))
    if kind == "mcp_call":
        begun |= {"output": None, "error": None}
        steps = [("mcp_call.in_progress", {}), *steps, (f"mcp_call.{item['status']}", {})]
    return begun | {"arguments": ""}, steps


def _responses(scene, request):
    from openai.types.responses import Response, ResponseStreamEvent

    begun = {"id": f"resp_{len(request['input'])}", "object": "response", "created_at": CREATED, "model": MODEL}
    begun |= {"status": "in_progress", "error": None, "incomplete_details": None, "output": [], "usage": None}
    begun |= {"parallel_tool_calls": True, "tool_choice": "auto", "tools": request.get("tools", [])}
    begun |= {"instructions": request.get("instructions"), "text": {"format": {"type": "text"}}, "metadata": {}}
    usage = {"input_tokens": TOKENS_IN, "output_tokens": TOKENS_OUT, "total_tokens": TOKENS_IN + TOKENS_OUT}
    usage["input_tokens_details"] = {"cached_tokens": 0, "cache_write_tokens": 0}
    usage["output_tokens_details"] = {"reasoning_tokens": 0}
    response = begun | {"status": "completed", "output": _output(scene, request), "usage": usage}
    if scene == "cut_off":
        response |= {"status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}}
    if scene == "service_error":
        response |= {"status": "failed", "error": {"code": "server_error", "message": OUTAGE}, "usage": None}
    if not request.get("stream"):
        return 200, check(Response, response)
    events = [("created", {"response": begun}), ("in_progress", {"response": begun})]
    for index, item in enumerate(response["output"]):
        added, steps = _item_events(item)
        events.append(("output_item.added", {"output_index": index, "item": added}))
        events += [(name, {"output_index": index, "item_id": item["id"]} | data) for name, data in steps]
        events.append(("output_item.done", {"output_index": index, "item": item}))
    if scene == "service_error":
        events = [event for event in events if not event[0].endswith(".done")]
    events.append((response["status"], {"response": response}))
    events = [{"type": f"response.{name}", "sequence_number": n} | data for n, (name, data) in enumerate(events)]
    return 200, sse([check(ResponseStreamEvent, event) for event in events], named=True)
