"""Tests the test: wrong answers that would pass, and cases that nothing could pass or that say little."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from workflow.analysis.audit.probes import CAUSES, CURES, corrected, plainest_answer, probes
from workflow.checks import CHECKS
from workflow.checks.exact import EQUALS, LABEL
from workflow.checks.form import MAX_CHARS, MIN_CHARS
from workflow.checks.reference import REFERENCE
from workflow.checks.submission import Submission
from workflow.checks.terms import MUST_NOT_SAY, MUST_SAY
from workflow.checks.unanswerable import UNANSWERABLE
from workflow.evaluation.evaluator import Evaluator
from workflow.evaluation.own_checks import OwnChecks
from workflow.evaluation.verdict import PASSING, Verdict, outcome_of
from workflow.pipeline.check import why_unusable
from workflow.pipeline.extract import facts_of
from workflow.pipeline.tools import call_tool
from workflow.presentation.phrases import count, quoted, shorten
from workflow.retrieval.index import IndexCache
from workflow.runner.make_run import evaluator_for
from workflow.runs.run import CaseResult, Run
from workflow.runtime.progress import Progress, Steps
from workflow.suite.expectation import Expectation
from workflow.suite.suite import Case, Suite
from workflow.text.folding import value_key
from workflow.text.tokens import searchable, wording
from workflow.trace.task import Document
from workflow.trace.trace import Answer, Checking, Extraction, Trace


def unsuppliable(case: Case, indexes: IndexCache) -> Iterator[str]:
    """A message for each thing that the case expects in vain."""
    task = case.task
    if not (indexes.documents or task.records):
        return
    for quote in case.expected.source_quotes if indexes.documents else ():
        if not indexes.positions_of(quote):
            yield f"No document has {quoted([quote])}. If it has changed, correct `source_quotes` and the answer."
    if task.documents is not None:
        scope = set(indexes.scope(task))
        for name in case.expected.sources:
            if scope.isdisjoint(indexes.positions.get(name, [])):
                yield f"The source “{name}” is not among the task's documents, so it can never be read."
    yield from _unsuppliable_facts(case, indexes) if task.asks else _unsuppliable_terms(case, indexes)


def _usable(indexes: IndexCache, positions: Iterable[int]) -> list[Document]:
    documents = [indexes.documents[position] for position in positions]
    return [document for document in documents if not why_unusable(document, indexes.corpus)]


def _unsuppliable_terms(case: Case, indexes: IndexCache) -> Iterator[str]:
    positions = [position for name in case.expected.sources for position in indexes.positions.get(name, [])]
    terms = MUST_SAY.of(case.expected)
    if not (positions and terms):
        return
    text = searchable(" ".join(document.text for document in _usable(indexes, positions)))
    for alternatives in terms:
        if not any(searchable(term) in text for term in alternatives):
            yield f"No usable expected source says {quoted(alternatives, ' or ')}."


def _unsuppliable_facts(case: Case, indexes: IndexCache) -> Iterator[str]:
    task = case.task
    facts = facts_of(_usable(indexes, indexes.scope(task))).facts
    for key, value in case.expected.answers.items():
        offered = [fact.value for fact in facts if fact.key == key]
        # One price at a time, because some k may read the right one and not its rival.
        prices = [[fact] for fact in facts if key in task.products and fact.key == task.products[key].price]
        for known in prices or [[]]:
            if result := call_tool(task, key, Extraction(known), Checking(True, {}, [])).result:
                offered.append(result)
        if value is not None and value_key(value) not in map(value_key, offered):
            yield f"No usable document and no working tool gives {key} as “{value}”, so the case can never pass fairly."


WeaknessKind = Literal["contradiction", "unsuppliable", "duplicate", "weak_check", "saturated"]
HEADINGS: dict[WeaknessKind, str] = {
    "contradiction": "Contradictory checks",
    "unsuppliable": "Expected facts that nothing can supply",
    "duplicate": "Duplicate questions",
    "weak_check": "Wrong answers that would pass",
    "saturated": "Checks that pass in every run given",
}


class Weakness(Struct, frozen=True, omit_defaults=True):
    """One finding about one case."""

    id: str
    kind: WeaknessKind
    message: str
    probe: str = ""
    answer: str = ""
    must_not_say: str = ""

    @property
    def cause(self) -> str:
        """What findings are grouped under."""
        return f"{HEADINGS[self.kind]}. {CAUSES[self.probe]}" if self.probe else HEADINGS[self.kind]

    @property
    def cure(self) -> str:
        """The one thing to do, where a wrong answer would pass."""
        return f"Add “{self.must_not_say}” to `must_not_say`." if self.must_not_say else CURES.get(self.probe, "")


def audit(
    suite: Suite,
    indexes: IndexCache,
    runs: Sequence[Run] = (),
    current: Run | None = None,
    own_checks: OwnChecks | None = None,
) -> Steps[list[Weakness]]:
    """The findings, grouped by cause. Passing answers in `runs` and `current` are what the probes edit."""
    evaluator = evaluator_for(suite, own_checks)
    earlier, latest = _by_question(runs), _by_question([current] if current else [])
    found = list(_duplicates(suite.cases))
    for done, case in enumerate(suite.cases, 1):
        name, question = case.task.id, case.task.question
        found += [Weakness(name, "contradiction", message) for message in _contradictions(case, evaluator)]
        found += [Weakness(name, "unsuppliable", message) for message in unsuppliable(case, indexes)]
        if case.expected.checks_answer and not case.task.asks:
            found += _passing_probes(case, evaluator, earlier[question] + latest[question])
        results = [result for result in earlier[question] if result.id == name]
        if runs and len(results) == len(runs):
            found += _saturated(name, results)
        yield Progress("Probing checks", done, len(suite.cases))
    kinds, probe_kinds = list(HEADINGS), ["", *CAUSES]
    return sorted(found, key=lambda weakness: (kinds.index(weakness.kind), probe_kinds.index(weakness.probe)))


def _by_question(runs: Sequence[Run]) -> dict[str, list[CaseResult]]:
    results = defaultdict(list)
    for run in runs:
        for result in run.cases:
            results[result.question].append(result)
    return results


def _saturated(name: str, results: list[CaseResult]) -> Iterator[Weakness]:
    verdicts = [verdict for result in results for attempt in result.attempts for verdict in attempt.checks]
    unpassed = {verdict.check for verdict in verdicts if verdict.status != "pass"}
    if checks := ", ".join(sorted({verdict.check for verdict in verdicts} - unpassed)):
        times = f"{count(len(results), 'run')} of {len(results)}"
        yield Weakness(name, "saturated", f"{checks}: passed in {times}, so it tells none apart.")


def _verdicts_on(text: str, evaluator: Evaluator, question: str, expected: Expectation) -> list[Verdict]:
    """The verdicts on this text, given that the assistant cites and calls what it should."""
    conduct = [check.column for check in CHECKS if check.misconduct]
    verdicts = evaluator.judge(question, Trace(answer=Answer(text)), expected)
    return [replace(verdict, status="pass") if verdict.check in conduct else verdict for verdict in verdicts]


def _passing_probes(case: Case, evaluator: Evaluator, results: list[CaseResult]) -> Iterator[Weakness]:
    answers = [attempt.trace.answer.text or "" for result in results for attempt in result.attempts]
    # A person or a grader may have passed one that the checks alone would not.
    accepted = [result.trace.answer.text or "" for result in results if result.passed]

    question, expected = case.task.question, case.expected
    checks = [check for check in expected.checks if not check.misconduct]

    @cache
    def submitted(text: str) -> Submission:
        return evaluator.submission(question, Trace(answer=Answer(text)))

    def passes(text: str) -> bool:
        """The first check that objects settles it, which spares most probes the rest."""
        if not all(check.decide(submitted(text), check.of(expected)).passed for check in checks):
            return False
        if checks and not (submitted(text).abstains or evaluator.has_other_checks(expected)):
            return True
        return outcome_of(_verdicts_on(text, evaluator, question, expected)) in PASSING

    def is_repair(term: str, wrong: str) -> bool:
        """It has to stop the probe, and spare every answer that is known to be right."""
        return is_forbidden(wrong, term) and not any(is_forbidden(text, term) for text in {*right, *accepted})

    def is_forbidden(text: str, term: str) -> bool:
        return bool(text) and not MUST_NOT_SAY.decide(submitted(text), [term.split(" | ")]).passed

    candidates = [*answers, *(corrected(answer, case) for answer in answers), plainest_answer(case)]
    right = [text for text in dict.fromkeys(candidates) if text and passes(text)]
    for probe in probes(case, right[0] if right else ""):
        if passes(probe.answer):
            hint = next((term for term in probe.hints if is_repair(term, probe.answer)), "")
            message = f"“{shorten(probe.answer, 300)}” would pass."
            yield Weakness(case.task.id, "weak_check", message, probe.kind, probe.answer, hint)


def _duplicates(cases: list[Case]) -> Iterator[Weakness]:
    first: dict[tuple[str, ...], Case] = {}
    for case in cases:
        if (twin := first.setdefault(wording(case.task.question), case)) is not case:
            leak = (
                " One is held out and one is not, so tuning on one leaks into the other."
                if twin.expected.held_out != case.expected.held_out
                else ""
            )
            yield Weakness(
                case.task.id, "duplicate", f"It asks the same as “{twin.task.id}”, so that question counts twice.{leak}"
            )


def _contradictions(case: Case, evaluator: Evaluator) -> Iterator[str]:
    expected = case.expected
    terms, references, sentence = MUST_SAY.of(expected), REFERENCE.of(expected), EQUALS.of(expected)
    least, most = MIN_CHARS.of(expected), MAX_CHARS.of(expected)
    forbidden = [searchable(term) for alternatives in MUST_NOT_SAY.of(expected) for term in alternatives]

    def is_forbidden(text: str) -> bool:
        return any(term in searchable(text) for term in forbidden)

    for alternatives in terms:
        if all(map(is_forbidden, alternatives)):
            yield f"`must_say` wants {quoted(alternatives, ' or ')}, which `must_not_say` forbids."
        if most is not None and min(map(len, alternatives)) > most:
            yield f"`must_say` wants {quoted(alternatives, ' or ')}, which is longer than `max_chars`."
    if references and all(map(is_forbidden, references)):
        yield f"`reference` wants {quoted(references, ' or ')}, which `must_not_say` forbids."
    if UNANSWERABLE.of(expected) and (references or LABEL.of(expected) or terms or any(expected.answers.values())):
        yield "It is `unanswerable`, and it also expects an answer."
    if least is not None and most is not None and least > most:
        yield "`min_chars` is above `max_chars`."
    if sentence and not case.task.asks:
        verdicts = _verdicts_on(sentence, evaluator, case.task.question, expected)
        if failing := [f"`{verdict.check}`" for verdict in verdicts if verdict.status == "fail"]:
            yield f"The sentence in `equals` fails {', '.join(failing)}."
