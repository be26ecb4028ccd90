"""What the diagnoses cost beside a plain run, and how they grow. Each figure is the median of three whole processes."""

import json
import random
import tempfile
from pathlib import Path

from benchmarks.measuring import STAGECHECK, measure, show
from tests.support.builders import write_files
from tests.support.generated import answers_with_passages, prose_collection, recorded_table


def seconds(command: str, files: dict[str, object]) -> float:
    with tempfile.TemporaryDirectory() as folder:
        write_files(Path(folder, "suite"), files)
        return measure([STAGECHECK, command, "suite"], Path(folder), 3).seconds


def vague_questions(size: int) -> dict[str, object]:
    """About half of them miss their source, each at another rank."""
    documents, questions = prose_collection(size, size, exact=True)
    chance = random.Random(0)
    for row in questions:
        others = chance.choice(documents)["text"].lower().replace(".", "").split()
        row["question"] = " ".join([*row["question"].split()[: chance.randint(1, 5)], *others[:2]]) + "?"
    return {"documents.jsonl": documents, "questions.jsonl": questions}


def compared(label: str, first: float, second: float) -> list[str]:
    return [label, f"{first:.2f} s", f"{second:.2f} s", f"{second / first:.1f}×"]


def main() -> None:
    recorded: dict[str, object] = dict(zip(("questions.jsonl", "answers.jsonl"), recorded_table(10_000), strict=True))
    rows = answers_with_passages(10_000)
    # Under another name the passages are read and kept, but not compared.
    unmeasured = json.loads(json.dumps(rows).replace('"contexts"', '"kept"'))
    measured = seconds("run", {"questions.jsonl": rows})
    show(
        "Diagnoses",
        [
            compared("10,000 cases: run, audit", seconds("run", recorded), seconds("audit", recorded)),
            compared("explain: 50, 500", *(seconds("explain", vague_questions(size)) for size in (50, 500))),
            compared("10,000 answers: plain, word measures", seconds("run", {"questions.jsonl": unmeasured}), measured),
            compared(
                "word measures: 1,000, 10,000",
                seconds("run", {"questions.jsonl": answers_with_passages(1000)}),
                measured,
            ),
        ],
    )


if __name__ == "__main__":
    main()
