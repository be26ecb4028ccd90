"""Bounded concurrency, the same in the browser and on CPython."""

import asyncio
import sys
import threading
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from contextlib import suppress
from functools import cache
from typing import Any, TypeVar

from workflow.runtime.progress import Progress, Reporter

Item = TypeVar("Item")
Result = TypeVar("Result")

_BLOCKED_SECONDS = 0.25
HAS_THREADS = sys.platform != "emscripten"


async def map_bounded(
    work: Callable[[Item], Awaitable[Result]], items: Sequence[Item], limit: int, activity: str, report: Reporter | None
) -> list[Result]:
    """The results in the order of the items. If one raises, those under way finish: they may be paid for."""
    results: dict[int, Result] = {}
    errors: list[Exception] = []
    waiting = iter(enumerate(items))

    async def worker() -> None:
        for position, item in waiting:
            if errors:
                return
            try:
                results[position] = await work(item)
            except Exception as error:
                errors.append(error)
            if report:
                report(Progress(activity, len(results), len(items)))
            await asyncio.sleep(0)  # Work that never waits must still let a cancellation in.

    workers = [asyncio.ensure_future(worker()) for _ in range(min(limit, len(items)))]
    try:
        await asyncio.gather(*workers)
    finally:
        for task in workers:
            task.cancel()
    if errors:
        raise errors[0]
    return [results[position] for position in range(len(items))]


def in_thread(function: Callable[[], Result]) -> asyncio.Future[Result]:
    """Like `asyncio.to_thread`, but a call that hangs neither holds up later ones nor keeps the program alive."""
    loop = asyncio.get_running_loop()
    future: asyncio.Future[Result] = loop.create_future()

    def settle(setter: Callable[[Any], None], value: object) -> None:
        def set_unless_done() -> None:
            if not future.done():
                setter(value)

        with suppress(RuntimeError):  # The run may have ended long before a late call does.
            loop.call_soon_threadsafe(set_unless_done)

    def call() -> None:
        try:
            settle(future.set_result, function())
        except BaseException as error:
            settle(future.set_exception, error)

    threading.Thread(target=call, daemon=True).start()
    return future


class SideLoop:
    """An event loop in a thread of its own, so that async code which blocks cannot stop the clock that times it."""

    def __init__(self) -> None:
        self._loop = self._started()

    @staticmethod
    def _started() -> asyncio.AbstractEventLoop:
        loop = asyncio.new_event_loop()

        def serve() -> None:
            while True:
                # A task that raises one of these ends the loop too, though other calls are still on it.
                with suppress(SystemExit, KeyboardInterrupt):
                    loop.run_forever()
                    break
            with suppress(RuntimeError):
                loop.run_until_complete(asyncio.sleep(0))  # Lets cancelled calls unwind.
            loop.close()

        threading.Thread(target=serve, daemon=True).start()
        return loop

    def run(self, coroutine: Coroutine[Any, Any, Result]) -> asyncio.Future[Result]:
        return asyncio.wrap_future(asyncio.run_coroutine_threadsafe(coroutine, self._loop))

    async def replace_if_blocked(self) -> None:
        loop, is_alive = self._loop, threading.Event()
        loop.call_soon_threadsafe(is_alive.set)
        if not await in_thread(lambda: is_alive.wait(_BLOCKED_SECONDS)) and loop is self._loop:
            loop.call_soon_threadsafe(loop.stop)
            self._loop = self._started()


@cache
def side_loop(process: int) -> SideLoop:
    """One for each process, since a client or a lock of the user's belongs to the loop that first used it."""
    return SideLoop()


def wait_for(coroutine: Coroutine[Any, Any, Result]) -> Result:
    """Runs a coroutine from ordinary code, even in a notebook, where an event loop is already running."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return asyncio.run(coroutine)
    from concurrent.futures import Future, ThreadPoolExecutor

    started: Future[asyncio.Task[Result]] = Future()

    async def main() -> Result:
        task = asyncio.ensure_future(coroutine)
        started.set_result(task)
        return await task

    with ThreadPoolExecutor(1) as pool:
        try:
            return pool.submit(asyncio.run, main()).result()
        except KeyboardInterrupt:  # It reaches this thread alone, and the work would otherwise go on to its end.
            task = started.result()
            with suppress(RuntimeError):
                task.get_loop().call_soon_threadsafe(task.cancel)
            raise
