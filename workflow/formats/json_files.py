"""JSON that a cell holds, or that it names as a file of the suite."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import msgspec

from workflow.formats.decoding import decode
from workflow.formats.files import Files, suffix
from workflow.formats.tables.json_rows import parse_json, to_json
from workflow.formats.tables.links import PREFIX
from workflow.formats.tables.paths import opened
from workflow.presentation.phrases import shorten
from workflow.validation.errors import InputError, refuse

_SUFFIXES = (".json", ".yaml", ".yml")
_LARGEST_SCHEMA = 1_000_000
_SCHEMA_KEYS = ("$defs", "anyOf", "oneOf", "allOf")
_LISTS_OF_A_SCHEMA = (*_SCHEMA_KEYS, "prefixItems", "examples", "enum", "default")


def looks_like_json(cell: Any) -> bool:
    """Whether it is meant as an object, a list or a file of one, valid or not."""
    if not isinstance(cell, str):
        return isinstance(cell, dict | list)
    return cell.lstrip().startswith(("{", "[")) or suffix(cell.strip()) in _SUFFIXES


def json_in_cell(cell: Any, read_file: Callable[[str], bytes]) -> str:
    """The value as compact JSON. Raises `InputError`."""
    value = _parsed(cell.strip(), read_file) if isinstance(cell, str) else cell
    try:
        return to_json(value)
    except (ValueError, TypeError):
        raise refuse("", "it has a value that JSON cannot hold, such as NaN. Write null.") from None


def _parsed(text: str, read_file: Callable[[str], bytes]) -> Any:
    if not looks_like_json(text):
        with suppress(InputError):
            return parse_json("", text)
        hint = 'Write it like {"key": "value"}, or name a .json or .yaml file.'
        raise refuse("", f"“{shorten(text, 40)}” is not JSON. {hint}")
    if text.startswith(("{", "[")):
        # `opened` also takes what pandas writes. Where it gives up, the parser says why.
        value = opened(text)
        return value if isinstance(value, dict | list) else parse_json("", text)
    name = text.removeprefix(PREFIX).replace("\\", "/").removeprefix("./")
    source = decode(name, read_file(name))
    return parse_json(name, source) if suffix(name) == ".json" else parse_yaml(name, source)


def parse_yaml(file: str, text: str) -> Any:
    """A file, or a cell, that is one YAML value."""
    from workflow.formats.tables.yaml_rows import YamlFile

    documents = YamlFile(file, text, is_json=True).documents
    if len(documents) != 1:
        raise refuse(file, "it must hold one value. Keep one.")
    return documents[0][1]


def is_json_schema(name: str, files: Files) -> bool:
    """Such a file is for a cell to name, and is no table or document."""
    if suffix(name) != ".json":
        return False
    try:
        data = files[name]
        value = msgspec.json.decode(decode(name, data)) if len(data) < _LARGEST_SCHEMA else None
    except (InputError, msgspec.DecodeError, RecursionError):
        return False
    if not isinstance(value, dict) or "question" in value:
        return False
    # A file of rows may have a `type` or `properties` of its own beside them.
    lists = (items for key, items in value.items() if isinstance(items, list) and key not in _LISTS_OF_A_SCHEMA)
    if any(isinstance(item, dict) for items in lists for item in items):
        return False
    has_type = value.get("type") in ("object", "array") or isinstance(value.get("properties"), dict)
    return has_type or "json-schema.org" in str(value.get("$schema")) or any(key in value for key in _SCHEMA_KEYS)
