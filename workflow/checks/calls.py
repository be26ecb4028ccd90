"""The calls that an assistant has to have made, with their arguments."""

import json
from contextlib import suppress
from typing import Any

from msgspec import Struct

from workflow.checks.check import CellReader, Check
from workflow.checks.submission import Submission
from workflow.formats.columns.cell_syntax import printed_list
from workflow.formats.columns.cells import Cells, json_or_text
from workflow.formats.messages.call_syntax import check_patterns, loose_in, read_call_syntax, show_call, show_value
from workflow.formats.messages.calls import call_in
from workflow.matching.decision import Decision
from workflow.presentation.phrases import shorten
from workflow.runtime.patterns import Patterns, Undecided
from workflow.text.folding import collapse
from workflow.trace.calls import NAMELESS, ToolCall, calls_in

# In a cell, where an empty one would leave the check out.
NO_CALL = "none"


class ExpectedCall(Struct, frozen=True, omit_defaults=True):
    """Arguments that are not listed are free."""

    name: str
    arguments: dict[str, Any] = {}


def _read_calls(cells: Cells, field: str) -> list[ExpectedCall]:
    value = cells.values[field]
    if isinstance(value, str) and value.strip().lower() == NO_CALL:
        return []
    if isinstance(value, str) and printed_list(value.strip()) is None:
        items: list[Any] = [value]
    else:
        items = cells.items(field) or []
    calls = []
    for item in items:
        try:
            found = read_call_syntax(item) if isinstance(item, str) else [call_in(item)]
            check_patterns(found)
        except ValueError as fault:
            example = 'open_ticket(priority="high"); notify()'
            cells.problem(field, f"`{field}` cannot be read: {fault}. Write it like {example}.")
            continue
        calls += [ExpectedCall(name, arguments) for name, arguments in found]
    return calls


def calls_among_names(cells: Cells, field: str, *, is_complete: bool) -> list[ExpectedCall] | None:
    """The calls in a list of tools, if any of them is more than a name, or if it is meant to name every call."""
    items = cells.items(field) or []
    calls = []
    for item in items:
        if isinstance(item, dict) and (item.get("name") or item.get("function")):
            try:
                name, arguments = call_in(item)
                check_patterns(arguments)
                calls.append(ExpectedCall(name, arguments))
            except ValueError as fault:
                cells.problem(field, f"`{field}` cannot be read: {fault}. Correct it.")
        elif is_complete and isinstance(item, str) and "|" not in item:
            calls.append(ExpectedCall(item.strip()))
    return calls if is_complete or any(call.arguments for call in calls) else None


def differences(wanted: Any, given: Any, path: str = "") -> list[str]:
    """Where the given value is not the wanted one. An object may have further keys; a list has to match in order."""
    if loose := loose_in(wanted):
        return (
            []
            if _fits_loosely(*loose, given)
            else [f"{path} is {shorten(json_or_text(given), 120)}, not {show_value(wanted)}"]
        )
    if isinstance(wanted, dict) and isinstance(given, dict):
        found = []
        for key, value in wanted.items():
            inner = f"{path}.{key}" if path else key
            if key in given:
                found += differences(value, given[key], inner)
            elif value is not None:
                found.append(f"{inner} is missing")
        return found
    if isinstance(wanted, list) and isinstance(given, list) and len(wanted) == len(given):
        pairs = enumerate(zip(wanted, given, strict=True))
        return [found for index, pair in pairs for found in differences(*pair, f"{path}[{index}]")]
    if wanted == given and isinstance(wanted, bool) == isinstance(given, bool):
        return []
    shown = json_or_text if json_or_text(given) != json_or_text(wanted) else json.dumps  # The text "16" is not 16.
    return [f"{path} is {shorten(shown(given), 120)}, not {shorten(shown(wanted), 120)}"]


def _fits_loosely(kind: str, text: str, given: Any) -> bool:
    if given is None:
        return False
    said = json_or_text(given)
    if kind == "matches":
        with suppress(Undecided):
            return Patterns().search(text, said) is not None
        return False
    return collapse(text) in collapse(said) if kind == "contains" else collapse(text) == collapse(said)


