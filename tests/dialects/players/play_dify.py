"""The replies of Dify's service API, written from its source. An agent app has no blocking mode."""

import json
import re

import scenes

MADE = (
    "written from langgenius/dify, at several commits: api/core/app/entities/task_entities.py (the fork tleom/dify's, "
    "557ef8d), api/core/app/apps/{base_app_generator,base_app_generate_response_converter}.py, "
    "api/core/app/apps/{agent_chat,workflow}/generate_response_converter.py, "
    "api/core/app/apps/workflow/generate_task_pipeline.py, "
    "api/core/app/task_pipeline/easy_ui_based_generate_task_pipeline.py, api/core/agent/{fc,base}_agent_runner.py, "
    "api/core/tools/tool_engine.py, the classes RetrievalSourceMetadata and UserActionConfig; and graphon 0.8.0: "
    "model_runtime/entities/llm_entities.py, nodes/llm/node.py, nodes/tool/tool_node.py"
)
NOW, FAILURE = 1767225600, "service unavailable"
MESSAGE = {"conversation_id": "conversation-1", "message_id": "message-1", "created_at": NOW}
TASK, RUN = {"task_id": "task-1"}, {"workflow_run_id": "run-1"}


def stream(events):
    return "".join(f"data: {json.dumps(event, separators=(',', ':'))}\n\n" for event in events)


def said(scene):
    return scenes.FRAGMENT if scene in ("cut_off", "service_error") else scenes.ANSWER


def pieces(scene):
    return re.split("(?= )", said(scene))


def usage(requests=1):
    counts = {"prompt": scenes.TOKENS_IN * requests, "completion": scenes.TOKENS_OUT * requests}
    made = {}
    for side, count in counts.items():
        made |= {f"{side}_tokens": count} | {f"{side}_{key}": "0.0" for key in ("unit_price", "price_unit", "price")}
    made |= {"total_tokens": sum(counts.values()), "total_price": "0.0", "currency": "USD", "latency": 0.1}
    return made | {"time_to_first_token": None, "time_to_generate": None}


def metadata(scene):
    resource = {"position": 1, "dataset_id": "dataset-1", "dataset_name": "Policies", "document_id": "document-1"}
    resource |= {"document_name": scenes.SOURCE, "data_source_type": "upload_file", "segment_id": "segment-1"}
    resource |= {"retriever_from": "api", "score": 0.9, "content": scenes.PASSAGE}
    resource |= dict.fromkeys("hit_count word_count segment_position index_node_hash page doc_metadata title".split())
    resources = [resource] if scene == "retrieval" else []
    return {"annotation_reply": None, "retriever_resources": resources, "usage": usage(1 + bool(scenes.CALLS[scene]))}


def event(name, **fields):
    return {"event": name} | MESSAGE | TASK | {"id": "message-1"} | fields


def ending(scene):
    if scene == "service_error":
        return {"event": "error"} | MESSAGE | {"code": "completion_request_error", "status": 400, "message": FAILURE}
    return event("message_end", metadata=metadata(scene), files=None)


def chat(scene):
    yield from (event("message", answer=piece, from_variable_selector=[]) for piece in pieces(scene))
    yield ending(scene)


def thought(position, **fields):
    empty = {"thought": "", "observation": "", "tool": "", "tool_labels": {}, "tool_input": "", "message_files": []}
    return event("agent_thought", id=f"thought-{position}", position=position, **empty | fields)


def agent(scene):
    if names := scenes.CALLS[scene]:
        asked = {"tool": ";".join(names), "tool_input": json.dumps({name: {"order": 7} for name in names})}
        asked["tool_labels"] = {name: {"en_US": name, "zh_Hans": name} for name in names}
        failed = scene == "tool_throws"
        results = {name: f"tool invoke error: {scenes.ERROR}" if failed else scenes.RESULTS[name] for name in names}
        yield from (thought(1), thought(1, **asked), thought(1, **asked, observation=json.dumps(results)))
    position = 1 + bool(names)
    yield thought(position)
    yield from (event("agent_message", answer=piece) for piece in pieces(scene))
    if scene != "service_error":
        yield thought(position, thought=said(scene))
    yield ending(scene)


def step(name, **data):
    return {"event": name} | RUN | TASK | {"data": data}


