"""An assistant changes between runs, so its answers are kept only for going on with a run that was stopped."""

import inspect
import time
from collections.abc import Callable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any

import msgspec

from workflow.presentation.phrases import count
from workflow.runtime.transport import ReplyStore
from workflow.trace.task import Task
from workflow.trace.trace import Trace

# After this long, a stopped run is not resumed but started again.
RESUMABLE_SECONDS = 24 * 3600
RESUMES = "This resumes a run that was stopped"


def resumed(reused: int) -> str:
    """The warning on a run that went on from another."""
    hint = "If the assistant has changed since, run it again."
    return f"{RESUMES}, with {count(reused, 'reply', 'replies')} of that one. {hint}"


class _Stored(msgspec.Struct):
    at: float = 0
    traces: dict[str, Trace] = {}


def source_of(function: Callable[[Any], Any]) -> str:
    """A hash of the function's file. Empty for a method or a closure, which may change though its file does not."""
    function = inspect.unwrap(function)
    if inspect.isfunction(function) and not function.__closure__:
        with suppress(OSError):
            return sha256(Path(function.__code__.co_filename).read_bytes() + function.__qualname__.encode()).hexdigest()
    return ""


class AnswersSoFar:
    """A function's answers. They are stored when its run is stopped, and hold only while its file is unchanged."""

    def __init__(self, function: Callable[[Any], Any], params: dict[str, Any], store: ReplyStore | None) -> None:
        source = source_of(function)
        self._store = store if source else None
        self._key = sha256(msgspec.json.encode([source, params])).hexdigest()
        self._earlier: dict[str, Trace] = {}
        self._given: dict[str, Trace] = {}
        self.reused = 0

    async def load(self) -> None:
        with suppress(msgspec.DecodeError, OSError):
            if self._store and (text := await self._store.get(self._key)):
                await self._store.remove([self._key])
                stored = msgspec.json.decode(text, type=_Stored)
                self._earlier = stored.traces if time.time() - stored.at < RESUMABLE_SECONDS else {}

    def earlier(self, task: Task, trial: int) -> Trace | None:
        trace = self._earlier.get(_key_of(task, trial)) if self._earlier else None
        self.reused += trace is not None
        return trace

    def note(self, task: Task, trial: int, trace: Trace) -> None:
        if self._store and not trace.answer.is_broken:
            self._given[_key_of(task, trial)] = trace

    async def save(self) -> int:
        """Gives how many were stored."""
        with suppress(OSError):
            if self._store and (traces := self._earlier | self._given):
                await self._store.put(self._key, msgspec.json.encode(_Stored(time.time(), traces)).decode())
                return len(traces)
        return 0


def _key_of(task: Task, trial: int) -> str:
    return sha256(msgspec.json.encode([task, trial])).hexdigest()
