"""What an action works with."""

from collections.abc import Callable
from contextlib import AbstractAsyncContextManager

from app.core.jobs import Jobs, Work
from app.core.records import Records
from app.core.state import State
from app.host import Host


class Context:
    """The state, the browser, storage and the running job."""

    def __init__(self, state: State, host: Host, jobs: Jobs, paint: Callable[[], None]) -> None:
        self.state, self.host, self.jobs, self.paint = state, host, jobs, paint
        self.store = state.store
        self.records = Records(state.store, state)
        # The element to focus after the next paint, and whether that paint replaces the history entry.
        self.focus = ""
        self.replace_url = False
        # What the address bar holds.
        self.url = ""

    def change(self, label: str, field: str = "", *, leads_back: bool = True) -> AbstractAsyncContextManager[None]:
        """Whatever is stored inside this block can be undone as one step. Typing on in one `field` joins that step."""
        return self.state.history.step(label, lambda: self.state.route, field, leads_back)

    async def with_packages(self, work: Work) -> None:
        """A feature's library is installed when it is first missed, and the work starts again."""
        while True:
            try:
                return await work()
            except ModuleNotFoundError as error:
                if not await self.host.install((error.name or "").partition(".")[0]):
                    raise
