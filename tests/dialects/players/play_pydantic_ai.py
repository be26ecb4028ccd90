"""Pydantic AI, over a scripted OpenAI service."""
# requires: pydantic-ai-slim[ag-ui,ui,openai]

import asyncio
import json

from openai import AsyncOpenAI
from pydantic import BaseModel
from pydantic_ai import Agent, DeferredToolRequests, DeferredToolResults, ModelRetry, Tool
from pydantic_ai.exceptions import ToolFailed
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider
from pydantic_ai.ui.ag_ui import AGUIAdapter
from pydantic_ai.ui.vercel_ai import VercelAIAdapter
from scenes import QUESTION, emit, snapshot
from scripted import AGENT_SCENES, MODEL, openai_reply, serve, tools

URL = serve(openai_reply)
SCENES = (*AGENT_SCENES, "structured")
SKIP = ("provider_url", "request_timestamp", "duration")


class Reply(BaseModel):
    answer: str


def make(scene, error):
    client = AsyncOpenAI(base_url=f"{URL}/{scene}", api_key="none", max_retries=0)
    lookup, refund = tools(scene, error)
    asks = scene in ("denied", "waiting")
    return Agent(
        OpenAIChatModel(MODEL, provider=OpenAIProvider(openai_client=client)),
        tools=[lookup, Tool(refund, requires_approval=asks)],
        output_type=Reply if scene == "structured" else [str, DeferredToolRequests] if asks else str,
    )


def run(scene, error=ToolFailed):
    agent = make(scene, error)
    result = agent.run_sync(QUESTION)
    if scene == "denied":
        refusal = DeferredToolResults(approvals={"call_refund": False})
        result = agent.run_sync(message_history=result.all_messages(), deferred_tool_results=refusal)
    return result


async def body(adapter, agent, request, **options):
    adapter = adapter(agent, adapter.build_run_input(json.dumps(request).encode()), **options)
    return "".join([text async for text in adapter.encode_stream(adapter.run_stream())])


def vercel(scene, error=ToolFailed):
    messages = [{"id": "1", "role": "user", "parts": [{"type": "text", "text": QUESTION}]}]
    if scene == "denied":
        part = {"type": "tool-refund", "toolCallId": "call_refund", "input": {"order": 7}}
        part |= {"state": "approval-responded", "approval": {"id": "call_refund", "approved": False}}
        messages.append({"id": "2", "role": "assistant", "parts": [part]})
    request = {"trigger": "submit-message", "id": "chat", "messages": messages}
    return asyncio.run(body(VercelAIAdapter, make(scene, error), request, sdk_version=6))


def ag_ui(scene, error=ToolFailed):
    request = {"threadId": "thread", "runId": "run", "state": {}, "tools": [], "context": [], "forwardedProps": {}}
    request["messages"] = [{"id": "1", "role": "user", "content": QUESTION}]
    if scene == "denied":
        [interrupt] = json.loads(ag_ui("waiting").rpartition("data: ")[2])["outcome"]["interrupts"]
        call = {"id": "call_refund", "type": "function", "function": {"name": "refund", "arguments": '{"order": 7}'}}
        request["messages"].append({"id": "2", "role": "assistant", "toolCalls": [call]})
        request["resume"] = [{"interruptId": interrupt["id"], "status": "resolved", "payload": {"approved": False}}]
    return asyncio.run(body(AGUIAdapter, make(scene, error), request))


def forms_of(results, suffix=""):
    wrapped = {scene: {"answer": r.output, "messages": r.all_messages()} for scene, r in results.items()}
    return {
        f"result{suffix}": ("object", {scene: snapshot(r, SKIP) for scene, r in results.items()}),
        f"answer_and_messages{suffix}": ("object", {scene: snapshot(value, SKIP) for scene, value in wrapped.items()}),
        f"messages{suffix}": ("json", {scene: json.loads(r.all_messages_json()) for scene, r in results.items()}),
    }


# A failed service, or a RuntimeError in a tool, ends the run with an exception, which only a stream can show.
forms = forms_of({scene: run(scene) for scene in SCENES if scene != "service_error"})
forms |= forms_of({"tool_throws": run("tool_throws", ModelRetry)}, "_model_retry")
for stream in vercel, ag_ui:
    forms[stream.__name__] = ("stream", {scene: stream(scene) for scene in SCENES})
    forms[f"{stream.__name__}_model_retry"] = ("stream", {"tool_throws": stream("tool_throws", ModelRetry)})
    forms[f"{stream.__name__}_uncaught"] = ("stream", {"tool_throws": stream("tool_throws", RuntimeError)})
emit(forms)
