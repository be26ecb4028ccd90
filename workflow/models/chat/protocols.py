"""The two wire formats: OpenAI's chat completions, and Anthropic's messages."""

import json
from collections.abc import Iterator
from typing import Any, Protocol

from workflow.models.chat.connection import Connection
from workflow.models.chat.messages import Ending, Message, Prompt, Reply, ToolRequest

Json = dict[str, Any]
# Both protocols' reasons for a reply that did not end by itself.
_ENDINGS: dict[str, Ending] = {
    **dict.fromkeys(("content_filter", "refusal"), "refused"),
    **dict.fromkeys(("length", "model_length", "max_tokens", "model_context_window_exceeded", "pause_turn"), "cut_off"),
}


class WireFormat(Protocol):
    """How one kind of service spells requests and replies."""

    path: str

    def headers(self, key: str) -> dict[str, str]: ...

    def body(self, connection: Connection, prompt: Prompt) -> Json: ...

    def tokens(self, usage: Json) -> tuple[int | None, int | None]: ...

    def reply(self, body: Json) -> Reply:
        """Raises LookupError, TypeError or AttributeError for a body of another shape."""


def _count(value: Any) -> int | None:
    return value if type(value) is int and value >= 0 else None


def _text(content: Any) -> str:
    if isinstance(content, list):
        content = "".join(part["text"] for part in content if part.get("type") == "text")
    text: str = (content or "").encode("utf-8", "replace").decode().strip()
    # Local servers often leave a model's thinking in the text. It is no part of the answer.
    return text.partition("</think>")[2].strip() if text.startswith("<think>") else text


def _arguments(written: Any) -> Json | None:
    try:
        value = json.loads(written or "{}") if isinstance(written, str) else written
        json.dumps(value, ensure_ascii=False, allow_nan=False).encode()
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def _options(prompt: Prompt, tools: list[Json]) -> Json:
    # Newer models reject a temperature, so it is sent only when the user sets one.
    return ({"tools": tools} if tools else {}) | (
        {} if prompt.temperature is None else {"temperature": prompt.temperature}
    )


class OpenAI:
    """Chat completions, which most other servers speak too."""

    path = "/chat/completions"

    def headers(self, key: str) -> dict[str, str]:
        return {"Authorization": f"Bearer {key}"} if key else {}

    def body(self, connection: Connection, prompt: Prompt) -> Json:
        messages = [{"role": "system", "content": prompt.system}] if prompt.system else []
        messages += [entry for message in prompt.messages for entry in self._entries(message)]
        tools = [
            {
                "type": "function",
                "function": {"name": tool.name, "description": tool.description, "parameters": tool.parameters},
            }
            for tool in prompt.tools
        ]
        limit = {"max_completion_tokens": prompt.max_tokens}
        # Ollama reads only the older name, which OpenAI's newer models reject.
        if not connection.host.endswith(("openai.com", "azure.com")):
            limit["max_tokens"] = prompt.max_tokens
        return {"model": connection.model, "messages": messages, **limit, **_options(prompt, tools)}

    def _entries(self, message: Message) -> Iterator[Json]:
        if message.raw:
            yield json.loads(message.raw)
        elif message.results:
            yield from ({"role": "tool", "tool_call_id": name, "content": result} for name, result in message.results)
        elif message.requests:
            calls = [
                {
                    "id": item.id,
                    "type": "function",
                    "function": {"name": item.name, "arguments": json.dumps(item.arguments or {})},
                }
                for item in message.requests
            ]
            yield {"role": "assistant", "content": message.text or None, "tool_calls": calls}
        elif message.images:
            urls = (f"data:{image.media_type};base64,{image.base64}" for image in message.images)
            pictures = [{"type": "image_url", "image_url": {"url": url}} for url in urls]
            yield {"role": message.role, "content": [{"type": "text", "text": message.text}, *pictures]}
        else:
            yield {"role": message.role, "content": message.text}

    def tokens(self, usage: Json) -> tuple[int | None, int | None]:
        tokens_in, tokens_out = _count(usage.get("prompt_tokens")), _count(usage.get("completion_tokens"))
        total = _count(usage.get("total_tokens"))
        if tokens_in is None or total is None or total < tokens_in:
            return tokens_in, tokens_out
        # Thinking is billed as output, and some services count it in the total alone.
        return tokens_in, max(tokens_out or 0, total - tokens_in)

    def reply(self, body: Json) -> Reply:
        choice = body["choices"][0]
        message, reason = choice["message"], choice.get("finish_reason")
        ending: Ending = "refused" if message.get("refusal") else _ENDINGS.get(reason, "finished")
        requests = [
            ToolRequest(
                _text(call.get("id")) or f"call_{number}",
                _text(call["function"]["name"]),
                _arguments(call["function"].get("arguments", "")),
            )
            for number, call in enumerate(message.get("tool_calls") or [])
        ]
        tokens = self.tokens(body.get("usage") or {})
        return Reply(_text(message.get("content")), ending, requests, *tokens, raw=self._raw(message, requests))

    def _raw(self, message: Json, requests: list[ToolRequest]) -> str:
        """The message as it came, but for what no server would take back."""
        calls = []
        for call, request in zip(message.get("tool_calls") or [], requests, strict=True):
            function = call["function"]
            written = function.get("arguments")
            if request.arguments is None or not (written and isinstance(written, str)):
                function = function | {"arguments": json.dumps(request.arguments or {})}
            calls.append(call | {"id": request.id, "type": call.get("type") or "function", "function": function})
        turn = message | {"role": "assistant", "tool_calls": calls}
        if not calls:
            del turn["tool_calls"]
        return json.dumps(turn)


