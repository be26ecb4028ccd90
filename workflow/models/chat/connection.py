"""Where requests go. A connection is never part of a suite or a run, so neither can choose an endpoint."""

import json
import re
from collections.abc import Iterable
from typing import Any
from urllib.parse import urlsplit

from workflow.validation.errors import refuse

PROTOCOLS = ("openai", "anthropic")
KEY_VARIABLES = {"openai": "OPENAI_API_KEY", "anthropic": "ANTHROPIC_API_KEY"}
_EXAMPLE = "Give the base URL that ends in /v1, such as http://localhost:11434/v1."
# A shorter key is a placeholder such as "x", and removing that from replies would damage them.
_SHORTEST_SECRET = 8
_AZURE_VERSION = re.compile(r"(api-version=[\w.-]+)?")


class Connection:
    """An endpoint, a model and a key. Raises `InputError` for one that cannot be used."""

    def __init__(self, endpoint: str, model: str, protocol: str = "openai", key: str = "") -> None:
        try:
            url = urlsplit(endpoint.strip())
            is_url = url.scheme in ("http", "https") and url.hostname and url.port != 0 and " " not in endpoint.strip()
        except ValueError:
            is_url = False
        if not is_url or not endpoint.isascii():
            raise refuse("", f"The endpoint is not a URL. {_EXAMPLE}")
        if url.username or url.password or url.fragment or not _AZURE_VERSION.fullmatch(url.query):
            raise refuse("", f"The endpoint holds a password or a query, which would end up in logs. {_EXAMPLE}")
        if not model.strip():
            raise refuse("", "No model is named. Give the name that the server knows it by.")
        if not (key.strip().isascii() and key.strip().isprintable()):
            raise refuse("", "The key has a line break or another character that no key has. Copy it again.")
        self.query = url.query and f"?{url.query}"
        # What the user adds to each request, and takes out of it.
        self._added: dict[str, Any] = {}
        self._dropped: set[str] = set()
        self.endpoint = (
            url._replace(query="").geturl().rstrip("/").removesuffix("/chat/completions").removesuffix("/messages")
        )
        self.host = url.hostname or ""
        self.model, self.protocol, self.key = model.strip(), protocol, key.strip()

    def set_parameters(self, pairs: Iterable[str]) -> None:
        """Each is `NAME=VALUE`, whose value is JSON where it parses, or `NAME=`."""
        for pair in pairs:
            name, equals, value = (part.strip() for part in pair.partition("="))
            if not (name and equals):
                raise refuse("", f"“{pair}” is no parameter. Write NAME=VALUE to add one, or NAME= to drop one.")
            if not value:
                self._dropped.add(name)
                continue
            try:
                self._added[name] = json.loads(value)
            except ValueError:
                self._added[name] = value

    def with_parameters(self, body: dict[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in (body | self._added).items() if name not in self._dropped}

    def without_key(self, text: str) -> str:
        """Some servers repeat the key in their errors."""
        if len(self.key) < _SHORTEST_SECRET:
            return text
        return text.replace(self.key, "[key]").replace(self.key.replace("/", "\\/"), "[key]")
