"""Searching by meaning: what it finds, and how long it takes.

Name the parts to run, or none for all. The race needs PEER_PYTHON, a Python that has sentence-transformers.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

from playwright.sync_api import sync_playwright

import workflow
from benchmarks.measuring import PUBLIC_DATA, STAGECHECK, Stopwatch, measure, show
from benchmarks.page import IDLE
from tests.browser.conftest import Site, Workbench
from tests.support.browsers import launch_chromium
from tests.support.builders import write_files
from tests.support.generated import prose_collection
from tests.support.hub import Hub
from workflow.candidates.searching import embed
from workflow.retrieval.dense import text_to_embed
from workflow.retrieval.index import IndexCache
from workflow.runner.local_ports import LocalPorts, complete
from workflow.workspace.on_disk import open_suite

RETRIEVERS, SIZES = ["bm25", "dense", "hybrid"], [300, 1200, 2400]
CHUNKING = PUBLIC_DATA / "chunking"
_PEER = """
import json, sys, time
from sentence_transformers import SentenceTransformer
texts, model = json.load(sys.stdin), SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu")
model.encode(texts[:32])
started = time.perf_counter()
model.encode(texts)
print(time.perf_counter() - started)
"""


def quality() -> None:
    with tempfile.TemporaryDirectory() as cache:
        runs = [workflow.run(PUBLIC_DATA / "cranfield", retriever=name, k=10, cache=cache) for name in RETRIEVERS]
        rows = [["", *RETRIEVERS], ["cranfield, nDCG@10", *(f"{run.retrieval.ndcg:.3f}" for run in runs)]]
        for size, k in zip(SIZES, (17, 4, 2), strict=True):
            points = workflow.sweep(CHUNKING, vary={"retriever": RETRIEVERS}, chunk_size=size, k=k, cache=cache).points
            label = f"chunking, {size} characters, k = {k} ({points[0].words_read:.0f} words)"
            rows.append([label, *(f"{point.evidence.share:.2f}" for point in points)])
    show("Evidence found", rows)


def embedding_seconds(indexes: IndexCache) -> float:
    with Stopwatch() as watch:
        complete(embed(indexes, [], LocalPorts()))
    return watch.seconds


def race() -> None:
    corpus, ours, theirs = open_suite(CHUNKING).corpus, [], []
    texts = list(dict.fromkeys(map(text_to_embed, corpus.documents)))
    complete(LocalPorts().embedder())
    for _ in range(3):
        ours.append(len(texts) / embedding_seconds(IndexCache(corpus)))
        peer = [os.environ["PEER_PYTHON"], "-c", _PEER]
        seconds = subprocess.run(peer, input=json.dumps(texts), capture_output=True, text=True, check=True).stdout
        theirs.append(len(texts) / float(seconds))
    rows = [["Stagecheck", f"{median(ours):.0f}"], ["sentence-transformers", f"{median(theirs):.0f}"]]
    show(f"{len(texts)} passages, median of 3", [["", "Passages a second"], *rows])


def sweep() -> None:
    suite = open_suite(CHUNKING)
    indexes, tasks = IndexCache(suite.corpus), [case.task for case in suite.cases]
    complete(LocalPorts().embedder())
    with Stopwatch() as embedding:
        for size in SIZES:
            complete(embed(indexes.chunked(size, 0), tasks, LocalPorts()))
    axes = f"chunk_size={','.join(map(str, SIZES))}", f"retriever={','.join(RETRIEVERS)}", "k=1,2,4,6,8"
    whole = measure([STAGECHECK, "sweep", CHUNKING, "--no-cache", *(f"--vary={axis}" for axis in axes)], CHUNKING)
    times = [f"{embedding.seconds:.1f} s", f"{whole.seconds:.1f} s", f"{whole.seconds / embedding.seconds:.1f}×"]
    show(f"45 variants × {len(tasks)} cases", [["Embedding", "The whole command", ""], times])


def _collection(passages: int, words: int | None = None) -> dict[str, object]:
    documents, questions = prose_collection(passages, 50)
    documents = [item | {"text": " ".join(item["text"].split()[:words])} for item in documents]
    return {"documents.jsonl": documents, "questions.jsonl": questions}


def scale() -> None:
    rows = [["Passages", "Seconds", "MB"]]
    for passages in (1_000, 10_000):
        with tempfile.TemporaryDirectory() as scratch:
            folder = write_files(Path(scratch), _collection(passages))
            usage = measure([STAGECHECK, "run", ".", "--retriever", "hybrid", "--no-cache"], folder)
        rows.append([f"{passages:,}", f"{usage.seconds:.1f}", f"{usage.megabytes:.0f}"])
    show("The whole command, with hybrid", rows)


def page() -> None:
    passages = [{"id": item.id, "text": text_to_embed(item)} for item in open_suite(CHUNKING).corpus.documents]
    real = {"documents.jsonl": passages, "questions.csv": "question,must_say\nWho spoke?,Biden"}
    # Short, since a vector has the same size whatever its text.
    many = _collection(10_000, words=4)
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        site, hub, browser, rows = Site(Path(folder)), Hub(), launch_chromium(playwright), [["", ""]]
        site.use_hub(hub.url)
        for files in (real, many):
            bench = Workbench(browser.new_context(), site.url).idle()
            bench.page.set_default_timeout(900_000)
            bench.drop(files).set("Retriever", "hybrid")
            with Stopwatch() as embedding:
                bench.press("Download it (24 MB)").page.wait_for_selector("#results")
            if files is real:
                rows.append(["Passages a second, with loading the model", f"{len(passages) / embedding.seconds:.1f}"])
        for name in ("bm25", "hybrid"):
            bench.set("Retriever", name)
            seconds = []
            for k in (3, 4, 5, 6, 7, 8, 2):
                with Stopwatch() as change:
                    bench.page.fill("#k", str(k))
                    bench.page.wait_for_selector(IDLE)
                seconds.append(change.seconds)
            rows.append([f"A change of k on 10,000 passages, with {name}", f"{1000 * median(seconds):.0f} ms"])
    show("In Chromium", rows)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (quality, race, sweep, scale, page)}
    for chosen in sys.argv[1:] or parts:
        parts[chosen]()
