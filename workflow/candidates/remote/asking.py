"""Asks a remote assistant every task. It changes between runs, so a reply is kept only until its run has ended."""

import asyncio
import json
import time
from collections.abc import Mapping
from contextlib import suppress
from hashlib import sha256
from typing import Any

import msgspec
from msgspec.structs import replace

from workflow.assistant.task import Task
from workflow.assistant.trace import Answer, Timing, Trace, Usage
from workflow.candidates.base import Candidate, by_id
from workflow.candidates.pace import Pace
from workflow.candidates.ports import Ports
from workflow.candidates.remote.replies import NoAnswer, read_reply
from workflow.candidates.remote.streams import StreamFailed
from workflow.candidates.remote.target import UNREACHED, Received, Target
from workflow.candidates.trials import ask_all
from workflow.presentation.phrases import count, shorten
from workflow.supervision.pacing import Outage, Pacer, ServiceFault

# After this long, a stopped run is not resumed but started again.
_RESUMABLE_SECONDS = 24 * 3600


class _KeptReply(msgspec.Struct):
    received: Received
    latency_ms: float
    at: float


class Asker:
    """One for each run."""

    def __init__(self, target: Target, paths: Mapping[str, str], pace: Pace, labels: list[str], ports: Ports) -> None:
        self._target, self._paths, self._pace, self._labels, self._ports = target, paths, pace, labels, ports
        self._pacer, self._store, self._caps = Pacer(target.name), ports.reply_store(), ports.caps(pace)
        self.spending = self._caps.account(target.name)
        self.under_way: set[asyncio.Task[Any]] = set()
        self._keys: list[str] = []
        self._warnings: dict[str, None] = {}
        self._has_answered = self._has_responded = False
        ports.watch(self)

    async def ask_all(self, tasks: list[Task]) -> Candidate:
        """Raises `InputError` where going on would only repeat a fault."""
        started, positions = time.perf_counter(), {task.id: position for position, task in enumerate(tasks)}

        async def ask(task: Task, trial: int) -> Trace:
            try:
                trace, outage = await self._ask(task, trial), None
            except Outage as error:
                trace, outage = Trace(answer=Answer(None, outage=str(error))), error
            self._pacer.note(positions[task.id], outage)
            return trace

        traces = await ask_all(ask, tasks, self._pace, "Asking your assistant", self._ports.report)
        self._pacer.stop_if_none_answered()
        if self._store:
            with suppress(OSError):
                await self._store.remove(self._keys)
        warnings = list(self._warnings)[:5]
        if reused := self.spending.reused:
            cure = "If the assistant has changed since, run it again."
            warnings.append(
                f"This resumes a run that was stopped, with {count(reused, 'reply', 'replies')} of that one. {cure}"
            )
        spent_ms = (time.perf_counter() - started) * 1000
        target = self._target
        return Candidate(
            target.kind, target.name, by_id(traces), warnings=warnings, spent_ms=spent_ms, spending=self.spending
        )

    async def _ask(self, task: Task, trial: int) -> Trace:
        request = self._target.request(task, trial)
        key = sha256(json.dumps([self._target.identity, task.id, request, trial]).encode()).hexdigest()
        self._keys.append(key)
        if kept := await self._kept(key):
            self.spending.reused += 1
            return self._trace(task, kept, Timing(reused=1))
        sent = 0

        async def send() -> Trace | ServiceFault:
            nonlocal sent
            self._caps.check()
            sent += 1
            self.spending.calls += 1
            # Cancelling the run does not cancel a call, which may be acting by then. Its reply is kept.
            call = asyncio.ensure_future(self._send_and_keep(task, request, key, sent))
            self.under_way.add(call)
            call.add_done_callback(self.under_way.discard)
            return await asyncio.shield(call)

        try:
            return await self._pacer.until_answered(send)
        except Outage as outage:
            if not self._has_responded:  # It is not there, and every other case would fail the same way.
                raise self._pacer.stop(str(outage)) from None
            raise

    async def _kept(self, key: str) -> _KeptReply | None:
        with suppress(msgspec.DecodeError):
            kept = msgspec.json.decode((await self._store.get(key) if self._store else "") or "", type=_KeptReply)
            return kept if time.time() - kept.at < _RESUMABLE_SECONDS else None
        return None

    async def _send_and_keep(self, task: Task, request: str, key: str, sent: int) -> Trace | ServiceFault:
        started = time.perf_counter()
        result = await self._target.send(request, self._pace.timeout, self._ports)
        self._has_responded |= not (isinstance(result, ServiceFault) and result.message.startswith(UNREACHED))
        if isinstance(result, Received):
            kept = _KeptReply(result, round((time.perf_counter() - started) * 1000, 1), time.time())
            try:
                trace = self._trace(task, kept, Timing(calls=sent, failed=sent - 1))
            except Outage as outage:
                result = ServiceFault("give_up" if self._has_answered else "stop", str(outage))
            else:
                usage = trace.usage or Usage()
                self.spending.add_tokens(usage.tokens_in, usage.tokens_out)
                if self._store and not trace.answer.error:
                    with suppress(OSError):
                        await self._store.put(key, msgspec.json.encode(kept).decode())
                return trace
        self.spending.failed += 1
        return result

    def _trace(self, task: Task, kept: _KeptReply, timing: Timing) -> Trace:
        timing = replace(timing, latency_ms=kept.latency_ms)
        if kept.received.error:
            return Trace(answer=Answer(None, error=kept.received.error), timing=timing)
        try:
            trace, warnings = read_reply(kept.received, self._paths, task, self._labels)
        except StreamFailed as fault:
            self._has_answered = True
            raise Outage(ServiceFault("give_up", f"the stream failed ({shorten(str(fault), 200)})")) from None
        except NoAnswer as fault:
            raise Outage(ServiceFault("give_up", str(fault))) from None
        self._has_answered = True
        self._warnings |= dict.fromkeys(warnings)
        return replace(trace, timing=timing)
