"""Chat messages as the usual services and frameworks write them."""

from typing import Any

from workflow.formats.columns.fields import squash

_ROLES = {
    "human": "user",
    "humanmessage": "user",
    "ai": "assistant",
    "aimessage": "assistant",
    "aimessagechunk": "assistant",
    "model": "assistant",
    "toolmessage": "tool",
    "function": "tool",
    "systemmessage": "system",
    "bot": "assistant",
    "agent": "assistant",
}
_KNOWN_ROLES = ("user", "assistant", "system", "developer", "tool")
_TEXT_PARTS = (None, "text", "input_text", "output_text")


def body_of(message: dict[str, Any]) -> dict[str, Any]:
    """LangChain keeps a message's fields one level down."""
    for key in ("kwargs", "data"):
        if isinstance(inner := message.get(key), dict):
            return inner
    return message


def role_of(message: Any) -> str | None:
    """Who speaks: user, assistant, system, developer or tool. None if it is no message."""
    if not isinstance(message, dict):
        return None
    body = body_of(message)
    classes = message.get("id")
    named = classes[-1] if isinstance(classes, list) and classes else None
    if message.get("kind") in ("request", "response") and isinstance(message.get("parts"), list):  # Pydantic AI.
        return "user" if message["kind"] == "request" else "assistant"
    if "author" in message and isinstance(message.get("content"), dict):  # An event of ADK.
        body = message["content"]
    for given in (body.get("role"), body.get("type"), message.get("type"), named):
        name = squash(given) if isinstance(given, str) else ""
        role = _ROLES.get(name, name)
        if role in _KNOWN_ROLES:
            return role
    return None


def is_chat(value: Any) -> bool:
    """Whether it is a list of messages."""
    return isinstance(value, list) and any(map(role_of, value[:3]))


def text_of(content: Any) -> str:
    """The words of a message or of its parts, without reasoning, images and tool calls."""
    if isinstance(content, list):
        joined = ""
        for text in filter(None, map(text_of, content)):
            is_apart = not joined or joined[-1].isspace() or text[0].isspace()
            joined += text if is_apart else f"\n{text}"
        return joined
    if not isinstance(content, dict):
        return "" if content is None else str(content)
    if content.get("part_kind") not in (None, "text", "user-prompt"):
        return ""
    if content.get("thought") or (content.get("type") not in _TEXT_PARTS and not role_of(content)):
        return ""
    body = body_of(content)
    return text_of(next((body[key] for key in ("content", "parts", "text") if body.get(key) is not None), None))


def asked_in(messages: list[Any]) -> dict[str, Any]:
    """A row's `question`, which is the last user message, and its `history`."""
    last = _last_question(messages)
    return {"question": text_of(messages[last])} | ({"history": messages[:last]} if last else {})


def reply_in(messages: list[Any]) -> str | None:
    """What the assistant said last, after the last user message."""
    for message in reversed(messages):
        if role_of(message) == "user" and text_of(message):
            break
        if role_of(message) == "assistant":
            return text_of(message)
    return None


def _last_question(messages: list[Any]) -> int:
    """A speaker with an unknown name is taken for the user. Some sets put the whole question in a system message."""
    # A tool's result may come in a message of the user, which then has no words.
    roles = [role_of(message) if text_of(message) else "" for message in messages]
    for wanted in (("user", None), ("system",)):
        if positions := [position for position, role in enumerate(roles) if role in wanted]:
            return positions[-1]
    return 0
