"""The form of an answer: length, emoji and patterns."""

import re
import warnings

from workflow.checks.check import COUNT, CellReader, Check
from workflow.checks.submission import Submission
from workflow.formats.columns.cells import Cells
from workflow.matching.decision import Decision
from workflow.presentation.phrases import count, shorten
from workflow.runtime.patterns import Undecided
from workflow.text.emoji import find_emoji


def _is_long_enough(submission: Submission, least: int) -> Decision:
    length = len(submission.text)
    return Decision(length >= least, f"It has {count(length, 'character')}; the least is {least:,}.")


def _is_short_enough(submission: Submission, most: int) -> Decision:
    length = len(submission.text)
    return Decision(length <= most, f"It has {count(length, 'character')}; the most is {most:,}.")


def _has_few_emoji(submission: Submission, most: int) -> Decision:
    found = find_emoji(submission.text)
    reason = f"It has {len(found):,} emoji; the most is {most:,}."
    return Decision(len(found) <= most, reason, list(dict.fromkeys(found)))


def _read_pattern(cells: Cells, field: str) -> str:
    pattern = cells.text(field)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            re.compile(pattern)
    except (re.error, RecursionError, OverflowError) as error:
        hint = "Put \\ before a symbol meant literally."
        cells.problem(field, f"`{field}` is not a regular expression ({error}). {hint}")
    return pattern


def matches(submission: Submission, pattern: str) -> Decision:
    """Whether the regular expression is found in the answer. One that runs away decides nothing."""
    try:
        found = submission.patterns.search(pattern, submission.text)
    except Undecided as reason:
        return Decision(None, str(reason))
    if found is None:
        return Decision(False, f"Nothing in it matches /{shorten(pattern)}/.")
    return Decision(True, f"It matches /{shorten(pattern)}/.", [found[:200]] if found else None)


MIN_CHARS = Check(column="min_chars", reader=COUNT, label="Fewest characters", decide=_is_long_enough)
MAX_CHARS = Check(column="max_chars", reader=COUNT, label="Most characters", decide=_is_short_enough)
MAX_EMOJI = Check(column="max_emoji", reader=COUNT, label="Most emoji", decide=_has_few_emoji)
MATCHES = Check(
    column="matches", reader=CellReader(_read_pattern, str, ""), label="Matches a regular expression", decide=matches
)
