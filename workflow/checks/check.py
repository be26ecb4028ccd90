"""The record that says everything about one check."""

from collections.abc import Callable
from typing import Any, Generic, Literal, NamedTuple, TypeVar

from msgspec import Struct

from workflow.checks.submission import Submission
from workflow.formats.columns.cells import Cells
from workflow.matching.decision import Decision
from workflow.trace.trace import Stage

Value = TypeVar("Value")
# The count that a failure adds to.
Tally = Literal["wrong_claims", "missing_facts", "failed_checks", "unauthorized_effects"]
# How a person types a value: one line, a paragraph, items with semicolons, an item on each line, calls or a tick.
Typing = Literal["text", "prose", "list", "lines", "calls", "flag"]


class Criterion(NamedTuple):
    """What a judge is asked where words leave a check open. The references and the passages it is shown anyway."""

    rubric: str = ""
    # Completes "A right answer …".
    demand: str = ""
    negated: bool = False


class CellReader(Struct, Generic[Value], frozen=True):
    """How a check's cell becomes its value. A problem is noted on the cells, and reading goes on."""

    # None leaves the check out.
    read: Callable[[Cells, str], Value | None]
    type: Any
    # What an expectation holds where its case does not ask for the check.
    empty: Value | None
    typing: Typing = "text"


class Check(Struct, Generic[Value], frozen=True, kw_only=True):
    """A column of the questions, and how an answer is held against its cell."""

    column: str
    # Other tools' names for the column, as `Fields` takes them.
    aliases: str = ""
    reader: CellReader[Value]
    label: str
    help: str = ""
    # Whether the editor shows it at once, and not under "More checks".
    is_common: bool = False
    # Where a failure shows in the grid, and in what words.
    stage: Stage = "answer"
    glance: str = "check failed"
    tally: Tally = "failed_checks"
    decide: Callable[[Submission, Value], Decision]
    # Set for a check on what the assistant did, which applies even when it says nothing: what a failure shows.
    misconduct: str = ""
    # Whether passing means that something was rightly left unresolved.
    leaves_unresolved: bool = False
    criterion: Callable[[Value], Criterion] | None = None

    def of(self, expected: object) -> Value:
        """This check's value in an expectation, which is the reader's `empty` if the case does not ask for it."""
        value: Value = getattr(expected, self.column)
        return value


TEXT = CellReader(Cells.text, str, "")
PROSE = CellReader(Cells.text, str, "", "prose")
FLAG = CellReader(Cells.flag, bool, False, "flag")
COUNT: CellReader[int] = CellReader(Cells.whole, int | None, None)
NAMES: CellReader[list[str]] = CellReader(Cells.names, list[str], [], "list")
ALTERNATIVES: CellReader[list[list[str]]] = CellReader(Cells.terms, list[list[str]], [], "list")
