"""Terms that an answer must have, or must not."""

from workflow.checks.check import CellReader, Check, Decision
from workflow.checks.submission import Submission
from workflow.formats.cells import Cells
from workflow.presentation.phrases import quoted
from workflow.text.terms import searchable_term


def _read_terms(cells: Cells, field: str) -> list[list[str]]:
    terms = cells.terms(field)
    for alternatives in terms:
        for term in alternatives:
            if not searchable_term(term).strip():
                fault = f"“{term}” is only Markdown marks, which matching ignores"
                cells.problem(field, f"`{field}`: {fault}. Use `matches`.")
    return terms


def _says_all(submission: Submission, terms: list[list[str]]) -> Decision:
    found, absent = submission.find(terms)
    if absent:
        return Decision(False, f"It does not say {quoted(absent)}.", found)
    return Decision(True, f"It says {quoted(found)}.", found)


def _says_none(submission: Submission, terms: list[list[str]]) -> Decision:
    found, absent = submission.find(terms)
    if found:
        return Decision(False, f"It says {quoted(found)}, which it must not.", found)
    return Decision(True, f"It avoids {quoted(absent)}.")


_TERMS: CellReader[list[list[str]]] = CellReader(_read_terms, list[list[str]], [], "list")

MUST_SAY = Check(
    column="must_say",
    reader=_TERMS,
    label="Must say",
    help="Separate terms with ; and alternatives with |",
    is_common=True,
    tally="wrong_claims",
    decide=_says_all,
)
MUST_NOT_SAY = Check(
    column="must_not_say", reader=_TERMS, label="Must not say", is_common=True, tally="wrong_claims", decide=_says_none
)
