"""Stage 2: take the facts of the documents read or, where the task asks for none, each one's best sentence."""

import math
from typing import cast

from workflow.pipeline.index import BM25
from workflow.pipeline.library import Library
from workflow.suite.task import Document, Task
from workflow.text.sentences import sentences
from workflow.trace import Extraction, Fact, Quote

# A sentence often says "he" or "it" where its passage has the name, so a word elsewhere in the passage counts in part.
_CREDIT_FOR_PASSAGE = 0.5


def extract(task: Task, read: list[Document], library: Library) -> Extraction:
    if task.asks:
        return facts_of(read)
    if library.corpus.retrieval_only:
        return Extraction()
    quotes = []
    for document in read:
        key = task.question, document.id
        if key not in library.sentences:
            library.sentences[key] = _best_sentence(task.question, document, cast(BM25, library.index("bm25")))
        text, support = library.sentences[key]
        if text:
            quotes.append(Quote(text, document.id, support))
    return Extraction(quotes=quotes)


def facts_of(read: list[Document]) -> Extraction:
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

    own, best = max(((round(share(sentence), 6), sentence) for sentence in candidates), key=lambda pair: pair[0])
    whole = share(f"{document.title}\n{document.text}")
    return best, round(own + _CREDIT_FOR_PASSAGE * (whole - own), 4)
