"""The flags that messages suggest. Each names a column that is there, and works when it is typed as shown."""

import re
from collections.abc import Collection, Iterable
from typing import Any

from workflow.formats.fields import IGNORE
from workflow.formats.headings import meaning_of, sounds_expected, sounds_predicted, sounds_wrong, words_of
from workflow.formats.paths import leaves
from workflow.formats.table import Table

ROWS_LOOKED_AT = 20
# Passages, ids, grades and remarks are never a question, an answer or a reference.
_SOMETHING_ELSE = frozenset(
    "context contexts passage passages document documents chunk chunks source sources id ids identifier score scores "
    "grade verdict rating note notes comment comments latency time date role type name url tokens cost start".split()
)
_TELLING = {
    "question": frozenset("question query prompt input ask asked message q user text".split()),
    "answer": frozenset("answer answers response reply output said result completion text content turn".split()),
    "reference": frozenset("answer answers response reply output outputs result key a turn".split()),
}
_MAPPING = re.compile(r"--map '((?:'\\''|[^'])*)=(\w+)'")
_MAPPINGS = re.compile(rf"([Uu]se |or |with |in )?((?: ?{_MAPPING.pattern})+)")
_OPENINGS = {
    "Use ": "Set the column ",
    "use ": "set the column ",
    "or ": "or ",
    "with ": "by setting ",
    "in ": "by setting ",
}
_IN_THE_PAGE = {
    r"Choose with --sheet NAME, as in --sheet '.*'\.": "Choose one.",
    r" \(--(?:checks FILE|split|baseline RUN)\)": "",
    r" Or check the answers against their passages: --grounded --meaning local\.": "",
    r"Use --meaning model\.": "Grade them with a model of your own, under Model.",
}


def flag(name: str, value: str) -> str:
    """A flag with its value, quoted for a shell."""
    escaped = value.replace("'", "'\\''")
    return f"{name} '{escaped}'"


def mapping(column: str, field: str) -> str:
    """The flag that reads a column as a field."""
    return flag("--map", f"{column}={field}")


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
    own = words_of(path)
    if not _SOMETHING_ELSE.isdisjoint(own) or path.startswith("__") or isinstance(sample, bool):
        return 0
    if sounds_wrong(path):
        return 0
    if field != "question" and "question" in own and _TELLING[field].isdisjoint(own):
        return 0
    if field == "reference" and sounds_predicted(path):
        return 0
    if field != "reference" and (sounds_expected(path) or own == ["label"]):
        return 0
    score = 1 if isinstance(sample, str) else 0
    score += 2 * len(_TELLING[field].intersection(own))
    if (meaning_of(path.rpartition(".")[2]) or "").removesuffix("?") == field:
        score += 4
    if field == "question":
        return score + 4 * str(sample).rstrip().endswith(("?", "？"))
    return score + 4 * (sounds_expected(path) or sounds_predicted(path))


def without_flags(message: str) -> str:
    """The same advice for someone in the page, who has lists and buttons where the command has flags."""
    if "--" not in message:
        return message
    message = re.sub(
        r"If the answer is at (“.*”), use --map .*'", r"Send one question, and pick \1 as the answer", message
    )
    message = _MAPPINGS.sub(_as_choices, message)
    for pattern, words in _IN_THE_PAGE.items():
        message = re.sub(pattern, words, message)
    return message


def _as_choices(flagged: re.Match[str]) -> str:
    choices = []
    for column, field in _MAPPING.findall(flagged[2]):
        name = re.sub(r"^.+\.\w{2,6}:", "", column.replace("'\\''", "'"))
        choices.append(f"“{name}” to " + {IGNORE: "“not used”"}.get(field, f"`{field}`"))
    opening = _OPENINGS.get(flagged[1], " set " * flagged[2].startswith(" ") or "set ")
    return opening + " and ".join(choices)
