"""How well a chat model judges through packs.

python -m benchmarks.judge packs FOLDER     writes FOLDER/DATA/pack-N.txt
python -m benchmarks.judge score FOLDER     reads FOLDER/DATA-replies/, as the chat wrote them
"""

import sys
from pathlib import Path
from statistics import median

import workflow
from benchmarks.meaning_data import SHARED, labels_of
from workflow.runs.run import Run
from workflow.runs.statistics import cohens_kappa


def mtrag() -> tuple[Run, dict[str, bool]]:
    """An answer is right if people's median ratings of its faithfulness and completeness are both 3 or more."""
    labels = labels_of(SHARED / "data/mtrag/human-labels.jsonl")
    is_right = {
        name: min(median(row["faithfulness"]), median(row["completeness"])) >= 3 for name, row in labels.items()
    }
    return workflow.run(SHARED / "data/mtrag/questions.jsonl", grounded=True, cache=None), is_right


def nq301() -> tuple[Run, dict[str, bool]]:
    """Short answers, on which words give some final verdicts."""
    folder = SHARED / "data/nq301"
    is_right = {name: row["correct"] for name, row in labels_of(folder / "human-labels.jsonl").items()}
    return workflow.run(folder / "questions.jsonl", answers=folder / "answers.jsonl", cache=None), is_right


def agreement(run: Run, is_right: dict[str, bool]) -> str:
    """An ungraded case has not passed."""
    right, wrong = ([case for case in run.cases if is_right[case.id] == wanted] for wanted in (True, False))
    final = [case for case in run.cases if case.outcome != "ungraded" and not case.provisional]
    return (
        f"kappa {cohens_kappa([(case.passed, is_right[case.id]) for case in run.cases]):.3f}; "
        f"passes {sum(case.passed for case in wrong)} of {len(wrong)} wrong; "
        f"fails {sum(case.outcome == 'failed' for case in right)} of {len(right)} right; "
        f"{run.totals.ungraded} of {len(run.cases)} ungraded; "
        f"{sum(case.passed == is_right[case.id] for case in final)} of {len(final)} final verdicts agree"
    )


def main(step: str, folder: Path) -> None:
    for data in (mtrag, nq301):
        run, is_right = data()
        name, replies = data.__name__, folder / f"{data.__name__}-replies"
        print(f"{name}, words: {agreement(run, is_right)}")
        if step == "packs":
            workflow.judge(run, packs=folder / name, cache=None)
        elif replies.is_dir():
            judged = workflow.judge(run, replies=replies, cache=None)
            print(f"{name}, then the judge: {agreement(judged, is_right)}", *judged.warnings, sep="\n  ")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
