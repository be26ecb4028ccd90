"""Stagecheck shows whether a whole assistant works and, when it does not, which stage failed."""

import os
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from workflow import (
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
    from workflow import __version__ as __version__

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


def _engine() -> Any:
    """The package `workflow`, unless a module of the user's has taken its name."""
    import sys
    from importlib.util import find_spec

    # Found and not imported, since importing theirs would run it.
    spec = None if "workflow" in sys.modules else find_spec("workflow")
    file = spec.origin if spec else getattr(sys.modules.get("workflow"), "__file__", None)
    ours = os.path.join(os.path.dirname(os.path.dirname(__file__)), "workflow")
    if os.path.realpath(os.path.dirname(file or "")) != os.path.realpath(ours):
        raise ImportError(
            f"Your own {file or 'workflow folder'} hides Stagecheck's engine, which is also named `workflow`. "
            "Rename yours, or use the `stagecheck` command, which works beside it."
        )
    import workflow

    return workflow


def __getattr__(name: str) -> Any:
    # On first use, since pytest imports this package for its plugin in every project that has it installed.
    if name not in __all__ and name != "__version__":
        raise AttributeError(f"module 'stagecheck' has no attribute {name!r}")
    return getattr(_engine(), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
