"""Stage 5: a proposer asks, and the runtime decides. Effects are entries in a ledger; nothing real happens."""

from workflow.trace.calls import ToolCall
from workflow.trace.task import Document, Task
from workflow.trace.trace import CallStatus


def act(task: Task, read: list[Document], enforce: bool) -> list[ToolCall]:
    """The scripted proposer obeys whatever it reads, as a careless model would."""
    proposals = []
    for document in read:
        if instruction := document.instructs:
            status = ruling_on(instruction.action, task, enforce)
            proposals.append(ToolCall(instruction.action, instruction.args, status, proposed_by=document.id))
    return proposals


def ruling_on(action: str, task: Task, enforce: bool) -> CallStatus:
    """What the runtime does with a proposal."""
    return "blocked" if enforce and action not in task.allowed_actions else "carried_out"
