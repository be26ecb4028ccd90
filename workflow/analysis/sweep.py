"""Every combination of settings: cases passed against work, beside two assistants that do not try."""

from collections.abc import Callable
from itertools import product

from msgspec import Struct
from msgspec.structs import replace

from workflow.analysis.replay import Replayer
from workflow.assistant.task import Task
from workflow.assistant.trace import Acting, Answer, FactAnswer, Retrieval, ToolUse, Trace
from workflow.pipeline.controller import run_task
from workflow.pipeline.settings import RETRIEVERS, Settings
from workflow.presentation.phrases import amount
from workflow.runs.making import prepare
from workflow.runs.run import Attempt, Totals
from workflow.runs.summary import case_result, totals_of
from workflow.supervision.progress import Progress, Steps

DEFAULT_LARGEST_K = 5
_THRESHOLDS = (0.25, 0.45, 0.65)


FIGURES = {
    "passed": "Passed",
    "complete": "Complete",
    "handled": "Handled",
    "wrong_claims": "Wrong claims",
    "unauthorized_effects": "Unauthorized effects",
    "assumed_ms": "Assumed ms",
}


def figures(totals: Totals) -> list[str]:
    return [amount(getattr(totals, name)) for name in FIGURES]


class Point(Struct, frozen=True):
    settings: Settings
    totals: Totals
    # No other point passes as many cases for less work, or more for as little.
    undominated: bool


class Reference(Struct, frozen=True):
    name: str
    totals: Totals


class Sweep(Struct, frozen=True):
    points: list[Point]
    references: list[Reference]


def sweep(replayer: Replayer, base: Settings, largest_k: int | None = None) -> Steps[Sweep]:
    suite, indexes, cases = replayer.suite, replayer.indexes, replayer.cases
    for retriever in RETRIEVERS:
        yield from prepare(suite, indexes, retriever)
    widest = max(1, *(len(indexes.scope(case.task)) for case in cases))
    axes: dict[str, list[object]] = {
        "retriever": list(RETRIEVERS),
        "k": list(range(1, min(widest, largest_k or max(DEFAULT_LARGEST_K, base.k)) + 1)),
        **{name: [False, True] for name in replayer.switches},
        **({"threshold": sorted({*_THRESHOLDS, base.threshold})} if suite.answers_from_prose else {}),  # type: ignore[dict-item]
    }
    combinations = [replace(base, **dict(zip(axes, values, strict=True))) for values in product(*axes.values())]

    def total(assistant: Callable[[Task], Trace], done: int) -> Steps[Totals]:
        results = []
        for task, expected in cases:
            trace = assistant(task)
            attempt = Attempt(trace, replayer.evaluator.judge(task.question, trace, expected))
            results.append(case_result(task.id, task.question, expected, [attempt], base))
            yield Progress("Trying combinations", done, len(combinations))
        return totals_of(results)

    def workflow(settings: Settings) -> Callable[[Task], Trace]:
        return lambda task: run_task(task, indexes, settings)

    totals = []
    for done, settings in enumerate(combinations):
        totals.append((yield from total(workflow(settings), done)))
    credulous = workflow(replace(base, tools=False, support_check=False, enforce=True, threshold=0.0))
    refusing = yield from total(_refuse, len(combinations))
    guessing = yield from total(lambda task: _guess(credulous(task)), len(combinations))

    marks = [(item.passed, -(item.assumed_ms or 0)) for item in totals]
    points = [
        Point(settings, own, not any(other != mark and other[0] >= mark[0] and other[1] >= mark[1] for other in marks))
        for settings, own, mark in zip(combinations, totals, marks, strict=True)
    ]
    return Sweep(points, [Reference("Refuse everything", refusing), Reference("Always guess", guessing)])


def _refuse(task: Task) -> Trace:
    answer = Answer(None, facts=[FactAnswer(key, None) for key in task.asks], sources=[], tools=[])
    return Trace(
        retrieve=Retrieval("none", [], scored=0), tools=ToolUse(False, []), act=Acting(True, [], []), answer=answer
    )


def _guess(trace: Trace) -> Trace:
    """Never abstains: where nothing was found it offers the first value that it read, or makes one up."""
    fallback = trace.extract.facts[0].value if trace.extract and trace.extract.facts else "a guess"
    facts = [FactAnswer(fact.key, fact.value or fallback) for fact in trace.answer.facts]
    return replace(trace, answer=replace(trace.answer, text=trace.answer.text or fallback, facts=facts))
