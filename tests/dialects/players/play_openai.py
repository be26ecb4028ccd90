"""OpenAI's client, over a scripted service."""
# requires: openai

import openai
from scenes import ANSWER, FRAGMENT, QUESTION, emit, snapshot
from scripted import LOOPS, MODEL, OUTAGE, REPLIES, openai_reply, outcome, sent, serve

URL = serve(openai_reply)
ASKED = [{"role": "user", "content": QUESTION}]
MCP = {"type": "mcp", "server_label": "shop", "server_url": "https://shop.example/mcp"}
HOSTED = {"retrieval": {"type": "file_search", "vector_store_ids": ["vs_1"]}}
HOSTED |= dict.fromkeys(("one_call", "two_calls", "tool_throws", "waiting"), MCP)


def client(scene):
    return openai.OpenAI(base_url=f"{URL}/{scene}", api_key="none", max_retries=0)


def chat_loop(scene):
    messages = list(ASKED)
    while True:
        message = client(scene).chat.completions.create(model=MODEL, messages=messages).choices[0].message
        messages.append(message.model_dump())
        if not message.tool_calls or scene == "waiting":
            return messages
        for call in reversed(message.tool_calls):
            messages.append({"role": "tool", "tool_call_id": call.id, "content": outcome(scene, call.function.name)[0]})


def responses_loop(scene):
    items = list(ASKED)
    while True:
        output = client(scene).responses.create(model=MODEL, input=items).output
        items += [item.to_dict() for item in output]
        calls = [item for item in output if item.type == "function_call"]
        if not calls or scene == "waiting":
            return items
        for call in reversed(calls):
            items.append(
                {"type": "function_call_output", "call_id": call.call_id, "output": outcome(scene, call.name)[0]}
            )


chat, chat_json, chat_stream = {}, {}, {}
for scene in REPLIES:
    completions = client(scene).chat.completions
    try:
        chat[scene] = completions.create(model=MODEL, messages=ASKED)
    except openai.InternalServerError as error:
        assert OUTAGE in str(error)
    chat_json[scene] = sent[0]
    try:
        with completions.stream(model=MODEL, messages=ASKED, stream_options={"include_usage": True}) as stream:
            stream.until_done()
            gathered = stream.current_completion_snapshot.choices[0]
        assert gathered.finish_reason == chat[scene].choices[0].finish_reason
        assert gathered.message.content == chat[scene].choices[0].message.content
    except openai.APIError as error:
        assert OUTAGE in str(error)
    chat_stream[scene] = sent[0]

responses, responses_json, responses_stream = {}, {}, {}
for scene in (*REPLIES, *HOSTED):
    request = {"model": MODEL, "input": QUESTION, "tools": [HOSTED[scene]] if scene in HOSTED else []}
    responses[scene] = client(scene).responses.create(**request)
    responses_json[scene] = sent[0]
    with client(scene).responses.stream(**request) as stream:
        texts = [event.snapshot for event in stream if event.type == "response.output_text.delta"]
    assert (texts or [""])[-1] == responses[scene].output_text in (ANSWER, FRAGMENT, "")
    responses_stream[scene] = sent[0]

emit(
    {
        "chat": ("object", {scene: snapshot(reply) for scene, reply in chat.items()}),
        "chat_message": ("object", {scene: snapshot(reply.choices[0].message) for scene, reply in chat.items()}),
        "chat_json": ("json", chat_json),
        "chat_stream": ("stream", chat_stream),
        "chat_loop": ("json", {scene: chat_loop(scene) for scene in LOOPS}),
        "responses": ("object", {scene: snapshot(reply) for scene, reply in responses.items()}),
        "responses_json": ("json", responses_json),
        "responses_stream": ("stream", responses_stream),
        "responses_loop": ("json", {scene: responses_loop(scene) for scene in LOOPS}),
    },
    "written from the SDK's types, and run through its client",
)
