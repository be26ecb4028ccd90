"""Sentences about a run, which the page, the terminal and the brief share: its scope, groups, graders and estimate."""

from contextlib import suppress
from datetime import UTC, datetime

from workflow.presentation.phrases import amount, count, percent, shorten, some
from workflow.runs.breakdowns import group_scores, latency_of, tag_counts
from workflow.runs.run import FieldAccuracy, Group, Latency, Run
from workflow.suite.fields import BY_A_MODEL, CHECKED_BY, WRITTEN_BY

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
    notes += filter(None, [authorship_line(run)])
    if suite.built_in:
        notes.append(DEVELOPMENT_MATERIAL)
    return notes


def authorship_line(run: Run) -> str:
    """Empty unless a model wrote some of the cases."""
    written = [case.expected.other for case in run.cases if case.expected.other.get(WRITTEN_BY) == BY_A_MODEL]
    if not written:
        return ""
    checked = sum(bool(other.get(CHECKED_BY, "").strip()) for other in written)
    number = f"{checked:,}" if checked else "none"
    return f"A model wrote {len(written):,} of the cases, and a person has checked {number} of those."


def model_notes(run: Run) -> list[str]:
    """What was spent on models, and how far the judge can be trusted."""
    notes = []
    if run.spending:
        notes.append(f"Assistant {run.spending.describe()}")
    if run.judge_spending:
        notes.append(f"Judge {run.judge_spending.describe()}")
    if any(verdict.scores for case in run.cases for verdict in case.checks):
        from workflow.analysis.trust import trust_notes

        notes += trust_notes(run)
    return notes


def duration(milliseconds: float) -> str:
    """In whichever unit reads best."""
    return (
        f"{milliseconds / 1000:,.2f} s"
        if milliseconds >= 1000
        else f"{milliseconds:.{0 if milliseconds >= 10 else 1}f} ms"
    )


def _percentiles(latency: Latency) -> str:
    return f"p50 {duration(latency.p50_ms)}, p95 {duration(latency.p95_ms)}"


def latency_line(run: Run, baseline: Run | None = None) -> str:
    """Empty where no time was recorded."""
    if not (latency := latency_of(run.cases)):
        return ""
    earlier = latency_of(baseline.cases) if baseline else None
    before = f" (baseline: {_percentiles(earlier)})" if earlier else ""
    untimed = f" That leaves out {count(latency.left_out, 'answer')} with no time." if latency.left_out else ""
    return f"Latency: {_percentiles(latency)}{before}.{untimed}"


def weakest_first(run: Run) -> list[Group]:
    """The run's groups."""
    return sorted(group_scores(run.cases), key=lambda group: (group.passed / group.cases, -group.cases))


def groups_line(run: Run, most: int = 8) -> str:
    """Empty where no case has a group."""
    scores = [f"{group.name} ({group.passed} of {group.cases})" for group in weakest_first(run)]
    return f"By group, the weakest first: {some(scores, most)}." if scores else ""


def weakest_fields(run: Run) -> list[FieldAccuracy]:
    """The run's JSON fields, the weakest first."""
    return sorted(run.fields, key=lambda field: field.right / field.cases)


def fields_line(run: Run, most: int = 8) -> str:
    """Empty where no case expects JSON values."""
    figures = [f"{shorten(field.path)} ({field.right:,} of {field.cases:,})" for field in weakest_fields(run)]
    return f"JSON fields right, the weakest first: {some(figures, most)}." if figures else ""


def scores_line(run: Run) -> str:
    """Empty where no check gave a score."""
    means = []
    for score in run.scores:
        unscored = f" (over {score.cases:,}; {count(score.left_out, 'case has', 'cases have')} no score)"
        means.append(f"{score.name} {score.mean:.4g}{unscored * bool(score.left_out)}")
    return f"Mean score: {', '.join(means)}." if means else ""


def own_figures_line(run: Run, most: int = 8) -> str:
    """The mean scores, and the accuracy of the fields."""
    return " ".join(filter(None, [scores_line(run), fields_line(run, most)]))


def tags_line(run: Run) -> str:
    """Empty where nobody has tagged a case."""
    tags = [f"{tag} ({cases:,})" for tag, cases in tag_counts(run.cases).items()]
    return f"Tagged by a person: {some(tags, 8)}." if tags else ""


def origin(made_at: str | None, commit: str | None) -> str:
    """As in "2026-03-02 14:05 UTC, commit 1a2b3c4". Empty for a run that has neither."""
    parts = [f"commit {commit[:7]}"] if commit else []
    with suppress(ValueError, OverflowError):
        moment = datetime.fromisoformat(made_at or "")
        parts.insert(0, f"{moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC):%Y-%m-%d %H:%M} UTC")
    return ", ".join(parts)


_MEASURES = {
    "covered": "The answers gave {} of the expected facts.",
    "reachable": "The passages held {} of the expected facts.",
    "supported": "The passages supported {} of the answers' claims.",
}


def measures_line(run: Run) -> str:
    """The means that the run has, and who worked them out. A tool's result is no passage to speak of."""
    has_passages = any(case.trace.retrieve and case.trace.retrieve.hits for case in run.cases)
    shares = {name: getattr(run.meaning, name, None) for name in (_MEASURES if has_passages else ["covered"])}
    known = [_MEASURES[name].format(percent(share)) for name, share in shares.items() if share is not None]
    return f"{' '.join(known)} That is by {measured_by(run)}." if known else ""


def measured_by(run: Run) -> str:
    """A judge gives verdicts, and leaves the measures as they were."""
    return "the local model" if run.meaning and run.meaning.passes else "words alone"


def retrieval_line(run: Run) -> str:
    """Empty where no case names its sources."""
    if not (found := run.retrieval):
        return ""
    ranking = f"nDCG {found.ndcg:.3f}, recall {found.recall:.3f}, precision {found.precision:.3f}, MRR {found.mrr:.3f}"
    return f"Retrieval: {ranking}"


def human_effort(run: Run) -> str:
    """The seconds that people spent, and what kind of figure that is."""
    if run.cost.human_s is None:
        return "unknown"
    return f"{amount(run.cost.human_s, 's')} ({run.cost.effort})"


def cost_line(run: Run) -> str:
    """The run's variable cost and human effort."""
    return f"Variable cost: {amount(run.cost.variable_cents, 'cents')}; human effort: {human_effort(run)}"


def costs_known(run: Run) -> list[str]:
    """A sentence for each of the two that is recorded."""
    lines = []
    if run.cost.variable_cents is not None:
        lines.append(f"Variable cost of these cases: {amount(run.cost.variable_cents, 'cents')}.")
    if run.cost.human_s is not None:
        lines.append(f"Human effort: {human_effort(run)}.")
    return lines


def judge_warnings(run: Run) -> list[str]:
    """Signs that a judge does not tell good from bad."""
    return [note for note in model_notes(run) if note.startswith("Warning")]
