"""For each failed case: what would fix it, what that would break, and which stage is to blame."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from workflow.analysis.diagnosis.blame import Blame, blame
from workflow.analysis.diagnosis.causes import cause_of, explained
from workflow.analysis.diagnosis.repairs import Repair, find_repairs, missed_evidence, other_searches
from workflow.analysis.diagnosis.replay import Replayer
from workflow.pipeline.settings import Settings, show_setting
from workflow.retrieval import RETRIEVERS
from workflow.runner.make_run import prepare
from workflow.runs.run import Run
from workflow.runtime.progress import Progress, Steps

_STEP = 20


class Explanation(Struct, frozen=True):
    """Why one case failed, and what would fix it."""

    id: str
    repairs: list[Repair]
    # For each repair, in order, the cases that pass now and would not.
    breaks: list[list[str]]
    blame: Blame
    outcome: str = "failed"


def explain(replayer: Replayer, settings: Settings, only: Collection[str] | None = None) -> Steps[list[Explanation]]:
    """Explains the failed cases, or `only` these, by replaying them."""
    replayer = replayer.under(settings)
    for retriever in dict.fromkeys([*RETRIEVERS, settings.retriever]):
        yield from prepare(replayer.suite, replayer.indexes, retriever)
    cases = replayer.cases
    for done, case in enumerate(cases, 1):
        replayer.outcome(case, settings)
        yield Progress("Running cases", done, len(cases))
    passing = [case for case in cases if replayer.passes(case, settings)]
    failed = [case for case in cases if replayer.outcome(case, settings) == "failed"]
    if only is not None:
        failed = [case for case in failed if case.task.id in only]

    searches = (
        other_searches(replayer, settings) if any(missed_evidence(replayer, case, settings) for case in failed) else []
    )
    for search in searches:
        changed = replace(settings, **search)
        yield from prepare(replayer.suite, replayer.under(changed).indexes, changed.retriever)

    found = []
    for done, case in enumerate(failed, 1):
        found.append((case, find_repairs(replayer, case, settings, searches), blame(replayer, case, settings)))
        yield Progress("Replaying failed cases", done, len(failed))

    # Many cases share a repair, so each is tried on the passing cases once.
    breaks: dict[Settings, list[str]] = {
        replace(settings, **repair): [] for _, repairs, _ in found for repair in repairs
    }
    for done, (changed, broken) in enumerate(breaks.items()):
        for start in range(0, len(passing), _STEP):
            broken += [case.task.id for case in passing[start : start + _STEP] if not replayer.passes(case, changed)]
            yield Progress("Trying each repair on the other cases", done, len(breaks))
    return [
        Explanation(case.task.id, repairs, [breaks[replace(settings, **repair)] for repair in repairs], culprit)
        for case, repairs, culprit in found
    ]


def explain_record(run: Run) -> list[Explanation]:
    """Explains the failed cases from their record, and the ungraded ones that have a meaning."""
    found = []
    for case in run.cases:
        if not case.expected.held_out and (cause := cause_of(run, case)):
            culprit = Blame(cause.stage, [], explained(case, cause), inferred=True)
            found.append(Explanation(case.id, [], [], culprit, case.outcome))
    return found


class Offer(NamedTuple):
    """A repair, with the cases that it fixes and those that it breaks."""

    repair: Repair
    fixed: list[str]
    broken: list[str]


def best_repairs(explanations: Iterable[Explanation]) -> list[Offer]:
    """Each repair once, the one that gains most first."""
    offers: dict[str, Offer] = {}
    for explanation in explanations:
        for repair, broken in zip(explanation.repairs, explanation.breaks, strict=True):
            offers.setdefault(describe_repair(repair), Offer(repair, [], broken)).fixed.append(explanation.id)
    return sorted(offers.values(), key=lambda offer: len(offer.broken) - len(offer.fixed))


def describe_repair(repair: Repair) -> str:
    """As in “k = 3 and tools on”."""
    return " and ".join(show_setting(name, value) for name, value in repair.items())
