"""Interrupts code that never yields: a runaway regular expression, or a user's endless loop."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import NoReturn


class TimeIsUp(BaseException):
    """Not an `Exception`, so that the interrupted code's own `except Exception` cannot swallow it."""


def _interval_timer(seconds: float) -> None:
    signal.setitimer(signal.ITIMER_REAL, seconds, 0.1 if seconds else 0)


_alarm: tuple[int, Callable[[float], None]] | None = None
if hasattr(signal, "setitimer") and hasattr(signal, "SIGALRM"):
    _alarm = signal.SIGALRM, _interval_timer


def use_alarm(signal_number: int, ring_after: Callable[[float], None]) -> None:
    """For a host without timers: `ring_after(seconds)` must raise the signal, and `ring_after(0)` call it off."""
    global _alarm
    _alarm = signal_number, ring_after


def can_interrupt() -> bool:
    """Whether `time_limit` would work here and now."""
    if _alarm is None:
        return False
    # A timer that is already set, such as a test runner's time-out, is not ours to cancel.
    if _alarm[1] is _interval_timer and signal.getitimer(signal.ITIMER_REAL)[0]:
        return False
    return threading.current_thread() is threading.main_thread()


def _interrupt(signal_number: int, frame: FrameType | None) -> NoReturn:
    raise TimeIsUp


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Raises `TimeIsUp` inside the block after `seconds`. It has no effect unless `can_interrupt()`."""
    if _alarm is None or not can_interrupt():
        yield
        return
    signal_number, ring_after = _alarm
    previous = signal.signal(signal_number, _interrupt)
    ring_after(seconds)
    try:
        yield
    finally:
        ring_after(0)
        signal.signal(signal_number, previous)
