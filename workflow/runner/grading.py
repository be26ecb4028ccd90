"""The one place that chooses graders and calls them. Each gets what the last left open."""

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from workflow.candidates.ports import Ports
from workflow.checks.reference import REFERENCE
from workflow.matching.references.length import is_long
from workflow.runs.run import CaseResult, Run

if TYPE_CHECKING:
    from workflow.graders.grader import Grader
    from workflow.graders.judge.asking import Judge


class Grading(NamedTuple):
    """Who may grade, beside words."""

    # Runs whose grades still hold for the answers that have not changed, the latest last.
    earlier: Sequence[Run] = ()
    local: bool = False
    judge: "Judge | None" = None
    # Whether every answer with passages is also checked for claims that they do not support.
    grounded: bool = False
    # Whether claims and long references are measured by words. That changes no outcome, and takes time.
    measures_words: bool = True
    # Is given the run so far, while the local model works.
    on_partial: Callable[[Run], None] | None = None


async def grade(run: Run, grading: Grading, ports: Ports) -> Run:
    """A new run, with all that the graders could decide."""
    if grading.grounded:
        from workflow.graders.words import with_grounded

        run = with_grounded(run)
    for grader in _graders(run, grading):
        run = await grader.grade(run, ports)
    return run


def _graders(run: Run, grading: Grading) -> Iterator["Grader"]:
    """In order. Each is loaded only if it is needed, since most runs need none."""
    if grading.measures_words and run.meaning is None and any(map(_has_prose_to_compare, run.cases)):
        from workflow.graders.words import WordsGrader

        yield WordsGrader()
    if grading.earlier:
        from workflow.graders.earlier import EarlierGrades

        yield from map(EarlierGrades, grading.earlier)
    if grading.local:
        from workflow.graders.local import LocalGrader

        yield LocalGrader(grading.on_partial)
    if grading.judge:
        from workflow.graders.judge.verdicts import JudgeGrader

        yield JudgeGrader(grading.judge)


def _has_prose_to_compare(case: CaseResult) -> bool:
    trace = case.trace
    if (trace.retrieve or trace.tools) and not trace.answer.facts:
        return True
    references = REFERENCE.of(case.expected)
    return bool(references) and any(map(is_long, references))
