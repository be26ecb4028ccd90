"""Stagecheck's engine. The names in `__all__` are public, here and as `stagecheck`; everything else may change."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from workflow.api.public import (
        InputError,
        Run,
        audit,
        budget,
        check,
        compare,
        explain,
        gate,
        generate,
        history,
        judge,
        load_run,
        pairwise,
        report,
        review,
        run,
        sample,
        sweep,
    )

__version__ = "1.1.0"
__all__ = [
    "InputError",
    "Run",
    "audit",
    "budget",
    "check",
    "compare",
    "explain",
    "gate",
    "generate",
    "history",
    "judge",
    "load_run",
    "pairwise",
    "report",
    "review",
    "run",
    "sample",
    "sweep",
]


def __getattr__(name: str) -> Any:
    # On first use, so that importing a candidate never brings the evaluator with it.
    if name not in __all__:
        raise AttributeError(f"module 'workflow' has no attribute {name!r}")
    from workflow.api import public

    return getattr(public, name)
