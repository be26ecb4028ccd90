"""Asks a model: reuses a kept reply, or else sends the request, retries it, and keeps the reply as it arrives."""

import asyncio
import json
import time
from contextlib import suppress
from hashlib import sha256
from typing import Any

import msgspec

from workflow.models.connection import Connection
from workflow.models.faults import ServiceFault, diagnose
from workflow.models.messages import Message, Prompt, Reply
from workflow.models.ports import ReplyStore, Transport, Unreachable
from workflow.models.protocols import FORMATS
from workflow.models.spending import Caps, Stopped

RETRIES = 2
FIRST_WAIT_SECONDS = 0.5
_LONGEST_WAIT_SECONDS = 300


class NoReply(Exception):
    """This request failed; others may not."""


class CallLog(msgspec.Struct):
    """The calls behind one answer."""

    calls: int = 0
    failed: int = 0
    reused: int = 0
    # What the service reported for attempts that failed.
    wasted_in: int = 0
    wasted_out: int = 0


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
        self.warnings: list[str] = []
        self._transport, self._store, self._caps, self._timeout = transport, store, caps, timeout
        self._format = FORMATS[connection.protocol]
        self._url = connection.endpoint + self._format.path
        self._has_responded = False
        self._rejected_option = ""
        self._not_before = 0.0

    async def ask(self, prompt: Prompt, trial: int = 1, log: CallLog | None = None) -> Reply:
        log = log or CallLog()
        body = self._format.body(self.connection, prompt)
        key = sha256(json.dumps([self._url, body, trial], sort_keys=True).encode()).hexdigest()
        if self._store and (kept := await self._store.get(key)):
            with suppress(msgspec.DecodeError):  # A damaged reply is asked for again.
                reply = msgspec.json.decode(kept, type=Reply)
                self.spending.reused += 1
                log.reused += 1
                return reply
        reply = await self._send_until_answered(body, log)
        try:
            if self._store:
                await self._store.put(key, msgspec.json.encode(reply).decode())
        except OSError as error:
            self.warnings = [f"Replies could not be kept ({error}), so a rerun will pay for them again."]
        return reply

    async def test(self) -> str:
        """One small call, never reused and never retried. Raises `Stopped` with what failed."""
        prompt = Prompt("", [Message("user", "Reply with the word ready.")], max_tokens=16)
        result = await self._send(self._format.body(self.connection, prompt), CallLog())
        if isinstance(result, ServiceFault) and self._rejected_option:
            result = await self._send(self._format.body(self.connection, prompt), CallLog())
        if isinstance(result, ServiceFault):
            raise self._stopped(result)
        unreported = " It reports no tokens, so cost will be unknown." if result.tokens_in is None else ""
        return f"Connected: {self.connection.model} replied in {result.latency_ms:,.0f} ms.{unreported}"

    def _stopped(self, fault: ServiceFault) -> Stopped:
        return Stopped(f"{self.connection.endpoint}: {fault.message}.")

    async def _send_until_answered(self, body: dict[str, Any], log: CallLog) -> Reply:
        retries = 0
        while isinstance(result := await self._send(body, log), ServiceFault):
            is_last = result.remedy == "skip" or retries == RETRIES
            # A server that has never responded is not there, and every other case would fail the same way.
            if result.remedy == "stop" or (is_last and not self._has_responded and not self.spending.timed_out):
                raise self._stopped(result)
            if is_last:
                raise NoReply(result.message)
            if result.wait is None:
                await asyncio.sleep(FIRST_WAIT_SECONDS * 2**retries)
            elif result.wait > _LONGEST_WAIT_SECONDS:
                raise self._stopped(
                    ServiceFault(
                        "stop", f"{result.message}, and asks for a wait of {result.wait:,.0f} s. Run it again then"
                    )
                )
            else:  # The wait is asked of the whole client, not of this request alone.
                self._not_before = max(self._not_before, time.monotonic() + result.wait)
            retries += 1
        return result

    async def _send(self, body: dict[str, Any], log: CallLog) -> Reply | ServiceFault:
        while (wait := self._not_before - time.monotonic()) > 0:
            await asyncio.sleep(wait)
        self._caps.check()
        self.spending.calls += 1
        log.calls += 1
        result = await self._exchange(
            {name: value for name, value in body.items() if name != self._rejected_option}, log
        )
        if isinstance(result, ServiceFault):
            self.spending.failed += 1
            log.failed += 1
        elif self.spending.tokens is not None:
            counts = result.tokens_in, result.tokens_out
            self.spending.tokens = (
                None if counts[0] is None or counts[1] is None else self.spending.tokens + counts[0] + counts[1]
            )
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
        except Unreachable as reason:
            return ServiceFault("retry", f"the server cannot be reached: {self.connection.without_key(str(reason))}")
        self._has_responded = True
        with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
            parsed = json.loads(self.connection.without_key(response.text))
            if response.status == 200 and "error" not in parsed:
                return msgspec.structs.replace(
                    self._format.reply(parsed), latency_ms=round((time.perf_counter() - started) * 1000, 1)
                )
            wasted_in, wasted_out = (tokens or 0 for tokens in self._format.tokens(parsed["usage"]))
            log.wasted_in += wasted_in
            log.wasted_out += wasted_out
            self.spending.tokens = (
                None if self.spending.tokens is None else self.spending.tokens + wasted_in + wasted_out
            )
        if response.status in (400, 422) and {"max_tokens", "max_completion_tokens"} <= body.keys():
            # Some servers refuse one of the output limit's two names instead of ignoring it.
            named = [name for name in ("max_tokens", "max_completion_tokens") if name in response.text]
            if named and any(
                word in response.text.lower() for word in ("support", "unknown", "unrecogni", "extra", "both")
            ):
                self._rejected_option = named[0]
                return ServiceFault("retry", f"the server rejects `{named[0]}`", 0)
        return diagnose(response, self.connection)
