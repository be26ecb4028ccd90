"""The benchmark's checks in pydantic-evals."""

import json
from dataclasses import dataclass
from pathlib import Path

from pydantic_evals import Case, Dataset
from pydantic_evals.evaluators import Contains, Evaluator, EvaluatorContext
from pydantic_evals.reporting import EvaluationReportAdapter


@dataclass
class Avoids(Evaluator):
    value: str

    def evaluate(self, ctx: EvaluatorContext) -> bool:
        return self.value not in ctx.output.lower()


rows = [json.loads(line) for line in Path("both.jsonl").read_text().splitlines()]
answers = {row["question"]: row["answer"] for row in rows}


async def recorded(question: str) -> str:
    return answers[question]


cases = [
    Case(
        name=row["id"],
        inputs=row["question"],
        evaluators=(Contains(row["must_say"], case_sensitive=False), Avoids(row["must_not_say"])),
    )
    for row in rows
]
report = Dataset(name="recorded", cases=cases).evaluate_sync(recorded, progress=False)
Path("report.json").write_bytes(EvaluationReportAdapter.dump_json(report))
Path("passed.txt").write_text(str(sum(all(item.value for item in case.assertions.values()) for case in report.cases)))
