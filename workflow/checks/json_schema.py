"""A JSON Schema, applied by the jsonschema library. It is imported only when a case has a schema."""

import json
import re
from collections.abc import Iterator
from datetime import datetime
from decimal import Decimal
from functools import lru_cache
from typing import Any

import jsonschema
import jsonschema_specifications
import referencing.exceptions
import referencing.jsonschema

from workflow.matching.decision import Decision
from workflow.matching.json_values import place, show_path, show_value
from workflow.presentation.phrases import shorten
from workflow.runtime.timelimit import TimeIsUp, time_limit
from workflow.text.spelling import near_miss

_SECONDS = 2
# It holds the standard's own schemas, and has no way to fetch another.
_REGISTRY = jsonschema_specifications.REGISTRY
# Only those that need no further package, so that a verdict is the same on every machine.
_FORMATS = jsonschema.FormatChecker(["date", "email", "ipv4", "ipv6", "regex", "uuid"])
# OpenAPI's, which say how a value is stored or shown.
_HINT_FORMATS = ("int32", "int64", "float", "double", "binary", "byte", "password", "path")
_TIME = r"\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)"
# Keywords that only describe, or that the library reads beside another.
_NOT_RULES = (
    "title description default example examples deprecated readOnly writeOnly definitions id nullable discriminator "
    "contentEncoding contentMediaType contentSchema enumNames propertyOrdering then else minContains maxContains"
).split()


class UnusableSchema(Exception):
    """The message completes "The schema …"."""


def _number(text: str) -> int | Decimal:
    """As floats, 19.99 would be no multiple of 0.01."""
    number = Decimal(text)
    return int(number) if number.adjusted() < 100 and number == number.to_integral_value() else number


def _is_moment(value: object) -> bool:
    if not isinstance(value, str):
        return True
    text = value.upper()
    return bool(re.fullmatch(rf"\d{{4}}-\d\d-\d\d[T ]{_TIME}", text) and datetime.fromisoformat(text))


def _is_time(value: object) -> bool:
    return not isinstance(value, str) or _is_moment(f"2000-01-01T{value}")


def _is_uri(value: object) -> bool:
    return not isinstance(value, str) or bool(re.fullmatch(r"[A-Za-z][A-Za-z0-9+.-]*:\S+", value))


for _name, _test in {"date-time": _is_moment, "time": _is_time, "uri": _is_uri}.items():
    _FORMATS.checks(_name, raises=ValueError)(_test)


@lru_cache(maxsize=256)
def validator_of(text: str, *, draft_7: bool = False) -> Any:
    """For a schema as JSON text. `draft_7` applies where it names no `$schema`. Raises `UnusableSchema`."""
    schema = json.loads(text, parse_float=_number)
    if not isinstance(schema, dict):
        raise UnusableSchema('is not an object. Write it like {"type": "object", "required": ["name"]}.')
    default = jsonschema.Draft7Validator if draft_7 else jsonschema.Draft202012Validator
    kind = default
    if isinstance(schema.get("$schema"), str):
        kind = jsonschema.validators.validator_for(schema, default)
    try:
        kind.check_schema(schema)
    except jsonschema.SchemaError as error:
        where = f" at “{show_path(error.absolute_path)}”" if error.absolute_path else ""
        raise UnusableSchema(f"is not valid{where}: {shorten(error.message, 120)}. Correct it.") from None
    if schema.keys().isdisjoint(kind.VALIDATORS):
        raise UnusableSchema('has no rule, so any JSON would pass. Write it like {"type": "object", "required": […]}.')
    resource = referencing.jsonschema.specification_with(kind.META_SCHEMA["$schema"]).create_resource(schema)
    for part, resolver in _parts(resource, _REGISTRY.resolver_with_root(resource)):
        _check_part(part, resolver, [*kind.VALIDATORS, *_NOT_RULES])
    return kind(schema, registry=_REGISTRY, format_checker=_FORMATS)


def _parts(resource: Any, resolver: Any) -> Iterator[tuple[dict[str, Any], Any]]:
    """The schema and each one inside it, with the resolver for its references."""
    if isinstance(resource.contents, dict):
        yield resource.contents, resolver
        for inner in resource.subresources():
            yield from _parts(inner, resolver.in_subresource(inner))


def _check_part(part: dict[str, Any], resolver: Any, keywords: list[str]) -> None:
    """The library passes over what it does not know, and a rule that is passed over flatters."""
    for key in part:
        if key not in keywords and not key.startswith(("$", "x-")):
            meant = near_miss(key, keywords)
            hint = f"Did you mean `{meant}`?" if meant else "Put a field under `properties`, or name its `$schema`."
            raise UnusableSchema(f"has “{key}”, which checks nothing. {hint}")
    if "format" in part and part["format"] not in (*_FORMATS.checkers, *_HINT_FORMATS):
        hint = f"Use a `pattern`, or one of {', '.join(sorted(_FORMATS.checkers))}."
        raise UnusableSchema(f"has the format “{part['format']}”, which cannot be checked. {hint}")
    if "$ref" in part:
        try:
            resolver.lookup(part["$ref"])
        except referencing.exceptions.Unresolvable:
            hint = "Nothing is ever fetched, so copy that part into its `$defs`."
            raise UnusableSchema(f"has a `$ref` to “{shorten(part['$ref'])}”, which is not in it. {hint}") from None


def fits(answer: str, schema: str, *, draft_7: bool = False) -> Decision:
    """Both are JSON text."""
    try:
        validator = validator_of(schema, draft_7=draft_7)
        with time_limit(_SECONDS):
            first = next(validator.iter_errors(json.loads(answer, parse_float=_number)), None)
    except UnusableSchema as reason:
        return Decision(None, f"The schema {reason}")
    except TimeIsUp:
        return Decision(None, f"The schema took over {_SECONDS} s and was stopped. Simplify its patterns.")
    except (referencing.exceptions.Unresolvable, RecursionError, re.error, ArithmeticError, ValueError) as error:
        return Decision(None, f"The schema could not be applied ({shorten(str(error))}). Correct it.")
    if first is None:
        return Decision(True, "Its JSON fits the schema.")
    return Decision(False, f"Its JSON does not fit the schema: {_fault(jsonschema.exceptions.best_match([first]))}.")


def _fault(error: Any) -> str:
    """The library's messages show Python's values, where the user wrote JSON's."""
    path, rule = list(error.absolute_path), error.validator
    if rule == "required" and isinstance(error.validator_value, list):
        absent = next(key for key in error.validator_value if key not in error.instance)
        return f"{place([*path, absent])} is missing"
    if rule == "additionalProperties" or rule is None:
        return f"in {place(path)}, {shorten(error.message[0].lower() + error.message[1:], 160)}"
    wanted = show_value(error.validator_value)
    if rule == "format" and error.validator_value in ("date-time", "time"):
        wanted += ", with seconds and a time zone"
    return f"{place(path)} is {show_value(error.instance)}, but it asks for {rule} {wanted}"
