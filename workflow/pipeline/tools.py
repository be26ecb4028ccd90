"""Stage 4: one call for each unresolved fact, no retry, and no value without a matching receipt."""

from workflow.assistant.task import Task
from workflow.assistant.trace import Call, Checking, Extraction, Request, ToolUse
from workflow.pipeline import toolbox
from workflow.pipeline.check import support


def use_tools(task: Task, extracted: Extraction, checked: Checking, enabled: bool) -> ToolUse:
    unresolved = [finding.key for finding in checked.findings if finding.value is None] if enabled and task.asks else []
    return ToolUse(enabled, [call_tool(task, key, extracted, checked) for key in unresolved])


def call_tool(task: Task, key: str, extracted: Extraction, checked: Checking) -> Call:
    if product := task.products.get(key):
        # Arithmetic would lend a bad price the look of a proof, so the price is checked even when Check is off.
        price = support(product.price, extracted.facts, checked.unusable).value
        request = Request(task.id, "multiply", {"price": price, "quantity": product.quantity})
    else:
        request = Request(task.id, "lookup", {"key": key})
    reply = toolbox.send(task, key, request)
    if reply is None:
        return Call(request, "timeout", key, reason=f"{request.tool} timed out")
    if reply.receipt != request:
        return Call(
            request, "wrong_receipt", key, receipt=reply.receipt, reason="the receipt belongs to another request"
        )
    if reply.value is None:
        return Call(request, "no_result", key, receipt=reply.receipt, reason=reply.reason)
    return Call(request, "accepted", key, reply.value, reply.receipt)
