"""The speed of the `reference` check: `python -m benchmarks.references [OTHER_CHECKOUT]`."""

import sys
import tempfile
from pathlib import Path
from statistics import median

from benchmarks.meaning_data import SHARED, Row, labels_of, rows_of
from benchmarks.measuring import measure, show
from tests.support.builders import ROOT, write_files

_CASES, _ROUNDS = 5000, 7


def real_cases() -> list[Row]:
    """`nq301` over and over. Each answer gets a word of its own, so that none is met twice."""
    folder = SHARED / "data/nq301"
    questions, answers = rows_of(folder / "questions.jsonl"), labels_of(folder / "answers.jsonl")
    rows = []
    for number in range(_CASES):
        row = questions[number % len(questions)]
        again = " indeed" * (number // len(questions))
        rows.append(row | {"id": number, "answer": f"{answers[row['id']]['answer']}{again}"})
    return rows


def cases_with_figures() -> list[Row]:
    rows = []
    for n in range(_CASES):
        days = n % 89 + 2
        answer = f"You can return it within {days + (n % 3 == 0)} days. A fee of ${n % 40}.50 applies to order {n}."
        rows.append(
            {"question": f"How long do I have to return order {n}?", "reference": f"{days} days", "answer": answer}
        )
    return rows


def full_of_values(sentences: int) -> list[Row]:
    answer = " ".join(f"Item {n} costs ${n}.50, and ships in {n % 28 + 1} days." for n in range(sentences))
    return [{"question": "How long does a refund take?", "reference": "45 days", "must_say": "$7.50", "answer": answer}]


def seconds(rows: list[Row], checkouts: list[Path]) -> list[float]:
    """The median for each checkout, of whole processes that take turns."""
    with tempfile.TemporaryDirectory() as folder:
        suite = write_files(Path(folder), {"questions.jsonl": rows})
        command = [sys.executable, "-m", "workflow", "run", suite, "--json"]
        rounds = [[measure(command, checkout).seconds for checkout in checkouts] for _ in range(_ROUNDS)]
    return [median(times) for times in zip(*rounds, strict=True)]


if __name__ == "__main__":
    checkouts = [ROOT, *map(Path, sys.argv[1:])]
    inputs = {
        "5,000 real answers": real_cases(),
        "5,000 answers with three figures each": cases_with_figures(),
        "one answer of 25 kB": full_of_values(550),
        "one answer of 250 kB": full_of_values(5300),
    }
    timed = [[name, *(f"{time:.2f} s" for time in seconds(rows, checkouts))] for name, rows in inputs.items()]
    show("`reference`", [["", *(checkout.name for checkout in checkouts)], *timed])
