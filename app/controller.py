"""Takes events in order, runs their actions, and paints what changed. Long work runs beside it as a job."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable
from importlib import import_module
from time import perf_counter
from typing import TypeVar

from app.host import Event, Host, Patch
from app.records import Records
from app.route import to_url
from app.shelf import Shelf
from app.source import built_in
from app.state import Notice, State
from app.views.page import regions
from app.workspace import Workspace
from workflow.suite.opening import DEFAULT_SUITE
from workflow.supervision.progress import Progress, Steps
from workflow.validation.errors import InputError, describe

Result = TypeVar("Result")
Work = Callable[[], Awaitable[None]]

# Work that ends within this time shows no progress, and finishes before the next event is taken.
_PATIENCE_SECONDS = 0.25
_SLICE_SECONDS = 0.04
_PROGRESS_SECONDS = 0.15


class App:
    def __init__(self, host: Host) -> None:
        self.host = host
        self.state = State(Workspace(DEFAULT_SUITE, built_in(DEFAULT_SUITE), True), Shelf(host))
        self.records = Records(host, self.state)
        # The element to focus after the next paint, and whether that paint replaces the history entry.
        self.focus = ""
        self.replace_url = False
        self.url = ""
        self._events: deque[Event] = deque()
        self._pump: asyncio.Task[None] | None = None
        self._job: asyncio.Task[None] | None = None
        self._is_job_optional = False
        self._handled = 0
        self._painted: dict[str, str] = {}
        self._progress_due = 0.0

    async def start(self, url: str, restarts: int = 0, last_event: int = 0) -> None:
        """After a restart, `last_event` is the number of the last event that the old worker was given."""
        self.dispatch(Event("navigation.start", last_event, arg=url, value=str(restarts)))
        if self._pump:
            await self._pump

    def dispatch(self, event: Event) -> None:
        self._events.append(event)
        if self._pump is None:
            self._pump = asyncio.ensure_future(self._drain())

    async def settle(self) -> None:
        """Waits until every event is handled and no job is running."""
        while task := self._pump or self._job:
            await asyncio.wait([task])

    async def _drain(self) -> None:
        try:
            while self._events:
                await self._handle(self._events.popleft())
        finally:
            self._pump = None

    async def _handle(self, event: Event) -> None:
        module, _, name = event.action.partition(".")
        await self._guarded(lambda: getattr(import_module(f"app.actions.{module}"), name)(self, event))
        self._handled = max(self._handled, event.number)
        self._follow_up()

    async def _guarded(self, work: Work) -> None:
        try:
            await self.with_packages(work)
        except InputError as error:
            first, *more = error.problems
            self.state.notice = (
                Notice("That cannot be used:", True, error.problems) if more else Notice(str(first), True)
            )
        except OSError as error:
            self.state.notice = Notice(f"That did not work: {error}.", True)
        except Exception as error:
            import traceback

            traceback.print_exc()
            self.state.notice = Notice(
                f"Stagecheck met a fault of its own ({describe(error)}). Your stored work is safe.", True
            )

    async def with_packages(self, work: Callable[[], Awaitable[Result]]) -> Result:
        """A feature's library is installed when it is first missed, and the work starts again."""
        while True:
            try:
                return await work()
            except ModuleNotFoundError as error:
                if not await self.host.install((error.name or "").partition(".")[0]):
                    raise

    def _follow_up(self) -> None:
        """Paints, and starts whatever analysis the view wants but need not wait for."""
        from app.actions.diagnosis import wanted_analysis

        if self._job is None and not self._events and (work := wanted_analysis(self)):
            self._start(work, is_optional=True)
        self.paint()

    @property
    def is_working(self) -> bool:
        return self._job is not None and not self._is_job_optional

    async def run_job(self, work: Work) -> None:
        """Replaces any job that is running."""
        await asyncio.wait([self._start(work, is_optional=False)], timeout=_PATIENCE_SECONDS)
        if self._job and not self.state.progress:
            self.state.progress = Progress("Working", 0, 0)

    def cancel_job(self) -> None:
        if self._job:
            self._job.cancel()
        self._job = self.state.progress = None

    def _start(self, work: Work, is_optional: bool) -> asyncio.Task[None]:
        async def job() -> None:
            if is_optional:
                await asyncio.sleep(0.002)  # What the user asked for reaches the screen first.
            await self._guarded(work)
            if self._job is asyncio.current_task():
                self._job = self.state.progress = None
                if is_optional:
                    self.paint()
                elif self._pump is None:
                    self._follow_up()

        self.cancel_job()
        self._progress_due = perf_counter() + _PATIENCE_SECONDS
        self._job, self._is_job_optional = asyncio.ensure_future(job()), is_optional
        return self._job

    def report(self, progress: Progress) -> None:
        if perf_counter() >= self._progress_due and not self._is_job_optional and self._job:
            self.state.progress = progress
            self.paint()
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

    def paint(self) -> None:
        changed = {name: html for name, html in regions(self.state).items() if self._painted.get(name) != html}
        self._painted |= changed
        url = to_url(self.state.route)
        is_working = self._job is not None or bool(self._events)
        sent = {name: str.__str__(html) for name, html in changed.items()}
        self.host.patch(
            Patch(
                sent,
                url if url != self.url else None,
                self.replace_url,
                self.focus,
                self.state.route.view,
                self._handled,
                is_working,
            )
        )
        self.url, self.replace_url, self.focus = url, False, ""
