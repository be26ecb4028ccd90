"""Which column means what. `ALIASES` is the one table of other tools' names for our fields."""

import re
from collections.abc import Collection, Mapping
from functools import lru_cache

from workflow.formats.table import Table
from workflow.presentation.phrases import quoted
from workflow.text.folding import words
from workflow.text.spelling import near_miss
from workflow.validation.errors import Findings

IGNORE = "ignore"

DOCUMENT_FIELDS = ("id", "text", "title", "source", "facts", "expires", "instructs", "file", "page")
TASK_FIELDS = ("id", "question", "asks", "documents", "records", "products", "faults", "allowed_actions", "inputs")
CHECK_FIELDS = (
    "must_say", "must_not_say", "reference", "unanswerable", "equals", "label", "must_cite", "must_call",
    "json_fields", "min_chars", "max_chars", "max_emoji", "matches", "rubric",
)  # fmt: skip
EXPECTED_FIELDS = (
    "id", "answers", "sources", "allowed_effects", "note", "split", *CHECK_FIELDS,
    "expected_sources", "relevance", "assertions", "own_checks", "other",
)  # fmt: skip
ANSWER_FIELDS = (
    "id", "question", "answer", "label", "predicted_label", "facts", "sources", "contexts", "tools", "blocked", "files",
    "tokens_in", "tokens_out", "cost_cents", "human_s", "latency_ms", "model", "trial", "error", "spans",
)  # fmt: skip
QUESTION_FIELDS = tuple(dict.fromkeys(TASK_FIELDS + EXPECTED_FIELDS + ANSWER_FIELDS))

# Ragas, DeepEval, Azure AI evaluation, promptfoo, BEIR and everyday names. A name that ends in "?" has other uses
# too, so it counts only when no other column claims the field.
ALIASES = {
    "id": "_id case_id? question_id? query_id? test_id? doc_id? document_id?",
    "question": "questions query? user_input input? prompt? user_question",
    "answer": "response actual_output output? prediction? actual_answer generated_answer model_answer __providerOutput "
    "reply? bot_answer bot_response assistant_answer assistant_response",
    "reference": "references ground_truth ground_truths truth expected_output expected_answer reference_answer "
    "gold_answer correct_answer expected?",
    "label": "expected_label true_label",
    "predicted_label": "actual_label predicted",
    "contexts": "retrieved_contexts retrieval_context context?",
    "sources": "citations retrieved_context_ids? source?",
    "expected_sources": "reference_context_ids",
    "tools": "tools_called tool_calls",
    "must_call": "expected_tools",
    "files": "file images image attachments",
    "tokens_in": "input_tokens prompt_tokens",
    "tokens_out": "output_tokens completion_tokens",
    "note": "notes? __description?",
    "text": "content? body? passage? page_content",
    "title": "heading?",
}

# These are everyday words too. A column of that name with plain cells, such as a score for relevance, is not the field.
_STRUCTURED = ("relevance", "other", "inputs", "spans", "assertions")
_PROMPTFOO_ASSERTION = re.compile(r"__expected\d*", re.IGNORECASE)
_OWN_CHECK = re.compile(r"check[ _-]+(\w.*)", re.IGNORECASE)
# Azure AI evaluation prefixes the columns of its result files.
_AZURE_PREFIX = re.compile(r"^(inputs|outputs)\.")


@lru_cache(maxsize=4096)
def squash(name: str) -> str:
    """A column's name without case, spaces or punctuation."""
    return "".join(words(_AZURE_PREFIX.sub("", name.strip())))


@lru_cache
def _names(fields: tuple[str, ...]) -> dict[str, tuple[str, bool]]:
    """Each known spelling, with its field and whether it gives way to another column."""
    aliases = {
        squash(alias): (field, alias.endswith("?")) for field in fields for alias in ALIASES.get(field, "").split()
    }
    return aliases | {squash(field): (field, False) for field in fields}


def field_named(name: str, fields: tuple[str, ...]) -> str | None:
    """The field that a name stands for. Users' own checks and promptfoo's assertions each keep a field of their own."""
    if "assertions" in fields:
        if _PROMPTFOO_ASSERTION.fullmatch(name.strip()):
            return name.strip().lower()
        if own := _OWN_CHECK.fullmatch(name.strip()):
            return "check_" + "_".join(words(own[1]))
    return _names(fields).get(squash(name), (None, False))[0]


class ColumnMap:
    """The user's own choices, as `COLUMN=FIELD` in either order, and the sheets to prefer in a workbook."""

    def __init__(self, choices: Mapping[str, str] | None = None, sheets: Collection[str] = ()) -> None:
        self.choices = dict(choices or {})
        self.sheets = sheets
        self.unused = set(self.choices)

    def mentions(self, name: str) -> bool:
        return any(squash(name) in (squash(left), squash(right)) for left, right in self.choices.items())

    def chosen(self, table: Table, fields: tuple[str, ...]) -> dict[str, str]:
        columns = {squash(name): name for name in table.header}
        chosen = {}
        for left, right in self.choices.items():
            for column, target in ((left.removeprefix(f"{table.file}:"), right), (right, left)):
                field = IGNORE if target == IGNORE else field_named(target, fields)
                if field and (name := column if column in table.header else columns.get(squash(column))):
                    chosen[name] = field
                    self.unused.discard(left)
                    break
        return chosen


def assign_fields(table: Table, fields: tuple[str, ...], choices: ColumnMap, findings: Findings) -> dict[str, str]:
    """The field of each column that has one, or `IGNORE`. Near misses and rival columns are problems."""
    assigned = choices.chosen(table, fields)
    taken = set(assigned.values())
    named = {name: field_named(name, fields) for name in table.header if name not in assigned}
    for name in [name for name, field in named.items() if field in _STRUCTURED and not _holds_structure(table, name)]:
        del named[name]
    for gives_way in (False, True):
        for name, field in named.items():
            if field and field not in taken and _gives_way(name, fields) == gives_way:
                assigned[name] = field
                taken |= {field} if gives_way else set()
        taken |= set(assigned.values())

    for field in sorted(taken - {IGNORE}):
        rivals = [name for name, its_field in assigned.items() if its_field == field]
        if len(rivals) > 1 and any(sum(name in cells for name in rivals) > 1 for _, cells in table.rows):
            cure = f"Remove one, or map it away (--map '{rivals[-1]}={IGNORE}')."
            findings.add(table.file, None, f"the columns {quoted(rivals, ' and ')} both mean `{field}`. {cure}")

    spellings = {squash(field): field for field in fields}
    spellings |= {name: field for name, (field, gives_way) in _names(fields).items() if len(name) > 8 and not gives_way}
    for name, field in named.items():
        if field is None and (meant := near_miss(squash(name), spellings)):
            line = next((line for line, cells in table.rows if name in cells), None) if table.is_json else None
            cure = f"Rename it, or keep it as it is with --map '{name}={IGNORE}'."
            findings.add(table.file, line, f"“{name}” is not a known column. Did you mean `{spellings[meant]}`? {cure}")
    return assigned


def _holds_structure(table: Table, name: str) -> bool:
    cells = (row.get(name) for _, row in table.rows)
    return any(
        isinstance(cell, dict | list) or (isinstance(cell, str) and cell.lstrip().startswith(("{", "[")))
        for cell in cells
    )


def _gives_way(name: str, fields: tuple[str, ...]) -> bool:
    return not name.startswith("__expected") and _names(fields).get(squash(name), ("", False))[1]
