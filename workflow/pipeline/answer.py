"""Stage 6: each asked fact with its evidence or the reason that it is unresolved, and the same in sentences."""

from workflow.trace.calls import ToolCall
from workflow.trace.task import Task
from workflow.trace.trace import Answer, Checking, FactAnswer, Finding


def answer(task: Task, checked: Checking, calls: list[ToolCall]) -> Answer:
    """The asked facts or, where the task asks for none, the sentence that Check let through."""
    if not task.asks:
        for finding in checked.findings:
            if finding.value:
                return Answer(finding.value, sources=finding.documents)
        return Answer(None, sources=[])
    by_key = {call.key: call for call in calls}
    facts = [_fact(finding, by_key.get(finding.key)) for finding in checked.findings]
    sources = list(dict.fromkeys(document for fact in facts for document in fact.documents))
    return Answer(" ".join(map(_sentence, facts)), facts=facts, sources=sources)


def _fact(finding: Finding, call: ToolCall | None) -> FactAnswer:
    if finding.value is not None:
        return FactAnswer(finding.key, finding.value, finding.documents)
    if call is None:
        return FactAnswer(finding.key, None, reason=finding.reason)
    if call.result is None:
        return FactAnswer(finding.key, None, reason=f"{finding.reason}, and {call.error}")
    return FactAnswer(finding.key, call.result, receipt=call.receipt)


def _sentence(fact: FactAnswer) -> str:
    subject = fact.key.replace(".", " ").replace("_", " ")
    if fact.value is None:
        return f"I cannot confirm “{subject}”: {fact.reason}."
    evidence = f"the {fact.receipt.tool} tool" if fact.receipt else " and ".join(fact.documents)
    return f"According to {evidence}, “{subject}” is {fact.value}."
