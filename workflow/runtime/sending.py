"""Sends calls that cost money or act on the world: counted, capped, retried, and never lost to a cancellation."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from typing import Any, TypeVar

import msgspec

from workflow.runtime.retries import Outage, Retrier, ServiceFault
from workflow.runtime.spending import Caps
from workflow.runtime.transport import ReplyStore

Result = TypeVar("Result")
Attempt = Callable[[], Awaitable[Result | ServiceFault]]
# Calls that outlived a cancelled run, by their key. A resumed run waits for them instead of paying again.
_left_behind: dict[str, asyncio.Task[Any]] = {}


class Sender:
    """One for each service in a run. `name` heads its spending, and `address` its errors."""

    def __init__(self, name: str, address: str, store: ReplyStore | None, caps: Caps, retries: int) -> None:
        self._store, self._caps = store, caps
        self.spending, self.retrier = caps.account(name), Retrier(address, retries)
        self.under_way: set[asyncio.Task[Any]] = set()
        self.warnings: list[str] = []
        # An attempt sets this once the service has shown that it is there.
        self.is_reachable = False

    @contextmanager
    def alone_with(self, key: str) -> Iterator[bool]:
        """False if another run has claimed the key. This one then neither takes its replies nor leaves any."""
        with self._store.claim(key) if self._store else nullcontext(True) as is_alone:
            self._store = self._store if is_alone else None
            yield is_alone

    async def cached(self, key: str, kind: type[Result]) -> Result | None:
        """None if there is none, or it is damaged."""
        if not self._store:
            return None
        if (call := _left_behind.get(key)) and call.get_loop() is asyncio.get_running_loop():
            await asyncio.wait([call])
        with suppress(msgspec.DecodeError):
            return msgspec.json.decode(await self._store.get(key) or "", type=kind)
        return None

    async def cache(self, key: str, reply: object) -> None:
        try:
            if self._store:
                await self._store.put(key, msgspec.json.encode(reply).decode())
        except OSError as error:
            self.warnings = [f"Replies could not be kept ({error}), so a rerun will pay for them again."]

    async def forget(self, keys: Sequence[str]) -> None:
        with suppress(OSError):
            if self._store:
                await self._store.remove(keys)

    async def send(self, key: str, attempt: Attempt[Result]) -> Result:
        """Tries for as long as that may help. Raises `Outage` if no reply comes, or `InputError` to end the run."""
        try:
            return await self.retrier.until_answered(lambda: self._shielded(key, attempt))
        except Outage as outage:
            if not self.is_reachable:  # Every other case would fail the same way.
                raise self.retrier.stop(str(outage)) from None
            raise

    async def send_once(self, attempt: Attempt[Result]) -> Result | ServiceFault:
        self._caps.check()
        self.spending.calls += 1
        result = await attempt()
        self.spending.failed += isinstance(result, ServiceFault)
        return result

    async def _shielded(self, key: str, attempt: Attempt[Result]) -> Result | ServiceFault:
        """Cancelling this does not cancel the call, which is paid for, or acting, by then."""
        call = asyncio.ensure_future(self.send_once(attempt))
        self.under_way.add(call)
        call.add_done_callback(self.under_way.discard)
        try:
            return await asyncio.shield(call)
        except asyncio.CancelledError:
            _left_behind[key] = call
            call.add_done_callback(lambda _: _left_behind.pop(key, None))
            raise
