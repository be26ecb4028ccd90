"""Chunk sizes, and search by meaning with the real model."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

import workflow
from tests.support.builders import write_files
from tests.support.hub import search_model_folder
from tests.support.shop import CASES, FILES, HANDBOOK
from workflow.models.local.embedding import DIMENSIONS, NETWORK, ZERO
from workflow.models.local.native_embedder import NativeEmbedder
from workflow.retrieval.chunking import spans
from workflow.retrieval.dense import Dense
from workflow.runtime.progress import finish
from workflow.trace.task import Corpus, Document


@pytest.fixture
def shop(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return write_files(tmp_path / "shop", FILES)


@pytest.fixture
def embedded(monkeypatch):
    """Every text that goes through the model."""
    search_model_folder()
    texts, embed = [], NativeEmbedder._embed
    monkeypatch.setattr(NativeEmbedder, "_embed", lambda self, text: texts.append(text) or embed(self, text))
    return texts


@given(st.text("ab .\n。", max_size=600), st.integers(50, 200), st.integers(0, 100))
def test_chunks_fit_their_size_and_leave_nothing_out(text, size, overlap):
    overlap, reached = min(overlap, size // 2), 0
    for start, end in spans(text, size, overlap):
        assert reached - overlap <= start <= reached <= end <= start + size
        reached = end
    assert reached == len(text)


def test_packed_products_are_the_plain_ones():
    draws = random.Random(0)
    vectors = {str(n): draws.randbytes(DIMENSIONS) for n in range(9)} | {
        "0": bytes(DIMENSIONS),
        "1": b"\xff" * DIMENSIONS,
    }
    dense = Dense(Corpus([Document(name, name) for name in vectors]), vectors)
    finish(dense.prepare())
    for name, question in vectors.items():
        plain = [
            sum((a - ZERO) * (b - ZERO) for a, b in zip(question, other, strict=True)) for other in vectors.values()
        ]
        assert list(dense.scores(name, None).values()) == [max(1, product) for product in plain]


def test_a_chunk_counts_as_the_passages_that_it_holds_and_no_others(shop):
    rows = "question,sources\nAre dogs welcome?,handbook.md#3\nAre dogs welcome in the shop?,handbook.md#1"
    folder = write_files(shop.parent / "ids", {"documents/handbook.md": HANDBOOK, "questions.csv": rows})
    run = workflow.run(folder, chunk_size=120, k=1, retriever="bm25")
    assert [case.passed for case in run.cases] == [True, False]
    assert workflow.load_run(write_files(folder.parent, {"r.json": run.to_json()}) / "r.json").digest == run.digest
    assert workflow.run(folder, reuse=folder.parent / "r.json").digest == run.digest


@pytest.mark.slow
def test_a_sweep_embeds_each_text_once_and_sets_the_users_bot_beside_it(cli, shop, embedded):
    answers = [{"question": case[0], "answer": "Yes", "contexts": [CASES[2][2]]} for case in CASES]
    write_files(shop.parent, {"bot.jsonl": answers})
    command = (
        "sweep",
        shop,
        "--answers",
        "bot.jsonl",
        "--vary",
        "retriever=bm25,dense,hybrid",
        "--vary",
        "chunk_size=null,130",
        "--k",
        1,
    )
    assert "finds the evidence for 100%; your bot's passages held it for 25%." in cli(*command).out
    assert len(embedded) == len(set(embedded)) > len(CASES)
    embedded.clear()
    found = cli(*command, "--json").json
    assert ([point["evidence"]["found"] for point in found["points"][:3:2]], embedded) == ([2, 4], [])


@pytest.mark.slow
def test_explain_offers_search_by_meaning_only_if_asked(shop, embedded):
    assert not any("dense" in str(case.repairs) for case in workflow.explain(shop, threshold=0).cases)
    assert (workflow.sweep(shop).points[-1].settings.retriever, embedded) == ("bm25", [])
    assert {"retriever": "dense"} in workflow.explain(shop, threshold=0, all_retrievers=True).cases[0].repairs


def test_explain_offers_a_chunk_size(shop):
    rows = [{"question": "Are dogs welcome?", "source_quotes": [CASES[0][2], CASES[3][2]]}]
    write_files(shop, {"questions.jsonl": rows})
    assert {"chunk_size": 800} in workflow.explain(shop, k=1).cases[0].repairs


def test_a_failed_download_comes_before_any_call_and_a_good_one_lasts(cli, shop, hub, server, monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("HF_ENDPOINT", hub.url)
    hub.faults = {NETWORK.name: "cut"}
    command = "sweep", shop, "--endpoint", server.url, "--model", "m", "--vary", "retriever=bm25,hybrid", "--no-cache"
    failed = cli(*command)
    assert (failed.status, "STAGECHECK_SEARCH_MODEL_DIR" in failed.err, server.requests) == (2, True, [])
    hub.faults = {}
    assert "(23 MB, once)" in cli(*command).err
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    assert cli(*command).status == 0
