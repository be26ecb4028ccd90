"""What an action works with."""

from collections.abc import Callable

from app.host import Host
from app.jobs import Jobs
from app.records import Records
from app.state import State


class Context:
    """The state, the browser, storage and the running job."""

    def __init__(self, state: State, host: Host, jobs: Jobs, paint: Callable[[], None]) -> None:
        self.state, self.host, self.jobs, self.paint = state, host, jobs, paint
        self.records = Records(host, state)
        # The element to focus after the next paint, and whether that paint replaces the history entry.
        self.focus = ""
        self.replace_url = False
        # What the address bar holds.
        self.url = ""
