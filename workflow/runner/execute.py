"""From a suite and a description of who answers, to a graded run."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from workflow.candidates.ports import Ports
from workflow.candidates.specs import CandidateSpec
from workflow.checks.reference import REFERENCE
from workflow.evaluation.own_checks import CheckFunction, OwnChecks
from workflow.matching.references.length import is_long
from workflow.retrieval.index import IndexCache
from workflow.runner.make_run import assignment_of, make_run
from workflow.runs.run import CaseResult, Run
from workflow.suite.suite import Split, Suite

if TYPE_CHECKING:
    from workflow.graders.grader import Grader


async def execute(
    suite: Suite,
    spec: CandidateSpec,
    graders: Sequence["Grader"],
    ports: Ports,
    *,
    split: Split = "dev",
    own_checks: Sequence[CheckFunction] = (),
    indexes: IndexCache | None = None,
    grounded: bool = False,
) -> Run:
    """Has the candidate answer, applies the checks, and lets each grader settle what it can.

    Pass `indexes` to search the same documents again without indexing them again. `grounded` puts that check on every
    case with passages.
    """
    checks = OwnChecks(own_checks, ports.read_file)
    candidate = await spec.candidate(assignment_of(suite, split, indexes), ports)
    run = await ports.drive(make_run(suite, candidate, split, checks, grounded))
    if any(map(_has_prose_to_compare, run.cases)):
        from workflow.graders.words import WordsGrader

        graders = [WordsGrader(), *graders]
    for grader in graders:
        run = await grader.grade(run, ports)
    return run


def _has_prose_to_compare(case: CaseResult) -> bool:
    """A quick look, which spares most runs the loading of the grader."""
    trace = case.trace
    if (trace.retrieve or trace.tools) and not trace.answer.facts:
        return True
    references = REFERENCE.of(case.expected)
    return bool(references) and any(map(is_long, references))
