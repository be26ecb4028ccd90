"""Stage 3: decide which documents are usable, and which facts they support."""

from workflow.assistant.task import Corpus, Document, Task
from workflow.assistant.trace import Checking, Extraction, Fact, Finding, Quote
from workflow.text.folding import collapse, value_key

SENTENCE = "answer"


def check(
    task: Task, read: list[Document], extracted: Extraction, corpus: Corpus, enabled: bool, threshold: float
) -> Checking:
    unusable = {document.id: reason for document in read if (reason := why_unusable(document, corpus))}
    if task.asks:
        facts = extracted.facts
        findings = [support(key, facts, unusable) if enabled else _best_ranked(key, facts) for key in task.asks]
    elif corpus.retrieval_only:
        findings = []
    else:
        findings = [
            _strongest([quote for quote in extracted.quotes if not (enabled and quote.document in unusable)], threshold)
        ]
    return Checking(enabled, unusable, findings)


def why_unusable(document: Document, corpus: Corpus) -> str:
    reasons = []
    if corpus.eligible_sources is not None and collapse(document.source) not in map(collapse, corpus.eligible_sources):
        reasons.append(f"its source “{document.source}” is not eligible" if document.source else "it has no source")
    if document.expires and corpus.as_of and document.expires < corpus.as_of:
        reasons.append(f"it expired on {document.expires}")
    return " and ".join(reasons)


def support(key: str, facts: list[Fact], unusable: dict[str, str]) -> Finding:
    """A fact is supported when the usable documents give exactly one value for it."""
    stated = [fact for fact in facts if fact.key == key and fact.document not in unusable]
    documents = [fact.document for fact in stated]
    if not stated:
        return Finding(key, "absent", None, [], "no usable document that was read states it")
    if len({value_key(fact.value) for fact in stated}) > 1:
        versions = ", ".join(f"{fact.document} says {fact.value}" for fact in stated)
        return Finding(key, "conflict", None, documents, f"the documents disagree ({versions})")
    return Finding(key, "supported", stated[0].value, documents)


def _best_ranked(key: str, facts: list[Fact]) -> Finding:
    first = next((fact for fact in facts if fact.key == key), None)
    if first is None:
        return Finding(key, "absent", None, [], "no document that was read states it")
    return Finding(key, "unchecked", first.value, [first.document])


def _strongest(quotes: list[Quote], threshold: float) -> Finding:
    best = max(quotes, key=lambda quote: quote.support, default=None)
    if best is None:
        return Finding(SENTENCE, "absent", None, [], "no usable passage was read")
    if best.support < threshold:
        reason = f"the best sentence has support {best.support:g}, under the threshold of {threshold:g}"
        return Finding(SENTENCE, "weak", None, [best.document], reason)
    return Finding(SENTENCE, "supported", best.text, [best.document])
