"""Long work is a generator of steps, so that the page can show progress and cancel between any two of them."""

from collections.abc import Callable, Generator
from time import perf_counter
from typing import NamedTuple, TypeAlias, TypeVar

Result = TypeVar("Result")


class Progress(NamedTuple):
    """How far an activity has come."""

    activity: str
    done: int
    total: int


Steps: TypeAlias = Generator[Progress, None, Result]
Reporter: TypeAlias = Callable[[Progress], None]


def finish(steps: Steps[Result], report: Reporter | None = None) -> Result:
    """Runs every step, and returns the result."""
    while True:
        try:
            progress = next(steps)
        except StopIteration as stop:
            result: Result = stop.value
            return result
        if report:
            report(progress)


def timed(steps: Steps[Result]) -> Steps[tuple[Result, float]]:
    """The same steps, ending with the result and their seconds. The time between steps is the caller's."""
    seconds = 0.0
    while True:
        started = perf_counter()
        try:
            progress = next(steps)
        except StopIteration as stop:
            return stop.value, seconds + perf_counter() - started
        seconds += perf_counter() - started
        yield progress
