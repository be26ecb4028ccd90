"""A conversation, in a form that belongs to neither protocol."""

from typing import Any, Literal

from msgspec import Struct

Ending = Literal["finished", "cut_off", "refused"]


class Image(Struct, frozen=True):
    """A picture for a judge to see."""

    media_type: str
    base64: str


class Tool(Struct, frozen=True):
    """A tool as it is offered to a model."""

    name: str
    description: str
    parameters: dict[str, Any]


class ToolRequest(Struct, frozen=True):
    """A model's request to call a tool."""

    id: str
    name: str
    # None where the model's arguments are not a JSON object.
    arguments: dict[str, Any] | None


class Message(Struct, frozen=True):
    """One turn, by either side."""

    role: Literal["user", "assistant"]
    text: str = ""
    images: list[Image] = []
    requests: list[ToolRequest] = []
    # By the id of the request.
    results: list[tuple[str, str]] = []
    # The `raw` of the reply that this turn repeats. It is sent in place of the text and the requests.
    raw: str = ""


class Prompt(Struct, frozen=True):
    """Everything that one call sends."""

    system: str
    messages: list[Message]
    tools: list[Tool] = []
    max_tokens: int = 1024
    temperature: float | None = None


class Reply(Struct, frozen=True):
    """What one call brought back."""

    text: str
    ending: Ending
    requests: list[ToolRequest]
    tokens_in: int | None
    tokens_out: int | None
    latency_ms: float = 0
    # The turn as the service spelled it, in JSON. Thinking models want their signatures and reasoning back.
    raw: str = ""

    @property
    def turn(self) -> Message:
        """This reply, as a turn of the conversation that goes on."""
        return Message("assistant", self.text, requests=self.requests, raw=self.raw)

    @property
    def fault(self) -> str:
        """Why this is no usable reply, if it is not."""
        if self.ending != "finished":
            return "the reply was cut off" if self.ending == "cut_off" else "the service refused to reply"
        return "" if self.text or self.requests else "the reply was empty"
