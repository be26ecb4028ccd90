"""The benchmark's checks in Inspect: replay each recorded answer, and look for one term and against another."""

import json
from pathlib import Path

from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.model import ModelOutput
from inspect_ai.scorer import CORRECT, INCORRECT, Score, Scorer, Target, accuracy, scorer
from inspect_ai.solver import Generate, Solver, TaskState, solver


@solver
def recorded() -> Solver:
    async def solve(state: TaskState, generate: Generate) -> TaskState:
        state.output = ModelOutput.from_content("recorded", state.metadata["answer"])
        return state

    return solve


@scorer(metrics=[accuracy()])
def words() -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        answer = state.output.completion.lower()
        return Score(
            value=CORRECT if target.text in answer and state.metadata["must_not_say"] not in answer else INCORRECT
        )

    return score


rows = [json.loads(line) for line in Path("both.jsonl").read_text().splitlines()]
samples = [Sample(id=row["id"], input=row["question"], target=row["must_say"], metadata=row) for row in rows]
log = eval(Task(dataset=samples, solver=recorded(), scorer=words()), model="none", log_dir="logs", display="none")[0]
Path("passed.txt").write_text(str(round(log.results.scores[0].metrics["accuracy"].value * len(rows))))