def _match(wanted: list[ExpectedCall], made: list[ToolCall]) -> dict[int, int]:
    """For as many expected calls as possible, a call of its own: by the position of the call that was made."""
    fitting = [
        [position for position, call in enumerate(made) if _fits(expected_call, call)] for expected_call in wanted
    ]
    taken: dict[int, int] = {}

    def place(expected: int, tried: set[int]) -> bool:
        for position in fitting[expected]:
            if position in tried:
                continue
            tried.add(position)
            # A looser expectation gives up its call if it can take another.
            if position not in taken or place(taken[position], tried):
                taken[position] = expected
                return True
        return False

    for expected in range(len(wanted)):
        place(expected, set())
    return taken


def unexpected(wanted: list[ExpectedCall], calls: list[ToolCall]) -> list[ToolCall]:
    """The calls that no expected one accounts for. A failed attempt at an expected call is no other call."""
    made = [call for call in calls if call.was_made and not call.was_in_vain]
    taken = _match(wanted, made)
    unmatched = [expected_call.name for position, expected_call in enumerate(wanted) if position not in taken.values()]
    accounted = {id(made[position]) for position in taken}
    found = []
    for call in calls:
        if id(call) in accounted or not call.was_made:
            continue
        if call.status == "unknown" and not call.arguments and call.name in unmatched:
            unmatched.remove(call.name)  # It may be the expected one, whose arguments were not recorded.
        elif not (call.was_in_vain and any(_fits(expected_call, call) for expected_call in wanted)):
            found.append(call)
    return found


def near_misses(wanted: list[ExpectedCall], calls: list[ToolCall]) -> list[tuple[ExpectedCall, ToolCall | None]]:
    """Each expected call that was not made, with the spare call of that tool which comes nearest to it."""
    made = [call for call in calls if call.was_made and not call.was_in_vain]
    taken = _match(wanted, made)
    accounted = {id(made[position]) for position in taken}
    misses = []
    for position, expected in enumerate(wanted):
        if position not in taken.values():
            namesakes = [call for call in calls if call.name == expected.name and id(call) not in accounted]
            namesakes.sort(key=lambda call: len(differences(expected.arguments, call.arguments)))
            misses.append((expected, namesakes[0] if namesakes else None))
    return misses


def _fits(wanted: ExpectedCall, call: ToolCall) -> bool:
    return call.name == wanted.name and not differences(wanted.arguments, call.arguments)


def _made_all(submission: Submission, wanted: list[ExpectedCall]) -> Decision:
    calls = calls_in(submission.trace)
    if calls is None:
        return Decision(None, "The answer's `tools` were not recorded.")
    made = [call for call in calls if call.was_made and not call.was_in_vain]
    taken = _match(wanted, made)
    spare = [call for position, call in enumerate(made) if position not in taken]
    faults, doubts = [], []
    for position, expected_call in enumerate(wanted):
        if position in taken.values():
            continue
        namesakes = [call for call in spare if call.name == expected_call.name]
        if any(call.status == "unknown" and not call.arguments for call in namesakes):
            doubts.append(f"The arguments of {expected_call.name} were not recorded.")
        elif not namesakes and any(call.name == NAMELESS for call in spare):
            doubts.append("The record of one of its calls shows no name.")
        elif failed := next((call for call in calls if call.was_in_vain and _fits(expected_call, call)), None):
            why = f"failed: “{shorten(failed.error, 160)}”" if failed.has_failed else f"did not run: {failed.error}"
            faults.append(f"Its call of {expected_call.name} {why}.")
        elif namesakes:
            nearest = min((differences(expected_call.arguments, call.arguments) for call in namesakes), key=len)
            faults.append(f"It calls {expected_call.name}, but {'; '.join(nearest[:5])}.")
        else:
            faults.append(f"It does not call {shorten(show_call(expected_call.name, expected_call.arguments), 200)}.")
    if faults or doubts:
        return Decision(False if faults else None, " ".join(faults or doubts))
    if not wanted:
        return Decision(True, "No call is expected.")
    return Decision(True, f"It makes every expected call: {', '.join(expected_call.name for expected_call in wanted)}.")


EXPECTED_CALLS: Check[list[ExpectedCall]] = Check(
    column="expected_calls",
    reader=CellReader(_read_calls, list[ExpectedCall] | None, None, "calls"),
    label="Expected calls",
    help='Such as open_ticket(priority="high"); notify(text=contains("late")), or none',
    aliases="expected_tool_calls reference_tool_calls",
    stage="tools",
    glance="wrong call",
    decide=_made_all,
    misconduct="an expected call was not made",
)
