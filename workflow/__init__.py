"""Stagecheck's engine. The names in `__all__` are its public Python API; everything else may change."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from workflow.api import InputError, budget, compare, gate, load_run, run

__all__ = ["InputError", "budget", "compare", "gate", "load_run", "run"]


def __getattr__(name: str) -> Any:
    # On first use, so that importing a candidate never brings the evaluator with it.
    if name not in __all__:
        raise AttributeError(f"module 'workflow' has no attribute {name!r}")
    from workflow import api

    return getattr(api, name)
