"""Strands Agents with a scripted model: its results and its traces. `denied` is the second of two runs."""

# requires: strands-agents opentelemetry-exporter-otlp-json-common
import json
import os
import time

import scenes
import strands.telemetry.tracer
import tracing
from strands import Agent, tool
from strands.hooks import BeforeToolCallEvent
from strands.models import Model
from strands.types.exceptions import EventLoopException, MaxTokensReachedException


class Scripted(Model):
    update_config = structured_output = None

    def __init__(self, scene):
        self.scene, self.config = scene, {"model_id": "scripted"}

    def get_config(self):
        return self.config

    async def stream(self, messages, *_, **__):
        yield {"messageStart": {"role": "assistant"}}
        calls = scenes.CALLS[self.scene] if len(messages) == 1 else []
        for name in calls:
            yield {"contentBlockStart": {"start": {"toolUse": {"toolUseId": f"call_{name}", "name": name}}}}
            yield {"contentBlockDelta": {"delta": {"toolUse": {"input": '{"order":7}'}}}}
            yield {"contentBlockStop": {}}
        if not calls:
            text = scenes.FRAGMENT if self.scene in ("cut_off", "service_error") else scenes.ANSWER
            yield {"contentBlockDelta": {"delta": {"text": text}}}
            if self.scene == "service_error":
                raise ConnectionError("service unavailable")
            yield {"contentBlockStop": {}}
        reason = "tool_use" if calls else "max_tokens" if self.scene == "cut_off" else "end_turn"
        yield {"messageStop": {"stopReason": reason}}
        usage = {"inputTokens": scenes.TOKENS_IN, "outputTokens": scenes.TOKENS_OUT}
        yield {"metadata": {"usage": usage | {"totalTokens": sum(usage.values())}, "metrics": {"latencyMs": 1}}}


def approve(event):
    if event.interrupt("approval", reason={"tool": event.tool_use["name"]}) != "yes":
        event.cancel_tool = True


def play(scene):
    @tool
    def lookup(order: int) -> str:
        """Looks an order up."""
        time.sleep(0.05)
        return scenes.RESULTS["lookup"]

    @tool
    def refund(order: int) -> str:
        """Refunds an order."""
        if scene == "tool_throws":
            raise RuntimeError(scenes.ERROR)
        return scenes.RESULTS["refund"]

    agent = Agent(model=Scripted(scene), tools=[lookup, refund], callback_handler=None)
    if scene in ("denied", "waiting"):
        agent.hooks.add_callback(BeforeToolCallEvent, approve)
    try:
        result = agent(scenes.QUESTION)
    except (ConnectionError, EventLoopException, MaxTokensReachedException):
        result = None
    if scene == "denied":
        tracing.take()
        result = agent([{"interruptResponse": {"interruptId": result.interrupts[0].id, "response": "no"}}])
    return result, agent.messages, tracing.otlp(tracing.take())


played = {scene: play(scene) for scene in scenes.CALLS if scene != "retrieval"}
results = {scene: result for scene, (result, _, _) in played.items() if result}
os.environ["OTEL_SEMCONV_STABILITY_OPT_IN"] = "gen_ai_latest_experimental"
strands.telemetry.tracer._tracer_instance = None
scenes.emit(
    {
        "otlp": ("answers", {scene: trace for scene, (_, _, trace) in played.items()}),
        "otlp_latest": ("answers", {scene: play(scene)[2] for scene in played}),
        "result": ("object", {scene: scenes.snapshot(r, skip=["invocation_context"]) for scene, r in results.items()}),
        "result_dict": ("json", {scene: json.loads(json.dumps(r.to_dict())) for scene, r in results.items()}),
        "messages": ("object", {scene: scenes.snapshot(played[scene][1]) for scene in results}),
    }
)
