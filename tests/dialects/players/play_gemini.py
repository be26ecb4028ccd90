"""Google's client for Gemini, over a scripted service."""
# requires: google-genai

from google import genai
from google.genai import errors, types
from scenes import PASSAGE, QUESTION, SOURCE, TOKENS_IN, TOKENS_OUT, emit, snapshot
from scripted import (
    ARGUMENTS,
    LOOPS,
    MODEL,
    OUTAGE,
    REPLIES,
    THOUGHT,
    check,
    outcome,
    pieces,
    sent,
    serve,
    sse,
    tools,
    turn,
)

FAILURE = {"error": {"code": 503, "message": OUTAGE, "status": "UNAVAILABLE"}}
SKIP = ("sdk_http_response",)


def body(parts, ending=None):
    usage = {"promptTokenCount": TOKENS_IN, "totalTokenCount": TOKENS_IN}
    if ending:
        usage |= {"candidatesTokenCount": TOKENS_OUT, "totalTokenCount": TOKENS_IN + TOKENS_OUT}
    candidate = {"content": {"parts": parts, "role": "model"}, "index": 0} | (ending or {})
    made = {"candidates": [candidate], "usageMetadata": usage, "modelVersion": MODEL, "responseId": "response-1"}
    return check(types.GenerateContentResponse, made)


def reply(scene, path, request):
    text, names = turn(scene, len(request["contents"]) > 1)
    thoughts = [{"text": THOUGHT, "thought": True}] if scene == "plain" else []
    calls = [{"functionCall": {"name": name, "args": ARGUMENTS}} for name in names]
    ending = {"finishReason": "MAX_TOKENS" if scene == "cut_off" else "STOP"}
    if scene == "retrieval":
        support = {"segment": {"endIndex": len(text), "text": text}, "groundingChunkIndices": [0]}
        chunk = {"retrievedContext": {"title": SOURCE, "text": PASSAGE}}
        ending["groundingMetadata"] = {"groundingChunks": [chunk], "groundingSupports": [support]}
    if "streamGenerateContent" not in path:
        return (503, FAILURE) if scene == "service_error" else (200, body(calls or [*thoughts, {"text": text}], ending))
    groups = [calls] if calls else [[part] for part in (*thoughts, *({"text": piece} for piece in pieces(text)))]
    chunks = [body(parts) for parts in groups]
    chunks = [*chunks, FAILURE] if scene == "service_error" else [*chunks[:-1], body(groups[-1], ending)]
    return 200, sse(chunks).replace("\n", "\r\n")


URL = serve(reply)
CLIENTS = {
    scene: genai.Client(vertexai=False, api_key="none", http_options={"base_url": f"{URL}/{scene}"})
    for scene in {*REPLIES, *LOOPS, "retrieval"}
}


def loop(scene):
    contents = [types.UserContent(QUESTION)]
    while True:
        response = CLIENTS[scene].models.generate_content(model=MODEL, contents=contents)
        contents.append(response.candidates[0].content)
        if not response.function_calls or scene == "waiting":
            return contents
        parts = []
        for call in reversed(response.function_calls):
            text, failed = outcome(scene, call.name)
            parts.append(
                types.Part.from_function_response(name=call.name, response={"error" if failed else "output": text})
            )
        contents.append(types.UserContent(parts))


def automatic(scene):
    return CLIENTS[scene].models.generate_content(model=MODEL, contents=QUESTION, config={"tools": list(tools(scene))})


def chat_history(scene):
    chat = CLIENTS[scene].chats.create(model=MODEL, config={"tools": list(tools(scene))})
    chat.send_message(QUESTION)
    return chat.get_history()


def dump(value, **options):
    if isinstance(value, list):
        return [dump(item, **options) for item in value]
    return value.model_dump(mode="json", exclude_none=True, exclude=set(SKIP), **options)


responses, bodies, streams = {}, {}, {}
for scene in (*REPLIES, "retrieval"):
    models = CLIENTS[scene].models
    try:
        responses[scene] = models.generate_content(model=MODEL, contents=QUESTION)
    except errors.APIError as error:
        assert OUTAGE in str(error)
    bodies[scene] = sent[0]
    try:
        text = "".join(chunk.text or "" for chunk in models.generate_content_stream(model=MODEL, contents=QUESTION))
        assert text == (responses[scene].text or "")
    except errors.APIError as error:
        assert OUTAGE in str(error)
    streams[scene] = sent[0]

loops = {scene: loop(scene) for scene in LOOPS}
automated = {scene: automatic(scene) for scene in ("one_call", "two_calls", "tool_throws")}
emit(
    {
        "response": ("object", {scene: snapshot(response, SKIP) for scene, response in responses.items()}),
        "json": ("json", bodies),
        "model_dump": ("json", {scene: dump(response) for scene, response in responses.items()}),
        "stream": ("stream", streams),
        "loop": ("json", {scene: dump(contents, by_alias=True) for scene, contents in loops.items()}),
        "loop_model_dump": ("json", {scene: dump(contents) for scene, contents in loops.items()}),
        "automatic": ("object", {scene: snapshot(response, SKIP) for scene, response in automated.items()}),
        "automatic_model_dump": ("json", {scene: dump(response) for scene, response in automated.items()}),
        "chat_history": ("object", {scene: snapshot(chat_history(scene)) for scene in automated}),
    },
    "written from the SDK's types, and run through its client",
)
