"""An assistant behind an HTTP API."""

import asyncio
import re
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Literal
from urllib.parse import parse_qsl, quote, urlsplit

from workflow.candidates.ports import Ports
from workflow.candidates.remote.target import HIDDEN, UNREACHED, Received, Turn, timed_out
from workflow.candidates.remote.template import DEFAULT, Template
from workflow.presentation.phrases import shorten
from workflow.runtime.retries import ServiceFault, passing_fault
from workflow.runtime.transport import BrokenOff, Response, TooLarge, Unanswered, Unreachable
from workflow.trace.task import Task
from workflow.validation.errors import refuse

if TYPE_CHECKING:
    from workflow.runtime.transport import Transport

_HEADER = re.compile(r"\s*([\w!#%&*+.^|~-]+)\s*:\s*(.*?)\s*", re.ASCII)
_VARIABLE = re.compile(r"\$(?:\{(\w+)\}|([A-Za-z_]\w*))")
# A shorter value is a word such as "en", and taking that out of replies would damage them.
_SHORTEST_SECRET = 8
_NO_SECRET = ("content-type", "accept", "accept-language", "user-agent")
_SECRET_NAME = re.compile(r"auth|key|token|secret|cookie|pass|sig|session|cred|code|jwt", re.IGNORECASE)
# Under any other name, plain words are a setting such as a tenant, which an answer may well mention.
_PLAIN_WORDS = re.compile(r"[A-Za-z][a-z]{0,14}([ _.-][A-Za-z][a-z]{0,14})*")
# The second is Cloudflare's.
_GATEWAY_TIMEOUTS = (504, 524)


def read_headers(lines: Iterable[str], environment: Mapping[str, str] | None = None) -> dict[str, str]:
    """Lines of `NAME: VALUE`. With an environment, `$NAME` is read from it. No message shows a value."""

    def variable(found: re.Match[str]) -> str:
        name = found[1] or found[2]
        if not (environment and environment.get(name)):
            raise refuse("", f"A header needs the environment variable {name}, which is empty. Set it.")
        return environment[name].strip()

    headers = {}
    for number, line in enumerate(filter(str.strip, lines), 1):
        if not (found := _HEADER.fullmatch(line)):
            raise refuse("", f"Header {number} cannot be read. Write it on one line, as NAME: VALUE.")
        value = found[2] if environment is None else _VARIABLE.sub(variable, found[2])
        if not (value.isascii() and value.isprintable()):
            raise refuse("", f"The header {found[1]} has a line break or a letter that is not ASCII. Copy it again.")
        headers[found[1].title()] = value
    return headers


class Url:
    """Raises `InputError` for an address or a body that cannot be used."""

    kind: Literal["url"] = "url"

    def __init__(self, address: str, body: str = "", headers: Mapping[str, str] | None = None) -> None:
        try:
            url = urlsplit(quote(address.strip(), safe="%/:=&?~#+!$,;'@()*[]"))
            is_url = url.scheme in ("http", "https") and url.hostname and url.port != 0
        except ValueError:
            is_url = False
        if not is_url:
            raise refuse("", "That is not a URL. Give all of it, such as http://localhost:8000/chat.")
        if url.username or url.password:
            raise refuse("", "The URL holds a password, which would end up in logs. Put it in a header.")
        self._address, self._template = url._replace(fragment="").geturl(), Template(body.strip() or DEFAULT)
        self._headers = {"Content-Type": "application/json", **(headers or {})}
        self.name = url._replace(query="", fragment="").geturl()
        self.body = body
        self.identity = self._address, sorted(self._headers.items())
        pairs = [*self._headers.items(), *parse_qsl(url.query)]
        values = [value for name, value in pairs if _may_be_secret(name, value)]
        secrets = {
            part for value in values for part in (value, *re.split("[ ;=]", value)) if len(part) >= _SHORTEST_SECRET
        }
        self._secrets = sorted(secrets, key=len, reverse=True)
        self._transport: Transport | None = None

    def check(self, tasks: list[Task]) -> None:
        for task in tasks:
            self._template.check(task)

    def request(self, task: Task, turn: Turn) -> str:
        return self._template.filled(task, turn)

    async def send(self, request: str, timeout: float, ports: Ports) -> Received | ServiceFault:
        self._transport = self._transport or ports.transport()
        try:
            response = await asyncio.wait_for(self._transport(self._address, self._headers, request, timeout), timeout)
        except TimeoutError:
            return timed_out(timeout)
        except TooLarge as fault:
            return Received("", error=str(fault))
        except BrokenOff:
            return ServiceFault("give_up", "the reply broke off before its end, and the request was not sent again")
        except Unanswered as reason:
            return ServiceFault("give_up", f"no reply could be read: {self._without_secrets(str(reason))}")
        except Unreachable as reason:
            return ServiceFault("retry", f"{UNREACHED}: {self._without_secrets(str(reason))}")
        response = response._replace(text=self._without_secrets(response.text))
        if 200 <= response.status < 300:
            return Received(response.text, "event-stream" in response.headers.get("content-type", ""))
        return _fault_in(response)

    def _without_secrets(self, text: str) -> str:
        """Some servers repeat the request in their replies."""
        for secret in self._secrets:
            text = text.replace(secret, HIDDEN).replace(secret.replace("/", "\\/"), HIDDEN)
        return text


def _may_be_secret(name: str, value: str) -> bool:
    return name.lower() not in _NO_SECRET and bool(_SECRET_NAME.search(name) or not _PLAIN_WORDS.fullmatch(value))


def _fault_in(response: Response) -> ServiceFault:
    status = response.status
    said = f"HTTP {status}: {shorten(response.text, 200)}".removesuffix(": ")
    if status < 400:
        return ServiceFault(
            "stop", "the server redirects, and nothing is sent elsewhere. Use the address that it names"
        )
    if status in (401, 403):
        return ServiceFault("stop", f"the server wants other credentials ({said}). Check the headers")
    if status in (404, 405):
        return ServiceFault("stop", f"the server takes no POST at this path ({said}). Check the URL")
    if status in _GATEWAY_TIMEOUTS:
        return ServiceFault("give_up", f"a gateway timed out ({said}), and the request was not sent again")
    rejected = ServiceFault("give_up", f"the server rejected the request ({said}). It may want another body")
    return passing_fault(status, response.headers, said) or rejected
