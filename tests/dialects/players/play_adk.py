"""Google's ADK with a scripted model: its events, its server and its traces. `denied` is the second of two runs."""

# requires: google-adk opentelemetry-exporter-otlp-json-common
import asyncio
import contextlib
import os
import tempfile
from unittest import mock

import scenes
import tracing
from fastapi.testclient import TestClient
from google.adk.agents import Agent
from google.adk.cli.fast_api import get_fast_api_app
from google.adk.cli.utils.base_agent_loader import BaseAgentLoader
from google.adk.events import Event
from google.adk.models import BaseLlm, LlmResponse
from google.adk.runners import InMemoryRunner
from google.adk.tools import FunctionTool
from google.genai import errors, types


class Scripted(BaseLlm):
    scene: str

    async def generate_content_async(self, llm_request, stream=False):
        def reply(parts, **candidate):
            usage = {"prompt_token_count": scenes.TOKENS_IN, "candidates_token_count": scenes.TOKENS_OUT}
            usage["total_token_count"] = sum(usage.values())
            candidates = [{"content": {"role": "model", "parts": parts}} | candidate]
            return LlmResponse.create(types.GenerateContentResponse(candidates=candidates, usage_metadata=usage))

        if self.scene == "service_error":
            if stream:
                yield LlmResponse(content=types.ModelContent(scenes.FRAGMENT), partial=True)
            raise errors.ServerError(503, {"error": {"message": "service unavailable", "status": "UNAVAILABLE"}})
        if scenes.CALLS[self.scene] and len(llm_request.contents) == 1:
            calls = [{"function_call": {"name": name, "args": {"order": 7}}} for name in scenes.CALLS[self.scene]]
            yield reply(calls, finish_reason="STOP")
            return
        text, reason = (scenes.FRAGMENT, "MAX_TOKENS") if self.scene == "cut_off" else (scenes.ANSWER, "STOP")
        for piece in (text[:5], text[5:]) if stream else ():
            yield LlmResponse(content=types.ModelContent(piece), partial=True)
        chunks = [{"retrieved_context": {"title": scenes.SOURCE, "text": scenes.PASSAGE}}]
        grounding = {"grounding_chunks": chunks} if self.scene == "retrieval" else None
        yield reply([{"text": text}], finish_reason=reason, grounding_metadata=grounding)


def make(scene, handled=True):
    async def lookup(order: int) -> str:
        """Looks an order up."""
        await asyncio.sleep(0.05)
        return scenes.RESULTS["lookup"]

    async def refund(order: int) -> str:
        """Refunds an order."""
        if scene == "tool_throws":
            raise RuntimeError(scenes.ERROR)
        return scenes.RESULTS["refund"]

    return Agent(
        name="support",
        model=Scripted(model="scripted", scene=scene),
        tools=[lookup, FunctionTool(refund, require_confirmation=scene in ("denied", "waiting"))],
        on_tool_error_callback=(lambda tool, args, tool_context, error: {"error": str(error)}) if handled else None,
    )


def refusal(events):
    call = next(call for e in events for call in e.get_function_calls() if call.name == "adk_request_confirmation")
    response = types.FunctionResponse(id=call.id, name=call.name, response={"confirmed": False})
    return types.UserContent(types.Part(function_response=response))


async def play(scene, handled=True):
    runner = InMemoryRunner(make(scene, handled), app_name="support")
    await runner.session_service.create_session(app_name="support", user_id="user", session_id=scene)

    async def run(message):
        tracing.take()
        with contextlib.suppress(RuntimeError, errors.ServerError):
            return [event async for event in runner.run_async(user_id="user", session_id=scene, new_message=message)]

    events = await run(types.UserContent(scenes.QUESTION))
    if scene == "denied":
        events = await run(refusal(events))
    return events, tracing.otlp(tracing.take())


class Loader(BaseAgentLoader):
    def load_agent(self, agent_name):
        return make(agent_name.removesuffix("_unhandled"), handled=not agent_name.endswith("_unhandled"))

    def list_agents(self):
        return [*scenes.CALLS, "tool_throws_unhandled"]


def serve(client, route, scene):
    session = client.post(f"/apps/{scene}/users/user/sessions", json={}).json()["id"]

    def post(route, message):
        body = {"appName": scene, "userId": "user", "sessionId": session, "streaming": route == "/run_sse"}
        return client.post(route, json=body | {"newMessage": message.model_dump(mode="json", exclude_none=True)})

    message = types.UserContent(scenes.QUESTION)
    if scene == "denied":
        message = refusal(map(Event.model_validate, post("/run", message).json()))
    return post(route, message)


def traces(names, handled=True, **environment):
    with mock.patch.dict(os.environ, environment):
        return "answers", {scene: asyncio.run(play(scene, handled))[1] for scene in names}


events = {scene: asyncio.run(play(scene))[0] for scene in scenes.CALLS if scene != "service_error"}
content = {"OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT": "SPAN_ONLY"}
forms = {
    "otlp": traces(scenes.CALLS, **content),
    "otlp_legacy": traces(scenes.CALLS, ADK_TELEMETRY_SCHEMA_VERSION_OPT_IN="1"),
    # By default the spans hold no messages.
    "otlp_no_content": traces(["one_call"]),
    # By default a tool's exception ends the run.
    "otlp_unhandled": traces(["tool_throws"], handled=False, **content),
    "events": ("object", {scene: scenes.snapshot(listed) for scene, listed in events.items()}),
}
with tempfile.TemporaryDirectory() as folder:
    app = get_fast_api_app(agents_dir=folder, agent_loader=Loader(), web=False, use_local_storage=False)
    with TestClient(app, base_url="http://127.0.0.1") as client:
        forms["run"] = ("json", {scene: serve(client, "/run", scene).json() for scene in events})
        forms["run_sse"] = ("stream", {scene: serve(client, "/run_sse", scene).text for scene in scenes.CALLS})
        forms["run_sse_unhandled"] = (
            "stream",
            {"tool_throws": serve(client, "/run_sse", "tool_throws_unhandled").text},
        )
scenes.emit(forms)
