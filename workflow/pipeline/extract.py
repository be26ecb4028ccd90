"""Stage 2: take the facts of the documents read or, where the task asks for none, each one's best sentence."""

import math
from typing import cast

from workflow.assistant.task import Document, Task
from workflow.assistant.trace import Extraction, Fact, Quote
from workflow.pipeline.index_cache import IndexCache
from workflow.pipeline.retrievers.bm25 import BM25
from workflow.text.sentences import sentences

# A sentence often says "he" or "it" where its passage has the name, so a word elsewhere in the passage counts in part.
_CREDIT_FOR_PASSAGE = 0.5


def extract(task: Task, read: list[Document], indexes: IndexCache) -> Extraction:
    """The facts or sentences that the documents offer."""
    if task.asks:
        return facts_of(read)
    if indexes.corpus.retrieval_only:
        return Extraction()
    quotes = []
    for document in read:
        key = task.question, document.id
        if key not in indexes.sentences:
            indexes.sentences[key] = _best_sentence(task.question, document, cast(BM25, indexes.retriever("bm25")))
        text, support = indexes.sentences[key]
        if text:
            quotes.append(Quote(text, document.id, support))
    return Extraction(quotes=quotes)


def facts_of(read: list[Document]) -> Extraction:
    """Every fact of the documents, each with where it came from."""
    return Extraction(facts=[Fact(key, value, item.id) for item in read for key, value in item.facts.items()])


def _best_sentence(question: str, document: Document, index: BM25) -> tuple[str, float]:
    """The sentence with the most support: the share of the question's words that it has, each weighted by rarity."""
    rarity = {term: index.idf(len(index.weights(term))) for term in index.query(question)}
    candidates = sentences(document.text)
    # A heading in the form of a question matches best of all, and answers nothing.
    candidates = [sentence for sentence in candidates if not sentence.endswith(("?", "？"))] or candidates
    if not candidates or not rarity:
        return "", 0.0

    def share(text: str) -> float:
        found = rarity.keys() & map(index.term, index.words(text))
        return math.fsum(rarity[term] for term in found) / math.fsum(rarity.values())

    shares = {sentence: round(share(sentence), 6) for sentence in candidates}
    best = max(shares, key=shares.__getitem__)
    own = shares[best]
    whole = share(f"{document.title}\n{document.text}")
    return best, round(own + _CREDIT_FOR_PASSAGE * (whole - own), 4)
