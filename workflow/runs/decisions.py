"""A person's decisions as a table. Reading refuses one that was made on another question or answer."""

from collections import defaultdict
from hashlib import sha256
from typing import NamedTuple

from msgspec.structs import replace

from workflow.evaluation.verdict import outcome_of
from workflow.formats.columns.cells import Cells, rows_of
from workflow.formats.columns.fields import Fields
from workflow.formats.columns.mapping import ColumnMap
from workflow.formats.columns.sheet import Sheet
from workflow.formats.tables.delimited import write_csv
from workflow.formats.tables.reading import read_table
from workflow.presentation.phrases import shorten
from workflow.runs.pairing import question_key
from workflow.runs.review import UNNAMED, Review, answer_key, apply_reviews, can_be_decided, checks_key
from workflow.runs.run import Attempt, CaseResult, Run
from workflow.runs.sampling import with_estimate_if_sampled
from workflow.suite.suite import canonical_json
from workflow.trace.calls import calls_in
from workflow.validation.errors import Diagnostics, Problem, by_cause

_COLUMNS = ("id", "question", "answer", "check", "verdict", "tag", "note", "by", "sample", "checks_then")
_FIELDS = Fields(" ".join(_COLUMNS))


class Skipped(NamedTuple):
    """A row on a question, an answer or checks that the run does not have."""

    problems: list[Problem]
    cells: dict[str, str]


def apply_table(file: str, data: bytes, run: Run, by: str, *, skips_changed: bool = False) -> Run:
    """A new run with the table's decisions and, if the table is a random sample, an estimate."""
    draws: set[str] = set()
    skipped: list[Skipped] | None = [] if skips_changed else None
    reviews = read_reviews(file, data, run, by, draws, skipped)
    decided = {key.rpartition(":")[0] for key in reviews}
    reviewed = with_estimate_if_sampled(apply_reviews(run, reviews), draws, decided)
    if not skipped:
        return reviewed
    warnings = [
        f"Not applied: {problem}" for problem in by_cause([problem for row in skipped for problem in row.problems])
    ]
    waiting = [*run.unapplied_decisions, *(row.cells for row in skipped)]
    return replace(reviewed, warnings=[*reviewed.warnings, *warnings], unapplied_decisions=waiting)


def decisions_table(run: Run) -> str:
    """The decisions in a run, as the CSV that `apply_table` reads. Those that it skipped stay, for a later run."""
    rows: list[list[object]] = [list(_COLUMNS)]
    draw = f"{run.estimate.reviewed} with seed 0" if run.estimate else ""
    for case in run.cases:
        for attempt in {answer_key(case, attempt): attempt for attempt in case.attempts}.values():
            asked = [case.id, case.question, next(iter(_spellings(attempt)), "")]
            for decision in {verdict.check: verdict for verdict in attempt.checks if verdict.decided_by}.values():
                under = _fingerprint(case, attempt) if decision.status == "pass" else ""
                rows.append(
                    [
                        *asked,
                        decision.check,
                        decision.status,
                        decision.tag,
                        decision.note,
                        decision.decided_by,
                        draw,
                        under,
                    ]
                )
    decided = {tuple(row[:3]) for row in rows}
    for cells in run.unapplied_decisions:
        row: list[object] = [cells.get(name, "") for name in _COLUMNS]
        if tuple(row[:3]) not in decided and row not in rows:
            rows.append(row)
    return write_csv(rows)


def _fingerprint(case: CaseResult, attempt: Attempt) -> str:
    """Of the checks and the calls that a pass was given on. The letter keeps a spreadsheet from reading a number."""
    calls = [(call.name, call.arguments) for call in calls_in(attempt.trace) or []]
    return "k" + sha256(canonical_json((checks_key(case), calls))).hexdigest()[:12]


def read_reviews(
    file: str, data: bytes, run: Run, by: str, draws: set[str] | None = None, skipped: list[Skipped] | None = None
) -> dict[str, list[Review]]:
    """A table of `verdict` and `id` or `question`. The values of its `sample` column are added to `draws`.

    With `skipped`, a decision on a question, an answer or checks that the run does not have is put there.
    """
    diagnostics = Diagnostics()
    sheet = Sheet(read_table(file, data, _FIELDS, ColumnMap()), _FIELDS, ColumnMap(), diagnostics)
    if not (("question" in sheet.fields or sheet.require("id")) and sheet.require("verdict", "tag")):
        diagnostics.raise_problems()
    cases = _Cases(run)
    reviews: dict[str, list[Review]] = {}
    for cells in rows_of(sheet):
        if draws is not None and cells.text("sample"):
            draws.add(cells.text("sample"))
        if any(str(cell).startswith("<<<<<<<") for cell in cells.written.values()):
            cells.problem("id", "it has the marks of a merge conflict. Resolve it.")
        if not (cells.text("verdict") or cells.text("tag")):
            continue
        known = len(diagnostics.problems)
        case = cases.named_by(cells)
        attempt = case and _attempt_named_by(cells, case, is_reused=skipped is not None)
        review = case and attempt and _review_in(cells, case, attempt, by)
        problems = diagnostics.problems[known:]
        if skipped is not None and problems and all(problem.field != "verdict" for problem in problems):
            written = {name: _as_typed(text) for name in _COLUMNS if name != "sample" and (text := cells.text(name))}
            skipped.append(Skipped(diagnostics.take_after(known), written))
        if not (case and attempt and review):
            continue
        filed = reviews.setdefault(answer_key(case, attempt), [])
        if any(earlier.check == review.check for earlier in filed):
            cells.problem("id", f"“{case.id}” is decided twice. Keep one row.")
        filed.append(review)
    diagnostics.raise_problems()
    return reviews


