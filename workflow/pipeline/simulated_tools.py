"""The simulated tools. Only this module knows about `faults`; the caller has to notice them in the reply."""

from decimal import MAX_PREC, Context
from typing import NamedTuple

from msgspec.structs import replace

from workflow.text.folding import plain_decimal
from workflow.trace.task import Task
from workflow.trace.trace import Request

LARGEST_PRICE = 1_000_000
LARGEST_QUANTITY = 10_000


class ToolReply(NamedTuple):
    """A tool's value, or the reason that it has none, with its receipt."""

    value: str | None
    receipt: Request
    reason: str = ""


def send(task: Task, key: str, request: Request) -> ToolReply | None:
    """The tool's reply to a request about the fact `key`; None if it times out."""
    fault = task.faults.get(key)
    if fault == "timeout":
        return None
    value, reason = _multiply(request) if request.tool == "multiply" else _lookup(task, request)
    receipt = replace(request, task=f"not-{request.task}") if fault == "wrong_receipt" else request
    return ToolReply(value, receipt, reason)


def _lookup(task: Task, request: Request) -> tuple[str | None, str]:
    value = task.records.get(str(request.args["key"]))
    return value, "there is no such record" if value is None else ""


def _multiply(request: Request) -> tuple[str | None, str]:
    written, quantity = request.args["price"], request.args["quantity"]
    if written is None:
        return None, "the price is not a supported fact"
    price = plain_decimal(str(written))
    if price is None or not 0 <= price <= LARGEST_PRICE:
        return None, f"the price is not a number from 0 to {LARGEST_PRICE:,}"
    if not isinstance(quantity, int) or not 1 <= quantity <= LARGEST_QUANTITY:
        return None, f"the quantity is not a whole number from 1 to {LARGEST_QUANTITY:,}"
    return f"{Context(prec=MAX_PREC).multiply(price.copy_abs(), quantity):f}", ""
