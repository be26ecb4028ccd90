"""Search by meaning in a real browser, with the real model."""

import json

from tests.support.builders import write_files
from tests.support.shop import FILES, HANDBOOK, QUESTIONS
from workflow import run


def test_it_downloads_when_asked_ranks_as_the_command_does_and_sweeps(open_tab, page_hub, tmp_path):
    bench = open_tab().drop({"handbook.md": HANDBOOK, "questions.jsonl": QUESTIONS}).set("Retriever", "dense")
    bench.shows("It reads English")
    assert page_hub.asked == []
    exported = json.loads(bench.press("Download it (24 MB)").shows("of 4").download("Export JSON"))["runs"][0]
    native = run(write_files(tmp_path, FILES), retriever="dense", cache=None)
    for case, own in zip(exported["cases"], native.cases, strict=True):
        first, own_first = case["trace"]["retrieve"]["hits"][0], own.trace.retrieve.hits[0]
        assert (first["id"], abs(first["score"] - own_first.score) < 0.03) == (own_first.id, True)
    bench.reload().view("diagnose").set("What to vary", "retriever=bm25,hybrid\nchunk_size=null,130\nk=1")
    bench.press("Try every combination").shows("finds the evidence for 100%")
    assert len(page_hub.asked) == 2
