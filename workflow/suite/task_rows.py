"""Reads the task in a row."""

from decimal import Decimal
from typing import Any, get_args

from msgspec.structs import replace

from workflow.formats.columns.cells import Cells, json_or_text
from workflow.formats.tables.paths import opened
from workflow.suite.documents import read_document
from workflow.suite.fields import DOCUMENT_FIELDS, TASK_FIELDS
from workflow.text.folding import plain_decimal, words
from workflow.trace.task import Document, Message, Product, Task, ToolFault

_FACT_FIELDS = frozenset(TASK_FIELDS) - {"id", "question"}
# A name of more words than this is no document's id.
_LONGEST_NAME = 8
# Its copies share its empty lists.
_BLANK = Task("", "")


def read_task(cells: Cells, name: str, question: str, inputs: dict[str, str]) -> Task:
    """The task in a row. `inputs` are the columns that are variables."""
    if _FACT_FIELDS.isdisjoint(cells.values):
        return replace(_BLANK, id=name, question=question, inputs=inputs)
    asks = list(dict.fromkeys(cells.texts("asks") or []))
    faults: dict[str, Any] = {key: "_".join(words(fault)) for key, fault in cells.text_values("faults").items()}
    for key, fault in faults.items():
        if fault not in get_args(ToolFault):
            cells.problem("faults", f"`faults`: “{fault}” is not a fault. Use timeout or wrong_receipt.")
        elif key not in asks:
            where = f"{cells.sheet.table.file}, line {cells.line}"
            cells.sheet.diagnostics.warnings.append(
                f"{where}: the fault on “{key}” never happens, as it is not in `asks`."
            )
    # An empty cell cannot be told from an absent one, so it means every document; an empty list means none.
    passages = _own_documents(cells, name)
    scope: list[str] | None = [passage.id for passage in passages]
    if not passages:
        scope = None if cells.values.get("documents") == "" else cells.texts("documents")
    given = cells.mapping("inputs")
    return Task(
        id=name,
        question=question,
        asks=asks,
        documents=None if scope is None else list(dict.fromkeys(scope)),
        records=cells.text_values("records"),
        products={key: _product(cells, key, written) for key, written in cells.mapping("products").items()},
        faults=faults,
        allowed_actions=cells.texts("allowed_actions") or [],
        inputs=inputs | {key: json_or_text(value) for key, value in given.items()},
        json_inputs=[key for key, value in given.items() if _is_json(value)],
        own_documents=passages,
        skipped_documents=cells.names("skipped_documents"),
        history=_history(cells),
        conversation=cells.identifier("conversation", required=False),
    )


def _is_json(value: Any) -> bool:
    if isinstance(value, Decimal):
        return value.is_finite()
    return isinstance(value, int | list | dict)


def _history(cells: Cells) -> list[Message]:
    written = cells.values.get("history")
    if not written:
        return []
    from workflow.formats.dialects.conversations import history_in
    from workflow.formats.messages.calls import calls_within

    turns = opened(written.strip()) if isinstance(written, str) else written
    warning = f"{cells.sheet.table.file}: `history` holds tool calls. Only its words are sent and shown."
    if isinstance(turns, list) and any(map(calls_within, turns)) and warning not in cells.sheet.diagnostics.warnings:
        cells.sheet.diagnostics.warnings.append(warning)
    return history_in(turns)


def _own_documents(cells: Cells, task: str) -> list[Document]:
    """The passages, where `documents` holds them and not their names."""
    items = cells.items("own_documents") or cells.items("documents", split=False) or []
    is_listed = isinstance(opened(cells.values.get("documents")), list)
    if not any(isinstance(item, dict) or (is_listed and _is_prose(item)) for item in items):
        return []
    passages = []
    for number, item in enumerate(items, 1):
        written = item if isinstance(item, dict) else {"text": item}
        # Exact names come last, and so win over aliases.
        names = sorted(written, key=lambda name: name in DOCUMENT_FIELDS)
        passage_cells = cells.inner({DOCUMENT_FIELDS.named(name) or name: written[name] for name in names})
        passages.append(
            read_document(passage_cells, passage_cells.identifier(required=False) or f"case {task}#{number}", "")
        )
    return passages


def _is_prose(item: Any) -> bool:
    return (
        isinstance(item, str) and " " in item and (item.endswith((".", "!", "?")) or item.count(" ") >= _LONGEST_NAME)
    )


def _product(cells: Cells, key: str, written: Any) -> Product:
    if not isinstance(written, dict) or not isinstance(written.get("price"), str) or written.get("quantity") is None:
        example = '{"price": "notebook.price", "quantity": 3}'
        cells.problem("products", f"`products`: “{key}” needs the key of its price and a quantity, like {example}.")
        return Product("", 0)
    quantity = json_or_text(written["quantity"])
    number = plain_decimal(quantity)
    is_whole = number is not None and abs(number) < 10**15 and number == int(number)
    return Product(written["price"].strip(), int(number or 0) if is_whole else quantity)
