"""The digest: SHA-256 over all that is deterministic in a run. It detects change; it does not authenticate."""

from hashlib import sha256

from msgspec.structs import replace

from workflow.runs.run import Attempt, CaseResult, Run
from workflow.suite.model import canonical_json

DIGEST_NOTE = "A run's digest detects change. It does not authenticate: anyone who edits a run can compute a new one."
_BATCH = 500


def digest_of(run: Run) -> str:
    # Names are labels, and timing differs from machine to machine.
    suite = replace(run.suite, name="", built_in=False)
    head = (
        run.format,
        suite,
        run.candidate.kind,
        run.settings,
        run.totals,
        run.retrieval,
        run.cost,
        run.trials,
        run.documents,
    )
    digest = sha256(canonical_json(head))
    for start in range(0, len(run.cases), _BATCH):
        digest.update(canonical_json([_untimed(case) for case in run.cases[start : start + _BATCH]]))
    return digest.hexdigest()


def _untimed(case: CaseResult) -> CaseResult:
    if case.trace.timing is None and not case.other_trials:
        return case
    others = [Attempt(replace(other.trace, timing=None), other.checks) for other in case.other_trials]
    return replace(case, trace=replace(case.trace, timing=None), other_trials=others)


def sealed(run: Run) -> Run:
    return replace(run, digest=digest_of(run))
