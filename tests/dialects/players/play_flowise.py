"""The replies of Flowise's prediction API, written from its source: a chatflow's Tool Agent, and an agentflow."""

import json
import re

import scenes

MADE = (
    "written from flowise 3.1.2: dist/utils/{SSEStreamer,buildChatflow,buildAgentflow}.js, "
    "dist/{controllers,services}/predictions/index.js; and flowise-components 3.1.4: dist/src/{agents,handler}.js, "
    "dist/nodes/agents/ToolAgent/ToolAgent.js, dist/nodes/tools/RetrieverTool/RetrieverTool.js, "
    "dist/nodes/agentflow/{Agent/Agent,Start/Start}.js (the nodes' settings are left out)"
)
IDS = {"chatId": "chat-1", "chatMessageId": "message-1", "question": scenes.QUESTION, "sessionId": "chat-1"}
USAGE = {"input_tokens": scenes.TOKENS_IN, "output_tokens": scenes.TOKENS_OUT}
USAGE["total_tokens"] = sum(USAGE.values())
FAILURE, WRAPPED = "service unavailable", "Error: predictionsServices.buildChatflow - "


def stream(events):
    lines = (json.dumps({"event": name, "data": data}, separators=(",", ":")) for name, data in events)
    return "".join(f"message:\ndata:{line}\n\n" for line in lines)


def said(scene):
    return scenes.FRAGMENT if scene in ("cut_off", "service_error") else scenes.ANSWER


def tokens(scene):
    return [("token", piece) for piece in re.split("(?= )", said(scene))]


def used(scene):
    """A retriever is a tool here."""
    if scene == "retrieval":
        search = {"tool": "search_policies", "toolInput": {"input": scenes.QUESTION}, "toolOutput": scenes.PASSAGE}
        document = {"pageContent": scenes.PASSAGE, "metadata": {"source": scenes.SOURCE}}
        return {"sourceDocuments": [document], "usedTools": [search]}
    failure = {"toolOutput": "", "error": scenes.ERROR} if scene == "tool_throws" else {}
    tools = [
        {"tool": name, "toolInput": {"order": 7}, "toolOutput": scenes.RESULTS[name]} | failure
        for name in scenes.CALLS[scene]
    ]
    return {"usedTools": tools} if tools else {}


def chatflow(scene):
    return {"text": said(scene)} | used(scene) | IDS | {"isStreamValid": False, "memoryType": "Buffer Memory"}


def chatflow_events(scene):
    yield from [("start", ""), *tokens(scene)]
    if scene == "service_error":
        yield "error", WRAPPED + FAILURE
    else:
        yield from [*used(scene).items(), ("metadata", IDS | {"memoryType": "Buffer Memory"})]
    yield "end", "[DONE]"


START = {"nodeId": "startAgentflow_0", "nodeLabel": "Start"}
AGENT = {"nodeId": "agentAgentflow_0", "nodeLabel": "Agent 0"}
ASKED = {"question": scenes.QUESTION}
STARTED = START | {"previousNodeIds": [], "status": "FINISHED"}
STARTED["data"] = {"id": START["nodeId"], "name": "startAgentflow", "input": ASKED, "output": ASKED, "state": {}}
INPUT = {"messages": [{"role": "user", "content": scenes.QUESTION}]}
CALL = {"name": "refund", "args": {"order": 7}, "id": "call_refund", "type": "tool_call"}
ATTEMPT = f"\nAttempting to use tool:\n```json\n{json.dumps(CALL, indent=2)}\n```"
ACTION = {
    "id": "action-1",
    "mapping": {"approve": "Proceed", "reject": "Reject"},
    "elements": [
        {"type": "agentflowv2-approve-button", "label": "Proceed"},
        {"type": "agentflowv2-reject-button", "label": "Reject"},
    ],
    "data": AGENT | {"input": INPUT},
}
ERRORS = {"tool_throws": f"Error in Agent node: {scenes.ERROR}", "service_error": f"Error in Agent node: {FAILURE}"}


def executed(scene):
    data = {"id": AGENT["nodeId"], "name": "agentAgentflow"}
    ran = AGENT | {"previousNodeIds": [START["nodeId"]]}
    if scene in ERRORS:
        return ran | {"data": data | {"error": ERRORS[scene]}, "status": "ERROR"}
    waits = scene == "waiting"
    extra = USAGE["total_tokens"] * (1 if waits else 2 if used(scene) else 0)
    output = {"content": ATTEMPT if waits else said(scene), "timeMetadata": {"start": 0, "end": 100, "delta": 100}}
    output["calledTools"] = [CALL] if waits else []
    output["usageMetadata"] = USAGE | {"total_tokens": USAGE["total_tokens"] + extra, "tool_call_tokens": extra}
    output["responseMetadata"] = {"finish_reason": {"waiting": "tool_calls", "cut_off": "length"}.get(scene, "stop")}
    output |= {"isWaitingForHumanInput": True, "humanInputAction": ACTION} if waits else used(scene)
    data |= {"input": INPUT, "output": output, "state": {}}
    return ran | {"data": data, "status": "STOPPED" if waits else "FINISHED"}


def agentflow(scene):
    ran = executed(scene)
    reply = {"text": ran["data"]["output"]["content"], "executionId": "execution-1"} | IDS
    return reply | {"agentFlowExecutedData": [STARTED, ran]} | ({"action": ACTION} if scene == "waiting" else {})


def agentflow_events(scene):
    yield "agentFlowEvent", "INPROGRESS"
    yield from (("nextAgentFlow", START | {"status": status}) for status in ("INPROGRESS", "FINISHED"))
    yield from [("agentFlowExecutedData", [STARTED]), ("nextAgentFlow", AGENT | {"status": "INPROGRESS"})]
    results, ran = used(scene), executed(scene)
    called = [
        tool | {"toolOutput": ""} for tool in used("one_call" if scene == "tool_throws" else scene).get("usedTools", [])
    ]
    if called:
        yield "calledTools", called
    if scene == "waiting":
        yield from [("token", ATTEMPT), ("calledTools", called), ("usageMetadata", USAGE)]
    elif scene == "tool_throws":
        yield "usedTools", results["usedTools"]
    else:
        yield from tokens(scene)
        if scene not in ERRORS:
            yield from [*reversed(results.items()), ("calledTools", []), ("usageMetadata", USAGE)]
    yield "nextAgentFlow", AGENT | {"status": ran["status"]} | ({"error": ERRORS[scene]} if scene in ERRORS else {})
    yield from [("agentFlowExecutedData", [STARTED, ran]), ("agentFlowEvent", ran["status"])]
    if scene == "waiting":
        yield from [("action", ACTION), ("agentFlowEvent", "STOPPED"), ("metadata", IDS | {"action": ACTION})]
    else:
        yield ("error", WRAPPED + ERRORS[scene]) if scene in ERRORS else ("metadata", IDS)
    yield "end", "[DONE]"


AGENTFLOW = [scene for scene in scenes.CALLS if scene != "denied"]
CHATFLOW = [scene for scene in AGENTFLOW if scene != "waiting"]
scenes.emit(
    {
        "chatflow": ("json", {scene: chatflow(scene) for scene in CHATFLOW if scene != "service_error"}),
        "chatflow_stream": ("stream", {scene: stream(chatflow_events(scene)) for scene in CHATFLOW}),
        "agentflow": ("json", {scene: agentflow(scene) for scene in AGENTFLOW if scene not in ERRORS}),
        "agentflow_stream": ("stream", {scene: stream(agentflow_events(scene)) for scene in AGENTFLOW}),
    },
    MADE,
)
