"""Accepted answers, of which the assistant has to state one."""

import re
from datetime import date, timedelta

from workflow.checks.check import CellReader, Check, Criterion
from workflow.checks.submission import Submission
from workflow.formats.columns.cell_syntax import printed_list
from workflow.formats.columns.cells import Cells, json_or_text
from workflow.matching.decision import Decision
from workflow.matching.references.length import is_long
from workflow.matching.refusals.stance import sounds_like_refusal
from workflow.presentation.hints import MAP_COLUMN
from workflow.presentation.phrases import quoted

# The field for a column whose cells are never split.
WHOLE_REFERENCE = "whole_reference"
_LIST_ITEM = re.compile(r"\s*(?:\d+[.)]|[-*•])\s")
# The years 1982 to 2064, as a spreadsheet shows a date that has lost its format.
_SERIAL, _WHEN = re.compile(r"[345]\d{4}"), re.compile(r"(?i)\b(when|date|day|deadline|due|until|expir\w+)\b")
_ESCAPED_BAR = "\0"


def read_whole(cells: Cells, field: str) -> list[str]:
    """The cell as one accepted answer, unless it is a list in JSON."""
    value = cells.values[field]
    if isinstance(value, dict):
        return [json_or_text(value)]
    return cells.texts(field, split=False) or []


def _read_accepted(cells: Cells, field: str) -> list[str]:
    """A comma belongs to an answer ("Landover, Maryland"), and a paragraph or a list of steps is one answer."""
    accepted, value = read_whole(cells, field), cells.values[field]
    if _SERIAL.fullmatch(accepted[0] if accepted else "") and _WHEN.search(str(cells.values.get("question"))):
        _warn_of_serial(cells, accepted[0])
    if not isinstance(value, str) or printed_list(value.strip()) is not None or value.lstrip().startswith(("{", "```")):
        return accepted
    is_list = sum(bool(_LIST_ITEM.match(line)) for line in re.split("[;\n]", value)) > 1
    is_table = "\n" in value.strip() and "|" in value and "--" in value
    # Other tools have one reference in a cell; a list in it names things that are all wanted.
    separator = r"\|" if cells.sheet.is_foreign else r"[|;\n]"
    parts = [part.strip() for part in re.split(separator, value.replace("\\|", _ESCAPED_BAR)) if part.strip()]
    if is_list or is_table or any(map(is_long, parts)):
        return accepted
    if len(parts) > 1 and "|" in value and (cells.sheet.is_foreign or re.search(r" --?[a-z]|`", value)):
        _warn_of_bars(cells, field)
    return [part.replace(_ESCAPED_BAR, "|") for part in parts]


def _warn_of_serial(cells: Cells, serial: str) -> None:
    day = date(1899, 12, 30) + timedelta(int(serial))
    hint = "Format its column as dates, and save the file again."
    if not any(warning.endswith(hint) for warning in cells.sheet.diagnostics.warnings):
        doubt = f"the reference “{serial}” may be how Excel counts the date {day}, and either passes"
        cells.sheet.diagnostics.warnings.append(f"{cells.sheet.table.file}, line {cells.line}: {doubt}. {hint}")


def _warn_of_bars(cells: Cells, field: str) -> None:
    sheet = cells.sheet
    column = next((name for name, its_field in sheet.columns.items() if its_field == field), field)
    hint = f"To read each cell as one answer, use {MAP_COLUMN(column, WHOLE_REFERENCE)}."
    if not any(warning.endswith(hint) for warning in sheet.diagnostics.warnings):
        place = f"{sheet.table.file}, line {cells.line}"
        sheet.diagnostics.warnings.append(f"{place}: `|` in “{column}” separates answers, and any one passes. {hint}")


def _states_one(submission: Submission, accepted: list[str]) -> Decision:
    from workflow.matching.references.compare import states
    from workflow.matching.references.structured import as_json, states_json

    # An answer that is a list is wanted whole, so the reference's items are no alternatives.
    if len(accepted) > 1 and isinstance(as_json(submission.text), list) and not any(map(as_json, accepted)):
        return states_json(submission.text, accepted)
    decisions = []
    for text in accepted:
        decisions.append(decision := states(submission.text, text, submission.question, submission.language))
        if decision.passed and not decision.provisional:
            return decision
    passes = [decision for decision in decisions if decision.passed]
    if submission.refuses and any(map(sounds_like_refusal, accepted)):
        return Decision(True, "It declines to answer, as the reference does.", provisional=True)
    if passes:
        return passes[0]
    doubts = [decision for decision in decisions if decision.passed is None]
    contradictions = [decision for decision in decisions if decision.marks]
    if not submission.refuses and (doubts or contradictions or len(decisions) == 1):
        return (doubts or contradictions or decisions)[0]
    return Decision(False, f"It does not state {quoted(accepted, ' or ')}.", provisional=True)


REFERENCE: Check[list[str]] = Check(
    column="reference",
    aliases="references ground_truth ground_truths truth expected_output expected_answer reference_answer gold_answer "
    "correct_answer expected?",
    reader=CellReader(_read_accepted, list[str], [], "lines"),
    label="Reference",
    help="Accepted answers, one on each line",
    is_common=True,
    tally="wrong_claims",
    decide=_states_one,
    criterion=lambda accepted: Criterion(),
)
