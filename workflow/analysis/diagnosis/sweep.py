"""Every combination of settings: cases passed against work, beside two assistants that do not try."""

from collections.abc import Callable
from itertools import product

from msgspec import Struct
from msgspec.structs import replace

from workflow.analysis.diagnosis.replay import Replayer
from workflow.pipeline.controller import run_task
from workflow.pipeline.settings import Settings, summarise
from workflow.presentation.phrases import amount
from workflow.retrieval import RETRIEVERS
from workflow.runner.evidence import with_texts
from workflow.runner.make_run import prepare
from workflow.runs.run import Attempt, Totals
from workflow.runs.summary import case_result, totals_of
from workflow.runtime.progress import Progress, Steps
from workflow.trace.calls import with_calls
from workflow.trace.task import Task
from workflow.trace.trace import Answer, FactAnswer, Retrieval, Trace

DEFAULT_LARGEST_K = 5
LARGEST_SWEPT_K = 100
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
    """The totals under the headings in `FIGURES`."""
    return [amount(getattr(totals, name)) for name in FIGURES]


class Point(Struct, frozen=True):
    """One combination of settings, and how it did."""

    settings: Settings
    totals: Totals
    # No other point passes as many cases for less work, or more for as little.
    undominated: bool


class Reference(Struct, frozen=True):
    """An assistant that does not try, to measure the others against."""

    name: str
    totals: Totals


class Sweep(Struct, frozen=True):
    """What a sweep found."""

    points: list[Point]
    references: list[Reference]

    def _repr_html_(self) -> str:
        from workflow.reports.notebook import draw_sweep

        return draw_sweep(self)


def sweep(replayer: Replayer, base: Settings, largest_k: int | None = None) -> Steps[Sweep]:
    """Tries every combination on the dev cases."""
    suite, indexes, cases = replayer.suite, replayer.under(base).indexes, replayer.cases
    for retriever in RETRIEVERS:
        yield from prepare(suite, indexes, retriever)
    widest = max(1, *(len(indexes.scope(case.task)) for case in cases))
    axes: dict[str, list[object]] = {
        "retriever": list(RETRIEVERS),
        "k": list(range(1, min(widest, largest_k or max(DEFAULT_LARGEST_K, base.k)) + 1)),
        **{name: [False, True] for name in replayer.switches},
    }
    if suite.answers_from_prose:
        axes["threshold"] = [*sorted({*_THRESHOLDS, base.threshold})]
    combinations = [replace(base, **dict(zip(axes, values, strict=True))) for values in product(*axes.values())]

    def total(assistant: Callable[[Task], Trace], done: int, settings: Settings) -> Steps[Totals]:
        results = []
        for task, expected in cases:
            trace = with_texts(assistant(task), expected, replayer.under(settings).indexes)
            attempt = Attempt(trace, replayer.evaluator.judge(task.question, trace, expected))
            results.append(case_result(task.id, task.question, expected, [attempt], base))
            yield Progress("Trying combinations", done, len(combinations))
        return totals_of(results)

    def workflow(settings: Settings) -> Callable[[Task], Trace]:
        return lambda task: run_task(task, replayer.under(settings).indexes, settings)

    totals = []
    for done, settings in enumerate(combinations):
        totals.append((yield from total(workflow(settings), done, settings)))
    # A yardstick must not move with the settings that it measures.
    credulous = workflow(Settings(tools=False, support_check=False, threshold=0.0))
    refusing = yield from total(_refuse, len(combinations), Settings())
    guessing = yield from total(lambda task: _guess(credulous(task)), len(combinations), Settings())

    points = []
    for settings, swept in zip(combinations, totals, strict=True):
        points.append(Point(settings, swept, undominated=not any(_dominates(other, swept) for other in totals)))
    return Sweep(points, [Reference("Refuse everything", refusing), Reference("Always guess", guessing)])


def best_for_their_cost(found: Sweep) -> list[Point]:
    """The undominated points, the highest score first. Of those with the very same totals, the plainest stands."""
    plainest_last = sorted(found.points, key=lambda point: -len(summarise(point.settings)))
    distinct = {point.totals: point for point in plainest_last if point.undominated}
    return sorted(distinct.values(), key=lambda point: (-point.totals.passed, point.totals.wrong_claims))


def _dominates(one: Totals, other: Totals) -> bool:
    more_passed, less_work = one.passed - other.passed, (other.assumed_ms or 0) - (one.assumed_ms or 0)
    return more_passed >= 0 and less_work >= 0 and (more_passed > 0 or less_work > 0)


def _refuse(task: Task) -> Trace:
    answer = Answer(None, facts=[FactAnswer(key, None) for key in task.asks], sources=[])
    trace = Trace(retrieve=Retrieval("none", [], scored=0), answer=answer)
    return with_calls(trace, task.id, [], tools_on=False, enforced=True)


def _guess(trace: Trace) -> Trace:
    """Never abstains: where nothing was found it offers the first value that it read, or makes one up."""
    fallback = trace.extract.facts[0].value if trace.extract and trace.extract.facts else "a guess"
    facts = [FactAnswer(fact.key, fact.value or fallback) for fact in trace.answer.facts]
    return replace(trace, answer=replace(trace.answer, text=trace.answer.text or fallback, facts=facts))
