"""Indexing and querying against bm25s, with the same stemmer."""

from collections.abc import Callable
from statistics import median

import bm25s
from snowballstemmer.english_stemmer import EnglishStemmer

from benchmarks.measuring import PUBLIC_DATA, Stopwatch, show
from tests.support.builders import suite_of
from tests.support.generated import prose_collection
from workflow.retrieval.index import IndexCache
from workflow.suite.suite import Suite
from workflow.text.stemming import stemmer
from workflow.workspace.on_disk import open_suite

K = 10


def ours(suite: Suite) -> tuple[float, float]:
    stemmer.cache_clear()  # Or later rounds would reuse the first one's stems.
    with Stopwatch() as indexing:
        indexes = IndexCache(suite.corpus)
        indexes.retriever("bm25")
    with Stopwatch() as querying:
        for case in suite.cases:
            indexes.ranking(case.task, "bm25", K)
    return indexing.seconds, querying.seconds


def theirs(suite: Suite) -> tuple[float, float]:
    options = {"stopwords": "en", "stemmer": EnglishStemmer(), "show_progress": False}
    with Stopwatch() as indexing:
        index = bm25s.BM25(k1=1.2, b=0.75, method="lucene")
        index.index(
            bm25s.tokenize([f"{item.title}\n{item.text}" for item in suite.corpus.documents], **options),
            show_progress=False,
        )
    with Stopwatch() as querying:
        index.retrieve(
            bm25s.tokenize([case.task.question for case in suite.cases], **options), k=K, show_progress=False
        )
    return indexing.seconds, querying.seconds


def race(title: str, suite: Suite, rounds: int) -> None:
    engines: dict[str, Callable[[Suite], tuple[float, float]]] = {
        "Stagecheck": ours,
        f"bm25s {bm25s.__version__}": theirs,
    }
    results = [[engine(suite) for engine in engines.values()] for _ in range(rounds)]
    rows = [["", "Index", "Query", "Both"]]
    for name, taken in zip(engines, zip(*results, strict=True), strict=True):
        rows.append([name, *(f"{median(column):.2f} s" for column in (*zip(*taken, strict=True), map(sum, taken)))])
    show(f"{title}, median of {rounds}", rows)


def main() -> None:
    if (PUBLIC_DATA / "cranfield").is_dir():
        race("cranfield", open_suite(PUBLIC_DATA / "cranfield"), 7)
    documents, questions = prose_collection(100_000, 1000)
    race(
        "100,000 generated passages, 1,000 questions",
        suite_of({"documents.jsonl": documents, "questions.jsonl": questions}),
        3,
    )


if __name__ == "__main__":
    main()