class Anthropic:
    """The messages API."""

    path = "/messages"

    def headers(self, key: str) -> dict[str, str]:
        return {"anthropic-version": "2023-06-01"} | ({"x-api-key": key} if key else {})

    def body(self, connection: Connection, prompt: Prompt) -> Json:
        messages = [{"role": message.role, "content": self._content(message)} for message in prompt.messages]
        tools = [
            {"name": tool.name, "description": tool.description, "input_schema": tool.parameters}
            for tool in prompt.tools
        ]
        system = {"system": prompt.system} if prompt.system else {}
        return {
            "model": connection.model,
            "max_tokens": prompt.max_tokens,
            **system,
            "messages": messages,
            **_options(prompt, tools),
        }

    def _content(self, message: Message) -> str | list[Json]:
        if message.raw:
            return list(json.loads(message.raw))
        blocks: list[Json] = [
            {"type": "tool_result", "tool_use_id": name, "content": result} for name, result in message.results
        ]
        blocks += [
            {"type": "image", "source": {"type": "base64", "media_type": image.media_type, "data": image.base64}}
            for image in message.images
        ]
        uses = [
            {"type": "tool_use", "id": item.id, "name": item.name, "input": item.arguments or {}}
            for item in message.requests
        ]
        if not (blocks or uses):
            return message.text
        return [*blocks, *([{"type": "text", "text": message.text}] if message.text else []), *uses]

    def tokens(self, usage: Json) -> tuple[int | None, int | None]:
        fresh = _count(usage.get("input_tokens"))
        cached = sum(
            _count(usage.get(name)) or 0 for name in ("cache_creation_input_tokens", "cache_read_input_tokens")
        )
        return None if fresh is None else fresh + cached, _count(usage.get("output_tokens"))

    def reply(self, body: Json) -> Reply:
        reason = body.get("stop_reason")
        ending = _ENDINGS.get(str(reason), "finished")
        uses = [block for block in body["content"] if block.get("type") == "tool_use"]
        requests = [ToolRequest(_text(use["id"]), _text(use["name"]), _arguments(use.get("input", {}))) for use in uses]
        tokens = self.tokens(body.get("usage") or {})
        return Reply(_text(body["content"]), ending, requests, *tokens, raw=self._raw(body["content"]))

    def _raw(self, content: list[Json]) -> str:
        """The blocks as they came, but for what the service would not take back."""
        blocks = []
        for block in content:
            if block.get("type") == "tool_use":
                blocks.append(block | {"input": _arguments(block.get("input", {})) or {}})
            elif block.get("type") != "text" or block["text"].strip():
                blocks.append(block)
        return json.dumps(blocks)


FORMATS: dict[str, WireFormat] = {"openai": OpenAI(), "anthropic": Anthropic()}
