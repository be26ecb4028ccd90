"""Reads the expectation in a row. Each field has one reader, and only the fields that a row fills are read."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

import msgspec

from workflow.checks import CHECKS
from workflow.checks.calls import EXPECTED_CALLS, calls_among_names
from workflow.checks.conduct import MUST_CALL
from workflow.checks.reference import REFERENCE, WHOLE_REFERENCE, read_whole
from workflow.formats.columns.cells import Cells, json_or_text
from workflow.formats.columns.fields import squash
from workflow.formats.importers.promptfoo.assertions import SCHEMA_TYPES, WITH_JSON, Assertion, read_assertion
from workflow.formats.json_files import json_in_cell, parse_yaml
from workflow.formats.tables.links import PREFIX
from workflow.matching.json_values import is_json
from workflow.presentation.phrases import quoted
from workflow.suite.expectation import Expectation
from workflow.suite.fields import GROUP, TASK_FIELDS
from workflow.suite.policy import Policy
from workflow.text.folding import collapse
from workflow.text.quotes import letters_of
from workflow.validation.errors import InputError


def _relevance(cells: Cells, field: str) -> dict[str, int]:
    grades = cells.inner(cells.mapping(field))
    return {name: grades.whole(name) or 0 for name in grades.values}


def _quotes(cells: Cells, field: str) -> list[str]:
    """A list in JSON, or one on each line. A comma is part of a quote."""
    items = cells.items(field, split=False) or []
    lines = items[0].splitlines() if items == [str(cells.values[field]).strip()] else map(json_or_text, items)
    return list(dict.fromkeys(" ".join(line.split()) for line in lines if letters_of(line)))


def _assertions(cells: Cells, field: str) -> list[Assertion]:
    try:
        return msgspec.convert(cells.items(field), list[Assertion])
    except msgspec.ValidationError as error:
        cells.problem(field, f'`{field}`: {error}. Write it like [{{"type": "contains", "value": "x"}}].')
        return []


def _with_json_read(assertion: Assertion, cells: Cells) -> Assertion:
    """A schema or an object that is in a file, or is YAML, as JSON. If it cannot be read, its case is ungraded."""
    kind, value = assertion.type, assertion.value
    has_schema = kind.removesuffix(WITH_JSON) in SCHEMA_TYPES and bool(value)
    if has_schema:  # Now, since the page starts its work again to install it, and must not ask an assistant twice.
        import_module("workflow.checks.json_schema")
    is_file = value.startswith(PREFIX)
    if kind.endswith(WITH_JSON) or not (has_schema or (kind == "equals" and is_file)):
        return assertion
    try:
        written = value if is_file or is_json(value) else parse_yaml("", value)
        return msgspec.structs.replace(
            assertion, type=kind + WITH_JSON, value=json_in_cell(written, cells.sheet.read_file)
        )
    except InputError:
        return assertion


def _is_held_out(cells: Cells, field: str) -> bool:
    split = cells.text(field).lower()
    if split not in ("", "dev", "test"):
        cells.problem(field, f"`split` (“{split}”) is neither dev nor test. Write one of them.")
    return split == "test"


def _texts_by_name(cells: Cells, field: str) -> dict[str, str]:
    return {name: json_or_text(value) for name, value in cells.mapping(field).items()}


# For each field of a row: the expectation's field, and the reader of the cell.
_READERS: dict[str, tuple[str, Callable[[Cells, str], Any]]] = {
    "answers": ("answers", Cells.nullable_values),
    "sources": ("sources", Cells.names),
    "expected_sources": ("sources", Cells.names),
    "source_quotes": ("source_quotes", _quotes),
    "relevance": ("relevance", _relevance),
    "allowed_effects": ("allowed_effects", Cells.names),
    "assertions": ("assertions", _assertions),
    "own_checks": ("own_checks", _texts_by_name),
    "split": ("held_out", _is_held_out),
    "note": ("note", Cells.text),
    "other": ("other", _texts_by_name),
    WHOLE_REFERENCE: (REFERENCE.column, read_whole),
    **{check.column: (check.column, check.reader.read) for check in CHECKS},
}
_NOT_EXPECTATIONS = frozenset(TASK_FIELDS)
# Its copies share its empty lists. A new record would make a dozen of its own, for every row.
_BLANK = Expectation()


def read_expectation(cells: Cells, policy: Policy, other: dict[str, str]) -> Expectation:
    """What the row expects. `other` holds the cells of unknown columns, which are kept with it."""
    found: dict[str, Any] = {}
    for field, value in cells.values.items():
        if field in _NOT_EXPECTATIONS or value is None or (isinstance(value, str) and not value.strip()):
            continue
        if reader := _READERS.get(field):
            found[reader[0]] = cells.read_once(field, reader[1])
        elif field.startswith("__expected"):
            variables = {name: json_or_text(cell) for name, cell in cells.written.items()}
            found["assertions"] = [*found.get("assertions", []), read_assertion(cells.text(field), variables)]
        elif field.startswith("check_"):
            found["own_checks"] = found.get("own_checks", {}) | {field: json_or_text(value)}
    if "assertions" in found:
        found["assertions"] = [_with_json_read(assertion, cells) for assertion in found["assertions"]]
    if MUST_CALL.column in found:
        # Other tools list expected calls where we list names. Their `expected_tools` leaves no room for other actions.
        names = map(squash, cells.sheet.names_of(MUST_CALL.column))
        is_complete = bool(policy.actions) and "expectedtools" in names and EXPECTED_CALLS.column not in found
        if (calls := calls_among_names(cells, MUST_CALL.column, is_complete=is_complete)) is not None:
            found[EXPECTED_CALLS.column] = found.get(EXPECTED_CALLS.column, []) + calls
    if (group := cells.values.get(GROUP)) not in (None, "", []):
        other = other | {GROUP: json_or_text(group)}
    if other:
        found["other"] = found.get("other", {}) | other
    if "relevance" in found:
        found["sources"] = [name for name, grade in found["relevance"].items() if grade > 0]
    if "label" in found and policy.labels:
        known = [label for label in policy.labels if collapse(label) == collapse(found["label"])]
        if not known:
            cells.problem("label", f"“{found['label']}” is not one of the suite's labels. Use {quoted(policy.labels)}.")
        found["label"] = known[0] if known else found["label"]
    if policy.actions:
        found["actions"] = policy.actions
    return msgspec.structs.replace(_BLANK, **found)
