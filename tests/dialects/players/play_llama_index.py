"""LlamaIndex's engines and agent, over a scripted OpenAI service."""
# requires: llama-index-core llama-index-llms-openai

import asyncio

from llama_index.core import MockEmbedding, Settings, VectorStoreIndex
from llama_index.core.agent.workflow import FunctionAgent
from llama_index.core.chat_engine import SimpleChatEngine
from llama_index.core.schema import TextNode
from llama_index.llms.openai import OpenAI
from scenes import PASSAGE, QUESTION, SOURCE, emit, snapshot
from scripted import openai_reply, serve, tools

URL = serve(openai_reply)
Settings.embed_model, Settings.tokenizer = MockEmbedding(embed_dim=2), str.split
INDEX = VectorStoreIndex([TextNode(text=PASSAGE, metadata={"file_name": SOURCE})])


def model(scene):
    # The library takes only the names of models that it knows.
    return OpenAI("gpt-4o-mini", api_base=f"{URL}/{scene}", api_key="none", max_retries=0)


async def agent(scene):
    return await FunctionAgent(tools=list(tools(scene)), llm=model(scene)).run(QUESTION)


def query(scene):
    return INDEX.as_query_engine(model(scene)).query(QUESTION)


def chat(scene):
    if scene == "retrieval":
        return INDEX.as_chat_engine("context", model(scene)).chat(QUESTION)
    return SimpleChatEngine.from_defaults(llm=model(scene)).chat(QUESTION)


SCENES = ("plain", "one_call", "two_calls", "tool_throws", "cut_off")
emit(
    {
        "query": ("object", {scene: snapshot(query(scene)) for scene in ("retrieval", "cut_off")}),
        "chat": ("object", {scene: snapshot(chat(scene)) for scene in ("plain", "retrieval", "cut_off")}),
        "agent": ("object", {scene: snapshot(asyncio.run(agent(scene))) for scene in SCENES}),
    }
)
