"""The JSON Schemas in docs/schemas, made from the engine's own records. Run this module to refresh them."""

import json
from datetime import date
from typing import Literal

import msgspec

from tests.support.builders import ROOT
from workflow.pipeline.settings import SETTINGS, Settings
from workflow.runs.run import Run
from workflow.runs.storage import Export
from workflow.suite.expectation import Expectation, Rubric
from workflow.suite.policy import CostModel, Gate
from workflow.trace.task import Document, Task


class FilePolicy(msgspec.Struct):
    source: str = ""
    expires: date | None = None


class SuiteFile(msgspec.Struct):
    format: Literal[1]
    name: str
    description: str = ""
    as_of: date | None = None
    eligible_sources: list[str] | None = None
    language: str = "english"
    retrieval_only: bool = False
    files: dict[str, FilePolicy] = {}
    labels: list[str] = []
    refusals: list[str] = []
    rubrics: dict[str, Rubric] = {}
    cost: CostModel | None = None
    gate: Gate | None = None
    prompt: str = ""
    answered_by: str = ""
    own_checks: list[str] = []
    actions: list[str] = []


def _row(name, required, *records):
    """A row as people write it: `split` in place of `held_out`, and a list of terms also as one cell."""
    cell_types = {list[list[str]]: str | list[str | list[str]], list[str]: str | list[str]}
    fields = {
        field.name: cell_types.get(field.type, field.type)
        for record in records
        for field in msgspec.structs.fields(record)
        if field.name not in ("held_out", "flaw", "actions", "params")
    }
    fields |= {"id": str | int, "split": Literal["dev", "test"]}
    return msgspec.defstruct(
        name,
        [(key, kind) if key in required else (key, kind, msgspec.UNSET) for key, kind in fields.items()],
        kw_only=True,
    )


def schemas():
    records = {
        "run": Run,
        "export": Export,
        "suite": SuiteFile,
        "documents": Document,
        "tasks": Task,
        "expected": _row("ExpectedRow", ["id"], Expectation),
        "questions": _row("QuestionRow", ["question"], Task, Expectation),
    }
    written = {name: msgspec.json.encode(msgspec.json.schema(record)).decode() for name, record in records.items()}
    # Money is a decimal in memory, and a plain number in JSON.
    numeric = {
        name: json.loads(text.replace('"type":"string","format":"decimal"', '"type":"number"'))
        for name, text in written.items()
    }
    for name in ("documents", "tasks", "questions"):  # A run sets these, and no file does.
        for record, field in (("Task", "params"), ("Document", "covers")):
            numeric[name]["$defs"].get(record, {}).get("properties", {}).pop(field, None)
    return {
        name: {
            "$schema": "https://json-schema.org/draft/2020-12/schema",
            **_with_declarations(_without_docstrings(schema)),
        }
        for name, schema in numeric.items()
    }


def _with_declarations(schema):
    """msgspec sees neither the defaults that are `always_written` nor the settings' ranges."""
    definitions = schema["$defs"]
    for record in (Settings(), Gate(), Rubric([])):
        properties = definitions.get(type(record).__name__, {}).get("properties", {})
        for name in properties.keys() - {"dimensions"}:
            properties[name]["default"] = json.loads(msgspec.json.encode(getattr(record, name)))
    for name, described in definitions.get("Settings", {}).get("properties", {}).items():
        option = SETTINGS[name]
        if option.is_number:
            described |= {"minimum": option.about.least, "maximum": option.about.most}
        elif option.about.choices:
            described["enum"] = list(option.about.choices)
    return schema


def _without_docstrings(schema):
    """They are written for the engine's readers, and Python versions indent them differently."""
    for definition in schema["$defs"].values():
        definition.pop("description", None)
    return schema


if __name__ == "__main__":
    for title, content in schemas().items():
        (ROOT / f"docs/schemas/{title}.schema.json").write_text(json.dumps(content, indent=1) + "\n")
