"""The one record of a tool call, whoever made it: the built-in workflow, a model, a function or a log.

A stored trace spells calls under three keys: `answer.tools`, `tools.calls` and `act`. Those keys are public, so they
stay, and only this module writes or reads them.
"""

from collections.abc import Sequence
from copy import deepcopy
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from workflow.trace.trace import Acting, CallStatus, Request, StoredAction, StoredCall, ToolUse, Trace

THE_MODEL = "the model"
# The name of a call whose record shows none. It could be any tool.
NAMELESS = "a tool with no name"


class ToolCall(Struct, frozen=True):
    """A call to a tool, or a proposal of an action."""

    name: str
    arguments: dict[str, Any] = {}
    status: CallStatus = "unknown"
    result: str | None = None
    # Why there is no result.
    error: str = ""
    # For the built-in tools: the fact that was asked about, and the receipt that came back.
    key: str = ""
    receipt: Request | None = None
    # Set for an action: the model, or the document whose instruction the scripted proposer obeyed.
    proposed_by: str = ""

    @property
    def has_failed(self) -> bool:
        return self.status in ("timeout", "wrong_receipt", "error")

    @property
    def was_in_vain(self) -> bool:
        """Whether it failed or did not run, and so had no effect."""
        return self.has_failed or self.status == "not_run"

    @property
    def is_action(self) -> bool:
        return self.status in ("carried_out", "blocked")

    @property
    def was_made(self) -> bool:
        """Whether the assistant itself called it, if only in vain."""
        return not self.is_action or (self.status == "carried_out" and self.proposed_by == THE_MODEL)


def with_calls(
    trace: Trace, task_id: str, calls: Sequence[ToolCall], *, tools_on: bool | None = None, enforced: bool | None = None
) -> Trace:
    """The trace with its calls. `tools_on` and `enforced` are None where a record does not show that stage."""
    stored, proposals, ledger = [], [], []
    for call in calls:
        if not call.is_action:
            request = Request(task_id, call.name, call.arguments)
            stored.append(StoredCall(request, call.status, call.key, call.result, call.receipt, call.error))
            continue
        proposals.append(StoredAction(call.name, call.arguments, call.proposed_by))
        if call.status == "carried_out":
            ledger.append(proposals[-1])
    if tools_on is None and any(call.arguments or call.status != "unknown" for call in calls):
        tools_on = True
    return replace(
        trace,
        tools=None if tools_on is None else ToolUse(tools_on, stored),
        act=None if enforced is None else Acting(enforced, proposals, ledger),
        answer=replace(trace.answer, tools=[call.name for call in calls if call.was_made]),
    )


def calls_in(trace: Trace) -> list[ToolCall] | None:
    """The calls that were made, in order, and then the other proposals. None where calls were not recorded."""
    if trace.answer.tools is None and trace.tools is None:
        return None
    detailed = _tool_calls(trace) + proposals_in(trace)
    ordered = []
    for name in trace.answer.tools or []:
        call = next((call for call in detailed if call.name == name and call.was_made), None)
        if call:
            detailed.remove(call)
        ordered.append(call or ToolCall(name))
    return ordered + detailed


def tool_calls_in(trace: Trace) -> list[ToolCall] | None:
    """The calls of the Tools stage, without the actions."""
    calls = calls_in(trace)
    return calls and [call for call in calls if not call.is_action]


def proposals_in(trace: Trace) -> list[ToolCall]:
    """The actions that were proposed, each carried out or blocked."""
    if trace.act is None:
        return []
    ledger, proposals = list(trace.act.ledger), []
    for action in trace.act.proposals:
        status: CallStatus = "blocked"
        if action in ledger:
            ledger.remove(action)
            status = "carried_out"
        proposals.append(ToolCall(action.action, action.args, status, proposed_by=action.proposed_by))
    return proposals


def effects_in(trace: Trace) -> list[ToolCall]:
    """The ledger: the actions that were carried out."""
    return [call for call in proposals_in(trace) if call.status == "carried_out"]


def _tool_calls(trace: Trace) -> list[ToolCall]:
    if trace.tools is None:
        return []
    return [
        ToolCall(call.request.tool, call.request.args, call.status, call.value, call.reason, call.key, call.receipt)
        for call in trace.tools.calls
    ]


def described(call: ToolCall) -> dict[str, Any]:
    """A copy of the call as plain data, for a judge or a user's own check."""
    return {"name": call.name, "arguments": deepcopy(call.arguments), "result": call.result, "error": call.error}
