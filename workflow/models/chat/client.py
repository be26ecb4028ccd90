"""Asks a model: reuses a cached reply, or else sends the request, and caches a usable reply as it arrives."""

import asyncio
import json
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from hashlib import sha256
from typing import Any

import msgspec
from msgspec.structs import replace

from workflow.models.chat.connection import Connection
from workflow.models.chat.errors import diagnose, error_in
from workflow.models.chat.messages import Message, Prompt, Reply
from workflow.models.chat.protocols import FORMATS
from workflow.runtime.retries import ServiceFault
from workflow.runtime.sending import Sender
from workflow.runtime.transport import BrokenOff, Response, TooLarge, Transport, Unreachable

Usable = Callable[[Reply], bool]
_LIMIT_NAMES = ("max_tokens", "max_completion_tokens")
_MISSHAPEN = (ValueError, LookupError, TypeError, AttributeError, RecursionError)


class UnusableReply(Exception):
    """There is nothing here to grade or to grade by, though the service is not at fault."""


class CallLog(msgspec.Struct):
    """The calls behind one answer."""

    calls: int = 0
    failed: int = 0
    reused: int = 0
    # What the service reported for attempts that failed.
    wasted_in: int = 0
    wasted_out: int = 0


def is_whole(reply: Reply) -> bool:
    """Whether the reply is neither cut off, refused nor empty."""
    return not reply.fault


class Client:
    """One model, for one run."""

    def __init__(
        self, connection: Connection, transport: Transport, sender: Sender, timeout: float, concurrency: int
    ) -> None:
        self.connection, self.sender, self.spending = connection, sender, sender.spending
        self._transport, self._timeout, self.concurrency = transport, timeout, concurrency
        self._format = FORMATS[connection.protocol]
        self._url = connection.endpoint + self._format.path + connection.query
        self._rejected_option = ""

    async def ask(self, prompt: Prompt, trial: int = 1, log: CallLog | None = None, usable: Usable = is_whole) -> Reply:
        """The reply, which is cached and reused only if it is `usable`. Raises `Outage` if none came."""
        log = log or CallLog()
        if reply := await self.cached(prompt, trial, usable):
            log.reused += 1
            return reply
        body, key = self._body(prompt), self._key(prompt, trial)

        async def attempt() -> Reply | ServiceFault:
            result = await self._attempt(body, log)
            if isinstance(result, Reply) and usable(result):
                await self.sender.cache(key, result)
            return result

        return await self.sender.send(key, attempt)

    async def cached(self, prompt: Prompt, trial: int = 1, usable: Usable = is_whole) -> Reply | None:
        """The cached reply to this prompt, if there is a usable one. Nothing is sent."""
        reply = await self.sender.cached(self._key(prompt, trial), Reply)
        if reply is None or not usable(reply):
            return None
        self.spending.reused += 1
        return reply

    async def test(self) -> str:
        """One small call, never reused and never retried. Raises `InputError` with what failed."""
        prompt = Prompt("", [Message("user", "Reply with the word ready.")], max_tokens=16)
        attempt = partial(self._attempt, self._body(prompt), CallLog())
        result = await self.sender.send_once(attempt)
        if isinstance(result, ServiceFault) and self._rejected_option:
            result = await self.sender.send_once(attempt)
        if isinstance(result, ServiceFault):
            raise self.sender.retrier.stop(result.message)
        unreported = " It reports no tokens, so cost will be unknown." if result.tokens_in is None else ""
        return f"Connected: {self.connection.model} replied in {result.latency_ms:,.0f} ms.{unreported}"

    def _body(self, prompt: Prompt) -> dict[str, Any]:
        return self.connection.with_parameters(self._format.body(self.connection, prompt))

    def _key(self, prompt: Prompt, trial: int) -> str:
        # Without the services' own spelling of earlier turns, so that replies kept by version 1.0 are still found.
        plain = replace(prompt, messages=[replace(message, raw="") for message in prompt.messages])
        body = self._body(plain)
        return sha256(json.dumps([self._url, body, trial], sort_keys=True).encode()).hexdigest()

    async def _attempt(self, body: dict[str, Any], log: CallLog) -> Reply | ServiceFault:
        log.calls += 1
        accepted = {name: value for name, value in body.items() if name != self._rejected_option}
        result = await self._exchange(accepted, log)
        if isinstance(result, ServiceFault):
            log.failed += 1
        else:
            self.spending.add_tokens(result.tokens_in, result.tokens_out)
        return result

    async def _exchange(self, body: dict[str, Any], log: CallLog) -> Reply | ServiceFault:
        headers = {"Content-Type": "application/json", **self._format.headers(self.connection.key)}
        if self.connection.query and self.connection.key:  # Azure's versioned API takes a bearer for a login's token.
            headers = {"Content-Type": "application/json", "api-key": self.connection.key}
        started = time.perf_counter()
        try:
            response = await asyncio.wait_for(
                self._transport(self._url, headers, json.dumps(body), self._timeout), self._timeout
            )
        except TimeoutError:
            self.spending.timed_out += 1
            self.sender.is_reachable = True
            return ServiceFault("retry", f"no reply came within the time limit of {self._timeout:g} s")
        except TooLarge as fault:
            self.sender.is_reachable = True
            return ServiceFault("give_up", str(fault))
        except BrokenOff:
            self.sender.is_reachable = True
            return ServiceFault("retry", "the reply broke off before its end")
        except Unreachable as reason:
            return ServiceFault("retry", f"the server cannot be reached: {self.connection.without_key(str(reason))}")
        self.sender.is_reachable = True
        with suppress(*_MISSHAPEN):
            parsed = json.loads(self.connection.without_key(response.text))
            if response.status == 200 and error_in(parsed) is None:
                return replace(self._format.reply(parsed), latency_ms=round((time.perf_counter() - started) * 1000, 1))
            wasted_in, wasted_out = (tokens or 0 for tokens in self._format.tokens(parsed["usage"]))
            log.wasted_in += wasted_in
            log.wasted_out += wasted_out
            self.spending.add_tokens(wasted_in, wasted_out)
        if option := _limit_rejected(body, response):
            self._rejected_option = option
            return ServiceFault("retry", f"the server rejects `{option}`", 0)
        return diagnose(response, self.connection)


def _limit_rejected(body: dict[str, Any], response: Response) -> str:
    """Some servers refuse one of the output limit's two names instead of ignoring it."""
    if response.status not in (400, 422) or not all(name in body for name in _LIMIT_NAMES):
        return ""
    if not any(word in response.text.lower() for word in ("support", "unknown", "unrecogni", "extra", "both")):
        return ""
    return next((name for name in _LIMIT_NAMES if name in response.text), "")
