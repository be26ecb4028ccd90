"""The two programming exercises. The engine's own code is the reference, and each probe says what is wrong."""

from collections.abc import Callable
from copy import deepcopy
from decimal import Decimal
from typing import Any

from workflow.pipeline.simulated_tools import send
from workflow.runtime.timelimit import TimeIsUp, time_limit
from workflow.runtime.user_code import load_module
from workflow.trace.task import Task
from workflow.trace.trace import Request
from workflow.validation.errors import InputError, describe

RECEIPT_STARTER = '''\
def accept(request, receipt):
    """Each is a dict with task, tool and args. The receipt is None after a timeout."""
    return True
'''
MULTIPLY_STARTER = '''\
from decimal import Decimal

def multiply(price, quantity):
    """price is text such as "2.40". Return the total, or None if an argument is out of bounds."""
    return float(price) * quantity
'''
_SECONDS = 2
Trial = tuple[tuple[Any, ...], Any, str]


def _receipt_probes() -> list[Trial]:
    request = {"task": "locker", "tool": "lookup", "args": {"key": "locker.number"}}
    receipts = {
        "It must accept a receipt that matches the request.": request,
        "It accepts the receipt of another task.": request | {"task": "printer"},
        "It accepts a receipt from another tool.": request | {"tool": "multiply"},
        "It accepts a receipt for other arguments.": request | {"args": {"key": "printer.queue"}},
        "It accepts a receipt with an extra argument.": request | {"args": {"key": "locker.number", "as": "admin"}},
        "It accepts a call that gave no receipt.": None,
    }
    return [((request, deepcopy(receipt)), receipt == request, fault) for fault, receipt in receipts.items()]


def _multiply_probes() -> list[Trial]:
    arguments: list[tuple[str, int | str, str]] = [
        ("2.40", 3, "The total must be exact. Use Decimal, not float."),
        ("0", 1, "A price of 0 and a quantity of 1 are within bounds."),
        ("1000000", 10_000, "The upper bounds themselves are allowed."),
        ("-0.01", 1, "A price under 0 is out of bounds."),
        ("1000000.01", 1, "A price over 1,000,000 is out of bounds."),
        ("2.40", 0, "A quantity under 1 is out of bounds."),
        ("2.40", 10_001, "A quantity over 10,000 is out of bounds."),
        ("2.40", "2.5", "The quantity must be a whole number."),
        ("cheap", 1, "A price that is no number gives no result."),
        ("NaN", 1, "NaN is no number either."),
    ]
    probes: list[Trial] = []
    for price, quantity, fault in arguments:
        reply = send(
            Task("practice", ""), "total", Request("practice", "multiply", {"price": price, "quantity": quantity})
        )
        total = Decimal(reply.value) if reply and reply.value else None
        probes.append(((price, float(quantity) if isinstance(quantity, str) else quantity), total, fault))
    return probes


def _is_same_total(given: Any, wanted: Decimal | None) -> bool:
    return given is None if wanted is None else isinstance(given, Decimal | str | int) and Decimal(given) == wanted


def _first_fault(source: str, name: str, probes: list[Trial], is_right: Callable[[Any, Any], bool]) -> str:
    try:
        function = getattr(load_module("Your code", source, _SECONDS), name, None)
    except InputError as error:
        return str(error)
    if not callable(function):
        return f"Define a function named {name}."
    for arguments, wanted, fault in probes:
        call = f"{name}{arguments!r}"
        try:
            with time_limit(_SECONDS):
                given = function(*deepcopy(arguments))
            if not is_right(given, wanted):
                return f"{fault} {call} gave {given!r}."
        except TimeIsUp:
            return f"{call} never returned. Look for a loop that does not end."
        except (Exception, SystemExit) as error:
            return f"{call} raised {describe(error)}. It should give {wanted}."
    return ""


def receipt_fault(source: str) -> str:
    """The first thing that the user's `accept` gets wrong, if any."""
    return _first_fault(source, "accept", _receipt_probes(), lambda given, wanted: bool(given) == wanted)


def multiply_fault(source: str) -> str:
    """The first thing that the user's `multiply` gets wrong, if any."""
    return _first_fault(source, "multiply", _multiply_probes(), _is_same_total)
