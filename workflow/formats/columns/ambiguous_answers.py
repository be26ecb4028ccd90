"""A column called "Answer" or "Model answer" may hold the right answer, with the assistant's in another."""

import re
from typing import Any

from workflow.formats.columns.fields import Fields, Spelling, squash
from workflow.formats.columns.headings import (
    MODEL_NAMES,
    may_be_ideal,
    may_be_prediction,
    names_the_assistant,
    sounds_predicted,
)
from workflow.formats.tables.paths import leaves
from workflow.formats.tables.table import Table
from workflow.presentation.hints import MAP_COLUMN
from workflow.presentation.phrases import quoted
from workflow.validation.errors import Diagnostics

# Training sets keep the right answer under these names, but mostly they are the assistant's.
_SELDOM_IDEAL = ("response", "output", "completion")
_FIGURE = r"[-+$€£]?\d[\d.,:]*+"
# A measurement, a flag, or the name of the model that answered.
_NO_REPLY = rf"{_FIGURE} ?(%|ms|s|secs?)?|true|false|({MODEL_NAMES})[\w.:-]*"


def settle_answer(
    table: Table,
    spellings: dict[str, Spelling | None],
    assigned: dict[str, str],
    fields: Fields,
    diagnostics: Diagnostics,
) -> None:
    """Refuses to guess which of two columns to grade. `spellings` are those of the columns that were not mapped."""
    answers = [name for name in spellings if assigned.get(name) == "answer"]
    answers = [name for name in answers if may_be_ideal(name) or squash(name) in _SELDOM_IDEAL]
    if not answers:
        return
    doubtful = min(answers, key=lambda name: (squash(name) != "answer", not may_be_ideal(name)))
    has_reference = "reference" in assigned.values()
    if has_reference and squash(doubtful) in ("answer", *_SELDOM_IDEAL):
        return
    named = [
        name
        for name, spelling in spellings.items()
        if spelling and (spelling.field == "answer" or squash(name) == "predicted")
    ]
    if "label" not in assigned.values():
        labels = [name for name in spellings if assigned.get(name) == "predicted_label"]
        named += [name for name in labels if name not in named and _share_a_value(table, doubtful, name)]
    named = [name for name in named if name != doubtful and _differ(table, doubtful, name)]
    others = named or unused_predictions(table, doubtful, assigned)
    if not may_be_ideal(doubtful):
        others = [name for name in others if sounds_predicted(name) and assigned.get(name) != "predicted_label"]
    if not others:
        return
    lacks_checks = fields.holds_checks and not any(map(fields.is_check, assigned.values()))
    if squash(doubtful) == "answer" and not named and not any(map(names_the_assistant, others)) and not lacks_checks:
        doubt = f"“{doubtful}” is graded, and “{others[0]}” is not"
        diagnostics.warnings.append(f"{table.file}: {doubt}. To grade that, use {MAP_COLUMN(others[0], 'answer')}.")
        return
    other = others[0]
    is_clear = len(named) == 1 and squash(doubtful) == "answer" and sounds_predicted(other) and not may_be_ideal(other)
    if lacks_checks and is_clear:
        assigned |= {doubtful: "reference", other: "answer"}
        diagnostics.warnings.append(
            f"{table.file}: “{doubtful}” is read as the reference, and “{other}” as the answer."
        )
        return
    as_expected = MAP_COLUMN(other, "answer")
    if fields.holds_checks and not has_reference:
        as_expected += f" {MAP_COLUMN(doubtful, 'reference')}"
    doubt = f"the columns {quoted([doubtful, *others], ' and ')} could each be the assistant's answer"
    hint = f"If “{doubtful}” holds the right answer, use {as_expected}."
    if not lacks_checks:
        hint += f" If it is the assistant's, use {MAP_COLUMN(doubtful, 'answer')}."
    diagnostics.add(table.file, None, f"{doubt}. {hint}")
    for name in others:
        assigned.pop(name, None)


def _differ(table: Table, first: str, second: str) -> bool:
    return any(first in cells and second in cells and cells[first] != cells[second] for _, cells in table.rows)


def _share_a_value(table: Table, first: str, second: str) -> bool:
    """An answer that is one of the predicted labels is no sentence beside its label, and may be the right one."""
    values = [{str(cells[name]) for _, cells in table.rows if cells.get(name)} for name in (first, second)]
    return not values[0].isdisjoint(values[1])


def unused_predictions(table: Table, answer: str, assigned: dict[str, str]) -> list[str]:
    """The unused columns, or paths into them, that may hold what the assistant said."""
    if any(field.startswith("__expected") for field in assigned.values()):
        return []  # In promptfoo's tables they are variables.
    # Where the answers are figures, another column of figures may be answers too.
    has_figures = any(re.fullmatch(_FIGURE, str(cells.get(answer, "")).strip()) for _, cells in table.rows)
    found = []
    for name in table.header:
        if name in assigned or not may_be_prediction(name) or not _differ(table, answer, name):
            continue
        filled = [cells[name] for _, cells in table.rows if cells.get(name) not in (None, "")]
        paths = (path for cell in filled for path, value in leaves(name, cell) if _is_reply(path, value, has_figures))
        # An empty column counts, or an assistant that said nothing would get the score of the right answers.
        if path := next(paths, None) if filled else name:
            found.append(path)
    return found


def _is_reply(path: str, value: Any, may_be_figure: bool) -> bool:
    if isinstance(value, list):
        value = value[0] if value else None
    if may_be_figure and re.fullmatch(_FIGURE, str(value).strip()):
        return may_be_prediction(path)
    if not isinstance(value, str) or re.fullmatch(_NO_REPLY, value.strip(), re.IGNORECASE):
        return False
    return may_be_prediction(path)
