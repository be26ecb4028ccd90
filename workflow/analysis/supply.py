"""Expectations that no document and no tool of a suite can meet."""

from collections.abc import Iterable, Iterator

from workflow.assistant.task import Document
from workflow.assistant.trace import Checking, Extraction
from workflow.checks.terms import MUST_SAY
from workflow.pipeline.check import why_unusable
from workflow.pipeline.extract import facts_of
from workflow.pipeline.index_cache import IndexCache
from workflow.pipeline.tools import call_tool
from workflow.presentation.phrases import quoted
from workflow.suite.model import Case
from workflow.text.folding import value_key
from workflow.text.terms import searchable


def unsuppliable(case: Case, indexes: IndexCache) -> Iterator[str]:
    """A message for each thing that the case expects in vain."""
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
