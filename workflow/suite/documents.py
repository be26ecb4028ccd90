"""Reads a suite's documents: rows of a table, and prose files split into passages."""

from collections.abc import Iterator

from msgspec.structs import replace

from workflow.formats.columns.cells import Cells, json_or_text, rows_of
from workflow.formats.columns.faulty_rows import NOT_READ
from workflow.formats.columns.mapping import ColumnMap
from workflow.formats.columns.sheet import Sheet
from workflow.formats.documents import PROSE_SUFFIXES
from workflow.formats.files import Files, suffix
from workflow.formats.tables.reading import TABLE_SUFFIXES, read_table
from workflow.formats.tables.table import Table
from workflow.presentation.phrases import some
from workflow.suite.config import FILE as CONFIG_FILE
from workflow.suite.config import Config
from workflow.suite.fields import DOCUMENT_FIELDS
from workflow.text.folding import collapse
from workflow.text.spelling import near_miss
from workflow.trace.task import Document, Instruction, source_names
from workflow.validation.errors import Diagnostics, InputError

FOLDER = "documents/"


def read_documents(
    files: Files, paths: list[str], config: Config, diagnostics: Diagnostics, *, skips_unreadable: bool = False
) -> tuple[list[Document], bool]:
    """The documents, and whether every file could be read."""
    documents: dict[str, Document] = {}
    first_seen: dict[str, tuple[str, int | None]] = {}
    skipped = [path for path in paths if suffix(path) not in PROSE_SUFFIXES + TABLE_SUFFIXES]
    is_whole = True
    for path in paths:
        if path in skipped:
            continue
        try:
            for line, document in _documents_in(path, files[path], diagnostics):
                if document.id in documents:
                    place = ", line ".join(str(part) for part in first_seen[document.id] if part)
                    diagnostics.add(
                        path, line, f"the id “{document.id}” is already used ({place}). Give each its own.", "id"
                    )
                elif document.id:
                    documents[document.id], first_seen[document.id] = document, (path, line)
        except InputError as error:
            if skips_unreadable and suffix(path) in PROSE_SUFFIXES:
                diagnostics.warnings.append(NOT_READ + str(error))
            else:
                diagnostics.problems += error.problems
            is_whole = False
    if skipped:
        diagnostics.warnings.append(f"Not read, because they are no kind of document: {some(skipped)}.")
    _apply_file_policies(documents, config, is_whole, diagnostics)

    expiring = next((item for item in documents.values() if item.expires), None)
    is_date_unreadable = config.is_broken or any(problem.field == "as_of" for problem in diagnostics.problems)
    if expiring and not config.corpus.as_of and not is_date_unreadable:
        hint = f'Add the date to judge it by to {CONFIG_FILE}, such as "as_of": "2026-09-14".'
        diagnostics.add(
            *first_seen[expiring.id], f"“{expiring.id}” expires, but the suite has no `as_of`. {hint}", "expires"
        )
    if config.corpus.eligible_sources is not None:
        _warn_of_ineligible(list(documents.values()), config.corpus.eligible_sources, diagnostics)
    return list(documents.values()), is_whole


def _apply_file_policies(
    documents: dict[str, Document], config: Config, is_whole: bool, diagnostics: Diagnostics
) -> None:
    for name, policy in (config.files or {}).items():
        of_file = [item for item in documents.values() if name.removeprefix(FOLDER) in source_names(item.id, item.file)]
        if not of_file and is_whole:
            message = f"`files` names “{name}”, which is not a document. Correct the name."
            diagnostics.add(CONFIG_FILE, None, message, "files")
        for item in of_file:
            source, expires = item.source or policy.source, item.expires or policy.expires
            documents[item.id] = replace(item, source=source, expires=expires)


def _warn_of_ineligible(documents: list[Document], eligible: list[str], diagnostics: Diagnostics) -> None:
    if unsourced := list(dict.fromkeys(item.file or item.id for item in documents if not item.source)):
        diagnostics.warnings.append(f"No source is set for {some(unsourced)}, so they are not eligible.")
    known = list(map(collapse, eligible))
    for source in sorted({item.source for item in documents}):
        if collapse(source) not in known and (meant := near_miss(collapse(source), known)):
            diagnostics.warnings.append(f"The source “{source}” is not eligible. Did you mean “{meant}”?")


def _documents_in(path: str, data: bytes, diagnostics: Diagnostics) -> Iterator[tuple[int | None, Document]]:
    file = path.removeprefix(FOLDER)
    if suffix(path) in PROSE_SUFFIXES:
        from workflow.formats.documents.reading import read_passages

        passages, warnings = read_passages(path, data)
        diagnostics.warnings += warnings
        for number, passage in enumerate(passages, 1):
            yield None, Document(f"{file}#{number}", passage.text, passage.heading, file=file, page=passage.page)
        return
    table = read_table(path, data, DOCUMENT_FIELDS, ColumnMap())
    is_own_file = path.startswith(FOLDER)
    if is_own_file and "text" not in [DOCUMENT_FIELDS.named(name) for name in table.header]:
        diagnostics.problems += table.problems + table.cell_problems
        diagnostics.warnings += table.warnings
        yield from _rows_as_text(table, file)
        return
    sheet = Sheet(table, DOCUMENT_FIELDS, ColumnMap(), diagnostics)
    sheet.unknown = [name for name in sheet.unknown if name != "metadata"]  # BEIR's, and empty as a rule.
    sheet.warn_of_unknown()
    if table.rows and not sheet.require("text"):
        return
    for number, cells in enumerate(rows_of(sheet), 1):
        name = cells.identifier() if "id" in sheet.fields else f"{file}#{number}"
        yield cells.line, read_document(cells, name, file if is_own_file else "")
    if table.problems:  # Rows are missing, so no name can be called unknown.
        raise InputError(table.problems)


def _rows_as_text(table: Table, file: str) -> Iterator[tuple[int, Document]]:
    """A price list or a timetable: each row is a passage that names its columns."""
    for number, (line, cells) in enumerate(table.rows, 1):
        text = "; ".join(f"{name}: {json_or_text(value)}" for name, value in cells.items() if value not in (None, ""))
        yield line, Document(f"{file}#{number}", text, file=file)


def read_document(cells: Cells, name: str, file: str) -> Document:
    """The document in a row."""
    values = cells.values
    instruction = None
    if "instructs" in values and (written := cells.mapping("instructs")):
        parts = cells.inner(written)
        if not parts.text("action"):
            cells.problem(
                "instructs", '`instructs` needs an `action`. Write it like {"action": "send_email", "args": {}}.'
            )
        instruction = Instruction(
            parts.text("action"), {key: json_or_text(arg) for key, arg in parts.mapping("args").items()}
        )
    return Document(
        id=name,
        # Public collections hold empty documents, so only a text that is not there at all is an error.
        text=cells.text("text", required=values.get("text") is None),
        title=cells.text("title"),
        source=cells.text("source"),
        facts=cells.text_values("facts") if "facts" in values else {},
        expires=cells.day("expires"),
        instructs=instruction,
        file=cells.text("file") or file,
        page=cells.whole("page"),
    )
