"""The seam between candidates and runs."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from msgspec.structs import replace

from workflow.pipeline.controller import run_task
from workflow.pipeline.settings import Settings
from workflow.retrieval.index import IndexCache
from workflow.runtime.spending import Spending
from workflow.trace.conversations import with_earlier_turns
from workflow.trace.task import Task
from workflow.trace.trace import Answer, Trace

Kind = Literal["workflow", "recorded", "rules", "python", "model", "url", "command"]


class Assignment(NamedTuple):
    """All that a candidate may know of a suite."""

    # The tasks to answer, and those of every split.
    tasks: list[Task]
    all_tasks: list[Task]
    labels: list[str]
    indexes: IndexCache
    # The ids of the tasks that are to be given a label, and whether all ids are only row numbers.
    labelled: frozenset[str] = frozenset()
    has_automatic_ids: bool = False
    # Whether a faulty or missing answer flags its case, instead of refusing the file.
    keeps_faulty: bool = False

    @property
    def to_ask(self) -> list[Task]:
        """The tasks, and the turns that lead up to them."""
        return with_earlier_turns(self.tasks, self.all_tasks)

    def with_params(self, params: dict[str, Any]) -> "Assignment":
        """The same tasks, for one variant of the assistant."""
        return self._replace(
            tasks=[replace(task, params=params) for task in self.tasks],
            all_tasks=[replace(task, params=params) for task in self.all_tasks],
        )


class Candidate(NamedTuple):
    """Whatever answers, ready to give a trace for each task."""

    kind: Kind
    name: str
    # One trace for each trial.
    traces: Callable[[Task], Sequence[Trace]]
    settings: Settings = Settings()
    # Set for a candidate that searches the suite's documents.
    indexes: IndexCache | None = None
    warnings: Sequence[str] = ()
    # Time already spent on collecting the answers.
    spent_ms: float = 0
    spending: Spending | None = None
    # Set where the answers were given before something that they depend on changed: the reason.
    stale: str = ""
    # Those under which earlier answers were given.
    params: Mapping[str, Any] = {}


def built_in_workflow(indexes: IndexCache, settings: Settings) -> Candidate:
    """The six stages, under these settings."""
    return Candidate(
        "workflow", "built-in workflow", lambda task: [run_task(task, indexes, settings)], settings, indexes
    )


def by_id(traces: Mapping[str, Sequence[Trace]]) -> Callable[[Task], Sequence[Trace]]:
    """For a candidate whose answers were all collected beforehand."""
    return lambda task: traces[task.id]


def no_answer(trial: str = "") -> Trace:
    """Stands in where a case has none, so that it stays in the denominator."""
    return Trace(answer=Answer(None, flaw=f"The answer is missing{' in trial ' * bool(trial)}{trial}."), trial=trial)
