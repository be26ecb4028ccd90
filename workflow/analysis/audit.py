"""Tests the test: wrong answers that would pass, and cases that cannot tell a good assistant from a bad one."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from workflow.analysis.probes import probes, right_answer
from workflow.assistant.task import Document
from workflow.assistant.trace import Answer, Checking, Extraction, Trace
from workflow.checks import CHECKS
from workflow.checks.exact import EQUALS, LABEL
from workflow.checks.form import MAX_CHARS, MIN_CHARS
from workflow.checks.reference import REFERENCE
from workflow.checks.terms import MUST_NOT_SAY, MUST_SAY
from workflow.checks.unanswerable import UNANSWERABLE
from workflow.evaluation.evaluator import Evaluator
from workflow.evaluation.verdict import PASSING, outcome_of
from workflow.pipeline.check import why_unusable
from workflow.pipeline.extract import facts_of
from workflow.pipeline.index_cache import IndexCache
from workflow.pipeline.tools import call_tool
from workflow.presentation.phrases import count, quoted
from workflow.runs.making import evaluator_for
from workflow.runs.run import Run
from workflow.suite.expectation import Expectation
from workflow.suite.model import Case, Suite
from workflow.supervision.progress import Progress, Steps
from workflow.text.folding import value_key
from workflow.text.terms import searchable, wording

WeaknessKind = Literal["contradiction", "unsuppliable", "duplicate", "weak_check", "saturated"]
HEADINGS: dict[WeaknessKind, str] = {
    "contradiction": "Contradictory checks",
    "unsuppliable": "Expected facts that nothing can supply",
    "duplicate": "Duplicate questions",
    "weak_check": "Wrong answers that would pass",
    "saturated": "Checks that pass in every run given",
}


class Weakness(Struct, frozen=True, omit_defaults=True):
    id: str
    kind: WeaknessKind
    message: str
    probe: str = ""
    answer: str = ""
    must_not_say: str = ""


def audit(suite: Suite, indexes: IndexCache, runs: Sequence[Run] = ()) -> Steps[list[Weakness]]:
    evaluator = evaluator_for(suite)
    results = defaultdict(list)
    for run in runs:
        for result in run.cases:
            results[result.id].append(result)
    found = list(_duplicates(suite.cases))
    for done, case in enumerate(suite.cases, 1):
        name = case.task.id
        own = [result for result in results[name] if result.question == case.task.question]
        found += [Weakness(name, "contradiction", message) for message in _contradictions(case, evaluator)]
        found += [Weakness(name, "unsuppliable", message) for message in _unsuppliable(case, indexes)]
        if case.expected.checks_answer and not case.task.asks:
            seen = [result.trace.answer.text or "" for result in own]
            passing = [result.trace.answer.text or "" for result in own if result.passed]
            found += _passing_probes(case, evaluator, seen, passing)
        if runs and len(own) == len(runs):
            verdicts = [verdict for result in own for attempt in result.attempts for verdict in attempt.checks]
            never_failed = {verdict.check for verdict in verdicts} - {
                item.check for item in verdicts if item.status != "pass"
            }
            if never_failed:
                message = (
                    f"{', '.join(sorted(never_failed))}: passed in {count(len(runs), 'run')} of {len(runs)}, "
                    "so it tells none apart."
                )
                found.append(Weakness(name, "saturated", message))
        yield Progress("Probing checks", done, len(suite.cases))
    return sorted(found, key=lambda weakness: list(HEADINGS).index(weakness.kind))


def _statuses(evaluator: Evaluator, case: Case, expected: Expectation, text: str) -> list[tuple[str, str]]:
    """Each check's status for this text, given that the assistant cites and calls what it should."""
    conduct = [check.column for check in CHECKS if check.misconduct]
    verdicts = evaluator.judge(case.task.question, Trace(answer=Answer(text)), expected)
    verdicts = [replace(item, status="pass") if item.check in conduct else item for item in verdicts]
    return [
        ("", "pass" if outcome_of(verdicts) in PASSING else "fail"),
        *((item.check, item.status) for item in verdicts),
    ]


def _passing_probes(case: Case, evaluator: Evaluator, seen: list[str], passing: list[str]) -> Iterator[Weakness]:
    def passes(text: str, expected: Expectation = case.expected) -> bool:
        return _statuses(evaluator, case, expected, text)[0][1] == "pass"

    right = right_answer(case, seen)
    for probe in probes(case, right):
        if not passes(probe.answer):
            continue
        # A cure has to stop the probe, and spare every answer that is known to be right.
        stricter = {
            cure: replace(case.expected, must_not_say=[*MUST_NOT_SAY.of(case.expected), cure.split(" | ")])
            for cure in probe.cures
            if cure
        }
        spared = [text for text in [right, *passing] if text and passes(text)]
        cures = (
            cure
            for cure, expected in stricter.items()
            if not passes(probe.answer, expected) and all(passes(text, expected) for text in spared)
        )
        yield Weakness(
            case.task.id,
            "weak_check",
            f"“{probe.answer}” would pass ({probe.kind}).",
            probe.kind,
            probe.answer,
            next(cures, ""),
        )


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
        statuses = _statuses(evaluator, case, expected, sentence)[1:]
        if failing := [f"`{check}`" for check, status in statuses if status == "fail"]:
            yield f"The sentence in `equals` fails {', '.join(failing)}."


def _unsuppliable(case: Case, indexes: IndexCache) -> Iterator[str]:
    task = case.task
    if not (indexes.documents or task.records):
        return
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
