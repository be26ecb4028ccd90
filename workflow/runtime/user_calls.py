"""Calls a user's function so that it ends in time, and so that whatever it raises stays with its case."""

import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import copy_context
from pathlib import Path
from types import FrameType
from typing import Any

from workflow.runtime.timelimit import TimeIsUp, can_interrupt, time_limit
from workflow.validation.errors import describe

_ENGINE = str(Path(__file__).parents[1] / "_").removesuffix("_")


class UserCodeRaised(Exception):
    """Carries whatever a function raised, so that its own TimeoutError or exit is not taken for ours."""

    def __init__(self, error: BaseException, function: Callable[..., Any]) -> None:
        try:
            described = describe(error)
        except Exception:  # Its `__str__` is users' code too.
            described = type(error).__name__
        super().__init__(described + _place_of(error, function))
        self.error = error


def _place_of(error: BaseException, function: Callable[..., Any]) -> str:
    """The innermost line in the function's own file. Only the file's name is given, as the reason is stored."""
    from inspect import unwrap

    lines, frame = {}, error.__traceback__
    while frame:
        lines[frame.tb_frame.f_code.co_filename] = frame.tb_lineno
        frame = frame.tb_next
    file = getattr(getattr(unwrap(function), "__code__", None), "co_filename", "")
    if file not in lines:
        file = next((name for name in lines if not name.startswith(_ENGINE)), "")
    return f" ({Path(file).name}, line {lines[file]})" if file else ""


@contextmanager
def _noting_ctrl_c() -> Iterator[list[int]]:
    """The list is filled by a real Ctrl-C, which tells it from a KeyboardInterrupt that the code raised itself."""
    pressed: list[int] = []
    previous = signal.getsignal(signal.SIGINT)
    if not callable(previous) or threading.current_thread() is not threading.main_thread():
        yield pressed
        return

    def note(number: int, frame: FrameType | None) -> None:
        pressed.append(number)
        previous(number, frame)

    signal.signal(signal.SIGINT, note)
    try:
        yield pressed
    finally:
        signal.signal(signal.SIGINT, previous)


def call_here(function: Callable[..., Any], arguments: tuple[Any, ...], seconds: float) -> Any:
    """Raises `UserCodeRaised`, or `TimeIsUp` where an alarm can ring. A real Ctrl-C passes through."""
    with _noting_ctrl_c() as pressed:
        try:
            with time_limit(seconds):
                return function(*arguments)
        except BaseException as error:
            if pressed or isinstance(error, TimeIsUp):
                raise
            raise UserCodeRaised(error, function) from None


def call_within(function: Callable[..., Any], arguments: tuple[Any, ...], seconds: float) -> Any:
    """The same, but the time limit holds on any thread and on any platform."""
    if can_interrupt() or sys.platform == "emscripten":
        return call_here(function, arguments, seconds)
    try:
        return _in_other_thread(lambda: call_here(function, arguments, seconds), seconds)
    except UserCodeRaised as raised:
        # Some objects, such as a database connection, refuse every thread but the one that made them.
        if isinstance(raised.error, AssertionError) or "thread" not in str(raised).rpartition(" (")[0].lower():
            raise
    timer = threading.Timer(seconds, _interrupt, [threading.current_thread()])
    timer.start()
    try:
        return call_here(function, arguments, seconds)
    finally:
        timer.cancel()


def _in_other_thread(call: Callable[[], Any], seconds: float) -> Any:
    results: list[Any] = []
    errors: list[BaseException] = []

    def work() -> None:
        try:
            results.append(call())
        except BaseException as error:
            errors.append(error)

    thread = threading.Thread(target=copy_context().run, args=[work], daemon=True)
    thread.start()
    thread.join(seconds)
    if results:
        return results[0]
    if errors:
        raise errors[0]
    _interrupt(thread)
    raise TimeIsUp


def _interrupt(thread: threading.Thread) -> None:
    """Raises `TimeIsUp` in the thread when it next runs Python code, so that a loop stops using the processor."""
    import ctypes

    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread.ident or 0), ctypes.py_object(TimeIsUp))
