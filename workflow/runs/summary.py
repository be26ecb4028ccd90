"""Everything in a run that follows from its verdicts. Making, reviewing and judging a run all end here."""

from collections import Counter
from collections.abc import Callable
from typing import Any

from msgspec.structs import astuple, replace

from workflow.checks.exact import LABEL
from workflow.evaluation import counts, retrieval
from workflow.evaluation.cost import total_cost, with_tokens_of_the_rest
from workflow.evaluation.verdict import PASSING, WORST_FIRST, Verdict, is_provisional, outcome_of
from workflow.pipeline.settings import Settings
from workflow.runs.breakdowns import group_scores, latency_of
from workflow.runs.digest import sealed
from workflow.runs.own_figures import field_accuracies, mean_scores
from workflow.runs.run import Attempt, CaseResult, Run, Totals, Trials
from workflow.suite.expectation import Expectation
from workflow.suite.policy import Policy
from workflow.trace.trace import RECORDED, Answer


def case_result(
    case_id: str, question: str, expected: Expectation, attempts: list[Attempt], settings: Settings
) -> CaseResult:
    """A case with its counts and outcome. Of several trials, the worst is shown."""
    tallies = [counts.count(attempt.trace, expected, attempt.checks, settings.rates) for attempt in attempts]
    if len(attempts) > 1:
        tallies = [counts.add(tallies)]
        attempts = sorted(attempts, key=_worst_first)
    trace, checks = attempts[0].trace, attempts[0].checks
    answers = _answers_given(trace.answer, expected)
    outcome = outcome_of(checks)
    meaning, is_open = attempts[0].meaning, is_provisional(checks)
    if len(attempts) > 1:
        is_open = is_provisional([verdict for attempt in attempts for verdict in attempt.checks])
    return CaseResult(
        case_id, question, outcome, answers, tallies[0], checks, trace, expected, {}, attempts[1:], meaning, "", is_open
    )


def _worst_first(attempt: Attempt) -> tuple[int, int, str]:
    trial = attempt.trace.trial
    return WORST_FIRST.index(outcome_of(attempt.checks)), len(trial), trial


def _answers_given(answer: Answer, expected: Expectation) -> dict[str, str | None]:
    if answer.facts:
        return {fact.key: fact.value for fact in answer.facts}
    if LABEL.of(expected):
        return {"label": answer.label or answer.text}
    return {"answer": answer.text or answer.label}


def totals_of(cases: list[CaseResult]) -> Totals:
    """The sum of the cases."""
    outcomes = Counter(case.outcome for case in cases)
    return Totals(
        *astuple(counts.add([case.counts for case in cases])),
        cases=len(cases),  # type: ignore[misc]
        passed=outcomes["complete"] + outcomes["handled"],
        complete=outcomes["complete"],
        handled=outcomes["handled"],
        failed=outcomes["failed"],
        ungraded=outcomes["ungraded"],
        unanswered=sum(case.is_unanswered for case in cases) if outcomes["ungraded"] else 0,
        provisional=sum(case.provisional for case in cases),
    )


def summarise_cases(cases: list[CaseResult], settings: Settings, policy: Policy) -> dict[str, Any]:
    """The fields of a run that are derived from its cases."""
    others = [attempt for case in cases for attempt in case.other_trials]
    traces = [case.trace for case in cases] + [attempt.trace for attempt in others]
    usages = [trace.usage for trace in traces]
    totals = totals_of(cases)
    failures = totals.failed + sum(outcome_of(attempt.checks) == "failed" for attempt in others)
    return {
        "cases": cases,
        "totals": totals,
        "retrieval": _retrieval(cases, settings.k),
        "cost": with_tokens_of_the_rest(total_cost(usages, failures, policy.cost), traces),
        "trials": _trials(cases) if others else None,
        "groups": group_scores(cases),
        "latency": latency_of(cases),
        "fields": field_accuracies(cases),
        "scores": mean_scores(cases),
    }


def _retrieval(cases: list[CaseResult], k: int) -> retrieval.Measures | None:
    measures, crashed = [], 0
    for case in cases:
        if case.expected.sources or case.expected.relevance or case.expected.source_quotes:
            wanted, grades, read = retrieval.evidence_in(case.trace, case.expected)
            if read is None and case.trace.answer.is_broken:
                crashed += 1
                continue
            if read is None:
                return None
            # A record does not say what its k was, so it is measured at the number of sources that it lists.
            has_k = case.trace.retrieve and case.trace.retrieve.retriever != RECORDED
            depth = k if has_k else max(len(read), len(wanted), 1)
            measures.append(retrieval.measure(read, grades, depth))
    return retrieval.mean(measures, crashed) if measures else None


def _trials(cases: list[CaseResult]) -> Trials:
    passes = [[outcome_of(attempt.checks) in PASSING for attempt in case.attempts] for case in cases]
    return Trials(
        k=len(passes[0]),
        pass_k=round(sum(map(all, passes)) / len(cases), 8),
        pass_1=round(sum(map(sum, passes)) / sum(map(len, passes)), 8),
        flipping=[case.id for case, trials in zip(cases, passes, strict=True) if any(trials) and not all(trials)],
    )


def with_verdicts(run: Run, revise: Callable[[CaseResult, Attempt], list[Verdict]]) -> Run:
    """A new run with the same traces and revised verdicts."""
    return with_attempts(run, lambda case, attempt: replace(attempt, checks=revise(case, attempt)))


def with_attempts(run: Run, revise: Callable[[CaseResult, Attempt], Attempt]) -> Run:
    """A new run with the same traces, and revised verdicts or meanings."""
    cases = []
    for case in run.cases:
        attempts = [revise(case, attempt) for attempt in case.attempts]
        if all(new.checks is old.checks for new, old in zip(attempts, case.attempts, strict=True)):
            cases.append(replace(case, meaning=attempts[0].meaning, other_trials=attempts[1:]))
            continue
        revised = case_result(case.id, case.question, case.expected, attempts, run.settings)
        cases.append(replace(revised, missed=case.missed, conversation=case.conversation))
    return sealed(replace(run, **summarise_cases(cases, run.settings, run.suite.policy)))
