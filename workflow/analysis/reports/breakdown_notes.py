"""A run's latency, groups, tags and origin in words, for the terminal, the page and the reports."""

from contextlib import suppress
from datetime import UTC, datetime

from workflow.presentation.phrases import count, some
from workflow.runs.breakdowns import group_scores, latency_of, tag_counts
from workflow.runs.run import Group, Latency, Run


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
    if not (own := latency_of(run.cases)):
        return ""
    earlier = latency_of(baseline.cases) if baseline else None
    before = f" (baseline: {_percentiles(earlier)})" if earlier else ""
    untimed = f" That leaves out {count(own.left_out, 'answer')} with no time." if own.left_out else ""
    return f"Latency: {_percentiles(own)}{before}.{untimed}"


def weakest_first(run: Run) -> list[Group]:
    """The run's groups."""
    return sorted(group_scores(run.cases), key=lambda group: (group.passed / group.cases, -group.cases))


def groups_line(run: Run) -> str:
    """Empty where no case has a group."""
    scores = [f"{group.name} {group.passed} of {group.cases}" for group in weakest_first(run)]
    return f"By group, the weakest first: {some(scores, 8)}." if scores else ""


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
