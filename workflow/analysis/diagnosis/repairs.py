"""Every minimal change of settings that makes a failed case pass."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any, TypeAlias

from msgspec.structs import replace

from workflow.analysis.diagnosis.replay import Replayer
from workflow.evaluation.retrieval import missed_sources
from workflow.pipeline.controller import run_task
from workflow.pipeline.settings import Settings
from workflow.retrieval import BY_MEANING, RETRIEVERS
from workflow.runner.evidence import with_texts
from workflow.suite.suite import Case

Repair: TypeAlias = dict[str, Any]

# Any passage may hold a better sentence, so for prose k is searched this far past the present one.
_PROSE_REACH = 10
_THRESHOLD_STEPS = 100
_CHUNK_SIZES = (400, 800, 1600)


def other_searches(replayer: Replayer, settings: Settings) -> list[Repair]:
    """Searching by meaning, and other chunk sizes. Each needs an index of its own, so each is tried alone."""
    searches: list[Repair] = [{"retriever": name} for name in BY_MEANING if name != settings.retriever]
    if any(document.file for document in replayer.suite.corpus.documents):
        sizes = [size for size in _CHUNK_SIZES if size != settings.chunk_size and size >= 2 * settings.chunk_overlap]
        searches += [{"chunk_size": size} for size in sizes]
    return [search for search in searches if replayer.can_search(replace(settings, **search))]


def missed_evidence(replayer: Replayer, case: Case, settings: Settings) -> bool:
    """Whether a question about prose did not get to read where its answer is."""
    if case.task.asks or not case.expected.evidence:
        return False
    trace = with_texts(run_task(case.task, replayer.indexes, settings), case.expected, replayer.indexes)
    return bool(missed_sources(trace, case.expected))


def find_repairs(replayer: Replayer, case: Case, settings: Settings, searches: Sequence[Repair] = ()) -> list[Repair]:
    """The repairs, the smallest first. `searches` are tried as well, if the case missed its evidence."""

    def works(change: Repair) -> bool:
        return replayer.passes(case, replace(settings, **change))

    def is_minimal(change: Repair) -> bool:
        parts = (part for size in range(1, len(change)) for part in combinations(change.items(), size))
        return not any(works(dict(part)) for part in parts)

    repairs: list[Repair] = []
    for flipped in _flips(replayer, settings):
        if any(repair.items() <= flipped.items() for repair in repairs):
            continue
        if flipped and works(flipped):
            repairs.append(flipped)
            continue
        for dials in _dial_changes(replayer, case, replace(settings, **flipped)):
            nearest = next(filter(works, (dial | flipped for dial in dials)), None)
            if nearest and is_minimal(nearest):
                repairs.append(nearest)
    if searches and missed_evidence(replayer, case, settings):
        repairs += filter(works, searches)
    return sorted(repairs, key=len)


def _flips(replayer: Replayer, settings: Settings) -> Iterator[Repair]:
    """Every combination of flipped switches with at most one other retriever, the smallest first."""
    flips: list[tuple[str, object]] = [(name, not getattr(settings, name)) for name in replayer.switches]
    flips += [("retriever", name) for name in RETRIEVERS if name != settings.retriever]
    for size in range(len(replayer.switches) + 2):
        for chosen in combinations(flips, size):
            if len(dict(chosen)) == size:
                yield dict(chosen)


def _dial_changes(replayer: Replayer, case: Case, settings: Settings) -> Iterator[Iterator[Repair]]:
    """For k, the threshold, and both together: the values to try, nearest first."""
    ks = sorted(_deciding_ks(replayer, case, settings) - {settings.k}, key=lambda k: (abs(k - settings.k), k))
    yield ({"k": k} for k in ks)
    if not case.task.asks and not replayer.suite.corpus.retrieval_only:
        yield ({"threshold": value} for value in _flipping_threshold(replayer, case, settings, settings.k))
        yield ({"k": k, "threshold": value} for k in ks for value in _flipping_threshold(replayer, case, settings, k))


def _deciding_ks(replayer: Replayer, case: Case, settings: Settings) -> set[int]:
    """The values of k on either side of each document that can change the case's outcome."""
    indexes, task = replayer.indexes, case.task
    ranks = set(filter(None, (indexes.rank_of(task, settings.retriever, name) for name in case.expected.evidence)))
    if task.asks:
        keys = {*task.asks, *(product.price for product in task.products.values())}
        for rank, position in enumerate(indexes.ranking(task, settings.retriever, len(indexes.documents)).best, 1):
            document = indexes.documents[position]
            if document.instructs or not keys.isdisjoint(document.facts):
                ranks.add(rank)
    elif not replayer.suite.corpus.retrieval_only:
        reach = settings.k + _PROSE_REACH
        ranks.update(range(1, min(reach, len(indexes.ranking(task, settings.retriever, reach).best)) + 1))
    return (ranks | {rank - 1 for rank in ranks}) - {0}


def _flipping_threshold(replayer: Replayer, case: Case, settings: Settings, k: int) -> list[float]:
    """The nearest threshold at which the case answers instead of abstaining, or the other way round."""
    _, support = replayer.plainest(case, settings, k)
    if support < 0:
        return []
    step = int(round(support * _THRESHOLD_STEPS, 6)) + (support >= settings.threshold)
    return [step / _THRESHOLD_STEPS] if step <= _THRESHOLD_STEPS else []
