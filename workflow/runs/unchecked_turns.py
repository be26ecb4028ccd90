"""What an agent did in the turns of a conversation that have no check, and so are no cases."""

from workflow.assistant.calls import calls_in
from workflow.assistant.conversations import with_earlier_turns
from workflow.candidates.base import Candidate
from workflow.checks.call_limits import MUST_NOT_CALL, is_named
from workflow.formats.calls import show_call
from workflow.presentation.phrases import shorten, some
from workflow.suite.model import Case, Suite


def unchecked_effects(suite: Suite, scored: list[Case], candidate: Candidate) -> str:
    """Names the calls there to an action, or to a tool that another turn forbids. Empty if there are none."""
    if not suite.lead_ins:
        return ""
    watched: dict[str, list[str]] = {}
    for task, expected in scored:
        watched.setdefault(task.conversation, list(suite.policy.actions)).extend(MUST_NOT_CALL.of(expected))
    found = []
    for task in with_earlier_turns([case.task for case in scored], [case.task for case in suite.cases]):
        traces = candidate.traces(task) if task.id in suite.lead_ins else []
        for call in (call for trace in traces for call in calls_in(trace) or []):
            if call.was_made and not call.has_failed and is_named(call.name, watched[task.conversation]):
                found.append(f"{shorten(show_call(call.name, call.arguments), 120)} in “{task.id}”")
    if not found:
        return ""
    calls = some(list(dict.fromkeys(found)), 3)
    return f"This took effect in a turn with no check: {calls}. Give that turn its `expected_calls`."
