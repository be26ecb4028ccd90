"""What the tools' readers share in building rows."""

from collections.abc import Iterable, Mapping
from typing import Any

from msgspec.structs import replace

from workflow.formats.columns.cells import json_or_text
from workflow.formats.columns.fields import ANSWER_FIELDS
from workflow.formats.messages.chat import asked_in, is_chat
from workflow.formats.tables.table import Row, Table, from_objects


def with_rows(table: Table, rows: Iterable[Row], *warnings: str) -> Table:
    """The table with other rows."""
    made = from_objects(table.file, rows, table.problems)
    noted = [*table.warnings, *(f"{table.file}: {warning}" for warning in warnings)]
    return replace(table, header=made.header, rows=made.rows, problems=made.problems, warnings=noted)


def one_for_each(table: Table, groups: Mapping[str, list[Row]]) -> list[Table]:
    """A table for each assistant, named after it if there are several."""
    tables = {name: with_rows(table, rows) for name, rows in groups.items()}
    if len(tables) < 2:
        return list(tables.values()) or [with_rows(table, [])]
    return [replace(group, sheet=name) for name, group in tables.items()]


def without(cells: Mapping[str, Any], *names: str) -> dict[str, Any]:
    """The other cells."""
    return {name: value for name, value in cells.items() if name not in names}


def given(**cells: Any) -> dict[str, Any]:
    """The cells that have a value."""
    return {name: value for name, value in cells.items() if value is not None}


def asked(value: Any) -> dict[str, Any]:
    """The `question`, and any `inputs`, for a text or a chat."""
    return asked_in(value) if is_chat(value) else {"question": value}


def asked_by_variables(variables: Mapping[str, Any]) -> dict[str, Any]:
    """The variable that is the question, with the others as `inputs`. If none is, the question lists them all."""
    names = [name for name in variables if ANSWER_FIELDS.named(name) == "question" or is_chat(variables[name])]
    names.sort(key=lambda name: name.lower() != "question")
    if not names:
        listed = "\n".join(f"{name}: {json_or_text(value)}" for name, value in variables.items())
        return {"question": listed, "inputs": dict(variables)}
    row = asked(variables[names[0]])
    if isinstance(row["question"], list | dict):
        row["question"] = json_or_text(row["question"])
    inputs = without(variables, names[0]) | row.pop("inputs", {})
    return row | ({"inputs": inputs} if inputs else {})


def as_references(value: Any) -> list[str] | None:
    """Accepted answers as a list, so that no sign inside one is taken for a separator."""
    if value is None:
        return None
    return [json_or_text(item) for item in (value if isinstance(value, list) else [value])]
