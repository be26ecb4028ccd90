"""The labelled data on which grading by meaning is measured."""

import json
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import workflow
from workflow.runs.run import Run

SHARED = Path(__file__).resolve().parents[2] / "shared"
HELPDESK = Path(__file__).resolve().parents[1] / "tests/data/helpdesk"
Row = dict[str, Any]


def rows_of(path: Path) -> list[Row]:
    """The rows of a JSON Lines file."""
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def labels_of(path: Path) -> dict[str, Row]:
    """The rows by their id."""
    return {row["id"]: row for row in rows_of(path)}


def near_misses(length: str) -> list[Row]:
    """The near misses as questions, with their "long" or "short" reference."""
    return [
        {
            "id": row["id"],
            "question": row["question"],
            "reference": [row[f"{length}_reference"]],
            "answer": row["answer"],
        }
        for row in rows_of(HELPDESK / "near-misses.jsonl")
    ]


def run_rows(rows: Sequence[Row], **options: Any) -> Run:
    """A run on rows that hold their own answers."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "questions.jsonl")
        path.write_text("".join(json.dumps(row) + "\n" for row in rows), "utf-8")
        return workflow.run(path, **options)


def area_under_curve(scored: Sequence[tuple[float, bool]]) -> float:
    """The chance that a good case scores above a bad one."""
    good, bad = ([score for score, is_good in scored if is_good == wanted] for wanted in (True, False))
    return sum((one > other) + (one == other) / 2 for one in good for other in bad) / (len(good) * len(bad))
