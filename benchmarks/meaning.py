"""How well grading by meaning agrees with labels. Run `python -m benchmarks.meaning [CACHE] [PART…]`."""

import random
import sys
from collections import Counter
from statistics import correlation, mean, median
from time import perf_counter
from typing import Any

import workflow
from benchmarks.meaning_data import HELPDESK, SHARED, area_under_curve, labels_of, near_misses, rows_of, run_rows
from workflow.analysis.diagnosis.causes import cause_of
from workflow.runs.run import Run
from workflow.runs.sampling import estimate
from workflow.runs.statistics import cohens_kappa, wilson_interval

GRADERS = ("words", "local")


def _errors(run: Run, is_right: dict[str, bool]) -> str:
    counts = Counter((is_right[case.id], "pass" if case.passed else case.outcome) for case in run.cases)
    right, wrong = (sum(is_right[case.id] == wanted for case in run.cases) for wanted in (True, False))
    passes = run.meaning.passes / len(run.cases) if run.meaning else 0
    return (
        f"decides {len(run.cases) - run.totals.ungraded} of {len(run.cases)}, passes {counts[False, 'pass']} "
        f"of {wrong} wrong, fails {counts[True, 'failed']} of {right} right; {passes:.1f} passes an answer"
    )


def helpdesk(**options: Any) -> None:
    """Verdicts, the stage of each wrong answer, and `grounded`."""
    labels, rows = labels_of(HELPDESK / "model-labels.jsonl"), rows_of(HELPDESK / "questions.jsonl")
    for grader in GRADERS:
        run = run_rows(rows, meaning=grader, **options)
        wrong = [case for case in run.cases if not labels[case.id]["correct"]]
        named = sum(bool((cause := cause_of(run, case)) and cause.stage == labels[case.id]["blame"]) for case in wrong)
        is_right = {name: label["correct"] for name, label in labels.items()}
        print(f"helpdesk, {grader}: {_errors(run, is_right)}; the stage of {named} of {len(wrong)}")
    claiming = [row for row in rows if labels[row["id"]]["grounded"] is not None]
    log = [{name: row[name] for name in ("id", "question", "contexts", "answer")} for row in claiming]
    run = run_rows(log, meaning="local", grounded=True, **options)
    print(f"helpdesk, grounded: {_errors(run, {name: label['grounded'] for name, label in labels.items()})}")


def near(**options: Any) -> None:
    """Nearly right answers, with either reference."""
    is_right = {name: row["correct"] for name, row in labels_of(HELPDESK / "near-misses.jsonl").items()}
    for length in ("long", "short"):
        print(f"near misses, {length}: {_errors(run_rows(near_misses(length), meaning='local', **options), is_right)}")


def mtrag(graders: tuple[str, ...] = GRADERS, **options: Any) -> None:
    """`supported` against people's faithfulness, and the verdicts against their completeness."""
    labels = labels_of(SHARED / "data/mtrag/human-labels.jsonl")
    for grader in graders:
        run = workflow.run(SHARED / "data/mtrag/questions.jsonl", meaning=grader, **options)
        scored = [
            (case.meaning.supported, median(labels[case.id]["faithfulness"]) >= 3) for case in run.cases if case.meaning
        ]
        claiming = [(score, is_good) for score, is_good in scored if score is not None]
        ends = [[(end if score is None else score, is_good) for score, is_good in scored] for end in (0, 1)]
        print(
            f"mtrag, {grader}: AUC {area_under_curve(claiming):.3f} on the {len(claiming)} that claim something; "
            f"{area_under_curve(ends[0]):.3f} with refusals as 0, {area_under_curve(ends[1]):.3f} as 1"
        )
        is_good = {
            name: min(median(row["faithfulness"]), median(row["completeness"])) >= 3 for name, row in labels.items()
        }
        print(f"  {_errors(run, is_good)}")


def ragchecker(graders: tuple[str, ...] = GRADERS, **options: Any) -> None:
    """The difference in `covered` between two answers, against each annotator's completeness."""
    folder = SHARED / "data/ragchecker"
    labels = labels_of(folder / "human-labels.jsonl")
    for grader in graders:
        first, second = (
            workflow.run(folder / "questions.jsonl", answers=folder / f"answers-{n}.jsonl", meaning=grader, **options)
            for n in (1, 2)
        )
        differences, people = [], []
        for one, other in zip(first.cases, second.cases, strict=True):
            if one.meaning and other.meaning:
                for rating in labels[one.id]["completeness"]:
                    differences.append((other.meaning.covered or 0) - (one.meaning.covered or 0))
                    people.append(rating)
        print(f"ragchecker, {grader}: Pearson {correlation(differences, people):.3f} over {len(people)} ratings")


def nq301(**options: Any) -> None:
    """Short references with the local model."""
    folder = SHARED / "data/nq301"
    is_right = {name: row["correct"] for name, row in labels_of(folder / "human-labels.jsonl").items()}
    run = workflow.run(folder / "questions.jsonl", answers=folder / "answers.jsonl", meaning="local", **options)
    kappa = cohens_kappa([(case.passed, is_right[case.id]) for case in run.cases])
    print(f"nq301, local: kappa {kappa:.3f}; {_errors(run, is_right)}")


def estimates(**options: Any) -> None:
    """How often 100 reviews of the word check's run hold the human rate, in 1,000 draws."""
    folder = SHARED / "data/nq301"
    is_right = {name: row["correct"] for name, row in labels_of(folder / "human-labels.jsonl").items()}
    cases = workflow.run(folder / "questions.jsonl", answers=folder / "answers.jsonl").cases
    truth, held, widths, plain_widths = mean(is_right.values()), 0, [], []
    for seed in range(1000):
        sample = {case.id for case in random.Random(seed).sample(cases, 100)}
        strata: dict[str, list[bool | None]] = {case.outcome: [] for case in cases}
        for case in cases:
            strata[case.outcome].append(is_right[case.id] if case.id in sample else None)
        found, (low, high) = estimate(list(strata.values()), 100), wilson_interval(sum(map(is_right.get, sample)), 100)
        held += found.low <= truth <= found.high
        widths.append(found.high - found.low)
        plain_widths.append(high - low)
    print(f"estimate: holds in {held} of 1,000; {mean(widths):.3f} wide, against {mean(plain_widths):.3f} alone")


def speed(**options: Any) -> None:
    """Answers a second with nothing kept, and the passes that ten times the passages take."""
    rows = rows_of(HELPDESK / "questions.jsonl")
    run_rows(rows[:1], meaning="local", cache=None)
    for grader, own in (("words", rows), ("local", rows[::4])):
        start = perf_counter()
        run_rows(own, meaning=grader, cache=None)
        print(f"{grader}: {len(own) / (perf_counter() - start):.1f} answers a second")
    passages = list(dict.fromkeys(passage for row in rows for passage in row["contexts"]))
    for times in (1, 10):
        more = [
            row | {"contexts": row["contexts"] + passages[: len(row["contexts"]) * (times - 1)]} for row in rows[::8]
        ]
        meaning = run_rows(more, meaning="local", **options).meaning
        print(f"{times} times the passages: {meaning and meaning.passes} passes")


PARTS = {part.__name__: part for part in (helpdesk, near, mtrag, ragchecker, nq301, estimates, speed)}

if __name__ == "__main__":
    for name in sys.argv[2:] or PARTS:
        PARTS[name](cache=sys.argv[1] if sys.argv[1:] else None)
