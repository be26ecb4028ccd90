"""LangGraph's own development server, serving LangChain's agent."""
# requires: langchain langchain-openai langgraph langgraph-api langgraph-runtime-inmem

import contextlib
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import httpx
from langchain_agents import REFUSAL
from scenes import QUESTION, emit
from scripted import AGENT_SCENES

GRAPHS = f"""
from langchain_agents import agent
globals().update({{scene: agent(scene) for scene in {AGENT_SCENES}}}, uncaught=agent("tool_throws", catches=False))
"""
NAMES = (*AGENT_SCENES, "uncaught")
QUIET = {"LANGGRAPH_NO_VERSION_CHECK": "true", "LANGGRAPH_CLI_NO_ANALYTICS": "1", "LANGSMITH_TRACING": "false"}


@contextlib.contextmanager
def server():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    graphs = {name: f"./graphs.py:{name}" for name in NAMES}
    start = f"from langgraph_api.cli import run_server; run_server(port={port}, graphs={graphs}, allow_blocking=True)"
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "graphs.py").write_text(GRAPHS, "utf-8")
        environment = QUIET | {"PYTHONPATH": str(Path(__file__).parent), "LOG_LEVEL": "CRITICAL"}
        process = subprocess.Popen([sys.executable, "-c", start], cwd=folder, env=environment, stdout=sys.stderr)
        try:
            client = httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=60, trust_env=False)
            while process.poll() is None:
                with contextlib.suppress(httpx.ConnectError):
                    client.get("/ok")
                    break
                time.sleep(0.5)
            yield client
        finally:
            process.terminate()
            process.wait()


def run(client, name, mode):
    thread = client.post("/threads", json={}).json()["thread_id"]
    path = f"/threads/{thread}/runs/{'wait' if mode == 'wait' else 'stream'}"
    request = {"assistant_id": name} | ({} if mode == "wait" else {"stream_mode": [mode]})
    reply = client.post(path, json=request | {"input": {"messages": [{"role": "user", "content": QUESTION}]}})
    if name == "denied":
        reply = client.post(path, json=request | {"command": {"resume": REFUSAL}})
    return reply.json() if mode == "wait" else reply.text


forms = {}
with server() as client:
    for mode in "wait", "values", "updates", "messages-tuple":
        form, kind = mode.replace("-", "_"), "json" if mode == "wait" else "stream"
        forms[form] = (kind, {scene: run(client, scene, mode) for scene in AGENT_SCENES})
        forms[f"{form}_uncaught"] = (kind, {"tool_throws": run(client, "uncaught", mode)})
emit(forms)
