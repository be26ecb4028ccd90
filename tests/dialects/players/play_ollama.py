"""Ollama's client, over a scripted service."""
# requires: ollama

import json

import ollama
from scenes import QUESTION, TOKENS_IN, TOKENS_OUT, emit, snapshot
from scripted import ARGUMENTS, LOOPS, MODEL, OUTAGE, REPLIES, THOUGHT, check, outcome, pieces, sent, serve, turn

ASKED = [{"role": "user", "content": QUESTION}]


def reply(scene, path, request):
    is_chat = path == "api/chat"
    text, names = turn(scene, len(request.get("messages", [])) > 1)
    thinking = {"thinking": THOUGHT} if scene == "plain" else {}
    calls = {"tool_calls": [{"function": {"name": name, "arguments": ARGUMENTS}} for name in names]} if names else {}
    ending = {"done": True, "done_reason": "length" if scene == "cut_off" else "stop"}
    ending |= {} if is_chat else {"context": list(range(1000, 1000 + TOKENS_IN + TOKENS_OUT))}
    ending |= {"total_duration": 5_000_000, "load_duration": 1_000_000, "prompt_eval_count": TOKENS_IN}
    ending |= {"prompt_eval_duration": 1_000_000, "eval_count": TOKENS_OUT, "eval_duration": 3_000_000}

    def body(words, beside, end=None):
        said = (
            {"message": {"role": "assistant", "content": words} | beside} if is_chat else {"response": words} | beside
        )
        made = {"model": MODEL, "created_at": "2026-01-01T00:00:00Z"} | said | (end or {"done": False})
        return check(ollama.ChatResponse if is_chat else ollama.GenerateResponse, made)

    if not request["stream"]:
        return (500, {"error": OUTAGE}) if scene == "service_error" else (200, body(text, thinking | calls, ending))
    lines = [body("", beside) for beside in (thinking, calls) if beside] + [body(piece, {}) for piece in pieces(text)]
    lines.append({"error": OUTAGE} if scene == "service_error" else body("", {}, ending))
    return 200, "".join(json.dumps(line) + "\n" for line in lines)


URL = serve(reply, "application/x-ndjson")


def chat(scene, messages=ASKED, **options):
    return ollama.Client(f"{URL}/{scene}").chat(MODEL, messages, **options)


def generate(scene, **options):
    return ollama.Client(f"{URL}/{scene}").generate(MODEL, QUESTION, **options)


def loop(scene):
    messages = list(ASKED)
    while True:
        message = chat(scene, messages).message
        messages.append(message.model_dump(exclude_none=True))
        if not message.tool_calls or scene == "waiting":
            return messages
        for name in (call.function.name for call in reversed(message.tool_calls)):
            messages.append({"role": "tool", "tool_name": name, "content": outcome(scene, name)[0]})


forms = {"loop": ("json", {scene: loop(scene) for scene in LOOPS})}
for ask, scenes in (chat, REPLIES), (generate, ("plain", "cut_off", "service_error")):
    objects, bodies, streams = {}, {}, {}
    for scene in scenes:
        try:
            objects[scene] = snapshot(ask(scene))
        except ollama.ResponseError as error:
            assert OUTAGE in str(error)
        bodies[scene] = sent[0]
        try:
            assert list(ask(scene, stream=True))[-1].done
        except ollama.ResponseError as error:
            assert OUTAGE in str(error)
        streams[scene] = sent[0]
    name = ask.__name__
    forms |= {name: ("object", objects), f"{name}_json": ("json", bodies), f"{name}_stream": ("stream", streams)}
emit(forms, "written from the SDK's types, and run through its client")
