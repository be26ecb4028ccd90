"""Tasks that are turns of one conversation. Each sees the assistant's own earlier answers."""

from collections.abc import Iterable

from workflow.trace.task import Message, Task
from workflow.trace.trace import Answer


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


def after(history: list[Message], task: Task, answer: Answer) -> list[Message]:
    """The history of the next turn."""
    return [*history, Message("user", task.question), Message("assistant", answer.text or answer.label or "")]
