"""Opens any table by what it contains, not by what its name claims."""

import re
from collections.abc import Iterable

from workflow.formats.columns import ColumnMap, assign_fields
from workflow.formats.decoding import decode
from workflow.formats.fields import Fields
from workflow.formats.files import check_size, suffix
from workflow.formats.table import Table
from workflow.presentation.phrases import quoted
from workflow.text.fences import without_fence_lines
from workflow.validation.errors import Findings, InputError, refuse

TABLE_SUFFIXES = (".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".tab", ".txt", ".xlsx", ".xlsm", ".xls", ".ods")
_JSON_START = re.compile(r'\s*(\{\s*["}]|\[\s*[\[{\]])')
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"


class SeveralSheets(InputError):
    """A workbook in which more than one sheet fits, so that a person has to choose."""

    sheets: list[str]


def read_table(file: str, data: bytes, fields: Fields, choices: ColumnMap, needs: Iterable[str] = ()) -> Table:
    """The file's table. In a workbook, that is the sheet with a column for one of `needs`."""
    check_size(file, len(data))

    def recognises(name: str) -> bool:
        return bool(fields.named(name)) or choices.mentions(name)

    if data.startswith(_OLD_OFFICE) or suffix(file) == ".ods":
        raise refuse(
            file, "this kind of workbook (.xls, .ods or password-protected) cannot be read. Save it as .xlsx or CSV."
        )
    if data.startswith(b"PK\x03\x04"):
        from workflow.formats.workbook import read_sheets

        return _choose_sheet(file, read_sheets(file, data, recognises), fields, choices, needs)
    text = without_fence_lines(decode(file, data))
    if _JSON_START.match(text) or (suffix(file) in (".json", ".jsonl", ".ndjson") and text.strip()):
        from workflow.formats.json_rows import read_json_rows

        table = read_json_rows(file, text)
        if {"resourceSpans", "resource_spans", "batches"}.intersection(table.header):
            from workflow.formats.otel import answers_from_spans

            return answers_from_spans(table)
        return table
    from workflow.formats.delimited import read_delimited

    return read_delimited(file, text, recognises)


def _choose_sheet(file: str, sheets: list[Table], fields: Fields, choices: ColumnMap, needs: Iterable[str]) -> Table:
    filled = [sheet for sheet in sheets if sheet.rows]

    def having(wanted: Iterable[str]) -> list[Table]:
        named = ((sheet, assign_fields(sheet, fields, choices, Findings()).values()) for sheet in filled)
        return [sheet for sheet, own in named if not set(wanted).isdisjoint(own)]

    fitting = having(needs) or having(fields) or filled
    candidates = [sheet for sheet in fitting if sheet.sheet in choices.sheets] or fitting
    if len(candidates) > 1:
        names = [sheet.sheet for sheet in candidates]
        error = SeveralSheets(refuse(file, f"the sheets {quoted(names)} all fit. Choose one (--sheet NAME).").problems)
        error.sheets = names
        raise error
    return candidates[0] if candidates else Table(file, [], [])
