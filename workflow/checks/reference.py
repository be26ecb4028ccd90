"""Accepted answers, of which the assistant has to state one."""

import re

from workflow.checks.check import CellReader, Check, Criterion, Decision
from workflow.checks.submission import Submission
from workflow.formats.cells import Cells
from workflow.formats.lists import printed_list
from workflow.presentation.phrases import quoted, shorten
from workflow.text.reference_length import LONGEST_CHECKABLE, is_long


def _read_accepted(cells: Cells, field: str) -> list[str]:
    """A comma belongs to an answer ("Landover, Maryland"), and a paragraph is one answer whatever it contains."""
    accepted = cells.texts(field, split=False) or []
    value = cells.values[field]
    if not isinstance(value, str) or printed_list(value.strip()) is not None:
        return accepted
    # Other tools have one reference in a cell; a list in it names things that are all wanted.
    separator = r"\|" if cells.sheet.is_foreign else r"[|;\n]"
    parts = [part.strip() for part in re.split(separator, value) if part.strip()]
    is_table = "\n" in value.strip() and "|" in value and "--" in value
    return accepted if is_table or any(map(is_long, parts)) else parts


def _states_one(submission: Submission, accepted: list[str]) -> Decision:
    from workflow.checks.reference_words import find_reference

    if match := find_reference(submission.text, accepted, submission.question, submission.language):
        extent = "states" if match.is_whole else "has the telling words of"
        return Decision(True, f"It {extent} “{shorten(match.accepted)}”.", match.marks)
    if all(map(is_long, accepted)):
        length = f"The reference has over {LONGEST_CHECKABLE} words"
        return Decision(None, f"{length}, so it takes a judge or a person to compare them.")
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
