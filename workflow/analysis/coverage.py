"""Which documents the cases ask about."""

from collections import Counter
from collections.abc import Iterable

from workflow.retrieval.index import IndexCache
from workflow.runner.evidence import evidence_for
from workflow.suite.suite import Case
from workflow.trace.task import Document


def name_of(passage: Document) -> str:
    """The document that it is part of: its file or, for a row with an id of its own, its title or that id."""
    if passage.file and passage.id.startswith(f"{passage.file}#"):
        return passage.file
    return passage.title or passage.id


def touched(cases: Iterable[Case], indexes: IndexCache) -> Counter[int]:
    """For each passage, by its position, how many cases have their answer in it."""
    counted: Counter[int] = Counter()
    for task, expected in cases:
        positions = evidence_for(task, expected, indexes) if indexes.documents else None
        if positions is None and task.documents is not None:
            positions = list(indexes.scope(task))
        counted.update(set(positions or ()))
    return counted


def uncovered(cases: Iterable[Case], indexes: IndexCache) -> list[str]:
    """The documents that no case touches."""
    cases = list(cases)
    covered = {name_of(indexes.documents[position]) for position in touched(cases, indexes)}
    covered.update(name_of(passage) for case in cases for passage in case.task.own_documents)
    return [name for name in dict.fromkeys(map(name_of, indexes.documents)) if name not in covered]
