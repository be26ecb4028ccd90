"""Variable cost, in decimal arithmetic. One unknown makes the total unknown."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from workflow.suite.policy import CostModel
from workflow.text.folding import tidy_decimal
from workflow.trace.trace import Trace, Usage

NOT_INCLUDED = "Set-up, upkeep and hosting are not included."


class Cost(Struct, frozen=True, omit_defaults=True):
    """What a run's answers cost, in machines and in people's time."""

    human_s: Decimal | None
    variable_cents: Decimal | None
    machine_cents: Decimal | None
    effort: Literal["recorded", "assumed", "unknown"]
    tokens_in: int | None
    tokens_out: int | None
    # Answers that crashed with no count of tokens. The sums are over the others.
    tokens_left_out: int = 0


def total_cost(usages: Sequence[Usage | None], failures: int, model: CostModel) -> Cost:
    """The cost of all the answers, of which `failures` need repairing."""
    known = [usage or Usage() for usage in usages]
    machine = _sum([usage.cost_cents for usage in known])
    seconds = [usage.human_s for usage in known]
    human = _sum(seconds)
    effort: Literal["recorded", "assumed", "unknown"] = "unknown" if human is None else "recorded"
    # Assumptions stand in only where no effort at all was recorded: filling gaps would hide them.
    is_unrecorded = seconds.count(None) == len(seconds)
    if is_unrecorded and model.assumed_inspect_s is not None and (model.assumed_repair_s is not None or not failures):
        human = tidy_decimal(model.assumed_inspect_s * len(known) + (model.assumed_repair_s or 0) * failures)
        effort = "assumed"
    labour = _labour_cents(human, model.labour_cents_per_second)
    tokens_in, tokens_out = _sum([usage.tokens_in for usage in known]), _sum([usage.tokens_out for usage in known])
    return Cost(
        human,
        _sum([machine, labour]),
        machine,
        effort,
        None if tokens_in is None else int(tokens_in),
        None if tokens_out is None else int(tokens_out),
    )


def with_tokens_of_the_rest(cost: Cost, traces: Sequence[Trace]) -> Cost:
    """Where only crashes hide the tokens, the sums over the other answers. The price stays unknown."""
    if cost.tokens_in is not None:
        return cost
    tokens_in = tokens_out = left_out = 0
    for trace in traces:
        usage = trace.usage
        if usage and usage.tokens_in is not None and usage.tokens_out is not None:
            tokens_in, tokens_out = tokens_in + usage.tokens_in, tokens_out + usage.tokens_out
        elif trace.answer.is_broken:
            left_out += 1
        else:
            return cost
    if left_out == len(traces):
        return cost
    return replace(cost, tokens_in=tokens_in, tokens_out=tokens_out, tokens_left_out=left_out)


def _labour_cents(seconds: Decimal | None, rate: Decimal | None) -> Decimal | None:
    if seconds == 0 or rate == 0:
        return Decimal(0)
    if seconds is None or rate is None:
        return None
    return seconds * rate


def _sum(values: Sequence[Decimal | int | None]) -> Decimal | None:
    present = [value for value in values if value is not None]
    return tidy_decimal(Decimal(sum(present))) if len(present) == len(values) else None
