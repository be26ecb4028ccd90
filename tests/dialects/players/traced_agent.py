"""A LangChain agent on the real OpenAI client, for instrumentations to trace."""

import contextlib
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

import openai
import scenes
import tracing
from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware, ToolRetryMiddleware, dynamic_prompt
from langchain_core.documents import Document
from langchain_core.retrievers import BaseRetriever
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command


class Service(BaseHTTPRequestHandler):
    def do_POST(self):
        scene = self.path.split("/")[1]
        messages = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["messages"]
        message, reason = {"content": scenes.ANSWER}, "stop"
        if scenes.CALLS[scene] and messages[-1]["role"] == "user":
            calls = [
                {"id": f"call_{name}", "type": "function", "function": {"name": name, "arguments": '{"order":7}'}}
                for name in scenes.CALLS[scene]
            ]
            message, reason = {"content": None, "tool_calls": calls}, "tool_calls"
        elif scene == "cut_off":
            message, reason = {"content": scenes.FRAGMENT}, "length"
        usage = {"prompt_tokens": scenes.TOKENS_IN, "completion_tokens": scenes.TOKENS_OUT}
        body = {"id": f"chatcmpl-{len(messages)}", "object": "chat.completion", "created": 1, "model": "scripted"}
        body["choices"] = [{"index": 0, "message": {"role": "assistant"} | message, "finish_reason": reason}]
        body["usage"] = usage | {"total_tokens": sum(usage.values())}
        failed = scene == "service_error"
        self.send_response(500 if failed else 200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"error": {"message": "service unavailable"}} if failed else body).encode())

    def log_message(self, *_):
        pass


class Policies(BaseRetriever):
    def _get_relevant_documents(self, query):
        return [Document(scenes.PASSAGE, metadata={"source": scenes.SOURCE})]


@dynamic_prompt
def with_policies(request):
    return Policies().invoke(request.messages[-1].text)[0].page_content


server = HTTPServer(("127.0.0.1", 0), Service)
threading.Thread(target=server.serve_forever, daemon=True).start()


def play(scene, handled=True):
    """The spans of a scene. `denied` makes two traces: the first is that of `waiting`, and the second is returned."""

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

    middleware = {
        "retrieval": [with_policies],
        "tool_throws": [ToolRetryMiddleware(max_retries=0)] if handled else [],
        "denied": [HumanInTheLoopMiddleware({"refund": True})],
        "waiting": [HumanInTheLoopMiddleware({"refund": True})],
    }.get(scene, [])
    url = f"http://127.0.0.1:{server.server_port}/{scene}"
    model = ChatOpenAI(model="scripted", base_url=url, api_key="none", max_retries=0)
    agent = create_agent(model, [lookup, refund], middleware=middleware, checkpointer=InMemorySaver())
    config = {"configurable": {"thread_id": scene}}
    with contextlib.suppress(RuntimeError, openai.InternalServerError):
        agent.invoke({"messages": [{"role": "user", "content": scenes.QUESTION}]}, config)
    if scene == "denied":
        tracing.take()
        agent.invoke(Command(resume={"decisions": [{"type": "reject"}]}), config)
    return tracing.take()


# They have recordings of their own, for size.
STOPPED = ("tool_throws", "denied", "waiting")


def forms():
    return {"otlp": ("answers", {scene: tracing.otlp(play(scene)) for scene in scenes.CALLS if scene not in STOPPED})}


def stopped_forms():
    return {
        "otlp": ("answers", {scene: tracing.otlp(play(scene)) for scene in STOPPED}),
        # By default a tool's exception ends the run.
        "otlp_unhandled": ("answers", {"tool_throws": tracing.otlp(play("tool_throws", handled=False))}),
    }
