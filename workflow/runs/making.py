"""Makes a run. This is the one place where a task's trace meets its expectation."""

from collections.abc import Sequence
from datetime import UTC, datetime
from time import perf_counter

from msgspec.structs import replace

from workflow.assistant.conversations import after, conversations_in
from workflow.assistant.passages import passages_in
from workflow.assistant.task import Document, Task
from workflow.assistant.trace import Trace
from workflow.candidates.base import Candidate
from workflow.checks.grounded import GROUNDED
from workflow.evaluation.evaluator import Evaluator
from workflow.evaluation.own_checks import OwnChecks
from workflow.evaluation.retrieval import missed_sources
from workflow.pipeline.index_cache import IndexCache
from workflow.runs.digest import sealed
from workflow.runs.run import (
    CHECKS_NOT_RUN,
    STALE,
    UNCHECKED_EFFECTS,
    Attempt,
    CandidateInfo,
    CaseResult,
    Run,
    SuiteInfo,
)
from workflow.runs.summary import case_result, summarise_cases
from workflow.runs.unchecked_turns import unchecked_effects
from workflow.suite.expectation import Expectation
from workflow.suite.model import Case, Split, Suite
from workflow.supervision.progress import Progress, Steps, timed

_EVIDENCE_CHARS = 2000
_UNREAD_EVIDENCE_CHARS = 300
_STEP_SECONDS = 0.02


def evaluator_for(suite: Suite, own_checks: OwnChecks | None = None) -> Evaluator:
    """An evaluator with the suite's refusals and language."""
    return Evaluator(suite.policy.refusals, suite.corpus.language, own_checks, suite.corpus.documents)


def prepare(suite: Suite, indexes: IndexCache, retriever: str) -> Steps[None]:
    """Builds the indexes that a run will need, in steps that can be shown and cancelled."""
    yield from indexes.prepare(retriever)
    if suite.answers_from_prose:  # Choosing a sentence weighs words by their rarity, whichever retriever is on.
        yield from indexes.prepare("bm25")


def make_run(
    suite: Suite,
    candidate: Candidate,
    split: Split = "dev",
    own_checks: OwnChecks | None = None,
    grounded: bool = False,
) -> Steps[Run]:
    """Evaluates a candidate's traces. Call it through `execute`."""
    run, seconds = yield from timed(_make_run(suite, candidate, split, own_checks, grounded))
    return replace(run, measured_ms=round(candidate.spent_ms + seconds * 1000, 3))


def _make_run(
    suite: Suite, candidate: Candidate, split: Split, own_checks: OwnChecks | None, grounded: bool
) -> Steps[Run]:
    cases, settings, indexes = suite.select(split), candidate.settings, candidate.indexes
    evaluator = evaluator_for(suite, own_checks)
    if indexes:
        yield from prepare(suite, indexes, settings.retriever)
    results: list[CaseResult] = []
    talks = conversations_in(case.task for case in suite.cases if case.task.conversation)
    earlier = {task.id: turns[:position] for turns in talks for position, task in enumerate(turns)}
    next_step = perf_counter() + _STEP_SECONDS
    for task, expected in cases:
        traces = candidate.traces(task)
        if grounded:
            expected = _with_grounded(expected, task, traces[0])
        if task.history or task.conversation:
            traces = _with_histories(task, traces, earlier.get(task.id, []), candidate)
        attempts = [Attempt(trace, evaluator.judge(task.question, trace, expected)) for trace in traces]
        result = case_result(task.id, task.question, expected, attempts, settings)
        if task.conversation:
            result = replace(result, conversation=task.conversation)
        if indexes and result.counts.missed_sources:
            missed = missed_sources(result.trace, expected) or []
            result = replace(result, missed={name: indexes.rank_of(task, settings.retriever, name) for name in missed})
        results.append(result)
        if perf_counter() > next_step:
            yield Progress("Running cases", len(results), len(cases))
            next_step = perf_counter() + _STEP_SECONDS

    not_scored = len(suite.cases) - len(suite.lead_ins) - len(cases)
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
        warnings=list(dict.fromkeys(warnings)),
        digest="",
        made_at=datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z"),
        holds=_holds(suite, cases, candidate, own_checks or OwnChecks()),
        documents=_evidence(results, indexes) if indexes else {},
        **summarise_cases(results, settings, suite.policy),
    )
    return sealed(run)


def _with_histories(task: Task, traces: Sequence[Trace], earlier: list[Task], candidate: Candidate) -> list[Trace]:
    """A live assistant's traces have theirs already. For any other, it is made of its answers to the earlier turns."""
    if all(trace.history for trace in traces):
        return list(traces)
    histories = [(earlier or [task])[0].history] * len(traces)
    for turn in earlier:
        histories = [
            after(own, turn, trace.answer) for own, trace in zip(histories, candidate.traces(turn), strict=False)
        ]
    return [replace(trace, history=history) for trace, history in zip(traces, histories, strict=True)]


def _holds(suite: Suite, cases: list[Case], candidate: Candidate, given: OwnChecks) -> dict[str, str]:
    holds = {STALE: candidate.stale} if candidate.stale else {}
    if absent := ", ".join(f"`{name}`" for name in suite.own_checks if name not in given.names):
        holds[CHECKS_NOT_RUN] = f"This score was made without {absent}, which the suite needs (--checks FILE)."
    if effects := unchecked_effects(suite, cases, candidate):
        holds[UNCHECKED_EFFECTS] = effects
    return holds


def _with_grounded(expected: Expectation, task: Task, trace: Trace) -> Expectation:
    """A case with no other check gets it even without passages, so that its verdict says what is missing."""
    has_passages = trace.retrieve is not None or passages_in(trace, {}) is not None
    if (has_passages and not task.asks) or not (expected.checks_answer or expected.judgments):
        return replace(expected, **{GROUNDED.column: True})
    return expected


def _evidence(results: list[CaseResult], indexes: IndexCache) -> dict[str, Document]:
    """The documents in the traces, once each and with long texts cut, so that a run stays small on a large corpus."""
    hits = []
    for result in results:
        hits += result.trace.retrieve.hits if result.trace.retrieve else []
    read = {hit.id for hit in hits if hit.read}
    evidence = {}
    for name in dict.fromkeys(hit.id for hit in hits):
        named = [indexes.documents[position] for position in indexes.positions[name]]
        document = next(item for item in named if item.id == name)
        length = _EVIDENCE_CHARS if name in read else _UNREAD_EVIDENCE_CHARS
        if len(document.text) > length:
            document = replace(document, text=document.text[:length] + "…")
        evidence[name] = document
    return evidence
