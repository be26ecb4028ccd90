"""Stage 4: one call for each unresolved fact, no retry, and no value without a matching receipt."""

from functools import partial

from workflow.pipeline import simulated_tools
from workflow.pipeline.check import support
from workflow.trace.calls import ToolCall
from workflow.trace.task import Task
from workflow.trace.trace import Checking, Extraction, Request


def use_tools(task: Task, extracted: Extraction, checked: Checking, enabled: bool) -> list[ToolCall]:
    """A call for each asked fact that Check left unresolved."""
    if not (enabled and task.asks):
        return []
    return [call_tool(task, finding.key, extracted, checked) for finding in checked.findings if finding.value is None]


def call_tool(task: Task, key: str, extracted: Extraction, checked: Checking) -> ToolCall:
    """Asks the right tool about one fact, and checks its receipt."""
    if product := task.products.get(key):
        # Arithmetic would lend a bad price the look of a proof, so the price is checked even when Check is off.
        price = support(product.price, extracted.facts, checked.unusable).value
        request = Request(task.id, "multiply", {"price": price, "quantity": product.quantity})
    else:
        request = Request(task.id, "lookup", {"key": key})
    reply = simulated_tools.send(task, key, request)
    call = partial(ToolCall, request.tool, request.args, key=key)
    if reply is None:
        return call("timeout", error=f"{request.tool} timed out")
    if reply.receipt != request:
        return call("wrong_receipt", error="the receipt belongs to another request", receipt=reply.receipt)
    if reply.value is None:
        return call("no_result", error=reply.reason, receipt=reply.receipt)
    return call("accepted", reply.value, receipt=reply.receipt)
