"""Stage 3: decide which documents are usable, and which facts they support."""

from workflow.text.folding import collapse, value_key
from workflow.trace.task import Corpus, Document, Task
from workflow.trace.trace import Checking, Extraction, Fact, Finding, Quote

SENTENCE = "answer"


def check(
    task: Task, read: list[Document], extracted: Extraction, corpus: Corpus, enabled: bool, threshold: float
) -> Checking:
    """What the documents support: each asked fact or, where the task asks for none, the best sentence."""
    unusable = unusable_among(read, corpus)
    if task.asks and enabled:
        findings = [support(key, extracted.facts, unusable) for key in task.asks]
    elif task.asks:
        findings = [_best_ranked(key, extracted.facts) for key in task.asks]
    elif corpus.retrieval_only:
        findings = []
    else:
        quotes = [quote for quote in extracted.quotes if not (enabled and quote.document in unusable)]
        findings = [_strongest(quotes, threshold)]
    return Checking(enabled, unusable, findings)


def unusable_among(documents: list[Document], corpus: Corpus) -> dict[str, str]:
    """The reason for each document that may not be used, by its id."""
    reasons = {document.id: why_unusable(document, corpus) for document in documents}
    return {name: reason for name, reason in reasons.items() if reason}


def why_unusable(document: Document, corpus: Corpus) -> str:
    """Empty if the document may be used."""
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
