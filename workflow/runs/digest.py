"""The digest: SHA-256 over all that is deterministic in a run. It detects change; it does not authenticate."""

from collections.abc import Callable, Sequence
from hashlib import sha256
from typing import Any, TypeVar

import msgspec
from msgspec.structs import asdict, replace

from workflow.runs.run import Attempt, CaseResult, Run
from workflow.suite.suite import canonical_json

DIGEST_NOTE = "A run's digest detects change. It does not authenticate: anyone who edits a run can compute a new one."
_BATCH = 500
# Names are labels, and stay out of it. So does timing, which differs from machine to machine, and so do the measures
# of meaning, whose last digit may. The verdicts that follow from them are in it.
_WITHOUT_LABELS = {"name": "", "built_in": False}
_WHOLE_PARTS = ("settings", "totals", "retrieval", "cost", "trials", "documents")

AnyCase = TypeVar("AnyCase")
# Each number keeps its spelling, since the digest is over the text.
_parse_verbatim = msgspec.json.Decoder(dict, float_hook=msgspec.Raw).decode


def digest_of(run: Run) -> str:
    """The digest of a run as this version writes it."""
    suite = replace(run.suite, **_WITHOUT_LABELS)
    return _digest(asdict(run), suite, run.candidate.kind, run.cases, _untimed)


def digest_of_stored(source: bytes | msgspec.Raw) -> str:
    """The digest of a run's JSON as it stands, whatever fields this version's records have."""
    stored = _parse_verbatim(source)
    suite = stored["suite"] | _WITHOUT_LABELS
    return _digest(stored, suite, stored["candidate"]["kind"], stored["cases"], _stored_untimed)


def sealed(run: Run) -> Run:
    """The run with its digest filled in."""
    return replace(run, digest=digest_of(run))


def _digest(
    run: dict[str, Any], suite: object, kind: str, cases: Sequence[AnyCase], untimed: Callable[[AnyCase], AnyCase]
) -> str:
    digest = sha256(canonical_json([run["format"], suite, kind, *(run[part] for part in _WHOLE_PARTS)]))
    for part in ("estimate", "holds"):
        if run.get(part):
            digest.update(canonical_json(run[part]))
    for start in range(0, len(cases), _BATCH):
        digest.update(canonical_json([untimed(case) for case in cases[start : start + _BATCH]]))
    return digest.hexdigest()


def _untimed(case: CaseResult) -> CaseResult:
    if case.trace.timing is None and case.meaning is None and not case.other_trials:
        return case
    others = [Attempt(replace(other.trace, timing=None), other.checks) for other in case.other_trials]
    return replace(case, trace=replace(case.trace, timing=None), other_trials=others, meaning=None)


def _stored_untimed(case: dict[str, Any]) -> dict[str, Any]:
    for attempt in [case, *case.get("other_trials", [])]:
        attempt["trace"].pop("timing", None)
        attempt.pop("meaning", None)
    return case
