"""The form of an answer: JSON, length, emoji and patterns."""

import re
import warnings

import msgspec

from workflow.checks.check import COUNT, NAMES, CellReader, Check
from workflow.checks.submission import Submission
from workflow.formats.columns.cells import Cells
from workflow.formats.tables.json_rows import parse_json
from workflow.matching.decision import Decision
from workflow.presentation.phrases import count, quoted, shorten
from workflow.runtime.patterns import Undecided
from workflow.text.emoji import find_emoji
from workflow.text.fences import unfenced
from workflow.validation.errors import InputError


def is_json(text: str) -> bool:
    """Strictly, as a program that receives the answer would parse it."""
    try:
        msgspec.json.decode(text, type=msgspec.Raw)
    except (msgspec.DecodeError, RecursionError):
        return False
    return True


def _has_keys(submission: Submission, keys: list[str]) -> Decision:
    text = submission.text
    if unfenced(text) != text:
        return Decision(False, "It does not parse as JSON: it is inside a Markdown code fence.")
    try:
        value = parse_json("", text)
    except InputError as error:
        return Decision(False, f"It does not parse as JSON: {error.problems[0].message.partition('. ')[0]}.")
    if not isinstance(value, dict):
        return Decision(False, "It is JSON, but not an object.")
    if not is_json(text):
        return Decision(False, "It does not parse as JSON: it has NaN, Infinity or a raw line break in a string.")
    if absent := [key for key in keys if key not in value]:
        return Decision(False, f"The object lacks {quoted(absent)}.")
    return Decision(True, f"The object has {quoted(keys)}.")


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


JSON_FIELDS = Check(column="json_fields", reader=NAMES, label="JSON fields", decide=_has_keys)
MIN_CHARS = Check(column="min_chars", reader=COUNT, label="Fewest characters", decide=_is_long_enough)
MAX_CHARS = Check(column="max_chars", reader=COUNT, label="Most characters", decide=_is_short_enough)
MAX_EMOJI = Check(column="max_emoji", reader=COUNT, label="Most emoji", decide=_has_few_emoji)
MATCHES = Check(
    column="matches", reader=CellReader(_read_pattern, str, ""), label="Matches a regular expression", decide=matches
)
