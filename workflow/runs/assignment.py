"""What a candidate is told of a suite."""

from workflow.candidates.base import Assignment
from workflow.checks.exact import LABEL
from workflow.pipeline.index_cache import IndexCache
from workflow.suite.model import Split, Suite


def assignment_of(suite: Suite, split: Split = "all", indexes: IndexCache | None = None) -> Assignment:
    """Its tasks, and nothing that they expect."""
    return Assignment(
        tasks=[case.task for case in (suite.select(split) if suite.cases else [])],
        all_tasks=[case.task for case in suite.cases],
        labels=suite.policy.labels,
        indexes=indexes or IndexCache(suite.corpus),
        labelled=frozenset(case.task.id for case in suite.cases if LABEL.of(case.expected)),
        has_automatic_ids=suite.has_automatic_ids,
        keeps_faulty=suite.keeps_faulty,
    )
