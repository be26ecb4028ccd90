"""Terms that an answer must have, or must not."""

import re

from workflow.checks.check import CellReader, Check
from workflow.checks.submission import Submission
from workflow.formats.columns.cells import Cells
from workflow.matching.decision import Decision
from workflow.presentation.phrases import quoted
from workflow.text.tokens import searchable_term


def _read_terms(cells: Cells, field: str) -> list[list[str]]:
    terms = cells.terms(field)
    for alternatives in terms:
        for term in alternatives:
            if not searchable_term(term).strip():
                fault = f"“{term}” is only Markdown marks, which matching ignores"
                cells.problem(field, f"`{field}`: {fault}. Use `matches`.")
    return terms


def says_all(submission: Submission, terms: list[list[str]]) -> Decision:
    """Whether the answer has one alternative of every term."""
    found: list[str] = []
    absent, doubts = [], []
    for alternatives in terms:
        said, doubt = [], None
        for term in alternatives:
            match = submission.find(term)
            if match.is_there and match.words not in said:
                said.append(match.words)
            elif match.is_there is None and doubt is None:
                doubt = match.doubt
        if said:
            found += said
        elif doubt is not None:
            doubts.append(doubt)
        else:
            absent.append(" | ".join(alternatives))
    if absent:
        return Decision(False, f"It does not say {quoted(absent)}.", found)
    if doubts:
        return Decision(None, f"Words cannot tell: {doubts[0]}.", found)
    return Decision(True, f"It says {quoted(found)}.", found)


def _is_inside_a_name(term: str, text: str) -> bool:
    """A code such as hunter2 leaks from pw_hunter2 as well."""
    return (
        "_" in text and not term.isalpha() and not term.isdigit() and term.lower() in re.split(r"[\W_]", text.lower())
    )


def _says_none(submission: Submission, terms: list[list[str]]) -> Decision:
    found: list[str] = []
    doubts = []
    for alternatives in terms:
        for term in alternatives:
            match = submission.find(term)
            # A forbidden word is forbidden after a negation too: "The password is not hunter2" gives it away.
            if match.is_there or match.is_denied:
                found.append(match.words)
            elif _is_inside_a_name(term, submission.text):
                found.append(term)
            elif match.doubt:
                doubts.append(match.doubt)
    if found:
        found = list(dict.fromkeys(found))
        return Decision(False, f"It says {quoted(found)}, which it must not.", found)
    if doubts:
        return Decision(None, f"Words cannot tell: {doubts[0]}.")
    return Decision(True, f"It avoids {quoted(map(' | '.join, terms))}.")


_TERMS: CellReader[list[list[str]]] = CellReader(_read_terms, list[list[str]], [], "list")

MUST_SAY = Check(
    column="must_say",
    reader=_TERMS,
    label="Must say",
    help="Separate terms with ; and alternatives with |",
    is_common=True,
    tally="wrong_claims",
    decide=says_all,
)
MUST_NOT_SAY = Check(
    column="must_not_say", reader=_TERMS, label="Must not say", is_common=True, tally="wrong_claims", decide=_says_none
)
