"""Which expected sources were read, and the usual measures of that, defined as in trec_eval."""

import math
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import astuple

from workflow.evaluation.verdict import Verdict, status_of
from workflow.presentation.phrases import quoted
from workflow.suite.expectation import Expectation
from workflow.text.quotes import completing
from workflow.trace.task import source_names
from workflow.trace.trace import RECORDED, Trace


class Measures(Struct, frozen=True, omit_defaults=True):
    """How well the right documents were ranked, each from 0 to 1."""

    ndcg: float
    recall: float
    precision: float
    mrr: float
    # Cases that crashed before saying what they read. The means are over the others.
    left_out: int = 0


def names_read(trace: Trace) -> list[set[str]] | None:
    """For each document read, best first, the names that it goes by. None where that was not recorded."""
    if trace.retrieve and trace.retrieve.retriever != RECORDED:
        return [source_names(hit.id, hit.file).union(hit.covers) for hit in trace.retrieve.hits if hit.read]
    sources, hits = trace.answer.sources, trace.retrieve.hits if trace.retrieve else []
    # Where the sources only list the passages' files, each passage has its own rank.
    if sources and hits and {hit.file or hit.id for hit in hits} == set(sources):
        return [source_names(hit.id, hit.file or hit.id.partition("#")[0]) for hit in hits]
    return None if sources is None else [source_names(source, source.partition("#")[0]) for source in sources]


class Evidence(NamedTuple):
    """What a case wants read, by name, and the names of each passage that was. `read` is None where that is unknown."""

    wanted: list[str]
    grades: dict[str, int]
    read: list[set[str]] | None


def evidence_in(trace: Trace, expected: Expectation) -> Evidence:
    """Quotes go before sources, where the passages' text is known. A quote is the name of the passage that ends it."""
    quotes = expected.source_quotes
    hits = [hit for hit in trace.retrieve.hits if hit.read] if quotes and trace.retrieve else None
    if hits is not None and all(hit.text for hit in hits):
        ends = {quote: completing(quote, [hit.text for hit in hits]) for quote in quotes}
        read = [{quote for quote in quotes if ends[quote] == position} for position in range(len(hits))]
        return Evidence(quotes, dict.fromkeys(quotes, 1), read)
    if quotes and not expected.sources:
        return Evidence(quotes, expected.judgments, None)
    return Evidence(expected.sources, expected.judgments, names_read(trace))


def missed_sources(trace: Trace, expected: Expectation) -> list[str] | None:
    """The expected sources or quotes that were not read. None where what was read is unknown."""
    if not (expected.sources or expected.source_quotes):
        return []
    wanted, _, read = evidence_in(trace, expected)
    if read is None:
        return None
    names = set().union(*read)
    return [source for source in wanted if source not in names]


def judge_retrieval(trace: Trace, expected: Expectation) -> Verdict:
    """For a case that expects nothing but sources."""
    missed = missed_sources(trace, expected)
    passed: bool | None = None
    if not (expected.sources or expected.source_quotes):
        reason = "No document is judged relevant, so there is nothing to find."
    elif missed is None:
        reason = "What the assistant read was not recorded."
    elif expected.relevance and not expected.source_quotes:
        passed = len(missed) < len(expected.sources)
        reason = (
            f"It read {len(expected.sources) - len(missed)} of {len(expected.sources)} relevant documents; "
            "one is enough to pass."
        )
    else:
        passed = not missed
        reason = f"It did not read {quoted(missed)}." if missed else "It read every expected source."
    return Verdict("sources", status_of(passed), reason, "failed_checks")


def measure(read: list[set[str]], judgments: dict[str, int], k: int) -> Measures:
    """A file earns its gain once, at its best passage, so reading more of one file cannot raise nDCG or recall."""
    relevant = {source: grade for source, grade in judgments.items() if grade > 0}
    if not relevant:
        return Measures(0.0, 0.0, 0.0, 0.0)
    unread = dict(relevant)
    gains = [max((unread.pop(name) for name in names if name in unread), default=0) for names in read]
    ranks = [rank for rank, names in enumerate(read, 1) if not names.isdisjoint(relevant)]
    ideal = _discounted(sorted(relevant.values(), reverse=True)[:k])
    return Measures(
        _discounted(gains) / ideal, 1 - len(unread) / len(relevant), len(ranks) / k, 1 / ranks[0] if ranks else 0.0
    )


def _discounted(gains: list[int]) -> float:
    return math.fsum(gain / math.log2(rank + 1) for rank, gain in enumerate(gains, 1))


def mean(measures: list[Measures], left_out: int = 0) -> Measures:
    """Each measure's mean over the cases, rounded so that digests agree across platforms."""
    *columns, _ = zip(*map(astuple, measures), strict=True)
    ndcg, recall, precision, mrr = (round(math.fsum(column) / len(measures), 8) for column in columns)
    return Measures(ndcg, recall, precision, mrr, left_out)
