"""Makes a run. This is the one place where a task's trace meets its expectation."""

from time import perf_counter

from msgspec.structs import replace

from workflow.assistant.task import Document
from workflow.candidates.base import Candidate
from workflow.evaluation.evaluator import Evaluator
from workflow.evaluation.own_checks import OwnChecks
from workflow.evaluation.retrieval import missed_sources
from workflow.pipeline.index_cache import IndexCache
from workflow.runs.digest import sealed
from workflow.runs.run import Attempt, CandidateInfo, CaseResult, Run, SuiteInfo
from workflow.runs.summary import case_result, summarise_cases
from workflow.suite.model import Split, Suite
from workflow.supervision.progress import Progress, Steps

_EVIDENCE_CHARS = 2000
_UNREAD_EVIDENCE_CHARS = 300
_STEP_SECONDS = 0.02


def evaluator_for(suite: Suite, own_checks: OwnChecks | None = None) -> Evaluator:
    return Evaluator(suite.policy.refusals, suite.corpus.language, own_checks)


def prepare(suite: Suite, indexes: IndexCache, retriever: str) -> Steps[None]:
    yield from indexes.prepare(retriever)
    if suite.answers_from_prose:  # Choosing a sentence weighs words by their rarity, whichever retriever is on.
        yield from indexes.prepare("bm25")


def make_run(
    suite: Suite, candidate: Candidate, split: Split = "dev", own_checks: OwnChecks | None = None
) -> Steps[Run]:
    """The time between steps belongs to the caller, and is not measured."""
    steps = _make_run(suite, candidate, split, own_checks)
    seconds = 0.0
    while True:
        started = perf_counter()
        try:
            progress = next(steps)
        except StopIteration as stop:
            run: Run = stop.value
            return replace(run, measured_ms=round(candidate.spent_ms + (seconds + perf_counter() - started) * 1000, 3))
        seconds += perf_counter() - started
        yield progress


def _make_run(suite: Suite, candidate: Candidate, split: Split, own_checks: OwnChecks | None) -> Steps[Run]:
    cases, settings, indexes = suite.select(split), candidate.settings, candidate.indexes
    evaluator = evaluator_for(suite, own_checks)
    if indexes:
        yield from prepare(suite, indexes, settings.retriever)
    results: list[CaseResult] = []
    next_step = perf_counter() + _STEP_SECONDS
    for task, expected in cases:
        attempts = [Attempt(trace, evaluator.judge(task.question, trace, expected)) for trace in candidate.traces(task)]
        result = case_result(task.id, task.question, expected, attempts, settings)
        if indexes and result.counts.missed_sources:
            missed = missed_sources(result.trace, expected) or []
            result = replace(result, missed={name: indexes.rank_of(task, settings.retriever, name) for name in missed})
        results.append(result)
        if perf_counter() > next_step:
            yield Progress("Running cases", len(results), len(cases))
            next_step = perf_counter() + _STEP_SECONDS

    not_scored = len(suite.cases) - len(cases)
    warnings = [*suite.warnings, *candidate.warnings]
    for name in own_checks.by_column if own_checks else ():
        if not any(name in case.expected.own_checks for case in cases):
            warnings.append(f"`{name}` takes a value, but no case fills a column of that name, so it never ran.")
    info = SuiteInfo(
        suite.name,
        suite.fingerprint,
        suite.policy,
        split,
        not_scored,
        suite.unjudged,
        suite.corpus.retrieval_only,
        suite.built_in,
    )
    run = Run(
        format=1,
        name="",
        suite=info,
        candidate=CandidateInfo(candidate.kind, candidate.name),
        settings=settings,
        measured_ms=0.0,
        spending=candidate.spending,
        judge_spending=None,
        test_scorings=None,
        warnings=warnings,
        digest="",
        documents=_evidence(results, indexes) if indexes else {},
        **summarise_cases(results, settings, suite.policy),
    )
    return sealed(run)


def _evidence(results: list[CaseResult], indexes: IndexCache) -> dict[str, Document]:
    """The documents in the traces, once each and with long texts cut, so that a run stays small on a large corpus."""
    hits = [hit for result in results if result.trace.retrieve for hit in result.trace.retrieve.hits]
    read = {hit.id for hit in hits if hit.read}
    evidence = {}
    for name in dict.fromkeys(hit.id for hit in hits):
        document = next(
            item for position in indexes.positions[name] if (item := indexes.documents[position]).id == name
        )
        length = _EVIDENCE_CHARS if name in read else _UNREAD_EVIDENCE_CHARS
        evidence[name] = (
            document if len(document.text) <= length else replace(document, text=document.text[:length] + "…")
        )
    return evidence
