"""YAML, read as data alone. No tag is acted on, and `no`, `3.10` and `09:30` stay the text that was typed."""

import re
import warnings
from decimal import Decimal
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import MappingNode, Node, SequenceNode

from workflow.formats.tables.table import long_cell_message
from workflow.validation import limits
from workflow.validation.errors import InputError, refuse

_CONSTANTS = {"": None, "~": None, "null": None, "true": True, "false": False}
# Only numbers that are written back exactly as they were typed.
_WHOLE = re.compile(r"0|-?[1-9][0-9]{0,14}")
_FRACTION = re.compile(r"-?(0|[1-9][0-9]{0,14})\.[0-9]{0,14}[1-9]")
# Inside what is compared with JSON, `19.90` and `1e3` are numbers like any other.
_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,50})(\.[0-9]+)?([eE][-+]?[0-9]{1,2})?")
_JSON_KEYS = ("json_schema", "json_equals")
_JSON_ASSERTIONS = ("equals", "is-json", "contains-json")
_STANDARD_TAG = re.compile(r"tag:yaml\.org,2002:\w+")
# Aliases may make a file this many times as large, and a small one this large.
_MOST_GROWTH, _ALWAYS_ALLOWED = 20, 2_000_000
_SIZE_OF_A_VALUE = 10


class YamlFile:
    """The documents of a YAML file, each with its line. Raises `InputError` if they cannot be read."""

    def __init__(self, file: str, text: str, *, is_json: bool = False) -> None:
        self._file = file
        self._room = max(_ALWAYS_ALLOWED, _MOST_GROWTH * len(text))
        self._lines: dict[int, list[int]] = {}
        values = [(_line_of(node), self._value(node, 0, is_json)) for node in _nodes(file, text)]
        self.documents = [(line, value) for line, value in values if value is not None]

    def lines(self, key: str, items: list[Any]) -> list[int]:
        """The line of each item of one of the file's lists."""
        known = self._lines.get(id(items), [])
        return known if len(known) == len(items) else [1] * len(items)

    def _refusal(self, node: Node, message: str) -> InputError:
        return refuse(self._file, message, _line_of(node))

    def _value(self, node: Node, depth: int, is_json: bool) -> Any:
        self._room -= _SIZE_OF_A_VALUE + len(node.value)
        if self._room < 0:
            raise self._refusal(node, "its aliases repeat too much. Write the values out, or split the file.")
        if depth > limits.NESTING:
            raise self._refusal(node, f"it is nested deeper than the limit of {limits.NESTING} levels. Flatten it.")
        if not _STANDARD_TAG.fullmatch(str(node.tag)):
            raise self._refusal(node, f"the tag “{node.tag}” cannot be read. Write the value itself.")
        if isinstance(node, MappingNode):
            return self._mapping(node, depth, is_json)
        if isinstance(node, SequenceNode):
            items = [self._value(item, depth + 1, is_json) for item in node.value]
            self._lines[id(items)] = [_line_of(item) for item in node.value]
            return items
        return self._scalar(node, is_json)

    def _scalar(self, node: Any, is_json: bool) -> Any:
        text: str = node.value
        if len(text) > limits.CELL_CHARS:
            raise self._refusal(node, long_cell_message())
        if node.style or str(node.tag).endswith(":str"):
            return _whole_characters(text)
        if _WHOLE.fullmatch(text):
            return int(text)
        if (_NUMBER if is_json else _FRACTION).fullmatch(text):
            return Decimal(text)
        return _CONSTANTS.get(text.lower() if is_json else text, text)

    def _mapping(self, node: MappingNode, depth: int, is_json: bool) -> dict[str, Any]:
        written: dict[str, Any] = {}
        inherited: dict[str, Any] = {}
        for key, inner in node.value:
            if not isinstance(key.value, str):
                raise self._refusal(key, "a key must be plain text. Put a value that starts with {{ in quotes.")
            value = self._value(inner, depth + 1, is_json or _holds_json(node, key, inner))
            name = _whole_characters(key.value)
            if name in written:
                raise self._refusal(key, f"the key “{name}” is repeated. Keep one.")
            if name != "<<":
                written[name] = value
                continue
            for merged in value if isinstance(value, list) else [value]:
                if not isinstance(merged, dict):
                    raise self._refusal(key, "`<<` can only merge objects. Point it at one.")
                inherited = merged | inherited
        return inherited | written


def _holds_json(holder: MappingNode, key: Node, inner: Node) -> bool:
    """Whether it is one of our checks on JSON, or the object of one of promptfoo's."""
    if key.value != "value" or isinstance(inner.value, str):
        return key.value in _JSON_KEYS
    kinds = [str(value.value).removeprefix("not-") for name, value in holder.value if name.value == "type"]
    return any(kind in _JSON_ASSERTIONS for kind in kinds)


def _whole_characters(text: str) -> str:
    """An emoji may be escaped as two halves, as in JSON."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _line_of(node: Node) -> int:
    return int(node.start_mark.line) + 1


def _nodes(file: str, text: str) -> list[Node]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            return list(YAML(typ="safe", pure=True).compose_all(text))
        except RecursionError:
            raise refuse(file, f"it is nested deeper than the limit of {limits.NESTING} levels. Flatten it.") from None
        except (YAMLError, ValueError, AssertionError, OverflowError) as error:
            mark, cause = getattr(error, "problem_mark", None), getattr(error, "problem", None) or "a bad character"
            message = f"this is not valid YAML ({cause}). Check the indentation and the quotes."
            raise refuse(file, message, mark.line + 1 if mark else None) from None
