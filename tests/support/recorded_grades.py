"""The graders' findings on the labelled data, with the local model's replies played back.

The published error rates rest on these. After a change that is meant to move them, record them again with
`python -m tests.support.recorded_grades`, read the difference, and run `benchmarks.meaning`.
"""

import csv
import json
from unittest.mock import patch
from zlib import crc32

from benchmarks.meaning_data import HELPDESK, near_misses, rows_of, run_rows
from tests.support.builders import DATA
from workflow.analysis.diagnosis.causes import cause_of
from workflow.graders.local import CachedInferences
from workflow.models.local.model import Inference

INFERENCES, FINDINGS = HELPDESK / "recorded-inferences.json", HELPDESK / "recorded-findings.json"


def short_cases():
    with (DATA / "verdicts.csv").open(newline="", encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["check"] == "reference"]
    # As its own passage, a reference holds the answer's claims to the same test.
    return [
        {
            "id": n,
            "question": row["question"],
            "reference": row["value"],
            "contexts": [row["value"]],
            "answer": row["answer"],
        }
        for n, row in enumerate(rows)
    ]


SETS = {
    "near misses, long": lambda: (near_misses("long"), False),
    "near misses, short": lambda: (near_misses("short"), False),
    "short cases": lambda: (short_cases(), False),
    "short cases, grounded": lambda: (short_cases(), True),
    "helpdesk": lambda: (rows_of(HELPDESK / "questions.jsonl"), False),
    "helpdesk, grounded": lambda: (rows_of(HELPDESK / "questions.jsonl")[::3], True),
}


def key_of(value):
    return f"{crc32(repr(value).encode()):08x}"


def finding(run, case):
    """The verdicts and statuses in full, and a hash of the quotations and reasons that go with them."""
    meaning, cause = case.meaning, cause_of(run, case)
    reasons = [(verdict.reason, verdict.marks) for verdict in case.checks]
    if meaning is None:
        return f"{case.outcome} {key_of(reasons)}"
    statuses = " ".join(own.status for own in [*meaning.points, *meaning.claims])
    measures = f"{meaning.covered} {meaning.supported} {meaning.reachable}"
    return f"{case.outcome}, {cause and cause.stage}: {statuses} {measures} {key_of((meaning, reasons))}"


def findings(name, grader, infer):
    rows, grounded = SETS[name]()
    with patch.object(CachedInferences, "_infer", infer):
        run = run_rows(rows, grounded=grounded, cache=None, **({"meaning": "local"} if grader == "local" else {}))
    return {"all": repr(run.meaning)} | {case.id: finding(run, case) for case in run.cases}


def record():
    real, inferences = CachedInferences._infer, {}

    async def infer(self, pair):
        if key_of(pair) not in inferences:
            inferences[key_of(pair)] = await real(self, pair)
        return Inference(*inferences[key_of(pair)])

    found = {f"{name}: {grader}": findings(name, grader, infer) for name in SETS for grader in ("words", "local")}
    FINDINGS.write_text(json.dumps(found, indent=0) + "\n", "utf-8")
    INFERENCES.write_text(json.dumps(inferences).replace("], ", "],\n") + "\n", "utf-8")


if __name__ == "__main__":
    record()
