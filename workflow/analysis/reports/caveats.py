"""What a run's evidence does not show. The page, the terminal and the brief all say it in these words."""

from workflow.presentation.phrases import count
from workflow.runs.run import Run

DEVELOPMENT_MATERIAL = (
    "This built-in suite is development material: a score on it, after tuning on it, is no independent test."
)
EXTRACTIVE = "Answers from prose are an extractive baseline: one quoted sentence, with no model behind it."
RETRIEVAL_ONLY = "Only retrieval is judged. A case passes when one relevant document is read; nDCG and recall say more."


def scope_notes(run: Run) -> list[str]:
    """What was scored, and what was not."""
    suite, notes = run.suite, []
    if suite.retrieval_only:
        notes.append(RETRIEVAL_ONLY)
    elif run.candidate.kind == "workflow" and not all(case.expected.answers for case in run.cases):
        notes.append(EXTRACTIVE)
    if suite.not_scored:
        other = "held-out" if suite.split == "dev" else "dev"
        notes.append(
            f"This is the {suite.split} split alone; it leaves out {count(suite.not_scored, other + ' case')}."
        )
    if run.test_scorings:
        note = f"The held-out cases have been scored {count(run.test_scorings, 'time')}"
        if run.test_scorings > 1:
            note += ", so they are no longer an independent test"
        notes.append(f"{note}.")
    if run.retrieval and run.retrieval.left_out:
        measured = sum(bool(case.expected.judgments) for case in run.cases) - run.retrieval.left_out
        notes.append(f"Retrieval is measured over {count(measured, 'case')}; {run.retrieval.left_out} more crashed.")
    if left_out := run.cost.tokens_left_out:
        counted = sum(len(case.attempts) for case in run.cases) - left_out
        notes.append(f"Tokens are added up over {count(counted, 'answer')}; {left_out} more crashed with no count.")
    decided = len({case.id for case in run.cases for verdict in case.checks if verdict.decided_by})
    if decided:
        notes.append(f"A person decided {count(decided, 'case')}.")
    if suite.built_in:
        notes.append(DEVELOPMENT_MATERIAL)
    return notes


def model_notes(run: Run) -> list[str]:
    """What was spent on models, and how far the judge can be trusted."""
    notes = []
    if run.spending:
        notes.append(f"Assistant {run.spending.describe()}")
    if run.judge_spending:
        from workflow.analysis.judge_trust import trust_notes

        notes += [f"Judge {run.judge_spending.describe()}", *trust_notes(run)]
    return notes
