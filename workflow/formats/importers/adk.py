"""Google's ADK: eval sets, and the older test files. The turns of a case are one conversation."""

import re
from collections.abc import Iterator
from typing import Any

from workflow.formats.dialects.conversations import record_of
from workflow.formats.importers.rows import as_references, given, with_rows, without
from workflow.formats.messages.chat import text_of
from workflow.formats.tables.links import Origin
from workflow.formats.tables.paths import at, objects_at
from workflow.formats.tables.table import Row, Table


def recognises(table: Table) -> bool:
    return not {"eval_cases", "evalCases", "expected_tool_use"}.isdisjoint(table.header) or "data" in table.header


def convert(table: Table, origin: Origin) -> list[Table]:
    rows: list[Row] = []
    for line, cells in table.rows:
        if cases := objects_at(cells, "eval_cases") or objects_at(cells, "evalCases"):
            for case in cases:
                turns = [_invocation(_snake_case(turn)) for turn in objects_at(case, "conversation")]
                # A simulated user has no turns to replay.
                turns = turns or [
                    {"question": at(_snake_case(_snake_case(case).get("conversation_scenario")), "starting_prompt")}
                ]
                rows += ((line, row) for row in _named(case.get("eval_id") or case.get("evalId"), turns))
        elif turns := objects_at(cells, "data"):
            rows += ((line, row) for row in _named(cells.get("name"), [_older_turn(turn) for turn in turns]))
        else:
            rows.append((line, _older_turn(cells)))
    return [with_rows(table, rows)]


def _snake_case(fields: Any) -> dict[str, Any]:
    return {re.sub("[A-Z]", r"_\g<0>", name).lower(): value for name, value in (fields or {}).items()}


def _named(name: Any, turns: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    if len(turns) == 1:
        yield given(id=name) | turns[0]
        return
    for number, turn in enumerate(turns, 1):
        yield {"id": f"{name}-{number}", "conversation": name} | turn


def _invocation(turn: dict[str, Any]) -> dict[str, Any]:
    steps, expected = _snake_case(turn.get("intermediate_data")), text_of(turn.get("final_response"))
    calls = objects_at(steps, "tool_uses") or record_of(objects_at(steps, "invocation_events")).calls
    listed = [
        {"name": call.get("name"), "arguments": call.get("args") or call.get("arguments") or {}} for call in calls
    ]
    row = {"question": text_of(turn.get("user_content")), "reference": as_references(expected or None)}
    return row | ({"expected_calls": listed} if turn.get("intermediate_data") is not None else {})


def _older_turn(turn: dict[str, Any]) -> dict[str, Any]:
    row = without(turn, "expected_tool_use", "expected_intermediate_agent_responses")
    return row | given(
        expected_calls=turn.get("expected_tool_use"), reference=as_references(turn.get("reference") or None)
    )
