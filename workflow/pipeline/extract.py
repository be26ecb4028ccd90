"""Stage 2: take the facts of the documents read or, where the task asks for none, each one's best sentence."""

import math
from typing import cast

from workflow.retrieval.bm25 import BM25
from workflow.retrieval.index import IndexCache
from workflow.text.sentences import sentences
from workflow.trace.task import Document, Task
from workflow.trace.trace import Extraction, Fact, Quote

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
        text, support = best_quote(task.question, document, indexes)
        if text:
            quotes.append(Quote(text, document.id, support))
    return Extraction(quotes=quotes)


def facts_of(read: list[Document]) -> Extraction:
    """Every fact of the documents, each with where it came from."""
    return Extraction(facts=[Fact(key, value, item.id) for item in read for key, value in item.facts.items()])


def best_quote(question: str, document: Document, indexes: IndexCache) -> tuple[str, float]:
    """The sentence with the most support: the share of the question's words that it has, each weighted by rarity."""
    key = question, document.id
    if key not in indexes.quotes:
        indexes.quotes[key] = _best_sentence(_rarities(question, indexes), document, indexes)
    return indexes.quotes[key]


def most_support(question: str, position: int, indexes: IndexCache) -> float:
    """No sentence of that document has more. It is known without reading the document."""
    index, rarity = _index(indexes), _rarities(question, indexes)
    found = [weight for term, weight in rarity.items() if position in index.weights(term)]
    return round(round(math.fsum(found) / math.fsum(rarity.values()), 6) + 1e-6, 4) if found else 0.0


def _index(indexes: IndexCache) -> BM25:
    return cast(BM25, indexes.retriever("bm25"))


def _rarities(question: str, indexes: IndexCache) -> dict[str, float]:
    if question not in indexes.rarities:
        index = _index(indexes)
        indexes.rarities[question] = {term: index.idf(len(index.weights(term))) for term in index.query(question)}
    return indexes.rarities[question]


def _terms_in(document: Document, indexes: IndexCache) -> tuple[dict[str, set[str]], set[str]]:
    """Those of each sentence that could be an answer, and of the whole."""
    if document.id not in indexes.terms:
        index, candidates = _index(indexes), sentences(document.text)
        # A heading in the form of a question matches best of all, and answers nothing.
        candidates = [sentence for sentence in candidates if not sentence.endswith(("?", "？"))] or candidates
        by_sentence = {sentence: set(map(index.term, index.words(sentence))) for sentence in candidates}
        indexes.terms[document.id] = (
            by_sentence,
            set(map(index.term, index.words(f"{document.title}\n{document.text}"))),
        )
    return indexes.terms[document.id]


def _best_sentence(rarity: dict[str, float], document: Document, indexes: IndexCache) -> tuple[str, float]:
    by_sentence, in_whole = _terms_in(document, indexes)
    if not by_sentence or not rarity:
        return "", 0.0
    total = math.fsum(rarity.values())

    def share(terms: set[str]) -> float:
        return math.fsum(weight for term, weight in rarity.items() if term in terms) / total

    shares = {sentence: round(share(terms), 6) for sentence, terms in by_sentence.items()}
    best = max(shares, key=shares.__getitem__)
    best_share = shares[best]
    return best, round(best_share + _CREDIT_FOR_PASSAGE * (share(in_whole) - best_share), 4)
