"""Asks a remote assistant every task. It changes between runs, so a reply is kept only until its run has ended."""

import json
import time
from collections.abc import Mapping
from hashlib import sha256
from uuid import uuid4

import msgspec
from msgspec.structs import replace

from workflow.candidates.base import Candidate, by_id
from workflow.candidates.call_options import CallOptions
from workflow.candidates.ports import Ports
from workflow.candidates.remote.replies import NoAnswer, first_object, read_reply
from workflow.candidates.remote.target import UNREACHED, Received, Target, Turn
from workflow.candidates.resuming import RESUMABLE_SECONDS, resumed
from workflow.candidates.trials import ask_all
from workflow.formats.dialects.streams import has_end_mark
from workflow.formats.messages.events import StreamFailed, is_stream
from workflow.presentation.phrases import shorten
from workflow.runtime.retries import Outage, ServiceFault
from workflow.trace.task import Task
from workflow.trace.trace import Answer, Timing, Trace, Usage


class _CachedReply(msgspec.Struct):
    received: Received
    latency_ms: float
    run: str = ""


class _Started(msgspec.Struct):
    """It is stored until its run has ended."""

    run: str
    at: float


class RemoteCaller:
    """One for each run."""

    def __init__(
        self, target: Target, paths: Mapping[str, str], call_options: CallOptions, labels: list[str], ports: Ports
    ) -> None:
        self._target, self._paths, self._call_options, self._labels, self._ports = (
            target,
            paths,
            call_options,
            labels,
            ports,
        )
        self._sender = ports.sender(target.name, target.name, call_options)
        self.spending = self._sender.spending
        self._keys: list[str] = []
        self._warnings: dict[str, None] = {}
        self._has_answered = False
        self._run = uuid4().hex
        # For each streamed reply, by its task and trial.
        self._is_marked: dict[tuple[str, int], bool] = {}
        # By conversation and trial.
        self._last: dict[tuple[str, int], Received] = {}

    async def ask_all(self, tasks: list[Task], *, resumes: bool) -> Candidate:
        """Raises `InputError` where going on would only repeat a fault."""
        asked = [[task.question, task.params] if task.params else task.question for task in tasks]
        key = sha256(json.dumps([self._target.identity, asked]).encode()).hexdigest()
        with self._sender.alone_with(key) as is_alone:
            if not is_alone:
                self._warnings["The same run was under way elsewhere, so this one could not have been resumed."] = None
            earlier = await self._sender.cached(key, _Started) if resumes else None
            if earlier and time.time() - earlier.at < RESUMABLE_SECONDS:
                self._run = earlier.run
            else:
                await self._sender.cache(key, _Started(self._run, time.time()))
            self._keys.append(key)
            return await self._ask_all(tasks)

    async def _ask_all(self, tasks: list[Task]) -> Candidate:
        started, positions = time.perf_counter(), {task.id: position for position, task in enumerate(tasks)}

        async def ask(task: Task, trial: int) -> Trace:
            try:
                trace, outage = await self._ask(task, trial), None
            except Outage as error:
                trace, outage = Trace(answer=Answer(None, outage=str(error))), error
            self._sender.retrier.note(positions[task.id], outage)
            return trace

        traces = await ask_all(ask, tasks, self._call_options, "Asking your assistant", self._ports.report)
        self._sender.retrier.stop_if_none_answered()
        if self._call_options.end_mark and any(self._is_marked.values()):
            self._drop_unmarked(traces)
        await self._sender.forget(self._keys)
        warnings = [*list(self._warnings)[:5], *self._sender.warnings]
        if reused := self.spending.reused:
            warnings.append(resumed(reused))
        spent_ms = (time.perf_counter() - started) * 1000
        target = self._target
        return Candidate(
            target.kind, target.name, by_id(traces), warnings=warnings, spent_ms=spent_ms, spending=self.spending
        )

    def _drop_unmarked(self, traces: dict[str, list[Trace]]) -> None:
        """A home-made stream shows its end mark only by the replies that have one."""
        for (name, trial), is_marked in self._is_marked.items():
            trace = traces[name][trial - 1]
            if not is_marked:
                outage = "its stream lacks the end mark that the others have"
                traces[name][trial - 1] = replace(trace, answer=Answer(None, outage=outage))

    async def _ask(self, task: Task, trial: int) -> Trace:
        last = self._last.get((task.conversation, trial)) if task.conversation else None
        request = self._target.request(task, Turn(self._run, trial, lambda: first_object(last) if last else {}))
        key = sha256(json.dumps([self._keys[0], task.id, request, trial]).encode()).hexdigest()
        self._keys.append(key)
        cached = await self._sender.cached(key, _CachedReply)
        if cached and cached.run == self._run:
            self._last[task.conversation, trial] = cached.received
            self.spending.reused += 1
            return self._trace(task, trial, cached, Timing(reused=1))
        sent = 0

        async def attempt() -> Trace | ServiceFault:
            nonlocal sent
            sent += 1
            return await self._attempt(task, trial, request, key, sent)

        return await self._sender.send(key, attempt)

    async def _attempt(self, task: Task, trial: int, request: str, key: str, sent: int) -> Trace | ServiceFault:
        started = time.perf_counter()
        result = await self._target.send(request, self._call_options.timeout, self._ports)
        self._sender.is_reachable |= not (isinstance(result, ServiceFault) and result.message.startswith(UNREACHED))
        if isinstance(result, Received):
            cached = _CachedReply(result, round((time.perf_counter() - started) * 1000, 1), self._run)
            self._last[task.conversation, trial] = result
            try:
                trace = self._trace(task, trial, cached, Timing(calls=sent, failed=sent - 1))
            except Outage as outage:
                result = ServiceFault("give_up" if self._has_answered else "stop", str(outage))
            else:
                usage = trace.usage or Usage()
                self.spending.add_tokens(usage.tokens_in, usage.tokens_out)
                if not trace.answer.error:
                    await self._sender.cache(key, cached)
                return trace
        return result

    def _trace(self, task: Task, trial: int, cached: _CachedReply, timing: Timing) -> Trace:
        timing = replace(timing, latency_ms=cached.latency_ms)
        if cached.received.error:
            return Trace(answer=Answer(None, error=cached.received.error), timing=timing)
        try:
            trace, warnings = read_reply(cached.received, self._paths, task, self._labels, self._call_options.end_mark)
        except StreamFailed as fault:
            self._has_answered = True
            raise Outage(ServiceFault("give_up", f"the stream failed ({shorten(str(fault), 240)})")) from None
        except NoAnswer as fault:
            raise Outage(ServiceFault("give_up", str(fault))) from None
        self._has_answered = True
        if (cached.received.is_stream or is_stream(cached.received.text)) and not trace.answer.error:
            self._is_marked[task.id, trial] = has_end_mark(cached.received.text)
        self._warnings |= dict.fromkeys(warnings)
        return replace(trace, timing=timing)
