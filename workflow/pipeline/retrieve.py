"""Stage 1: score the task's documents, and read the best k that score above zero."""

from workflow.retrieval.index import IndexCache
from workflow.trace.task import Document, Task
from workflow.trace.trace import Hit, Retrieval

# A trace lists a small scope whole. Of a large one it lists what was read and the few that came next.
_LISTED_WHOLE = 30
_RUNNERS_UP = 3


def retrieve(task: Task, indexes: IndexCache, retriever: str, k: int) -> tuple[Retrieval, list[Document]]:
    """What the trace shows of the search, and the documents that were read."""
    scope, searcher = indexes.scope(task), indexes.retriever(retriever)
    ranking = indexes.ranking(task, retriever, k + _RUNNERS_UP)
    if len(scope) <= _LISTED_WHOLE:
        listed = ranking.best + [position for position in scope if position not in ranking.best]
    else:
        listed = ranking.best[: k + _RUNNERS_UP]
    shares = searcher.shares(task.question)

    def shown(score: int) -> int | float:
        return score if searcher.unit == 1 else round(score / searcher.unit, 4)

    hits = []
    for rank, position in enumerate(listed):
        document = indexes.documents[position]
        score = ranking.scores[rank] if rank < len(ranking.scores) else 0
        matched = {word: shown(weights[position]) for word, weights in shares.items() if position in weights}
        hits.append(
            Hit(document.id, shown(score), rank < k and score > 0, matched, document.file, covers=document.covers)
        )
    read = [indexes.documents[position] for position in ranking.best[:k]]
    return Retrieval(retriever, hits, list(shares), len(scope)), read
