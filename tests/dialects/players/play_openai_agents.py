"""OpenAI's Agents SDK, over a scripted Responses service."""
# requires: openai-agents

import asyncio
import contextlib
import json

from agents import (
    Agent,
    FileSearchTool,
    OpenAIChatCompletionsModel,
    OpenAIResponsesModel,
    Runner,
    function_tool,
    set_trace_processors,
)
from agents.exceptions import ModelBehaviorError
from agents.tracing.processor_interface import TracingExporter
from agents.tracing.processors import BatchTraceProcessor
from openai import APIError, AsyncOpenAI
from pydantic import BaseModel
from scenes import CALLS, QUESTION, emit, snapshot
from scripted import AGENT_SCENES, MODEL, openai_reply, serve, tools

URL = serve(openai_reply)
SKIP = ("agent", "tool_origin")
lines = []


class Reply(BaseModel):
    answer: str


class Exporter(TracingExporter):
    def export(self, items):
        lines.extend(json.dumps(item.export()) + "\n" for item in items)


async def run(scene, model):
    client = AsyncOpenAI(base_url=f"{URL}/{scene}", api_key="none", max_retries=0)
    lookup, refund = tools(scene)
    offered = [function_tool(lookup), function_tool(refund, needs_approval=scene in ("denied", "waiting"))]
    agent = Agent(
        "Shop",
        model=model(MODEL, client),
        tools=[FileSearchTool(["vs_1"], include_search_results=True)] if scene == "retrieval" else offered,
        output_type=Reply if scene == "structured" else None,
    )
    result = await Runner.run(agent, QUESTION)
    if scene == "denied":
        state = result.to_state()
        state.reject(result.interruptions[0])
        result = await Runner.run(agent, state)
    return result


# This replaces the processor that uploads traces.
processor = BatchTraceProcessor(Exporter())
set_trace_processors([processor])


def play(scenes, model):
    results, traces = {}, {}
    for scene in scenes:
        lines.clear()
        with contextlib.suppress(*(ModelBehaviorError, APIError) if scene in ("cut_off", "service_error") else ()):
            results[scene] = asyncio.run(run(scene, model))
        processor.force_flush()
        traces[scene] = {"name": "traces.jsonl", "text": "".join(lines)}
    return results, traces


results, traces = play((*CALLS, "structured"), OpenAIResponsesModel)
chat_results, chat_traces = play(AGENT_SCENES, OpenAIChatCompletionsModel)
emit(
    {
        "result": ("object", {scene: snapshot(result, SKIP) for scene, result in results.items()}),
        "input_list": ("json", {scene: result.to_input_list() for scene, result in results.items()}),
        "trace": ("answers", traces),
        "result_chat_completions": (
            "object",
            {scene: snapshot(result, SKIP) for scene, result in chat_results.items()},
        ),
        "trace_chat_completions": ("answers", chat_traces),
    }
)
