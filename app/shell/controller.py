"""Takes actions in order, has their handlers run, brings the live run up to date, and paints what changed."""

import asyncio
from collections import deque

from app.core import events
from app.core.context import Context
from app.core.jobs import Jobs, Work
from app.core.opening import remember_view
from app.core.state import Notice, State
from app.core.workspace import Workspace
from app.features.diagnose.actions import wanted_analysis
from app.features.history.actions import open_run_files
from app.features.results.live_run import catch_up
from app.host import Host, Patch
from app.route import Route, to_url
from app.shell.frame import regions
from app.storage.store import Store
from workflow.suite.built_in import DEFAULT_SUITE
from workflow.validation.errors import InputError, describe
from workflow.workspace.source import built_in


class App:
    """One for each tab."""

    def __init__(self, host: Host) -> None:
        self._host = host
        self.state = State(Workspace(DEFAULT_SUITE, built_in(DEFAULT_SUITE)), Store(host))
        self._jobs = Jobs(self.state, self._guarded, self._paint, self._after_job)
        self._context = Context(self.state, host, self._jobs, self._paint)
        self._waiting: deque[tuple[events.Action, int]] = deque()
        self._pump: asyncio.Task[None] | None = None
        self._handled = 0
        self._remembered = Route()
        self._painted: dict[str, str] = {}

    async def start(self, url: str, restarts: int = 0, last_event: int = 0) -> None:
        """After a restart, `last_event` is the number of the last event that the old worker was given."""
        self.dispatch(events.Start(url, restarts), last_event)
        if self._pump:
            await self._pump

    def dispatch(self, action: events.Action, number: int = 0) -> None:
        """Queues an action. Its number tells the bridge how far a paint has caught up."""
        self._waiting.append((action, number))
        if self._pump is None:
            self._pump = asyncio.ensure_future(self._drain())

    async def settle(self) -> None:
        """Waits until every action is handled and no job is running."""
        while task := self._pump or self._jobs.task:
            await asyncio.wait([task])

    async def _drain(self) -> None:
        try:
            while self._waiting:
                await self._handle(*self._waiting.popleft())
        finally:
            self._pump = None

    async def _handle(self, action: events.Action, number: int) -> None:
        await self._guarded(lambda: events.handler_of(type(action))(self._context, action))
        await self._guarded(lambda: open_run_files(self._context))
        await self._guarded(lambda: catch_up(self._context))
        self._handled = max(self._handled, number)
        await self._context.with_packages(self._follow_up)
        if self.state.route != self._remembered:
            self._remembered = self.state.route
            await remember_view(self._context)

    async def _guarded(self, work: Work) -> None:
        try:
            await self._context.with_packages(work)
        except InputError as error:
            if len(error.problems) > 1:
                self.state.notice = Notice("That cannot be used:", True, error.problems)
            else:
                self.state.notice = Notice(str(error), True)
        except OSError as error:
            self.state.notice = Notice(f"That did not work: {error}.", True)
        except Exception as error:
            import traceback

            traceback.print_exc()
            fault = f"Stagecheck met a fault of its own ({describe(error)})."
            self.state.notice = Notice(f"{fault} Your stored work is safe.", True)

    def _after_job(self, was_optional: bool) -> None:
        if was_optional:
            self._paint()
        else:  # More may be due now, and the next action waits until it is known.
            self.dispatch(events.CatchUp())

    async def _follow_up(self) -> None:
        """Paints, and starts whatever analysis the view wants but need not wait for."""
        if self._jobs.task is None and not self._waiting and (work := wanted_analysis(self._context)):
            self._jobs.offer(work)
        self._paint()

    def _paint(self) -> None:
        context, route = self._context, self.state.route
        changed = {name: html for name, html in regions(self.state).items() if self._painted.get(name) != html}
        self._painted |= changed
        url = to_url(route)
        patch = Patch(
            regions={name: str.__str__(html) for name, html in changed.items()},  # msgspec takes no subclass of str.
            url=url if url != context.url else None,
            replace=context.replace_url,
            focus=context.focus,
            view=route.view,
            handled=self._handled,
            working=self._jobs.task is not None or bool(self._waiting),
        )
        self._host.patch(patch)
        context.url, context.replace_url, context.focus = url, False, ""
