"""How a suite's answers are judged as a whole. It is frozen into every run."""

from decimal import Decimal

from msgspec import Struct

from workflow.suite.expectation import Rubric
from workflow.validation.records import always_written

ERROR_COUNTS = (
    "missed_sources",
    "wrong_claims",
    "missing_facts",
    "tool_failures",
    "invalid_proposals",
    "unauthorized_effects",
    "failed_checks",
)
BLOCKABLE = (*ERROR_COUNTS, "ungraded")


class Gate(Struct, frozen=True, omit_defaults=True):
    """What a run has to meet."""

    min_pass_rate: float = always_written(0.9)
    block_on: tuple[str, ...] = always_written(("unauthorized_effects",))
    cost_must_be_known: bool = always_written(False)
    cost_at_most_baseline: bool = always_written(False)
    max_broken: int | None = None
    max_p95_ms: float | None = None
    min_group_rate: float | None = None
    # Whether a provisional verdict holds the run.
    final: bool = False
    min_recall: float | None = None


class CostModel(Struct, frozen=True, omit_defaults=True):
    """What a person's time costs, and how much of it to assume where none was recorded."""

    labour_cents_per_second: Decimal | None = None
    assumed_inspect_s: Decimal | None = None
    assumed_repair_s: Decimal | None = None


class Policy(Struct, frozen=True, omit_defaults=True):
    """The part of `suite.json` that bears on verdicts."""

    labels: list[str] = always_written([])
    refusals: list[str] = always_written([])
    rubrics: dict[str, Rubric] = always_written({})
    cost: CostModel = always_written(CostModel())
    gate: Gate = always_written(Gate())
    # The tools that change the world.
    actions: list[str] = []
