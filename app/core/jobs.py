"""Long work, which runs beside the events, one job at a time."""

import asyncio
from collections.abc import Awaitable, Callable
from time import perf_counter
from typing import NamedTuple, TypeVar

from app.core.state import Inputs, Notice, State
from workflow.runtime.progress import Progress, Steps

Result = TypeVar("Result")
Work = Callable[[], Awaitable[None]]

# Work that ends within this time shows no progress, and finishes before the next event is taken.
_PATIENCE_SECONDS = 0.25
_SLICE_SECONDS = 0.04
_PROGRESS_SECONDS = 0.15
_DROPPED = Notice("The work was stopped, because what it was for has changed. Replies so far are kept.", True)


class _Running(NamedTuple):
    task: asyncio.Task[None]
    is_optional: bool
    inputs: Callable[[], Inputs]
    started_from: Inputs
    is_requested: bool


class Jobs:
    """`guarded` turns a job's errors into notices, and `on_end` is told whether the job was optional."""

    def __init__(
        self,
        state: State,
        guarded: Callable[[Work], Awaitable[None]],
        paint: Callable[[], None],
        on_end: Callable[[bool], None],
    ) -> None:
        self._state, self._guarded, self._paint, self._on_end = state, guarded, paint, on_end
        self._running: _Running | None = None
        self._progress_due = 0.0
        self._winding_up: set[asyncio.Task[None]] = set()

    @property
    def task(self) -> asyncio.Task[None] | None:
        return self._running.task if self._running else None

    @property
    def is_working(self) -> bool:
        """Whether a job that the user waits for is running."""
        return self._running is not None and not self._running.is_optional

    async def run(self, work: Work, inputs: Callable[[], Inputs], *, is_requested: bool = False) -> None:
        """Replaces any job that is running. It is dropped if `inputs()` changes, with a word if it `is_requested`."""
        await asyncio.wait([self._start(work, inputs, False, is_requested)], timeout=_PATIENCE_SECONDS)
        if self._running and not self._state.progress:
            self._state.progress = Progress("Working", 0, 0)

    async def offer_cancel(self, activity: str) -> None:
        """Puts Cancel on the screen before the user's code runs, since that may never let Python paint again."""
        self._state.progress = Progress(activity, 0, 0)
        self._paint()
        await asyncio.sleep(0.01)
        if not self.is_working:
            self._state.progress = None

    def offer(self, work: Work) -> None:
        """Starts work that nobody asked for: it shows no progress, and any other job replaces it."""
        self._start(work, lambda: self._state.choices, is_optional=True)

    def wind_up(self, work: Work) -> None:
        """Finishes what a cancelled job left behind, beside whichever job comes next."""

        async def finish() -> None:
            await work()
            self._paint()

        task = asyncio.ensure_future(finish())
        self._winding_up.add(task)
        task.add_done_callback(self._winding_up.discard)

    def cancel(self) -> None:
        if self._running:
            self._running.task.cancel()
        self._running = self._state.progress = None

    def drop_if_stale(self) -> None:
        """Ends a job whose result nobody would see."""
        if self._running and self._running.inputs() != self._running.started_from:
            if self._running.is_requested:
                self._state.notice = _DROPPED
            self.cancel()

    def report(self, progress: Progress) -> None:
        """Shows progress, a few times a second at most."""
        if self.is_working and perf_counter() >= self._progress_due:
            self._state.progress = progress
            self._paint()
            self._progress_due = perf_counter() + _PROGRESS_SECONDS

    async def drive(self, steps: Steps[Result]) -> Result:
        """Runs the engine's steps in slices, with a pause between them for events and cancelling."""
        pause_at = perf_counter() + _SLICE_SECONDS
        while True:
            try:
                progress = next(steps)
            except StopIteration as stop:
                result: Result = stop.value
                return result
            if perf_counter() >= pause_at:
                self.report(progress)
                await asyncio.sleep(0.001)
                pause_at = perf_counter() + _SLICE_SECONDS

    def _start(
        self, work: Work, inputs: Callable[[], Inputs], is_optional: bool, is_requested: bool = False
    ) -> asyncio.Task[None]:
        async def job() -> None:
            if is_optional:
                await asyncio.sleep(0.002)  # What the user asked for reaches the screen first.
            await self._guarded(work)
            if self.task is asyncio.current_task():
                self._running = self._state.progress = None
                self._on_end(is_optional)

        self.cancel()
        self._progress_due = perf_counter() + _PATIENCE_SECONDS
        self._running = _Running(asyncio.ensure_future(job()), is_optional, inputs, inputs(), is_requested)
        return self._running.task
