"""Asking a live assistant: every task as often as there are trials, a few at a time."""

from collections.abc import Awaitable, Callable

from msgspec.structs import replace

from workflow.assistant.task import Task
from workflow.assistant.trace import Trace
from workflow.candidates.pace import Pace
from workflow.supervision.concurrency import map_bounded
from workflow.supervision.progress import Reporter


async def ask_all(
    ask: Callable[[Task, int], Awaitable[Trace]], tasks: list[Task], pace: Pace, activity: str, report: Reporter | None
) -> dict[str, list[Trace]]:
    """Each task's traces by its id. `ask` gets the task and the number of the trial."""
    attempts = [(task, trial) for task in tasks for trial in range(1, pace.trials + 1)]
    traces = await map_bounded(lambda attempt: ask(*attempt), attempts, pace.concurrency, activity, report)
    grouped: dict[str, list[Trace]] = {task.id: [] for task in tasks}
    for (task, trial), trace in zip(attempts, traces, strict=True):
        grouped[task.id].append(replace(trace, trial=str(trial) if pace.trials > 1 else ""))
    return grouped
