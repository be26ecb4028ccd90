"""The gate, the budget and a person's decisions, from plain arguments."""

from decimal import Decimal

from msgspec.structs import replace

from workflow.analysis import budget as pricing
from workflow.analysis.gate import GateResult, decide
from workflow.api.rows import TableInput, file_of
from workflow.runs.run import Run
from workflow.validation.errors import refuse


def gate(
    run: Run,
    *,
    baseline: Run | None = None,
    min_pass_rate: float | None = None,
    max_broken: int | None = None,
    max_p95_ms: float | None = None,
    min_group_rate: float | None = None,
    min_recall: float | None = None,
    final: bool | None = None,
) -> GateResult:
    """Applies the gate that is frozen into the run, with any of its limits replaced."""
    rates = {"min_pass_rate": min_pass_rate, "min_group_rate": min_group_rate, "min_recall": min_recall}
    limits = {"max_broken": max_broken, "max_p95_ms": max_p95_ms}
    for name, rate in rates.items():
        if rate is not None and not 0 <= rate <= 1:
            raise refuse("", f"`{name}` must be from 0 to 1. Write 0.9 for 90%.")
    for name, limit in limits.items():
        if limit is not None and not limit >= 0:
            raise refuse("", f"`{name}` must be zero or more.")
    given = {name: value for name, value in {**rates, **limits, "final": final}.items() if value is not None}
    return decide(run, baseline, replace(run.suite.policy.gate, **given))


def budget(run: Run, *, prices: TableInput, per_day: float, days: float = 30, batch: bool = False) -> pricing.Budget:
    """Prices the run's mean tokens on each model in a file of prices."""
    if not (0 <= per_day <= 1e9 and 0 <= days <= 1e4):
        raise refuse("", "`per_day` and `days` must be finite, and zero or more.")
    table = pricing.read_prices(*file_of(prices, "prices"))
    return pricing.budget(run, table, Decimal(str(per_day)), Decimal(str(days)), batch)


def priced_month(
    run: Run, prices: TableInput | None, per_day: float | None, days: float, batch: bool
) -> pricing.Budget | None:
    """For the brief. None where no prices are given."""
    if prices is None and per_day is None:
        return None
    if prices is None or per_day is None:
        raise refuse("", "A priced month needs both --prices FILE and --per-day N.")
    return budget(run, prices=prices, per_day=per_day, days=days, batch=batch)


def review(run: Run, decisions: TableInput, *, by: str = "", skip_changed: bool = False) -> Run:
    """A new run with the decisions in a table. `by` names who decided, where the table does not."""
    from workflow.runs.decisions import apply_table

    return apply_table(*file_of(decisions, "decisions"), run, by, skips_changed=skip_changed)


def sample(run: Run, n: int, *, seed: int = 0) -> str:
    """A table of `n` cases drawn at random, as CSV. Filled in and given to `review`, it corrects the score."""
    if n < 1 or not 0 <= seed < 10**18:
        raise refuse("", "Use 1 or more for `n`, and 0 or more for `seed`.")
    from workflow.runs.sampling import sample_table

    return sample_table(run, n, seed)
