"""Pruned searches and shared replays give what the long way gives."""

import random

import pytest

from tests.support.builders import suite_of
from tests.support.generated import prose_collection, random_settings, random_suite
from workflow.analysis.diagnosis.replay import Replayer
from workflow.pipeline.controller import run_task
from workflow.pipeline.settings import Settings
from workflow.retrieval.index import IndexCache


@pytest.mark.parametrize("retriever", ["bm25", "overlap"])
def test_a_pruned_search_has_the_same_best_documents_and_scores(retriever):
    documents, questions = prose_collection(300, 40)
    index = IndexCache(suite_of({"documents.jsonl": documents, "questions.jsonl": questions}).corpus).retriever(
        retriever
    )

    def best(scores, depth):
        return sorted(scores.items(), key=lambda own: (-own[1], own[0]))[:depth]

    for number, row in enumerate(questions):
        question, depth = f"{row['question']} {row['question'].split()[0]}", 1 + number % 12
        assert best(index.leading_scores(question, depth), depth) == best(index.scores(question, None), depth)


@pytest.mark.parametrize("seed", range(12))
def test_a_shared_replay_has_the_outcome_of_its_own(seed):
    chance = random.Random(seed)
    documents, questions = prose_collection(40, 6, seed)
    for document in documents:
        document["source"] = chance.choice(["good", "good", "bad"])
    for row in questions:
        row["question"] = " ".join([*row["question"].split()[:2], *chance.choice(documents)["text"].split()[:3]])
    prose = suite_of({"documents.jsonl": documents, "questions.jsonl": questions}, eligible_sources=["good"])
    for suite in (prose, random_suite(seed)):
        replayer = Replayer(suite, IndexCache(suite.corpus))
        for turn in range(25):
            dials = {"k": chance.randint(1, 12), "threshold": chance.random() * 0.8}
            settings = Settings(**random_settings(f"{seed} {turn}") | dials)
            for case in suite.cases:
                own = replayer.judge(case, run_task(case.task, replayer.indexes, settings))
                assert replayer.outcome(case, settings) == own
