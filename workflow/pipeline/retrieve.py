"""Stage 1: score the task's documents, and read the best k that score above zero."""

from workflow.assistant.task import Document, Task
from workflow.assistant.trace import Hit, Retrieval
from workflow.pipeline.index_cache import IndexCache

# A trace lists a small scope whole. Of a large one it lists what was read and the few that came next.
_LISTED_WHOLE = 30
_RUNNERS_UP = 3


def retrieve(task: Task, indexes: IndexCache, retriever: str, k: int) -> tuple[Retrieval, list[Document]]:
    scope = indexes.scope(task)
    index = indexes.index(retriever)
    best = indexes.ranking(task, retriever, k + _RUNNERS_UP).best
    is_small = len(scope) <= _LISTED_WHOLE
    listed = best + [position for position in scope if position not in best] if is_small else best[: k + _RUNNERS_UP]
    weights = {word: index.weights(term) for term, word in index.query(task.question).items()}

    def shown(score: int) -> int | float:
        return score if index.unit == 1 else round(score / index.unit, 4)

    hits = []
    for rank, position in enumerate(listed):
        document = indexes.documents[position]
        shares = {word: weight[position] for word, weight in weights.items() if position in weight}
        matched = {word: shown(share) for word, share in shares.items()}
        hits.append(Hit(document.id, shown(sum(shares.values())), rank < k and bool(shares), matched, document.file))
    return Retrieval(retriever, hits, list(weights), len(scope)), [indexes.documents[position] for position in best[:k]]
