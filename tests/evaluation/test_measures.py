import random

import pytest
import pytrec_eval

from workflow.evaluation.retrieval import measure


@pytest.mark.parametrize("seed", range(30))
def test_measures_equal_those_of_pytrec_eval(seed):
    chance, names = random.Random(seed), [f"d{n}" for n in range(12)]
    k = chance.randint(1, 8)
    judgments = {name: chance.randint(0, 3) for name in chance.sample(names, chance.randint(1, 8))}
    read = chance.sample(names, chance.randint(1, k))
    evaluator = pytrec_eval.RelevanceEvaluator(
        {"q": judgments}, {f"ndcg_cut.{k}", f"recall.{k}", f"P.{k}", "recip_rank"}
    )
    theirs = evaluator.evaluate({"q": {name: float(-rank) for rank, name in enumerate(read)}})["q"]
    ours = measure([{name} for name in read], judgments, k)
    assert ours.ndcg == pytest.approx(theirs[f"ndcg_cut_{k}"])
    assert ours.recall == pytest.approx(theirs[f"recall_{k}"])
    assert ours.precision == pytest.approx(theirs[f"P_{k}"])
    assert ours.mrr == pytest.approx(theirs["recip_rank"])


def test_reading_more_of_one_file_earns_no_more_gain():
    found = measure([{"a#1", "a"}, {"a#2", "a"}], {"a": 1, "b": 1}, 2)
    assert (found.recall, round(found.ndcg, 3)) == (0.5, 0.613)
