"""Answers that have one right form: a sentence, or a label."""

import unicodedata

from workflow.checks.check import TEXT, CellReader, Check
from workflow.checks.submission import Submission
from workflow.formats.columns.cells import Cells
from workflow.matching.decision import Decision
from workflow.presentation.phrases import shorten
from workflow.text.folding import collapse


def is_exactly(text: str, sentence: str) -> bool:
    """Whether the two are the same, outer spaces and Unicode form aside."""
    return unicodedata.normalize("NFC", text.strip()) == unicodedata.normalize("NFC", sentence.strip())


def _equals(submission: Submission, sentence: str) -> Decision:
    if is_exactly(submission.text, sentence):
        return Decision(True, f"It is exactly “{shorten(sentence, 200)}”.")
    return Decision(False, f"It is not exactly “{shorten(sentence, 200)}”.")


def _has_label(submission: Submission, expected: str) -> Decision:
    given = submission.trace.answer.label or submission.text
    if collapse(given) == collapse(expected):
        return Decision(True, f"The label is “{expected}”.")
    return Decision(False, f"The label is “{shorten(given)}”, not “{expected}”.")


EQUALS = Check(column="equals", reader=TEXT, label="Equals exactly", tally="wrong_claims", decide=_equals)
LABEL = Check(
    column="label",
    aliases="expected_label true_label",
    reader=CellReader(Cells.identifier, str, ""),
    label="Label",
    tally="wrong_claims",
    decide=_has_label,
)