class _Cases:
    def __init__(self, run: Run) -> None:
        self._by_id = {case.id: case for case in run.cases}
        self._by_question: dict[str, list[CaseResult]] = defaultdict(list)
        for case in run.cases:
            self._by_question[_plain(question_key(case.question))].append(case)

    def named_by(self, cells: Cells) -> CaseResult | None:
        """The question decides where the row has one, since an id may be only a row number."""
        case, question = self._by_id.get(cells.identifier()), cells.text("question")
        case = case or self._by_id.get(cells.identifier().removeprefix("'"))
        if not question:
            if case is None:
                cells.problem("id", f"the run has no case “{cells.identifier()}”. Correct the id.")
            return case
        asking = self._by_question.get(_plain(question_key(question)), [])
        if case in asking:
            return case
        if len(asking) == 1:
            return asking[0]
        if asking:
            names = ", ".join(other.id for other in asking)
            cells.problem("question", f"several cases ask “{shorten(question)}”. Put one of these in `id`: {names}.")
        else:
            cells.problem("question", f"the run does not ask “{shorten(question)}”. Review the run that does.")
        return None


def _attempt_named_by(cells: Cells, case: CaseResult, *, is_reused: bool) -> Attempt | None:
    """In a table that is applied to run after run, a pass that names no answer would pass every later one."""
    named = _plain(cells.text("answer"))
    is_pass = cells.text("verdict").lower() == "pass"
    if not named and is_pass and (is_reused or cells.text("checks_then")) and _spellings(case.attempts[0]):
        cells.problem("answer", f"the pass for “{case.id}” names no answer. Put the one that was passed in `answer`.")
        return None
    if not named:
        return case.attempts[0]
    for attempt in case.attempts:
        if named in _spellings(attempt):
            return attempt
    cells.problem(
        "answer",
        f"this was decided on “{shorten(named)}”, which is not what “{case.id}” answers in this run. "
        "Review the run that gave it, or decide on the new answer.",
    )
    return None


def _spellings(attempt: Attempt) -> list[str]:
    answer = attempt.trace.answer
    facts = "; ".join(f"{fact.key}={fact.value or ''}" for fact in answer.facts)
    return [_plain(text) for text in (answer.text, answer.label, facts) if text]


def _plain(text: str) -> str:
    # A spreadsheet may keep the apostrophe that stops text from being read as a formula.
    return " ".join(text.split()).lstrip("'")


def _as_typed(cell: str) -> str:
    return cell[1:] if cell.startswith(("'=", "'+", "'-", "'@")) else cell


def _review_in(cells: Cells, case: CaseResult, attempt: Attempt, by: str) -> Review | None:
    verdict, check = cells.text("verdict").lower(), cells.text("check")
    if not verdict and outcome_of(attempt.checks) != "failed":
        cells.problem("tag", f"“{case.id}” has a tag, but did not fail. Write its `verdict` too.")
        return None
    if verdict not in ("pass", "fail", ""):
        cells.problem("verdict", f"`verdict` (“{verdict}”) is neither pass nor fail. Write one, or leave it empty.")
        return None
    review = Review(
        "pass" if verdict == "pass" else "fail",
        _as_typed(cells.text("by")) or by or UNNAMED,
        _as_typed(cells.text("note")),
        check,
        tag=_as_typed(cells.text("tag")),
    )
    names = [item.check for item in attempt.checks if can_be_decided(item, review)]
    if not names or (check and check not in names):
        cells.problem("check", f"this case has no such check to decide. It has: {', '.join(names) or 'none'}.")
        return None
    if verdict == "pass" and cells.text("checks_then") not in ("", _fingerprint(case, attempt)):
        cells.problem("checks_then", f"“{case.id}” was passed before its checks or its calls changed. Review it again.")
        return None
    return review
