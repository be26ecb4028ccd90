"""Accepted answers, of which the assistant has to state one."""

import re

from workflow.checks.check import CellReader, Check, Criterion
from workflow.checks.submission import Submission
from workflow.formats.columns.cell_syntax import printed_list
from workflow.formats.columns.cells import Cells
from workflow.matching.decision import Decision
from workflow.matching.references.length import is_long
from workflow.matching.refusals.stance import sounds_like_refusal
from workflow.presentation.hints import MAP_COLUMN
from workflow.presentation.phrases import quoted

# The field for a column whose cells are never split.
WHOLE_REFERENCE = "whole_reference"
_LIST_ITEM = re.compile(r"\s*(?:\d+[.)]|[-*•])\s")
_ESCAPED_BAR = "\0"


def read_whole(cells: Cells, field: str) -> list[str]:
    """The cell as one accepted answer, unless it is a list in JSON."""
    return cells.texts(field, split=False) or []


def _read_accepted(cells: Cells, field: str) -> list[str]:
    """A comma belongs to an answer ("Landover, Maryland"), and a paragraph or a list of steps is one answer."""
    accepted, value = read_whole(cells, field), cells.values[field]
    if not isinstance(value, str) or printed_list(value.strip()) is not None:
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


def _warn_of_bars(cells: Cells, field: str) -> None:
    sheet = cells.sheet
    column = next((name for name, its_field in sheet.columns.items() if its_field == field), field)
    hint = f"To read each cell as one answer, use {MAP_COLUMN(column, WHOLE_REFERENCE)}."
    if not any(warning.endswith(hint) for warning in sheet.diagnostics.warnings):
        place = f"{sheet.table.file}, line {cells.line}"
        sheet.diagnostics.warnings.append(f"{place}: `|` in “{column}” separates answers, and any one passes. {hint}")


def _states_one(submission: Submission, accepted: list[str]) -> Decision:
    from workflow.matching.references.compare import states

    if submission.refuses and any(sounds_like_refusal(reference) for reference in accepted):
        return Decision(True, "It declines to answer, as the reference does.")
    decisions = []
    for reference in accepted:
        decisions.append(states(submission.text, reference, submission.question, submission.language))
        if decisions[-1].passed:
            return decisions[-1]
    if submission.refuses:
        return Decision(False, f"It does not state {quoted(accepted, ' or ')}.")
    doubts = [decision for decision in decisions if decision.passed is None]
    contradictions = [decision for decision in decisions if decision.marks]
    if doubts or contradictions or len(decisions) == 1:
        return (doubts or contradictions or decisions)[0]
    return Decision(False, f"It does not state {quoted(accepted, ' or ')}.")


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
    criterion=lambda accepted: Criterion(references=accepted),
)
