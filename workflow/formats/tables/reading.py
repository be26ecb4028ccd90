"""Opens any table by what it contains, not by what its name claims."""

import re
from collections.abc import Iterable

from msgspec.structs import replace

from workflow.formats.columns.fields import Fields
from workflow.formats.columns.mapping import ColumnMap, assign_fields
from workflow.formats.columns.suggestions import ROWS_LOOKED_AT
from workflow.formats.decoding import decode
from workflow.formats.files import Files, check_size, suffix
from workflow.formats.importers import converted
from workflow.formats.tables.links import Origin
from workflow.formats.tables.paths import with_paths
from workflow.formats.tables.table import Table, from_objects, too_many_keys
from workflow.presentation.hints import CHOOSE_SHEET
from workflow.presentation.phrases import quoted
from workflow.text.fences import without_fence_lines
from workflow.validation import limits
from workflow.validation.errors import Diagnostics, InputError, refuse

TABLE_SUFFIXES = (".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".tab", ".txt", ".xlsx", ".xlsm", ".xls", ".ods")
YAML_SUFFIXES = (".yaml", ".yml")
MARKDOWN_SUFFIXES = (".md", ".markdown")
# Such files mostly hold something else, so in a folder they are tables only where nothing else is.
OCCASIONAL_SUFFIXES = (*YAML_SUFFIXES, *MARKDOWN_SUFFIXES, ".eval")
_JSON_START = re.compile(r'\s*(\{\s*["}]|\[\s*[\[{\]])')
_WEB_PAGE = re.compile(r"\s*(<\?xml[^>]*>\s*)?<(!doctype html|html|head|meta|table)[\s>]", re.IGNORECASE)
_MARKDOWN_START = re.compile(r"\s*+(?:#[^\n]*+\n\s*+)*+[^\n]*+\n(?=[^\n]*\|)[ |:]*+-[ |:-]*+(?:\n|\Z)")
# The key that every resource has, after its tag and its length.
_OTLP_ATTRIBUTE = b"\n\x0cservice.name"
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_CENTRAL_FIELDS = ("question", "answer", "predicted_label", "label", "text", "usd_per_million_in")


class SeveralSheets(InputError):
    """A file in which more than one table fits, so that a person has to choose."""

    sheets: list[str]


def read_table(
    file: str, data: bytes, fields: Fields, choices: ColumnMap, needs: Iterable[str] = (), files: Files | None = None
) -> Table:
    """The file's table. Among several, that is the one with a column for one of `needs`.

    `files` are those that it may link to.
    """
    check_size(file, len(data))
    tables = _Opener(file, fields, choices, files or {}).tables(data)
    # Only now, since one object with many keys may be rows by their ids.
    if any(len(table.header) > limits.COLUMNS for table in tables):
        raise too_many_keys(file)
    if len(tables) == 1 and not tables[0].sheet:
        return tables[0]
    choices.sheets_found += [table.sheet for table in tables]
    table = _choose_sheet(file, tables, fields, choices, needs)
    choices.sheets_read += [table.sheet, f"{file}:{table.sheet}"]
    return table


class _Opener:
    """Reads every table in one file."""

    def __init__(self, file: str, fields: Fields, choices: ColumnMap, files: Files) -> None:
        self._file, self._fields, self._choices = file, fields, choices
        self._origin = Origin(lambda _, items: [1] * len(items), files)

    def _recognises(self, name: str) -> bool:
        return bool(self._fields.named(name)) or self._choices.mentions(name, self._file)

    def _is_central(self, name: str) -> bool:
        return self._fields.named(name) in _CENTRAL_FIELDS or self._choices.mentions(name, self._file)

    def tables(self, data: bytes) -> list[Table]:
        file = self._file
        if data.startswith(_OLD_OFFICE) or suffix(file) == ".ods":
            raise refuse(
                file,
                "this kind of workbook (.xls, .ods or password-protected) cannot be read. Save it as .xlsx or CSV.",
            )
        if data.startswith(b"\n") and _OTLP_ATTRIBUTE in data[:2000]:
            raise refuse(
                file, "this is OTLP protobuf. Export the traces as OTLP JSON, as the collector's file exporter does."
            )
        if not data.startswith(b"PK\x03\x04"):
            warnings: list[str] = []
            tables = self._in_text(without_fence_lines(decode(file, data, warnings)))
            return [replace(table, warnings=[*warnings, *table.warnings]) for table in tables]
        if suffix(file) == ".eval":
            from workflow.formats.importers.inspect_ai import log_in_archive

            return self._in_our_names([log_in_archive(file, data)])
        from workflow.formats.tables.workbook import read_sheets

        return self._in_our_names(read_sheets(file, data, self._recognises))

    def _in_text(self, text: str) -> list[Table]:
        file, kind = self._file, suffix(self._file)
        if _WEB_PAGE.match(text):
            raise refuse(
                file, "this is a web page, not a table. Open it in a spreadsheet, and save it as .xlsx or CSV."
            )
        if kind in YAML_SUFFIXES:
            return self._in_objects(self._yaml(text))
        if _JSON_START.match(text) or (kind in (".json", ".jsonl", ".ndjson") and text.strip()):
            from workflow.formats.tables.json_rows import ListLines, read_json_rows

            self._origin = self._origin._replace(lines=ListLines(text))
            return self._in_objects(read_json_rows(file, text))
        if kind in MARKDOWN_SUFFIXES or _MARKDOWN_START.match(text):
            from workflow.formats.tables.markdown import read_markdown_tables

            if tables := read_markdown_tables(file, text, self._recognises):
                return self._in_our_names(tables)
        from workflow.formats.tables.delimited import read_delimited

        return self._in_our_names([read_delimited(file, text, self._recognises)])

    def _yaml(self, text: str) -> Table:
        from workflow.formats.tables.yaml_rows import YamlFile

        parsed = YamlFile(self._file, text)
        self._origin = self._origin._replace(lines=parsed.lines)
        values = parsed.documents
        if len(values) == 1 and isinstance(values[0][1], list):
            return from_objects(self._file, self._origin.rows("", values[0][1]))
        table = from_objects(self._file, values)
        return replace(table, is_one_object=len(values) == len(table.rows) == 1)

    def _in_objects(self, table: Table) -> list[Table]:
        if tables := self._as_a_tool_wrote_it(table):
            return tables
        may_wrap = table.is_one_object or (self._fields.is_mappable and self._lacks_rows(table))
        mapped = self._with_paths(table)
        if not may_wrap or mapped.header != table.header:
            return [mapped]
        from workflow.formats.tables.wrappers import unwrapped

        tables = unwrapped(table, self._origin, self._recognises, self._is_central)
        if len(tables) > 1 and not self._fields.is_mappable:  # Nobody can choose among them.
            tables = [table]
        return self._in_our_names(tables)

    def _lacks_rows(self, table: Table) -> bool:
        """Whether its objects are no cases themselves, though they may be groups of them."""
        if "question" not in self._fields and all(name in self._fields for name in table.header):
            return False  # A file of expectations, under our own names.
        first = table.rows[0][1] if table.rows else {}
        central = [name for name in table.header if self._is_central(name)]
        return all(
            isinstance(first.get(name), list) and not self._choices.mentions(name, self._file) for name in central
        )

    def _in_our_names(self, tables: list[Table]) -> list[Table]:
        return [renamed for table in tables for renamed in self._as_a_tool_wrote_it(table) or [self._with_paths(table)]]

    def _with_paths(self, table: Table) -> Table:
        return with_paths(table, self._choices.names(self._file))

    def _as_a_tool_wrote_it(self, table: Table) -> list[Table]:
        tables = converted(table, self._origin) if self._fields.is_mappable else []
        if len(tables) == 1 and len(tables[0].rows) == len(table.rows) and not table.is_one_object:
            tables = [replace(tables[0], as_written=Table(table.file, table.header, table.rows[:ROWS_LOOKED_AT]))]
        if not tables or not self._choices.choices:
            return tables
        tables, original = [self._with_paths(converted_table) for converted_table in tables], self._with_paths(table)
        # A column that the user names is theirs to place, even where the tool's reader has taken it apart.
        named = [name for name in self._choices.chosen(original, self._fields) if name not in tables[0].header]
        if named and len(tables) == 1 and len(tables[0].rows) == len(original.rows):
            pairs = zip(tables[0].rows, original.rows, strict=True)
            rows = [(line, cells | {name: old.get(name) for name in named}) for (line, cells), (_, old) in pairs]
            return [replace(tables[0], header=tables[0].header + named, rows=rows)]
        return [original] if named else tables


def _choose_sheet(file: str, sheets: list[Table], fields: Fields, choices: ColumnMap, needs: Iterable[str]) -> Table:
    filled = [sheet for sheet in sheets if sheet.rows]

    def having(wanted: Iterable[str]) -> list[Table]:
        named = ((sheet, assign_fields(sheet, fields, choices, Diagnostics()).values()) for sheet in filled)
        return [sheet for sheet, assigned in named if not set(wanted).isdisjoint(assigned)]

    fitting = [sheet for sheet in filled if choices.wants_sheet(f"{file}:{sheet.sheet}")]
    fitting = fitting or having(needs) or having(fields) or filled
    candidates = [sheet for sheet in fitting if choices.wants_sheet(sheet.sheet)] or fitting
    if len(candidates) > 1:
        names = [sheet.sheet for sheet in candidates]
        kind = "tables" if candidates[0].is_json else "sheets"
        message = f"the {kind} {quoted(names)} all fit. {CHOOSE_SHEET(names[0])}"
        error = SeveralSheets(refuse(file, message).problems)
        error.sheets = names
        raise error
    return next(iter(candidates or [sheet for sheet in sheets if sheet.header]), Table(file, [], []))
