"""Reads the expectation in a row. Each field has one reader, and only the fields that a row fills are read."""

import re
import warnings
from collections.abc import Callable
from typing import Any

import msgspec

from workflow.formats.cells import Cells, json_or_text
from workflow.formats.columns import TASK_FIELDS
from workflow.formats.lists import printed_list
from workflow.formats.promptfoo import Assertion, read_assertion
from workflow.presentation.phrases import quoted
from workflow.suite.expectation import Expectation
from workflow.suite.policy import Policy
from workflow.text.folding import collapse
from workflow.text.reference_length import is_long
from workflow.text.terms import searchable_term


def _names(cells: Cells, field: str) -> list[str]:
    return list(dict.fromkeys(cells.texts(field) or []))


def _terms(cells: Cells, field: str) -> list[list[str]]:
    terms = cells.terms(field)
    for alternatives in terms:
        for term in alternatives:
            if not searchable_term(term).strip():
                cells.problem(
                    field, f"`{field}`: “{term}” is only Markdown marks, which matching ignores. Use `matches`."
                )
    return terms


def _reference(cells: Cells, field: str) -> list[str]:
    """A comma belongs to an answer ("Landover, Maryland"), and a paragraph is one answer whatever it contains."""
    accepted = cells.texts(field, split=False) or []
    value = cells.values[field]
    if not isinstance(value, str) or printed_list(value.strip()) is not None:
        return accepted
    # Other tools have one reference in a cell; a list in it names things that are all wanted.
    is_our_column = not cells.sheet.is_foreign
    parts = [part.strip() for part in re.split(r"[|;\n]" if is_our_column else r"\|", value) if part.strip()]
    is_paragraph = any(map(is_long, parts)) or ("\n" in value.strip() and "|" in value and "--" in value)
    return accepted if is_paragraph else parts


def _pattern(cells: Cells, field: str) -> str:
    pattern = cells.text(field)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            re.compile(pattern)
    except (re.error, RecursionError, OverflowError) as error:
        cells.problem(
            field, f"`{field}` is not a regular expression ({error}). Put \\ before a symbol meant literally."
        )
    return pattern


def _relevance(cells: Cells, field: str) -> dict[str, int]:
    grades = cells.inner(cells.mapping(field))
    return {name: grades.whole(name) or 0 for name in grades.values}


def _assertions(cells: Cells, field: str) -> list[Assertion]:
    try:
        return msgspec.convert(cells.items(field), list[Assertion])
    except msgspec.ValidationError as error:
        cells.problem(field, f'`{field}`: {error}. Write it like [{{"type": "contains", "value": "x"}}].')
        return []


def _is_held_out(cells: Cells, field: str) -> bool:
    split = cells.text(field).lower()
    if split not in ("", "dev", "test"):
        cells.problem(field, f"`split` (“{split}”) is neither dev nor test. Write one of them.")
    return split == "test"


def _texts_by_name(cells: Cells, field: str) -> dict[str, str]:
    return {name: json_or_text(value) for name, value in cells.mapping(field).items()}


_READERS: dict[str, tuple[str, Callable[[Cells, str], Any]]] = {
    "answers": ("answers", Cells.nullable_values),
    "sources": ("sources", _names),
    "expected_sources": ("sources", _names),
    "relevance": ("relevance", _relevance),
    "allowed_effects": ("allowed_effects", _names),
    "must_say": ("must_say", _terms),
    "must_not_say": ("must_not_say", _terms),
    "reference": ("reference", _reference),
    "unanswerable": ("unanswerable", Cells.flag),
    "equals": ("equals", Cells.text),
    "label": ("label", Cells.identifier),
    "must_cite": ("must_cite", Cells.terms),
    "must_call": ("must_call", Cells.terms),
    "json_fields": ("json_fields", _names),
    "min_chars": ("min_chars", Cells.whole),
    "max_chars": ("max_chars", Cells.whole),
    "max_emoji": ("max_emoji", Cells.whole),
    "matches": ("matches", _pattern),
    "rubric": ("rubric", Cells.text),
    "assertions": ("assertions", _assertions),
    "own_checks": ("own_checks", _texts_by_name),
    "split": ("held_out", _is_held_out),
    "note": ("note", Cells.text),
    "other": ("other", _texts_by_name),
}


_NOT_EXPECTATIONS = frozenset(TASK_FIELDS)


def read_expectation(cells: Cells, policy: Policy, other: dict[str, str]) -> Expectation:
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
    if other:
        found["other"] = found.get("other", {}) | other
    if "relevance" in found:
        found["sources"] = [name for name, grade in found["relevance"].items() if grade > 0]
    if "label" in found and policy.labels:
        known = [label for label in policy.labels if collapse(label) == collapse(found["label"])]
        if not known:
            cells.problem("label", f"“{found['label']}” is not one of the suite's labels. Use {quoted(policy.labels)}.")
        found["label"] = known[0] if known else found["label"]
    return Expectation(**found)
