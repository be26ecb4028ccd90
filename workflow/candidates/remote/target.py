"""What a URL and a command have in common."""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple, Protocol

from workflow.candidates.ports import Ports
from workflow.runtime.retries import ServiceFault
from workflow.trace.task import Task

# How the message of a fault begins when nothing at all came back, and no time ran out.
UNREACHED = "the server cannot be reached"
# Takes the place of a secret that a reply repeats.
HIDDEN = "[hidden secret]"


class Received(NamedTuple):
    """What came back. With `error`, the assistant itself broke, which fails the case."""

    text: str
    is_stream: bool = False
    error: str = ""


class Turn(NamedTuple):
    """Where a request stands in its run."""

    # New for each run, unless that resumes another.
    run: str
    trial: int = 1
    # The reply to the conversation's last question. It is read only if the body wants it.
    last_reply: Callable[[], Any] = dict


class Target(Protocol):
    """Somewhere to send a task."""

    @property
    def kind(self) -> Literal["url", "command"]: ...

    @property
    def name(self) -> str:
        """For people and for the run. It holds no secret."""

    @property
    def identity(self) -> object:
        """All that tells it from another, for the key of a cached reply."""

    @property
    def body(self) -> str:
        """The template of its requests, if it has one."""

    def check(self, tasks: list[Task]) -> None:
        """Raises `InputError` if some task could not be sent."""

    def request(self, task: Task, turn: Turn) -> str:
        """The task as JSON."""

    async def send(self, request: str, timeout: float, ports: Ports) -> Received | ServiceFault:
        """Sends it once."""


def timed_out(seconds: float) -> ServiceFault:
    """The assistant may have acted by then, so a second request could act twice."""
    return ServiceFault("give_up", f"no reply came within the time limit of {seconds:g} s, and it was not sent again")
