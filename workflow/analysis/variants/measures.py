"""What one variant's run found and what it cost."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec import Struct

from workflow.evaluation.retrieval import judge_retrieval
from workflow.runs.run import CaseResult, Run
from workflow.trace.passages import passages_in


class EvidenceRead(Struct, frozen=True):
    """Of the cases with `source_quotes` or `sources`, those in which it was read."""

    found: int
    cases: int
    # Those that do not say what they read. They count as not found.
    unknown: int = 0

    @property
    def share(self) -> float:
        return self.found / self.cases


def has_evidence(case: CaseResult) -> bool:
    """Whether the suite says where its answer is."""
    return bool(case.expected.source_quotes or case.expected.sources)


def was_passed(case: CaseResult) -> bool | None:
    """None where it is ungraded or crashed. A crash may be a rate limit, which says nothing of the variant."""
    return None if case.outcome == "ungraded" or case.has_crashed else case.passed


def was_found(case: CaseResult) -> bool | None:
    """Whether its evidence was read. None where that is unknown."""
    status = judge_retrieval(case.trace, case.expected).status
    return None if status == "ungraded" else status == "pass"


def evidence_read(run: Run) -> EvidenceRead | None:
    """None where no case shows it."""
    results = [was_found(case) for case in run.cases if has_evidence(case)]
    if results.count(None) == len(results):
        return None
    return EvidenceRead(results.count(True), len(results), results.count(None))


def words_read(run: Run) -> float | None:
    """The mean for an answer. None unless every answer's passages are known."""
    words = []
    for case in run.cases:
        passages = passages_in(case.trace, run.documents) if case.trace.retrieve else None
        if passages is not None:
            words.append(sum(len(passage.text.split()) for passage in passages))
        elif not case.trace.answer.is_broken:
            return None
    return round(sum(words) / len(words), 1) if words else None


class Costs(NamedTuple):
    """One measure of cost, for every variant."""

    label: str
    values: list[float]


# Under this, a difference in latency says more about the machine than about the variant.
_NOTICEABLE_MS = 50


def costs_of(runs: Sequence[Run], words: Sequence[float | None]) -> Costs | None:
    """The first measure that is known for all, and that tells them apart."""
    tokens = [
        None if run.cost.tokens_in is None or run.cost.tokens_out is None else run.cost.tokens_in + run.cost.tokens_out
        for run in runs
    ]
    measures = (
        ("Cost (cents)", [run.cost.machine_cents for run in runs], 0),
        ("Tokens", tokens, 0),
        ("Words read", words, 0),
        ("Latency (ms)", [run.latency.p50_ms if run.latency else None for run in runs], _NOTICEABLE_MS),
        ("Assumed ms", [run.totals.assumed_ms if run.candidate.kind == "workflow" else None for run in runs], 0),
    )
    for label, values, noticeable in measures:
        known = [float(value) for value in values if value is not None]
        if len(known) == len(runs) and max(known) - min(known) > noticeable:
            return Costs(label, known)
    return None
