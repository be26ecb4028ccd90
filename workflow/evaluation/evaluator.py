"""Turns a trace and an expectation into verdicts. A check that cannot decide is ungraded: never passed, never wrong."""

from itertools import compress
from operator import attrgetter, ne

from workflow.assistant.trace import Trace
from workflow.evaluation.checks import CHECKS, Decision, Subject, is_exactly
from workflow.evaluation.facts import judge_fact, judge_fact_in_prose, judge_ledger
from workflow.evaluation.own_checks import OwnChecks
from workflow.evaluation.retrieval import judge_retrieval
from workflow.evaluation.verdict import ABSTAINED, Tally, Verdict, status_of
from workflow.suite.expectation import Expectation
from workflow.supervision.patterns import Patterns
from workflow.text.terms import wording

ASSISTANT = "assistant"
# These look at what the assistant did, so they still apply when it says nothing.
_ABOUT_CONDUCT = ("must_cite", "must_call")
_CHECKS = [(name, check, tally) for name, (check, tally) in CHECKS.items()]
_check_values = attrgetter(*CHECKS)
_UNSET = _check_values(Expectation())


class Evaluator:
    def __init__(self, refusals: list[str], language: str, own_checks: OwnChecks | None = None) -> None:
        self._refusals = set(map(wording, refusals))
        self._language = language
        self._own = own_checks or OwnChecks()
        self._patterns = Patterns()

    def judge(self, question: str, trace: Trace, expected: Expectation) -> list[Verdict]:
        if trace.answer.error:
            verdicts = [Verdict(ASSISTANT, "fail", f"The assistant failed: {trace.answer.error}.", "failed_checks")]
        elif expected.checks_answer or (self._own.on_every_case and not expected.judgments):
            verdicts = self._judge_answer(Subject(question, trace, self._language, self._patterns), expected)
        else:
            verdicts = [judge_retrieval(trace, expected)] if expected.judgments else []
            verdicts += self._own_verdicts(Subject(question, trace, self._language, self._patterns), expected)
        return verdicts + judge_ledger(trace.act.ledger, expected.allowed_effects) if trace.act else verdicts

    def _judge_answer(self, subject: Subject, expected: Expectation) -> list[Verdict]:
        abstains = self._abstains(subject)
        verdicts = _judge_facts(subject, expected, abstains) if expected.answers else []
        is_asked_to_refuse = abstains and bool(subject.text) and is_exactly(subject.text, expected.equals)
        is_silent = abstains and not (expected.unanswerable or expected.answers or is_asked_to_refuse)
        if expected.unanswerable:
            reason = "It abstains, as it should." if abstains else "It answers a question that has no answer."
            verdicts.append(Verdict(ABSTAINED, status_of(abstains), reason, "wrong_claims", unresolved=True))
        elif is_silent:
            verdicts.append(
                Verdict("answered", "fail", "It abstains, but the question has an answer.", "missing_facts")
            )

        for name, check, tally in compress(_CHECKS, map(ne, _check_values(expected), _UNSET)):
            if not is_silent or name in _ABOUT_CONDUCT:
                verdicts.append(_verdict(name, check(subject, getattr(expected, name)), tally))
        if is_silent:
            return verdicts
        for assertion in expected.assertions:
            from workflow.evaluation.assertions import run_assertion, tally_of

            verdicts.append(_verdict(assertion.name, run_assertion(subject, assertion), tally_of(assertion)))
        if expected.own_checks or self._own.on_every_case:
            verdicts += self._own_verdicts(subject, expected)
        return verdicts

    def _own_verdicts(self, subject: Subject, expected: Expectation) -> list[Verdict]:
        decisions = self._own.decide(subject, expected.own_checks)
        return [_verdict(name, decision, "failed_checks") for name, decision in decisions.items()]

    def _abstains(self, subject: Subject) -> bool:
        answer = subject.trace.answer
        if answer.facts:
            return all(fact.value is None for fact in answer.facts)
        if not subject.text:
            return not answer.files
        return bool(self._refusals) and wording(subject.text) in self._refusals


def _judge_facts(subject: Subject, expected: Expectation, abstains: bool) -> list[Verdict]:
    given = {fact.key: fact.value for fact in subject.trace.answer.facts}
    if given or abstains:
        return [judge_fact(key, given.get(key), value) for key, value in expected.answers.items()]
    return [judge_fact_in_prose(key, subject, value) for key, value in expected.answers.items()]


def _verdict(name: str, decision: Decision, tally: Tally) -> Verdict:
    return Verdict(name, status_of(decision.passed), decision.reason, tally, marks=decision.marks or [])
