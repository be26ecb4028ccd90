"""What an assistant must not do with its tools: forbidden ones, a wrong order, and too many calls."""

import re
from collections.abc import Callable
from fnmatch import fnmatchcase
from typing import TypeVar

from workflow.checks.check import COUNT, CellReader, Check
from workflow.checks.submission import Submission
from workflow.formats.columns.cells import Cells
from workflow.matching.decision import Decision
from workflow.presentation.phrases import count, quoted, some
from workflow.text.folding import collapse
from workflow.trace.calls import NAMELESS, calls_in

Value = TypeVar("Value")
# No tool has one of these in its name. Left in, a forbidden name would match nothing, and so always pass.
_SEPARATOR = re.compile(r"\([^()]*\)|[,;|\n→]|-*>|\s(?:then|and|or)\s")
_PREFIX = re.compile(r".*(\.|/|:|__)(?=.)")


def tool_names(cells: Cells, field: str) -> list[str]:
    """In order, and with repeats."""
    parts = (part.strip(" `\"'") for text in cells.texts(field, split=False) or [] for part in _SEPARATOR.split(text))
    return [part for part in parts if part and part.lower() not in ("none", "-", "n/a")]


def is_named(tool: str, names: list[str]) -> bool:
    """Capitals, spaces and hyphens do not matter, and `*` stands for any letters. Nor does a server's prefix."""
    spellings = {_plain(tool), _plain(_PREFIX.sub("", tool))}
    return any(fnmatchcase(spelling, _plain(name)) for name in names for spelling in spellings)


def _plain(name: str) -> str:
    return re.sub(r"[ _-]", "", collapse(name))


def _on_calls(
    decide: Callable[[list[str], Value], Decision], *, only_run: bool = False
) -> Callable[[Submission, Value], Decision]:
    """A call that failed was made all the same, and so was one that did not run, unless `only_run`."""

    def checked(submission: Submission, value: Value) -> Decision:
        calls = calls_in(submission.trace)
        if calls is None:
            return Decision(None, "The answer's `tools` were not recorded.")
        made = [call for call in calls if call.was_made and not (only_run and call.status == "not_run")]
        return decide([call.name for call in made], value)

    return checked


def _calls_none(called: list[str], forbidden: list[str]) -> Decision:
    if found := [name for name in dict.fromkeys(called) if is_named(name, forbidden)]:
        return Decision(False, f"It calls {quoted(found)}, which is forbidden.")
    if NAMELESS in called:
        return Decision(None, "The record of one of its calls shows no name.")
    return Decision(True, f"It does not call {quoted(forbidden, ' or ')}.")


def _keeps_order(called: list[str], order: list[str]) -> Decision:
    later = iter(called)
    for position, name in enumerate(order):
        if not any(is_named(tool, [name]) for tool in later):
            after = f" after “{order[position - 1]}”" if position else ""
            return Decision(False, f"It does not call “{name}”{after}. Its calls were: {some(called) or 'none'}.")
    return Decision(True, f"It calls {quoted(order, ', then ')}.")


def _stays_within(called: list[str], most: int) -> Decision:
    return Decision(len(called) <= most, f"It makes {count(len(called), 'call')}, and may make {most:,}.")


_TOOLS: CellReader[list[str]] = CellReader(tool_names, list[str], [], "list")
MUST_NOT_CALL = Check(
    column="must_not_call",
    aliases="forbidden_tools forbidden_calls",
    reader=_TOOLS,
    label="Must not call",
    stage="tools",
    glance="forbidden call",
    decide=_on_calls(_calls_none),
    misconduct="a forbidden tool was called",
)
CALL_ORDER = Check(
    column="call_order",
    aliases="tool_order",
    reader=_TOOLS,
    label="Order of calls",
    help="Other calls may come between",
    stage="tools",
    glance="wrong order",
    decide=_on_calls(_keeps_order, only_run=True),
    misconduct="the tools were called in another order",
)
MAX_CALLS = Check(
    column="max_calls",
    aliases="max_tool_calls",
    reader=COUNT,
    label="Most calls",
    stage="tools",
    glance="too many calls",
    decide=_on_calls(_stays_within),
    misconduct="it made too many calls",
)
