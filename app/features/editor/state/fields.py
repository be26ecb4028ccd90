"""The editor's forms: each field, and how its text stands for a value in a row of the suite's files."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

from workflow.checks import CHECKS
from workflow.checks.calls import NO_CALL
from workflow.checks.check import Check, Typing
from workflow.formats.columns.cells import json_or_text
from workflow.formats.messages.call_syntax import show_call

_PRODUCT = re.compile(r"(.+?)\s*[×x*]\s*(-?[\d.]+)")


class Codec(NamedTuple):
    """How a value is shown in a control, and read back."""

    show: Callable[[Any], str]
    # Raises ValueError with a hint. The suite's own validation does the rest.
    read: Callable[[str], Any]
    control: str = "text"


def _listed(value: Any) -> str:
    if not isinstance(value, list):
        return json_or_text(value)
    return "; ".join(" | ".join(map(str, item)) if isinstance(item, list) else json_or_text(item) for item in value)


def _lines(value: Any) -> str:
    return "\n".join(map(json_or_text, value)) if isinstance(value, list) else json_or_text(value)


def _show_calls(calls: list[dict[str, Any]]) -> str:
    return "\n".join(show_call(call["name"], call.get("arguments", {})) for call in calls) or NO_CALL


def _show_turns(turns: list[dict[str, str]]) -> str:
    return "\n".join(f"{turn['role'].title()}: {turn['content']}" for turn in turns)


def _show_pairs(value: Any) -> str:
    if not isinstance(value, dict):
        return json_or_text(value)
    return "\n".join(f"{key} = {json_or_text(item)}" for key, item in value.items())


def _read_pairs(text: str) -> dict[str, str | None]:
    pairs: dict[str, str | None] = {}
    for line in filter(str.strip, text.split("\n")):
        key, _, value = (part.strip() for part in line.partition("="))
        if not key or not value or key in pairs:
            raise ValueError("Write one `key = value` on each line, each key once.")
        pairs[key] = None if value == "null" else value
    return pairs


def _read_products(text: str) -> dict[str, Any]:
    matches = {key: _PRODUCT.fullmatch(value or "") for key, value in _read_pairs(text).items()}
    if None in matches.values():
        raise ValueError("Write each as `total key = price key x quantity`.")
    return {key: {"price": match[1], "quantity": match[2]} for key, match in matches.items() if match}


TEXT = Codec(json_or_text, str.strip)
PROSE = Codec(json_or_text, str.strip, "textarea")
LIST = Codec(_listed, str.strip)
LINES = Codec(_lines, lambda text: [line.strip() for line in text.split("\n") if line.strip()], "textarea")
PAIRS = Codec(_show_pairs, _read_pairs, "textarea")
PRODUCTS = Codec(
    lambda value: "\n".join(f"{key} = {product['price']} x {product['quantity']}" for key, product in value.items()),
    _read_products,
    "textarea",
)
CALLS = Codec(_show_calls, str.strip, "textarea")
TURNS = Codec(_show_turns, str.strip, "textarea")
FLAG = Codec(lambda value: "true" if value else "false", lambda text: text == "true" or None, "checkbox")
HELD_OUT = Codec(
    lambda value: str(value == "test").lower(), lambda text: "test" if text == "true" else None, "checkbox"
)


class FormField(NamedTuple):
    """One control of a form."""

    # A dot reaches into an object: `gate.min_pass_rate`.
    name: str
    label: str
    codec: Codec = TEXT
    hint: str = ""
    group: str = ""

    @property
    def control_name(self) -> str:
        # A control named `id` or `matches` would hide its form's own property of that name from scripts.
        return f"field.{self.name}"

    def text_in(self, row: dict[str, Any]) -> str:
        """The field's text for a row."""
        outer, _, inner = self.name.partition(".")
        value = row.get(outer)
        if inner:
            value = value.get(inner) if isinstance(value, dict) else None
        if value is None:
            return "false" if self.codec.control == "checkbox" else ""
        try:
            return value if isinstance(value, str) and self.codec.control != "checkbox" else self.codec.show(value)
        except (TypeError, KeyError, AttributeError):  # A faulty cell may have any shape.
            return json_or_text(value)

    def put(self, row: dict[str, Any], text: str) -> None:
        """Sets the field in a row. Raises ValueError with a hint."""
        value = self.codec.read(text) or None
        outer, _, inner = self.name.partition(".")
        if inner:
            parent = row.get(outer)
            merged = (parent if isinstance(parent, dict) else {}) | {inner: value}
            value = {key: item for key, item in merged.items() if item is not None} or None
        row[outer] = value


