"""LangChain's agent for each scene, which two players share."""

from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware, ToolErrorMiddleware
from langchain_openai import ChatOpenAI
from scripted import MODEL, openai_reply, serve, tools

URL = serve(openai_reply)
REFUSAL = {"decisions": [{"type": "reject"}]}


def model(scene, **options):
    return ChatOpenAI(
        model=MODEL, base_url=f"{URL}/{scene}", api_key="none", max_retries=0, stream_usage=True, **options
    )


def agent(scene, checkpointer=None, catches=True):
    """Without the middleware that `catches` it, a tool's exception ends the run."""
    middleware = [ToolErrorMiddleware(lambda error, _: str(error))] if catches and scene == "tool_throws" else []
    if scene in ("denied", "waiting"):
        middleware.append(HumanInTheLoopMiddleware({"refund": True}))
    return create_agent(model(scene), tools(scene), middleware=middleware, checkpointer=checkpointer)
