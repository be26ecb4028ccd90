"""The public Python API. docs/commands.md describes it."""

from collections.abc import Callable, Iterable, Mapping
from decimal import Decimal
from pathlib import Path
from typing import Any

import msgspec

from workflow.analysis import budget as pricing
from workflow.analysis.compare import compare
from workflow.analysis.gate import GateResult, decide
from workflow.formats.files import read_file
from workflow.pipeline.settings import Settings
from workflow.runs.opening import open_run
from workflow.runs.run import Run
from workflow.session import Job, Session
from workflow.suite.model import Split
from workflow.validation.errors import InputError, refuse

__all__ = ["InputError", "budget", "compare", "gate", "load_run", "run"]

_DEFAULT = Settings()


def run(
    suite: str | Path,
    *,
    answers: str | Path | None = None,
    rules: str | Path | None = None,
    assistant: Callable[[Any], Any] | None = None,
    checks: Iterable[Callable[..., Any]] = (),
    documents: Iterable[str | Path] = (),
    columns: Mapping[str, str] | None = None,
    split: Split = "dev",
    trials: int = 1,
    timeout: float = 60,
    concurrency: int = 4,
    k: int = _DEFAULT.k,
    tools: bool = _DEFAULT.tools,
    support_check: bool = _DEFAULT.support_check,
    enforce: bool = _DEFAULT.enforce,
    retriever: str = _DEFAULT.retriever,
    threshold: float = _DEFAULT.threshold,
) -> Run:
    """Runs and evaluates a suite, as `stagecheck run` does. Raises `InputError` for input that cannot be used."""
    given = {
        "k": k,
        "tools": tools,
        "support_check": support_check,
        "enforce": enforce,
        "retriever": retriever,
        "threshold": threshold,
    }
    try:
        settings = msgspec.convert(given, Settings)
    except msgspec.ValidationError as error:
        raise refuse("", f"A setting is out of range: {error}.") from None
    if split not in ("dev", "test", "all") or min(trials, concurrency) < 1 or not timeout > 0:
        raise refuse(
            "", "Use dev, test or all for `split`, and values above zero for `trials`, `timeout` and `concurrency`."
        )
    job = Job(
        suite=suite,
        settings=settings,
        answers=answers,
        rules=rules,
        assistant=assistant,
        checks=checks,
        documents=[documents] if isinstance(documents, str | Path) else documents,
        columns=columns or {},
        split=split,
        trials=trials,
        timeout=timeout,
        concurrency=concurrency,
    )
    return Session(job).run()


def load_run(path: str | Path) -> Run:
    """A stored run. For an export that holds several, add `#2` to the path to take the second."""
    return open_run(path)


def gate(run: Run, *, baseline: Run | None = None, min_pass_rate: float | None = None) -> GateResult:
    """Applies the gate that is frozen into the run."""
    rules = run.suite.policy.gate
    if min_pass_rate is not None:
        if not 0 <= min_pass_rate <= 1:
            raise refuse("", "`min_pass_rate` must be from 0 to 1. Write 0.9 for 90%.")
        rules = msgspec.structs.replace(rules, min_pass_rate=min_pass_rate)
    return decide(run, baseline, rules)


def budget(run: Run, *, prices: str | Path, per_day: float, days: float = 30, batch: bool = False) -> pricing.Budget:
    """Prices the run's mean tokens on each model in a file of prices."""
    if not (0 <= per_day <= 1e9 and 0 <= days <= 1e4):
        raise refuse("", "`per_day` and `days` must be finite, and zero or more.")
    table = pricing.read_prices(str(prices), read_file(Path(prices)))
    return pricing.budget(run, table, Decimal(str(per_day)), Decimal(str(days)), batch)