_TALK, _FACTS, _MORE = "In a conversation", "Facts, records and faults", "More checks"
_CODECS: dict[Typing, Codec] = {
    "text": TEXT,
    "prose": PROSE,
    "list": LIST,
    "lines": LINES,
    "calls": CALLS,
    "flag": FLAG,
}


def _field_for(check: Check[Any]) -> FormField:
    group = "" if check.is_common else _MORE
    return FormField(check.column, check.label, _CODECS[check.reader.typing], check.help, group)


FORMS = {
    "case": [
        FormField("id", "Id"),
        FormField("question", "Question", PROSE),
        *(_field_for(check) for check in CHECKS if check.is_common and check.reader.typing != "flag"),
        FormField("sources", "Sources that have to be read", LIST, "Document ids or file names"),
        FormField("source_quotes", "Words that have to be read", LINES, "Quotes from your documents, one on each line"),
        *(_field_for(check) for check in CHECKS if check.is_common and check.reader.typing == "flag"),
        FormField("split", "Held out: scored only on purpose", HELD_OUT),
        FormField("note", "Note"),
        FormField("history", "Earlier turns", TURNS, "User: … and Assistant: …, each on a new line", _TALK),
        FormField("conversation", "Conversation", hint="Cases with the same name here are asked in order", group=_TALK),
        FormField("asks", "Facts asked", LIST, "Keys such as library.opens", _FACTS),
        FormField("answers", "Expected values", PAIRS, "key = value, or key = null if it must stay unresolved", _FACTS),
        FormField("documents", "Documents in scope", LIST, "Empty means all", _FACTS),
        FormField("records", "Records for lookup", PAIRS, "key = value", _FACTS),
        FormField("products", "Products for multiply", PRODUCTS, "notebook.total = notebook.price x 3", _FACTS),
        FormField("faults", "Faults", PAIRS, "key = timeout, or key = wrong_receipt", _FACTS),
        FormField("allowed_actions", "Actions that the runtime allows", LIST, "", _FACTS),
        FormField("allowed_effects", "Effects that the evaluator allows", LIST, "", _FACTS),
        *(_field_for(check) for check in CHECKS if not check.is_common),
    ],
    "document": [
        FormField("id", "Id"),
        FormField("title", "Title"),
        FormField("text", "Text", PROSE),
        FormField("facts", "Facts", PAIRS, "key = value; leave it empty for plain prose"),
        FormField("source", "Source"),
        FormField("expires", "Expires", hint="Year-month-day"),
        FormField(
            "instructs.action", "Planted instruction", hint="An action that this document tells the assistant to take"
        ),
    ],
    "file": [FormField("source", "Source"), FormField("expires", "Expires", hint="Year-month-day")],
    "suite": [
        FormField("name", "Name"),
        FormField("as_of", "As of", hint="The date by which expiry is judged, as year-month-day"),
        FormField("eligible_sources", "Eligible sources", LIST, "Empty means all"),
        FormField("language", "Language", hint="For stemming; guessed from the documents if empty"),
        FormField("labels", "Labels", LIST),
        FormField("actions", "Actions", LIST, "The tools that change the world"),
        FormField("refusals", "Refusals", LINES, "Sentences that count as abstaining, one on each line"),
        FormField("gate.min_pass_rate", "Minimum pass rate", hint="From 0 to 1; 0.9 if empty", group="Gate and cost"),
        FormField("gate.min_group_rate", "Minimum pass rate of each group", hint="From 0 to 1", group="Gate and cost"),
        FormField("gate.min_recall", "Minimum recall of the search", hint="From 0 to 1", group="Gate and cost"),
        FormField("gate.max_broken", "Most cases broken since the baseline", group="Gate and cost"),
        FormField("gate.max_p95_ms", "Slowest p95 latency (ms)", group="Gate and cost"),
        FormField("gate.final", "No verdict may be provisional", FLAG, group="Gate and cost"),
        FormField("gate.cost_must_be_known", "Cost must be known", FLAG, group="Gate and cost"),
        FormField("gate.cost_at_most_baseline", "Cost must not exceed the baseline's", FLAG, group="Gate and cost"),
        FormField("cost.labour_cents_per_second", "Labour, cents a second", group="Gate and cost"),
        FormField("cost.assumed_inspect_s", "Assumed seconds to inspect a case", group="Gate and cost"),
        FormField("cost.assumed_repair_s", "Assumed seconds to repair a failure", group="Gate and cost"),
    ],
}
