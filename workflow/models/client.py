"""Asks a model: reuses a kept reply, or else sends the request, and keeps a usable reply as it arrives."""

import asyncio
import json
import time
from collections.abc import Callable
from contextlib import suppress
from hashlib import sha256
from typing import Any

import msgspec
from msgspec.structs import replace

from workflow.models.connection import Connection
from workflow.models.faults import diagnose, error_in
from workflow.models.messages import Message, Prompt, Reply
from workflow.models.ports import BrokenOff, ReplyStore, Response, TooLarge, Transport, Unreachable
from workflow.models.protocols import FORMATS
from workflow.models.spending import Caps
from workflow.supervision.pacing import Outage, Pacer, ServiceFault

Usable = Callable[[Reply], bool]
_Call = asyncio.Task[Reply | ServiceFault]
_LIMIT_NAMES = ("max_tokens", "max_completion_tokens")
_MISSHAPEN = (ValueError, LookupError, TypeError, AttributeError, RecursionError)

# Calls that outlived a cancelled run, by their key. A resumed run waits for them instead of paying again.
_left_behind: dict[str, _Call] = {}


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
        self,
        connection: Connection,
        transport: Transport,
        store: ReplyStore | None,
        caps: Caps,
        timeout: float,
        concurrency: int,
    ) -> None:
        self.connection, self.concurrency = connection, concurrency
        self.spending = caps.account(connection.model)
        self.pacer = Pacer(connection.endpoint)
        self.warnings: list[str] = []
        self.under_way: set[_Call] = set()
        self._transport, self._store, self._caps, self._timeout = transport, store, caps, timeout
        self._format = FORMATS[connection.protocol]
        self._url = connection.endpoint + self._format.path
        self._has_responded = False
        self._rejected_option = ""

    async def ask(self, prompt: Prompt, trial: int = 1, log: CallLog | None = None, usable: Usable = is_whole) -> Reply:
        """The reply, which is kept and reused only if it is `usable`. Raises `Outage` if none came."""
        log = log or CallLog()
        if reply := await self.kept(prompt, trial, usable):
            log.reused += 1
            return reply
        body, key = self._format.body(self.connection, prompt), self._key(prompt, trial)
        try:
            return await self.pacer.until_answered(lambda: self._send_and_keep(body, log, key, usable))
        except Outage as outage:
            # A server that has never responded is not there, and every other case would fail the same way.
            if not (self._has_responded or self.spending.timed_out):
                raise self.pacer.stop(str(outage)) from None
            raise

    async def kept(self, prompt: Prompt, trial: int = 1, usable: Usable = is_whole) -> Reply | None:
        """The kept reply to this prompt, if there is a usable one. Nothing is sent."""
        if not self._store:
            return None
        key = self._key(prompt, trial)
        if (call := _left_behind.get(key)) and call.get_loop() is asyncio.get_running_loop():
            await asyncio.wait([call])
        try:
            reply = msgspec.json.decode(await self._store.get(key) or "", type=Reply)
        except msgspec.DecodeError:  # A damaged reply is asked for again.
            return None
        if not usable(reply):
            return None
        self.spending.reused += 1
        return reply

    async def test(self) -> str:
        """One small call, never reused and never retried. Raises `InputError` with what failed."""
        prompt = Prompt("", [Message("user", "Reply with the word ready.")], max_tokens=16)
        result = await self._send(self._format.body(self.connection, prompt), CallLog())
        if isinstance(result, ServiceFault) and self._rejected_option:
            result = await self._send(self._format.body(self.connection, prompt), CallLog())
        if isinstance(result, ServiceFault):
            raise self.pacer.stop(result.message)
        unreported = " It reports no tokens, so cost will be unknown." if result.tokens_in is None else ""
        return f"Connected: {self.connection.model} replied in {result.latency_ms:,.0f} ms.{unreported}"

    def _key(self, prompt: Prompt, trial: int) -> str:
        # Without the services' own spelling of earlier turns, so that replies kept by version 1.0 are still found.
        plain = replace(prompt, messages=[replace(message, raw="") for message in prompt.messages])
        body = self._format.body(self.connection, plain)
        return sha256(json.dumps([self._url, body, trial], sort_keys=True).encode()).hexdigest()

    async def _send_and_keep(
        self, body: dict[str, Any], log: CallLog, key: str, usable: Usable
    ) -> Reply | ServiceFault:
        """Cancelling this does not cancel the call, which is paid for by then."""

        async def send() -> Reply | ServiceFault:
            result = await self._send(body, log)
            if isinstance(result, Reply) and usable(result):
                await self._keep(key, result)
            return result

        call = asyncio.ensure_future(send())
        self.under_way.add(call)
        call.add_done_callback(self.under_way.discard)
        try:
            return await asyncio.shield(call)
        except asyncio.CancelledError:
            _left_behind[key] = call
            call.add_done_callback(lambda _: _left_behind.pop(key, None))
            raise

    async def _keep(self, key: str, reply: Reply) -> None:
        try:
            if self._store:
                await self._store.put(key, msgspec.json.encode(reply).decode())
        except OSError as error:
            self.warnings = [f"Replies could not be kept ({error}), so a rerun will pay for them again."]

    async def _send(self, body: dict[str, Any], log: CallLog) -> Reply | ServiceFault:
        self._caps.check()
        self.spending.calls += 1
        log.calls += 1
        result = await self._exchange(
            {name: value for name, value in body.items() if name != self._rejected_option}, log
        )
        if isinstance(result, ServiceFault):
            self.spending.failed += 1
            log.failed += 1
        else:
            self.spending.add_tokens(result.tokens_in, result.tokens_out)
        return result

    async def _exchange(self, body: dict[str, Any], log: CallLog) -> Reply | ServiceFault:
        headers = {"Content-Type": "application/json", **self._format.headers(self.connection.key)}
        started = time.perf_counter()
        try:
            response = await asyncio.wait_for(
                self._transport(self._url, headers, json.dumps(body), self._timeout), self._timeout
            )
        except TimeoutError:
            self.spending.timed_out += 1
            return ServiceFault("retry", f"no reply came within the time limit of {self._timeout:g} s")
        except TooLarge as fault:
            self._has_responded = True
            return ServiceFault("give_up", str(fault))
        except BrokenOff:
            self._has_responded = True
            return ServiceFault("retry", "the reply broke off before its end")
        except Unreachable as reason:
            return ServiceFault("retry", f"the server cannot be reached: {self.connection.without_key(str(reason))}")
        self._has_responded = True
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