def node(index, kind, title, inputs, outputs, error=None, chunks=()):
    about = {"id": f"execution-{index}", "node_id": title, "node_type": kind, "title": title, "index": index}
    about |= {"created_at": NOW, "inputs_truncated": False}
    about |= dict.fromkeys(["predecessor_node_id", "iteration_id", "loop_id"])
    yield step("node_started", **about, inputs=None, extras={}, agent_strategy=None)
    yield from (step("text_chunk", text=chunk, from_variable_selector=[title, "text"]) for chunk in chunks)
    tool = {"tool_info": {"provider_type": "api", "provider_id": "provider-1", "plugin_unique_identifier": None}}
    about |= {"inputs": inputs, "process_data": {}, "process_data_truncated": False, "outputs_truncated": False}
    about |= {"outputs": {} if error else outputs, "status": "failed" if error else "succeeded", "error": error}
    about |= {"elapsed_time": 0.1, "execution_metadata": tool if kind == "tool" else None}
    yield step("node_finished", **about, finished_at=NOW, files=[])


def workflow(scene):
    """A start, a tool node for each call, a model and an end; or a start and a form for a person."""
    inputs, run = {"query": scenes.QUESTION}, {"id": "run-1", "workflow_id": "workflow-1", "created_at": NOW}
    yield step("workflow_started", **run, inputs=inputs, reason="initial")
    yield from node(1, "start", "Start", inputs, inputs)
    totals = {"elapsed_time": 0.3, "total_tokens": 0, "total_steps": 2}
    if scene == "waiting":
        form = {"form_id": "form-1", "node_id": "Approval", "node_title": "Approval", "form_content": "Refund order 7?"}
        form["actions"] = [{"id": name, "title": name, "button_style": "default"} for name in ("approve", "reject")]
        form |= {"inputs": [], "form_token": "token-1", "resolved_default_values": {}, "expiration_time": NOW + 3600}
        yield next(node(2, "human-input", "Approval", None, None))
        yield step("human_input_required", **form)
        pause = {"paused_nodes": ["Approval"], "outputs": {}, "reasons": [{"TYPE": "human_input_required"} | form]}
        yield step("workflow_paused", **RUN, **pause, status="paused", created_at=NOW, **totals)
        return
    error = {"tool_throws": f"Failed to invoke tool: {scenes.ERROR}", "service_error": FAILURE}.get(scene)
    for index, name in enumerate(scenes.CALLS[scene], 2):
        result = {"text": scenes.RESULTS[name], "files": [], "json": []}
        yield from node(index, "tool", name, {"order": 7}, result, error)
    index, outputs = 2 + len(scenes.CALLS[scene]), {"answer": said(scene)}
    if scene != "tool_throws":
        reply = {"text": said(scene), "reasoning_content": "", "usage": usage()}
        reply["finish_reason"] = "length" if scene == "cut_off" else "stop"
        yield from node(index, "llm", "LLM", {}, reply, error, pieces(scene))
    if not error:
        yield from node(index + 1, "end", "End", outputs, outputs)
        totals |= {"total_tokens": usage()["total_tokens"], "total_steps": index + 1}
    run |= {"status": "failed" if error else "succeeded", "outputs": {} if error else outputs, "error": error}
    extra = {"created_by": {}, "exceptions_count": 0, "files": []}
    yield step("workflow_finished", **run, **totals, finished_at=NOW, **extra)


def workflow_reply(scene):
    data = list(workflow(scene))[-1]["data"]
    if scene == "waiting":
        data |= {"id": "run-1", "workflow_id": "workflow-1", "error": None, "finished_at": None}
    streamed = ("workflow_run_id", "created_by", "exceptions_count", "files")
    return TASK | RUN | {"data": {key: value for key, value in data.items() if key not in streamed}}


CHAT = ["plain", "retrieval", "cut_off"]
AGENT = [scene for scene in scenes.CALLS if scene not in ("retrieval", "denied", "waiting")]
scenes.emit(
    {
        "chat": ("json", {s: event("message", mode="chat", answer=said(s), metadata=metadata(s)) for s in CHAT}),
        "chat_stream": ("stream", {scene: stream(chat(scene)) for scene in [*CHAT, "service_error"]}),
        "agent_stream": ("stream", {scene: stream(agent(scene)) for scene in AGENT}),
        "workflow": ("json", {scene: workflow_reply(scene) for scene in [*AGENT, "waiting"]}),
        "workflow_stream": ("stream", {scene: stream(workflow(scene)) for scene in [*AGENT, "waiting"]}),
    },
    MADE,
)
