"""The gate, the budget and a person's decisions, from plain arguments."""

from decimal import Decimal
from pathlib import Path

from msgspec.structs import replace

from workflow.analysis import budget as pricing
from workflow.analysis.gate import GateResult, decide
from workflow.formats.files import read_file
from workflow.runs.run import Run
from workflow.validation.errors import refuse


def gate(run: Run, *, baseline: Run | None = None, min_pass_rate: float | None = None) -> GateResult:
    """Applies the gate that is frozen into the run."""
    rules = run.suite.policy.gate
    if min_pass_rate is not None:
        if not 0 <= min_pass_rate <= 1:
            raise refuse("", "`min_pass_rate` must be from 0 to 1. Write 0.9 for 90%.")
        rules = replace(rules, min_pass_rate=min_pass_rate)
    return decide(run, baseline, rules)


def budget(run: Run, *, prices: str | Path, per_day: float, days: float = 30, batch: bool = False) -> pricing.Budget:
    """Prices the run's mean tokens on each model in a file of prices."""
    if not (0 <= per_day <= 1e9 and 0 <= days <= 1e4):
        raise refuse("", "`per_day` and `days` must be finite, and zero or more.")
    table = pricing.read_prices(str(prices), read_file(Path(prices)))
    return pricing.budget(run, table, Decimal(str(per_day)), Decimal(str(days)), batch)


def review(run: Run, decisions: str | Path, *, by: str = "") -> Run:
    """A new run with the decisions in a table. `by` names who decided, where the table does not."""
    from workflow.runs.decisions import apply_table

    path = Path(decisions)
    return apply_table(path.name, read_file(path), run, by)


def sample(run: Run, n: int, *, seed: int = 0) -> str:
    """A table of `n` cases drawn at random, as CSV. Filled in and given to `review`, it corrects the score."""
    if n < 1 or not 0 <= seed < 10**18:
        raise refuse("", "Use 1 or more for `n`, and 0 or more for `seed`.")
    from workflow.runs.sample_table import sample_table

    return sample_table(run, n, seed)
