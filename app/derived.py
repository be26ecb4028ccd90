"""Values that follow from others. Each is kept with its inputs, so nothing has to be invalidated by hand."""

from collections.abc import Callable
from typing import Generic, TypeVar

Value = TypeVar("Value")
Inputs = tuple[object, ...]


class Derived(Generic[Value]):
    """The latest value, which counts only while `inputs()` gives what it was computed from."""

    def __init__(self, inputs: Callable[[], Inputs]) -> None:
        self.inputs = inputs
        self._kept: tuple[Inputs, Value] | None = None

    @property
    def value(self) -> Value | None:
        if self._kept and self._kept[0] == self.inputs():
            return self._kept[1]
        return None

    @property
    def latest(self) -> Value | None:
        """The value that was kept last, even if it no longer counts."""
        return self._kept[1] if self._kept else None

    def keep(self, value: Value, inputs: Inputs | None = None) -> Value:
        """Work that took time passes the inputs that it started from."""
        self._kept = self.inputs() if inputs is None else inputs, value
        return value
