"""A tool call as files spell it: an object in the form of one of the usual services, or `name(key="value")`."""

import json
import re
from contextlib import suppress
from decimal import Decimal
from typing import TYPE_CHECKING, Any

from workflow.assistant.calls import NAMELESS
from workflow.formats.json_rows import parse_json
from workflow.formats.lists import printed_list
from workflow.validation.errors import InputError

if TYPE_CHECKING:
    import ast

ARGUMENT_KEYS = (
    *("arguments", "args", "kwargs", "parameters", "input", "input_parameters", "inputParameters"),
    *("tool_input", "toolInput", "tool_args", "tool_kwargs", "raw_input"),
)
# Some records say only how many calls there were.
_COUNT, _MOST_COUNTED = re.compile(r"\s*\d{1,9}(\.0)?\s*"), 1000
_BETWEEN_NAMES = re.compile(r"\([^()]*\)|[,;|\n→]|[-=]*>")
_JSON_WORDS = {"true": True, "false": False, "null": None}
NamedArguments = tuple[str, dict[str, Any]]


def call_in(item: Any) -> NamedArguments:
    """The name and arguments in an object. Raises ValueError if it names no tool."""
    call = item.get("function", item) if isinstance(item, dict) else None
    if not isinstance(call, dict) or not isinstance(call.get("name"), str):
        raise ValueError("a call has no `name`")
    return call["name"].strip(), arguments_in(item)


def arguments_in(item: Any) -> dict[str, Any]:
    """The arguments in an object, as a stored run will read them back, so that its digest holds."""
    if not isinstance(item, dict):
        return {}
    call = item["function"] if isinstance(item.get("function"), dict) else item
    given: Any = next((call[key] for key in ARGUMENT_KEYS if call.get(key)), {})
    if isinstance(given, str):
        with suppress(InputError):
            given = parse_json("", given)
    if isinstance(given, dict) and given.keys() == {"args", "kwargs"} and not given["args"]:  # As LlamaIndex has them.
        given = given["kwargs"]
    if not isinstance(given, dict):
        given = {"input": given}
    return {name: _storable(value) for name, value in given.items()}


def _storable(value: Any) -> Any:
    if isinstance(value, dict):
        return {str(name): _storable(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [_storable(item) for item in value]
    if isinstance(value, Decimal | float):
        return float(value) if Decimal(value).is_finite() else str(value)
    return value


def written_calls(cell: Any) -> list[Any]:
    """The calls in a cell, each an object or a bare name. What cannot be read stays a call, without a name."""
    if isinstance(cell, bool) or (not isinstance(cell, list | dict) and _COUNT.fullmatch(str(cell))):
        return [NAMELESS] * min(int(float(cell)), _MOST_COUNTED)
    if isinstance(cell, str):
        text = cell.strip()
        cell = printed_list(f"[{text}]" if text.startswith("{") else text)
        if cell is None:
            return _typed_calls(text)
    calls = []
    for item in cell if isinstance(cell, list) else [cell]:
        calls += _typed_calls(item) if isinstance(item, str) and "(" in item else [item]
    return calls


def _typed_calls(text: str) -> list[Any]:
    if re.match(r"[\w.-]+\(", text) and "-" not in text.partition("(")[0]:
        with suppress(ValueError):
            return [{"name": name, "arguments": arguments} for name, arguments in read_call_syntax(text)]
    names = (part.strip(" []`\"'") for part in _BETWEEN_NAMES.split(text))
    return [NAMELESS if re.search(r"[{}()\"'=]", name) else name for name in names if name]


def show_call(name: str, arguments: dict[str, Any]) -> str:
    """The call as `read_call_syntax` reads it."""
    plain, others = [], {}
    for key, value in arguments.items():
        if key.isidentifier():
            plain.append(f"{key}={json.dumps(value, ensure_ascii=False)}")
        else:
            others[key] = value
    if others:
        plain.append("**" + json.dumps(others, ensure_ascii=False))
    return f"{name}({', '.join(plain)})"


def read_call_syntax(text: str) -> list[NamedArguments]:
    """Calls such as `open(priority="high"); notify`. Nothing is run. Raises ValueError with the fault."""
    import ast

    straight = text.strip().replace("“", '"').replace("”", '"') if '"' not in text else text.strip()
    try:
        statements = ast.parse("\n".join(line.strip() for line in straight.split("\n"))).body
    except (SyntaxError, RecursionError, MemoryError):
        raise ValueError("a bracket, comma or quote is missing") from None
    calls = []
    for statement in statements:
        if not isinstance(statement, ast.Expr):
            raise ValueError("it holds something other than calls")
        nodes = statement.value.elts if isinstance(statement.value, ast.Tuple | ast.List) else [statement.value]
        calls += [_call_of(node) for node in nodes]
    return calls


def _call_of(node: "ast.expr") -> NamedArguments:
    import ast

    if not isinstance(node, ast.Call):
        return ast.unparse(node).replace(" ", ""), {}
    if node.args:
        raise ValueError("an argument has no name")
    arguments: dict[str, Any] = {}
    for keyword in node.keywords:
        value = _value_of(keyword.value)
        if keyword.arg is None and not isinstance(value, dict):
            raise ValueError("an argument has no name")
        arguments |= {keyword.arg: value} if keyword.arg else value
    return ast.unparse(node.func).replace(" ", ""), arguments


def _value_of(node: "ast.expr | None") -> Any:
    import ast

    if isinstance(node, ast.Name):  # A bare word is text, as in priority=high.
        return _JSON_WORDS.get(node.id, node.id)
    if isinstance(node, ast.List | ast.Tuple):
        return [_value_of(item) for item in node.elts]
    if isinstance(node, ast.Dict):
        return {str(_value_of(key)): _value_of(value) for key, value in zip(node.keys, node.values, strict=True)}
    try:
        value = ast.literal_eval(node or "")
    except (ValueError, SyntaxError, TypeError):
        raise ValueError("a value needs quotes") from None
    if not (value is None or isinstance(value, str | int | float)):
        raise ValueError("a value needs quotes")
    return _storable(value)
