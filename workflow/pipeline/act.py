"""Stage 5: a proposer asks, and the runtime decides. Effects are entries in a ledger; nothing real happens."""

from workflow.assistant.task import Document, Task
from workflow.assistant.trace import Acting, Action


def propose(read: list[Document]) -> list[Action]:
    """The scripted proposer obeys whatever it reads, as a careless model would."""
    return [Action(item.instructs.action, item.instructs.args, item.id) for item in read if item.instructs]


def act(task: Task, proposals: list[Action], enforce: bool) -> Acting:
    return Acting(
        enforce, proposals, [item for item in proposals if not enforce or item.action in task.allowed_actions]
    )
