"""From a suite and a description of who answers, to a graded run."""

from collections.abc import Sequence

from msgspec.structs import replace

from workflow.candidates.params import Params
from workflow.candidates.ports import Ports
from workflow.candidates.specs import CandidateSpec, check_params
from workflow.evaluation.own_checks import CheckFunction, OwnChecks
from workflow.retrieval.index import IndexCache
from workflow.runner.evidence import with_evidence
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
    params: Params | None = None,
) -> Run:
    """Has the candidate answer, applies the checks, and lets each grader settle what it can.

    Pass `indexes` to search the same documents again without indexing them again.
    """
    checks = OwnChecks(own_checks, ports.read_file)
    assignment = assignment_of(suite, split, indexes)
    if params:
        check_params(spec, params)
        assignment = assignment.with_params(params)
    candidate = await spec.candidate(assignment, ports)
    run = await ports.drive(make_run(suite, candidate, split, checks, grading.grounded))
    run = await grade(replace(run, params=dict(params or candidate.params)), grading._replace(grounded=False), ports)
    if not suite.corpus.documents:
        return run
    return await ports.drive(with_evidence(run, {task.id: task for task in assignment.tasks}, assignment.indexes))
