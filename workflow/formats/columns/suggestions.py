"""The unused column that a message suggests for the question, the answer or the reference."""

import re
from collections.abc import Collection, Iterable
from typing import Any

from workflow.formats.columns.headings import (
    meaning_of,
    sounds_expected,
    sounds_predicted,
    sounds_prescribed,
    sounds_wrong,
    words_of,
)
from workflow.formats.tables.paths import leaves
from workflow.formats.tables.table import Table

ROWS_LOOKED_AT = 20
# A number, a time or a code such as T-101 is offered only under a heading that says so.
_FIGURE_OR_CODE = re.compile(r"[\w#-]{0,12}\d[\w.,:/+%-]*(?: [\d:.+Z]+)?(?: ?[AaPp][Mm])?")
# Passages, ids, grades and remarks are never a question, an answer or a reference.
_SOMETHING_ELSE = frozenset(
    "context contexts passage passages document documents chunk chunks source sources id ids identifier score scores "
    "grade verdict rating note notes comment comments latency time date role type name url tokens cost start "
    "length len count chars words turns number index position timestamp created updated duration".split()
)
_TYPICAL_WORDS = {
    "question": frozenset("question query prompt input ask asked message q user text".split()),
    "answer": frozenset(
        "answer answers answered response responded reply replied output said result completion text "
        "content turn".split()
    ),
    "reference": frozenset("answer answers response reply output outputs result key a turn".split()),
}


def likely_column(
    table: Table, unused: Iterable[str], field: str, taken: Collection[str], least: int = 1
) -> str | None:
    """The unused column, or path into one, that most probably holds the question, the answer or the reference.

    Any column of text scores 1, and one with a telling name more.
    """
    samples: dict[str, Any] = {}
    for name in unused:
        for _, cells in table.rows[:ROWS_LOOKED_AT]:
            for path, value in leaves(name, cells.get(name)):
                if value not in (None, "", []) and path not in taken:
                    samples.setdefault(path, value)
    scores = {path: _likelihood(path, sample, field) for path, sample in samples.items()}
    return max((path for path in scores if scores[path] >= least), key=scores.__getitem__, default=None)


def _likelihood(path: str, sample: Any, field: str) -> int:
    heading = words_of(path)
    if not _SOMETHING_ELSE.isdisjoint(heading) or path.startswith("__") or isinstance(sample, bool):
        return 0
    if sounds_wrong(path):
        return 0
    if field != "question" and "question" in heading and _TYPICAL_WORDS[field].isdisjoint(heading):
        return 0
    is_expected = sounds_expected(path) or sounds_prescribed(path)
    if field == "reference" and sounds_predicted(path) and not is_expected:
        return 0
    if field != "reference" and (is_expected or heading == ["label"]):
        return 0
    is_named = is_expected or (not _TYPICAL_WORDS[field].isdisjoint(heading[-1:]) and heading[-1] != "turn")
    is_a_number_for_it = len(heading) > 1 and heading[-1] in ("ref", "reference")  # As in "Ticket ref".
    if (is_a_number_for_it or not is_named) and _FIGURE_OR_CODE.fullmatch(str(sample).strip()):
        return 0
    score = 1 if isinstance(sample, str) else 0
    score += 2 * len(_TYPICAL_WORDS[field].intersection(heading))
    if (meaning_of(path.rpartition(".")[2]) or "").removesuffix("?") == field:
        score += 4
    if field == "question":
        return score + 4 * str(sample).rstrip().endswith(("?", "？"))
    return score + 4 * (is_expected or sounds_predicted(path))
