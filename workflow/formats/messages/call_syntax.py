"""A tool call as a person types it: `name(key="value")`."""

import json
import re
import warnings
from decimal import Decimal
from keyword import iskeyword
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import ast

_JSON_WORDS = {"true": True, "false": False, "null": None}
# An expected argument may be loose: `contains("late")` in a cell, and `{"$contains": "late"}` in JSON.
_LOOSE = ("any_case", "contains", "matches")
# An argument may be called `from`, which Python would not parse without this ending.
_KEYWORD = "__keyword"
_TEXT_OR_NAME = re.compile(r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|\b(\w+)(?=\s*=)""")
NamedArguments = tuple[str, dict[str, Any]]


def storable(value: Any) -> Any:
    """The value as a stored run will read it back, so that its digest holds."""
    if isinstance(value, dict):
        return {str(name): storable(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [storable(item) for item in value]
    if isinstance(value, Decimal | float):
        return float(value) if Decimal(value).is_finite() else str(value)
    return value


def loose_in(value: Any) -> tuple[str, str] | None:
    """The kind and the text, if it is a loose argument."""
    if not (isinstance(value, dict) and len(value) == 1):
        return None
    [(key, text)] = value.items()
    return (key[1:], str(text)) if key[:1] == "$" and key[1:] in _LOOSE else None


def check_patterns(value: Any) -> None:
    """Raises ValueError for a loose argument, at any depth, that everything or nothing would fit."""
    if loose := loose_in(value):
        if not loose[1].strip():
            raise ValueError(f"{loose[0]}() is empty")
        try:
            re.compile(loose[1] if loose[0] == "matches" else "")
        except (re.error, RecursionError, OverflowError) as error:
            raise ValueError(f"the pattern “{loose[1]}” is no regular expression ({error})") from None
    elif isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            check_patterns(item)


def show_value(value: Any) -> str:
    """One argument."""
    loose = loose_in(value)
    return f"{loose[0]}({json.dumps(loose[1], ensure_ascii=False)})" if loose else json.dumps(value, ensure_ascii=False)


def show_call(name: str, arguments: dict[str, Any]) -> str:
    """The call as `read_call_syntax` reads it."""
    plain, others = [], {}
    for key, value in arguments.items():
        if key.isidentifier():
            plain.append(f"{key}={show_value(value)}")
        else:
            others[key] = value
    if others:
        plain.append("**" + json.dumps(others, ensure_ascii=False))
    return f"{name}({', '.join(plain)})"


def read_call_syntax(text: str) -> list[NamedArguments]:
    """Calls such as `open(priority="high"); notify`. Nothing is run. Raises ValueError with the fault."""
    import ast

    straight = text.strip().replace("“", '"').replace("”", '"') if '"' not in text else text.strip()
    straight = _TEXT_OR_NAME.sub(lambda found: found[0] + _KEYWORD * iskeyword(found[1] or ""), straight)
    try:
        with warnings.catch_warnings(action="ignore"):  # A pattern's \d is no escape of Python's.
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
        arguments |= {keyword.arg.removesuffix(_KEYWORD): value} if keyword.arg else value
    return ast.unparse(node.func).replace(" ", ""), arguments


def _value_of(node: "ast.expr | None") -> Any:
    import ast

    if isinstance(node, ast.Name):  # A bare word is text, as in priority=high.
        return _JSON_WORDS.get(node.id, node.id)
    if isinstance(node, ast.Call):
        if ast.unparse(node.func) not in _LOOSE or len(node.args) != 1 or node.keywords:
            raise ValueError('a loose value is any_case("…"), contains("…") or matches("…")')
        # Python reads a pattern's \b as a backspace.
        return {f"${ast.unparse(node.func)}": str(_value_of(node.args[0])).replace("\b", "\\b")}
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
    return storable(value)
