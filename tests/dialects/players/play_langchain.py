"""LangChain's chains and agents, over a scripted OpenAI service, and the runs that its tracer sends to LangSmith."""
# requires: langchain langchain-core langchain-classic langchain-openai langgraph langsmith

import contextlib
import sys
from pathlib import Path

from langchain_agents import REFUSAL, agent, model
from langchain_classic.agents import AgentExecutor, create_tool_calling_agent
from langchain_classic.chains import create_retrieval_chain
from langchain_classic.chains.combine_documents import create_stuff_documents_chain
from langchain_core.documents import Document
from langchain_core.load import dumpd
from langchain_core.output_parsers import StrOutputParser
from langchain_core.prompts import ChatPromptTemplate
from langchain_core.runnables import RunnableLambda
from langchain_core.tools import StructuredTool, ToolException
from langchain_core.tracers import LangChainTracer
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command
from langsmith import Client
from langsmith.schemas import Run
from openai import APIError
from pydantic_core import to_jsonable_python
from scenes import PASSAGE, QUESTION, SOURCE, emit, snapshot
from scripted import AGENT_SCENES, serve, tools

runs = {}


def collect(_scene, _path, run):
    runs.setdefault(run["id"], {}).update({key: value for key, value in run.items() if value is not None})
    return 200, {}


SMITH = Client(
    f"{serve(collect)}/smith", api_key="none", auto_batch_tracing=False, info={}, omit_traced_runtime_info=True
)


def invoke(scene, **config):
    graph, config = agent(scene, InMemorySaver()), config | {"configurable": {"thread_id": "1"}}
    state = graph.invoke({"messages": [{"role": "user", "content": QUESTION}]}, config)
    return graph.invoke(Command(resume=REFUSAL), config) if scene == "denied" else state


def rag(**config):
    retriever = RunnableLambda(lambda _: [Document(PASSAGE, metadata={"source": SOURCE})])
    answerer = create_stuff_documents_chain(model("plain"), ChatPromptTemplate.from_template("{context}\n{input}"))
    return create_retrieval_chain(retriever, answerer).invoke({"input": QUESTION}, config)


def executor(scene):
    offered = [StructuredTool.from_function(tool, handle_tool_error=True) for tool in tools(scene, ToolException)]
    prompt = ChatPromptTemplate([("user", "{input}"), ("placeholder", "{agent_scratchpad}")])
    planner = create_tool_calling_agent(model(scene), offered, prompt)
    return AgentExecutor(agent=planner, tools=offered, return_intermediate_steps=True).invoke({"input": QUESTION})


def export(scene):
    runs.clear()
    callbacks = [LangChainTracer(client=SMITH, project_name="shop")]
    with contextlib.suppress(APIError):
        rag(callbacks=callbacks) if scene == "retrieval" else invoke(scene, callbacks=callbacks)
    text = "".join(Run(**run).model_dump_json() + "\n" for run in runs.values() if "parent_run_id" not in run)
    return {"name": "runs.jsonl", "text": text.replace(sys.prefix, "").replace(str(Path(__file__).parent), "")}


def chain(scene):
    return (ChatPromptTemplate.from_template("{input}") | model(scene) | StrOutputParser()).invoke({"input": QUESTION})


SINGLE = ("plain", "requested", "cut_off")
values = {
    "message": {scene: model(scene).bind_tools(tools(scene)).invoke(QUESTION) for scene in SINGLE},
    "message_responses_api": {scene: model(scene, use_responses_api=True).invoke(QUESTION) for scene in SINGLE},
    "agent": {scene: invoke(scene) for scene in AGENT_SCENES if scene != "service_error"},
    "rag": {"retrieval": rag()},
    "executor": {scene: executor(scene) for scene in ("plain", "one_call", "two_calls", "tool_throws", "cut_off")},
}
forms = {"string": ("object", {scene: snapshot(chain(scene)) for scene in ("plain", "cut_off")})}
for name, scenes in values.items():
    forms[name] = ("object", {scene: snapshot(value) for scene, value in scenes.items()})
    forms[f"{name}_model_dump"] = ("json", to_jsonable_python(scenes))
    forms[f"{name}_dumpd"] = ("json", dumpd(scenes))
forms["langsmith"] = ("answers", {scene: export(scene) for scene in (*AGENT_SCENES, "retrieval")})
emit(forms)
