import bm25s
import pytest

from tests.support.builders import public_data, run_workflow, suite_of
from tests.support.generated import prose_collection
from workflow import run
from workflow.candidates.base import built_in_workflow
from workflow.pipeline.settings import Settings
from workflow.retrieval.index import IndexCache
from workflow.runner.make_run import make_run
from workflow.runtime.progress import finish


@pytest.fixture(scope="module")
def collection():
    documents, questions = prose_collection(400, 30)
    return suite_of({"documents.jsonl": documents, "questions.jsonl": questions})


def test_bm25_scores_equal_those_of_bm25s_and_their_words_add_up(collection):
    index, documents = IndexCache(collection.corpus).retriever("bm25"), collection.corpus.documents
    theirs = bm25s.BM25(k1=1.2, b=0.75, method="lucene")
    theirs.index(
        [[index.term(word) for word in index.words(document.text)] for document in documents], show_progress=False
    )
    for case in run_workflow(collection, k=5, retriever="bm25").cases:
        scores = theirs.get_scores([index.term(word) for word in index.words(case.question)])
        hits = case.trace.retrieve.hits
        assert [hit.score for hit in hits] == pytest.approx(sorted(scores, reverse=True)[: len(hits)], abs=2e-4)
        assert len(hits) <= 8
        assert all(sum(hit.matched.values()) == pytest.approx(hit.score, abs=1e-3) for hit in hits)


def test_a_change_of_k_reuses_the_index_and_the_rankings(collection, monkeypatch):
    indexes = IndexCache(collection.corpus)
    finish(make_run(collection, built_in_workflow(indexes, Settings(k=1, retriever="bm25"))))
    monkeypatch.setattr(indexes, "_scores", None)
    again = finish(make_run(collection, built_in_workflow(indexes, Settings(k=7, retriever="bm25"))))
    assert again.digest == run_workflow(collection, k=7, retriever="bm25").digest


def test_the_rank_of_a_missed_source_is_found_however_deep():
    documents = [{"id": f"d{n}", "text": "ferry"} for n in range(150)] + [{"id": "off", "text": "bus"}]
    suite = suite_of({"documents.jsonl": documents, "questions.csv": "question,sources\nferry,d149; off\n"})
    assert run_workflow(suite).cases[0].missed == {"d149": 150, "off": None}


def test_stemming_follows_the_language_and_measures_need_judged_sources():
    files = {"documents/a.txt": "Die Häuser sind rot.", "questions.csv": "question,must_say\nHaus?,rot\n"}
    german, english = (run_workflow(suite_of(files, language=name), retriever="bm25") for name in ("german", "english"))
    assert (german.totals.passed, english.totals.passed, german.retrieval) == (1, 0, None)


def test_prose_is_quoted_with_its_source_or_withheld_under_the_threshold():
    text = "# Ferry\nWhen does the ferry leave? It is blue. The ferry leaves at 9."
    suite = suite_of(
        {
            "documents/a.md": text,
            "questions.csv": "question,must_say\nWhen does the ferry leave?,9\nIs parking at the ferry free?,no\n",
        }
    )
    answers = [case.trace.answer for case in run_workflow(suite).cases]
    assert [(answer.text, answer.sources) for answer in answers] == [("The ferry leaves at 9.", ["a.md#1"]), (None, [])]
    assert run_workflow(suite, threshold=0.0).cases[1].trace.answer.text == "The ferry leaves at 9."


def test_the_public_collections_reach_their_figures():
    assert run(public_data("cranfield"), retriever="bm25", k=10).retrieval.ndcg >= 0.369
    assert run(public_data("xquad-zh"), retriever="bm25", k=3).retrieval.recall >= 0.97
    totals = run(public_data("xquad-en"), retriever="bm25", k=3).totals
    assert totals.passed / totals.cases >= 0.8
    assert min(totals.complete, totals.handled) > 400


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Die Fähre fährt um neun von der Insel ab, und sie ist in einer Stunde im Hafen auf dem Festland.", "german"),
        ("El barco sale de la isla a las nueve y llega al puerto en una hora, con los coches.", "spanish"),
        ("Паром уходит в девять и идёт на остров от порта, но не в шторм, как это было в мае.", "russian"),
        ("The ferry leaves the island at nine and is in the harbour in an hour, if it can.", "english"),
        ("Die hard.", "english"),
    ],
)
def test_the_language_is_guessed_where_none_is_named(text, language):
    assert suite_of({"documents/a.txt": text, "questions.csv": "question,must_say\nQ,a"}).corpus.language == language
