"""The half of a suite that only the evaluator sees."""

from msgspec import Struct

from workflow.formats.columns import CHECK_FIELDS
from workflow.formats.promptfoo import Assertion


class Expectation(Struct, frozen=True, omit_defaults=True):
    answers: dict[str, str | None] = {}
    sources: list[str] = []
    # Graded judgments, as in BEIR. Without them, each of `sources` has grade 1.
    relevance: dict[str, int] = {}
    allowed_effects: list[str] = []
    must_say: list[list[str]] = []
    must_not_say: list[list[str]] = []
    reference: list[str] = []
    unanswerable: bool = False
    equals: str = ""
    label: str = ""
    must_cite: list[list[str]] = []
    must_call: list[list[str]] = []
    json_fields: list[str] = []
    min_chars: int | None = None
    max_chars: int | None = None
    max_emoji: int | None = None
    matches: str = ""
    rubric: str = ""
    assertions: list[Assertion] = []
    own_checks: dict[str, str] = {}
    held_out: bool = False
    note: str = ""
    other: dict[str, str] = {}

    @property
    def checks_answer(self) -> bool:
        if self.answers or self.assertions or self.own_checks or self.must_say or self.reference:
            return True
        return any(
            value or (value == 0 and value is not False) for value in (getattr(self, name) for name in CHECK_FIELDS)
        )

    @property
    def judgments(self) -> dict[str, int]:
        return self.relevance or dict.fromkeys(self.sources, 1)


class Dimension(Struct, frozen=True):
    name: str
    question: str
    # Examples that anchor the two ends of the scale.
    low: str
    high: str


class Rubric(Struct, frozen=True):
    dimensions: list[Dimension]
    scale: tuple[int, int] = (1, 5)
    pass_mark: int = 4
