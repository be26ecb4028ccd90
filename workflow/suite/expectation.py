"""The half of a suite that only the evaluator sees."""

from itertools import compress
from operator import attrgetter, ne
from typing import TYPE_CHECKING, Any

from msgspec import Struct, defstruct

from workflow.checks import CHECKS
from workflow.checks.check import Check
from workflow.formats.importers.promptfoo.assertions import Assertion
from workflow.validation.records import always_written

# Every case is asked for its checks, so their values are fetched in one call.
_values_of = attrgetter(*(check.column for check in CHECKS))
_EMPTY_VALUES = tuple(check.reader.empty for check in CHECKS)


class _BesideChecks(Struct, frozen=True, omit_defaults=True):
    answers: dict[str, str | None] = {}
    sources: list[str] = []
    # Graded judgments, as in BEIR. Without them, each of `sources` has grade 1.
    relevance: dict[str, int] = {}
    allowed_effects: list[str] = []
    assertions: list[Assertion] = []
    own_checks: dict[str, str] = {}
    held_out: bool = False
    note: str = ""
    other: dict[str, str] = {}
    # What is wrong with the case's row. Such a case is ungraded.
    flaw: str = ""
    # The suite's tools that change the world.
    actions: list[str] = []
    # Words of the documents that have to be read, however they are cut into passages.
    source_quotes: list[str] = []

    @property
    def checks(self) -> list[Check[Any]]:
        """The checks that this case asks for."""
        return list(compress(CHECKS, map(ne, _values_of(self), _EMPTY_VALUES)))

    @property
    def checks_answer(self) -> bool:
        """Whether anything is expected of the answer, and not only of what was read."""
        return _values_of(self) != _EMPTY_VALUES or bool(self.answers or self.assertions or self.own_checks)

    @property
    def evidence(self) -> list[str]:
        """What has to be read: its quotes and its sources."""
        return [*self.source_quotes, *self.sources]

    @property
    def judgments(self) -> dict[str, int]:
        """The grade of each source that was judged."""
        return self.relevance or dict.fromkeys(self.sources or self.source_quotes, 1)


if TYPE_CHECKING:

    class Expectation(_BesideChecks, frozen=True):
        """It also has a field for each check, which `check.of(expected)` reads."""

else:
    _CHECK_FIELDS = [(check.column, check.reader.type, check.reader.empty) for check in CHECKS]
    Expectation = defstruct("Expectation", _CHECK_FIELDS, bases=(_BesideChecks,), module=__name__)


class Dimension(Struct, frozen=True, omit_defaults=True):
    """One question of a rubric."""

    name: str
    question: str
    # Examples that anchor the two ends of the scale.
    low: str
    high: str


class Rubric(Struct, frozen=True, omit_defaults=True):
    """What a judge scores. Every dimension has to reach the pass mark."""

    dimensions: list[Dimension]
    scale: tuple[int, int] = always_written((1, 5))
    pass_mark: int = always_written(4)
