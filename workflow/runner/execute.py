"""From a suite and a description of who answers, to a graded run."""

from collections.abc import Sequence

from workflow.candidates.ports import Ports
from workflow.candidates.specs import CandidateSpec
from workflow.evaluation.own_checks import CheckFunction, OwnChecks
from workflow.retrieval.index import IndexCache
from workflow.runner.grading import Grading, grade
from workflow.runner.make_run import assignment_of, make_run
from workflow.runs.run import Run
from workflow.suite.suite import Split, Suite


async def execute(
    suite: Suite,
    spec: CandidateSpec,
    grading: Grading,
    ports: Ports,
    *,
    split: Split = "dev",
    own_checks: Sequence[CheckFunction] = (),
    indexes: IndexCache | None = None,
) -> Run:
    """Has the candidate answer, applies the checks, and lets each grader settle what it can.

    Pass `indexes` to search the same documents again without indexing them again.
    """
    checks = OwnChecks(own_checks, ports.read_file)
    candidate = await spec.candidate(assignment_of(suite, split, indexes), ports)
    run = await ports.drive(make_run(suite, candidate, split, checks, grading.grounded))
    return await grade(run, grading._replace(grounded=False), ports)
