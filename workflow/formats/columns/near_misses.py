"""Columns whose names are a slip away from a known one. Only a slip that would drop a check is refused."""

from collections.abc import Collection
from functools import lru_cache

from workflow.formats.columns.fields import ANSWER_FIELDS, Fields, squash
from workflow.formats.columns.headings import check_suggested_by, sounds_prescribed, sounds_wrong
from workflow.formats.tables.table import Table
from workflow.presentation.hints import IGNORE, MAP_COLUMN
from workflow.text.spelling import near_miss
from workflow.validation.errors import Diagnostics

_SHORTEST_MISSABLE_ALIAS = 9
_DECIDE_NOTHING = frozenset(
    "note title page file split other relevance asks documents records products faults inputs allowed_actions "
    "history conversation group allowed_effects own_documents skipped_documents grounded max_calls "
    "source_quotes json_schema json_equals".split()
).union(ANSWER_FIELDS)
# These are checks in a suite, though not in a file of answers.
_CHECKS_OF_A_SUITE = ("label", "sources")
# Words in their own right, and no slips.
_MEANT_AS_WRITTEN = frozenset(
    "labels labeled labelled labeler preference preferences batches patches watches matched resources courses "
    "referencecontext referencecontexts".split()
)


def note_near_misses(
    table: Table, unknown: list[str], taken: Collection[str], fields: Fields, diagnostics: Diagnostics
) -> None:
    """`taken` are the fields that have a column."""
    # In promptfoo's tables any other heading is a variable, whatever it sounds like.
    goes_by_words = fields.holds_checks and not any(field.startswith("__expected") for field in taken)
    for name in unknown:
        if squash(name) == "latency" and "latency_s" in fields:
            _ask_for_the_unit(table, name, taken, diagnostics)
        elif meant := _slipped_from(name, fields) or (check_suggested_by(name) if goes_by_words else None):
            _note(table, name, meant, meant in taken, fields, diagnostics)


def missed_check(name: str, fields: Fields) -> str | None:
    """The check that an unknown name was probably meant as."""
    meant = _slipped_from(name, fields) or check_suggested_by(name)
    return meant if meant and fields.is_check(meant) else None


def _slipped_from(name: str, fields: Fields) -> str | None:
    if squash(name) in _MEANT_AS_WRITTEN:
        return None
    meant = near_miss(squash(name), known := _missable_names(fields))
    # "Incorrect answer" is two letters from "correct answer".
    return known[meant] if meant and not sounds_wrong(name) else None


@lru_cache(maxsize=16)
def _missable_names(fields: Fields) -> dict[str, str]:
    known = {squash(field): field for field in fields}
    for name, spelling in fields.spellings.items():
        if len(name) >= _SHORTEST_MISSABLE_ALIAS and not spelling.gives_way:
            known[name] = spelling.field
    return known


def _ask_for_the_unit(table: Table, name: str, taken: Collection[str], diagnostics: Diagnostics) -> None:
    if "latency_s" not in taken and "latency_ms" not in taken:
        hint = f"Use {MAP_COLUMN(name, 'latency_s')} for seconds, or {MAP_COLUMN(name, 'latency_ms')} for milliseconds."
        diagnostics.warnings.append(f"{table.file}: “{name}” has no unit, so it is not used. {hint}")


def _note(table: Table, name: str, field: str, is_taken: bool, fields: Fields, diagnostics: Diagnostics) -> None:
    doubt = f"“{name}” is not a known column. Did you mean `{field}`?"
    if field in _DECIDE_NOTHING and not (field in _CHECKS_OF_A_SUITE and fields.holds_checks):
        if not is_taken:
            diagnostics.warnings.append(f"{table.file}: {doubt} If so, rename it.")
        return
    line = next((line for line, cells in table.rows if name in cells), None) if table.is_json else None
    hint = f"Rename it, or use {MAP_COLUMN(name, IGNORE)} to keep it as it is." if fields.is_mappable else "Rename it."
    if fields.is_mappable and field == "must_say" and sounds_prescribed(name):
        hint += f" If it holds the whole right answer, use {MAP_COLUMN(name, 'reference')}."
    diagnostics.add(table.file, line, f"{doubt} {hint}")
