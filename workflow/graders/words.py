"""The grader that always runs. It gives the measures and the evidence, and changes no verdict."""

from collections.abc import Iterable
from math import fsum

from msgspec.structs import replace

from workflow.candidates.ports import Ports
from workflow.checks.judged import AWAITS_GRADER, GROUNDED
from workflow.checks.reference import REFERENCE
from workflow.evaluation.verdict import Verdict
from workflow.matching.claims.by_words import GradingInput, meaning_of, read
from workflow.matching.claims.records import WORDS, Meaning, RunMeaning
from workflow.matching.references.length import is_long
from workflow.runs.run import Attempt, CaseResult, Run
from workflow.runs.summary import with_verdicts
from workflow.runtime.progress import Progress, Steps
from workflow.text.languages import language_of
from workflow.trace.passages import passages_in

NOTHING_TO_GRADE = "warning: no answer has a reference or passages, so there is nothing to grade by meaning."
_STEP = 5


class WordsGrader:
    """For answers with passages or a long reference."""

    async def grade(self, run: Run, ports: Ports) -> Run:
        return await ports.drive(_measured(run))


def grading_input(run: Run, case: CaseResult, attempt: Attempt) -> GradingInput | None:
    """None where there is no prose to compare, or nothing to compare it with."""
    answer, references = attempt.trace.answer, REFERENCE.of(case.expected)
    if answer.facts or answer.is_broken or not (answer.text or references):
        return None
    passages = passages_in(attempt.trace, run.documents)
    if passages is None and not references:
        return None
    text = answer.text or answer.label or ""
    return GradingInput(
        case.question, text, references, passages, language_of(" ".join([case.question, *references, text]))
    )


def _measured(run: Run) -> Steps[Run]:
    cases = []
    for done, case in enumerate(run.cases, 1):
        first, *others = (replace(attempt, meaning=_meaning(run, case, attempt)) for attempt in case.attempts)
        cases.append(replace(case, meaning=first.meaning, other_trials=others))
        if done % _STEP == 0:
            yield Progress("Comparing words", done, len(run.cases))
    return with_means(replace(run, cases=cases), WORDS)


def _meaning(run: Run, case: CaseResult, attempt: Attempt) -> Meaning | None:
    material = grading_input(run, case, attempt)
    if material is None or (material.passages is None and not any(map(is_long, material.references))):
        return None
    return meaning_of(read(material))


def with_grounded(run: Run) -> Run:
    """The run with that check, as yet ungraded, on each answer in prose that has passages. Itself if there is none."""
    added = {case.id for case in run.cases if not GROUNDED.of(case.expected) and _can_be_grounded(run, case)}
    if not added:
        return run
    waiting = Verdict(GROUNDED.column, "ungraded", AWAITS_GRADER, GROUNDED.tally)

    def revise(case: CaseResult, attempt: Attempt) -> list[Verdict]:
        answer = attempt.trace.answer
        is_added = case.id in added and answer.text and not answer.is_broken
        return [*attempt.checks, waiting] if is_added else attempt.checks

    cases = [
        replace(case, expected=replace(case.expected, **{GROUNDED.column: True})) if case.id in added else case
        for case in run.cases
    ]
    return with_verdicts(replace(run, cases=cases), revise)


def _can_be_grounded(run: Run, case: CaseResult) -> bool:
    has_passages = all(passages_in(trace, run.documents) is not None for trace in case.traces)
    return has_passages and not (case.trace.answer.facts or case.expected.flaw)


def with_means(run: Run, grader: str, model: str = "", passes: int = 0) -> Run:
    """The run with the means of its cases' measures, and the name of who decided."""
    meanings = [attempt.meaning for case in run.cases for attempt in case.attempts if attempt.meaning]
    if not meanings:
        return run
    covered, supported = _mean(item.covered for item in meanings), _mean(item.supported for item in meanings)
    means = RunMeaning(covered, supported, _mean(item.reachable for item in meanings), grader, model, passes)
    return replace(run, meaning=means)


def _mean(measures: Iterable[float | None]) -> float | None:
    known = [measure for measure in measures if measure is not None]
    return round(fsum(known) / len(known), 3) if known else None
