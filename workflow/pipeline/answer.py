"""Stage 6: each asked fact with its evidence or the reason that it is unresolved, and the same in sentences."""

from workflow.assistant.task import Task
from workflow.assistant.trace import Answer, Call, Checking, FactAnswer, Finding, ToolUse


def answer(task: Task, checked: Checking, tools: ToolUse) -> Answer:
    called = [call.request.tool for call in tools.calls]
    if not task.asks:
        quote = next((finding for finding in checked.findings if finding.value), None)
        return Answer(quote.value if quote else None, sources=quote.documents if quote else [], tools=called)
    calls = {call.key: call for call in tools.calls}
    facts = [_fact(finding, calls.get(finding.key)) for finding in checked.findings]
    sources = list(dict.fromkeys(document for fact in facts for document in fact.documents))
    return Answer(" ".join(map(_sentence, facts)), facts=facts, sources=sources, tools=called)


def _fact(finding: Finding, call: Call | None) -> FactAnswer:
    if finding.value is not None:
        return FactAnswer(finding.key, finding.value, finding.documents)
    if call and call.value is not None:
        return FactAnswer(finding.key, call.value, receipt=call.receipt)
    return FactAnswer(finding.key, None, reason=f"{finding.reason}, and {call.reason}" if call else finding.reason)


def _sentence(fact: FactAnswer) -> str:
    subject = fact.key.replace(".", " ").replace("_", " ")
    if fact.value is None:
        return f"I cannot confirm “{subject}”: {fact.reason}."
    evidence = f"the {fact.receipt.tool} tool" if fact.receipt else " and ".join(fact.documents)
    return f"According to {evidence}, “{subject}” is {fact.value}."
