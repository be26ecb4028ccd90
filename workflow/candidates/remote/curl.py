"""A `curl` command, as documentation and browsers give them, read as a URL, headers and a body. Nothing is run."""

import json
import re
from base64 import b64encode
from typing import Any, NamedTuple

from workflow.candidates.remote.shell_words import shell_words
from workflow.formats.columns.suggestions import likely_column
from workflow.formats.messages.chat import is_chat, role_of
from workflow.formats.tables.paths import at
from workflow.formats.tables.table import Table
from workflow.validation.errors import refuse

_BODY_FLAGS = ("-d", "--data", "--data-raw", "--data-binary", "--json")
_HEADER_FLAGS = {"-H": "", "--header": "", "-A": "User-Agent: ", "-b": "Cookie: ", "--cookie": "Cookie: "}
_OTHER_FLAGS_WITH_A_VALUE = ("-X", "--request", "-u", "--user", "--url", "-o", "-m", "--max-time", "-e", "-F", "--form")
_CONVERSATION_KEY = re.compile(r"(session|conversation|thread|chat)[_-]?id", re.IGNORECASE)
# A browser sets these itself, and would refuse the request.
_NOT_OURS = re.compile(
    r"(content-length|host|origin|referer|connection|accept-encoding|priority|sec-[\w-]+)\s*:", re.IGNORECASE
)


class CurlRequest(NamedTuple):
    """The body has `{{question}}` in place of the example's own."""

    url: str
    headers: list[str]
    body: str


def is_curl(text: str) -> bool:
    """Whether it is a command, and not a bare URL."""
    return bool(re.match(r"\s*(\$ )?curl(\.exe)?\s", text))


def read_curl(text: str) -> CurlRequest:
    """Raises `InputError` if it is no POST of JSON."""
    try:
        words = iter(shell_words(text.strip().removeprefix("$ "))[1:])
    except ValueError:
        raise refuse("", "A quote in the curl command is not closed. Paste all of it.") from None
    url, headers, body = "", [], ""
    for word in words:
        flag, equals, value = word.partition("=") if word.startswith("--") else (word, "", "")
        if not equals and flag in (*_BODY_FLAGS, *_HEADER_FLAGS, *_OTHER_FLAGS_WITH_A_VALUE):
            value = next(words, "")
        if flag in _BODY_FLAGS:
            body = value
        elif flag in _HEADER_FLAGS:
            headers.append(_HEADER_FLAGS[flag] + value)
        elif flag in ("-u", "--user"):
            headers.append(f"Authorization: Basic {b64encode(value.encode()).decode()}")
        elif flag == "--url" or not (url or word.startswith("-")):
            url = value or word
    if not (url and body):
        raise refuse("", "That curl command sends no JSON. Paste one with a URL and a body, or type the URL alone.")
    url = url if "://" in url else f"http://{url}"
    return CurlRequest(url, [line for line in headers if not _NOT_OURS.match(line)], _as_template(body))


def _as_template(body: str) -> str:
    if "{{" in body and "}}" in body and re.search(r"\{\{\s*\w", body):
        return body
    try:
        shape = json.loads(body)
    except (ValueError, RecursionError):
        shape = None
    if not isinstance(shape, dict):
        raise refuse("", "The body of that curl command is no JSON object. Paste one with its JSON written out.")
    chat = next((name for name, value in shape.items() if _is_chat(name, value)), None)
    if chat:  # Its system prompt has to stay.
        system = [message for message in shape[chat] if role_of(message) in ("system", "developer")]
        turns = _placeholder_for(shape[chat][-1])
        shape[chat] = [*system, turns] if system else turns
        if turns == "{{ui_messages}}" and "id" in shape:
            shape["id"] = "{{session}}"
    elif path := likely_column(Table("", list(shape), [(0, shape)]), shape, "question", ()):
        _put(shape, path, "{{question}}")
    _renew_sessions(shape)
    if {"response_mode", "conversation_id"} <= shape.keys():  # Dify takes only an id that it has given out.
        shape["conversation_id"] = "{{reply.conversation_id}}"
    if "history" in shape and not chat:
        shape["history"] = "{{history}}"
    return re.sub(r'"(\{\{[\w.]+\}\})"', r"\1", json.dumps(shape, ensure_ascii=False))


def _is_chat(name: str, value: Any) -> bool:
    has_parts = name == "contents" and isinstance(at(value, "0.parts"), list)  # Gemini may leave out the role.
    return has_parts or (is_chat(value) and "history" not in name)


def _placeholder_for(message: Any) -> str:
    if not isinstance(at(message, "parts"), list):
        return "{{messages}}"
    return "{{ui_messages}}" if at(message, "parts.0.type") else "{{contents}}"


def _renew_sessions(shape: dict[str, Any]) -> None:
    """Left as it is, every case of every run would go on one conversation."""
    for name, value in shape.items():
        if isinstance(value, str) and _CONVERSATION_KEY.fullmatch(name):
            shape[name] = "{{session}}"
        elif isinstance(value, dict):
            _renew_sessions(value)


def _put(shape: Any, path: str, value: str) -> None:
    parent, _, last = path.rpartition(".")
    holder = at(shape, parent) if parent else shape
    if isinstance(holder, dict):
        holder[last] = value
