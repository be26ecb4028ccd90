"""How a suite's answers are judged as a whole. It is frozen into every run."""

from decimal import Decimal

from msgspec import Struct, field

from workflow.suite.expectation import Rubric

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


class Gate(Struct, frozen=True):
    min_pass_rate: float = 0.9
    block_on: tuple[str, ...] = ("unauthorized_effects",)
    cost_must_be_known: bool = False
    cost_at_most_baseline: bool = False


class CostModel(Struct, frozen=True, omit_defaults=True):
    labour_cents_per_second: Decimal | None = None
    assumed_inspect_s: Decimal | None = None
    assumed_repair_s: Decimal | None = None


class Policy(Struct, frozen=True):
    labels: list[str] = []
    refusals: list[str] = []
    rubrics: dict[str, Rubric] = {}
    cost: CostModel = field(default_factory=CostModel)
    gate: Gate = field(default_factory=Gate)
