"""How good the retrievers, the checks and the blame are. All but the last need the public data."""

import json

from benchmarks.measuring import PUBLIC_DATA, show
from tests.support.generated import planted_fault
from workflow import run
from workflow.analysis.diagnosis.blame import blame
from workflow.analysis.diagnosis.replay import Replayer
from workflow.pipeline.settings import Settings
from workflow.retrieval.index import IndexCache
from workflow.runs.statistics import cohens_kappa

PLANTED = 1000


def public_figures() -> list[list[str]]:
    rows = []
    for name, retriever, k in (
        ("cranfield", "bm25", 10),
        ("cranfield", "overlap", 10),
        ("xquad-zh", "bm25", 3),
        ("xquad-en", "bm25", 3),
    ):
        result = run(PUBLIC_DATA / name, retriever=retriever, k=k)
        assert result.retrieval
        rows.append(
            [f"{name}, {retriever}, k = {k}", f"nDCG {result.retrieval.ndcg:.3f}, recall {result.retrieval.recall:.3f}"]
        )
    rows.append(["", f"{result.totals.passed / result.totals.cases:.1%} pass: {result.breakdown}"])
    folder = PUBLIC_DATA / "nq301"
    labels = {
        row["id"]: row["correct"] for row in map(json.loads, (folder / "human-labels.jsonl").read_text().splitlines())
    }
    pairs = [
        (case.passed, labels[case.id])
        for case in run(folder / "questions.jsonl", answers=folder / "answers.jsonl").cases
    ]
    wrong, right = ([passed for passed, label in pairs if label == correct] for correct in (False, True))
    shares = f"passes {sum(wrong) / len(wrong):.1%} of wrong answers and {sum(right) / len(right):.1%} of right ones"
    return [*rows, ["nq301, reference", f"kappa {cohens_kappa(pairs):.3f}; {shares}"], agreement_on_agents()]


def agreement_on_agents() -> list[str]:
    folder = PUBLIC_DATA / "tau-airline"
    solved = {row["id"]: row["solved"] for row in map(json.loads, (folder / "rewards.jsonl").read_text().splitlines())}
    agreeing = sum(case.passed == solved[case.id] for case in run(folder).cases)
    return ["tau-airline", f"{agreeing} of {len(solved)} agree with its reward"]


def main() -> None:
    found = 0
    for seed in range(PLANTED):
        suite, settings, stage = planted_fault(seed)
        found += blame(Replayer(suite, IndexCache(suite.corpus)), suite.cases[0], Settings(**settings)).stage == stage
    show(
        "Quality",
        [
            *(public_figures() if PUBLIC_DATA.is_dir() else []),
            ["planted faults", f"{found} of {PLANTED} blamed rightly"],
        ],
    )


if __name__ == "__main__":
    main()
