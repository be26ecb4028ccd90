"""Hands a Python function the passages that came in its task's row."""

from collections.abc import Callable
from typing import Any


def with_own_documents(function: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """The function, to which `task["documents"]` is the row's own passages where it has any."""

    def call(task: Any) -> Any:
        if passages := task.pop("own_documents", None):
            task["documents"] = [type(task)(passage) for passage in passages]
        task.pop("skipped_documents", None)
        return function(task)

    call.__name__ = getattr(function, "__name__", type(function).__name__)
    call.__wrapped__ = function  # type: ignore[attr-defined]  # So that an error names the user's file.
    return call
