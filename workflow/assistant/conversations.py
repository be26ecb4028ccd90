"""Tasks that are turns of one conversation. Each sees the assistant's own earlier answers."""

from collections.abc import Iterable

from workflow.assistant.history import Said
from workflow.assistant.task import Task
from workflow.assistant.trace import Answer


def conversations_in(tasks: Iterable[Task]) -> list[list[Task]]:
    """The tasks of each conversation, in order. A task that is in none stands alone."""
    found: dict[tuple[str, str], list[Task]] = {}
    for task in tasks:
        found.setdefault((task.conversation, "" if task.conversation else task.id), []).append(task)
    return list(found.values())


def with_earlier_turns(wanted: list[Task], every: list[Task]) -> list[Task]:
    """The wanted tasks, and each that has to be asked before one of them."""
    if not any(task.conversation for task in wanted):
        return wanted
    names = {task.id for task in wanted}
    tasks = []
    for turns in conversations_in(every):
        last = max((position for position, task in enumerate(turns) if task.id in names), default=-1)
        tasks += turns[: last + 1]
    return tasks


def after(history: list[Said], task: Task, answer: Answer) -> list[Said]:
    """The history of the next turn."""
    return [*history, Said("user", task.question), Said("assistant", answer.text or answer.label or "")]
