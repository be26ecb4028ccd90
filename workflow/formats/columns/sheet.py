"""A table whose columns have been matched to fields."""

from collections.abc import Callable, Iterable
from functools import cached_property, partial
from typing import Any

from msgspec.structs import replace

from workflow.formats.columns.cell_syntax import decimal_mark
from workflow.formats.columns.fields import Fields, squash
from workflow.formats.columns.mapping import ColumnMap, assign_fields
from workflow.formats.columns.suggestions import likely_column
from workflow.formats.files import file_named
from workflow.formats.tables.paths import with_paths
from workflow.formats.tables.table import Table
from workflow.presentation.hints import IGNORE, MAP_COLUMN
from workflow.presentation.phrases import quoted
from workflow.validation.errors import Diagnostics

_NUMBER_FIELDS = ("cost_cents", "human_s", "latency_ms", "latency_s", "usd_per_million_in", "usd_per_million_out")
# These are values and not words, so a workbook's format must not round them or make them ambiguous.
_VALUE_FIELDS = (*_NUMBER_FIELDS, *"id tokens_in tokens_out min_chars max_chars page expires read_on".split())


class Sheet:
    """A table, the field of each of its columns, and where its problems are noted. `rows_of` reads it."""

    def __init__(self, table: Table, fields: Fields, choices: ColumnMap, diagnostics: Diagnostics) -> None:
        self.table, self.diagnostics = table, diagnostics
        # For a cell that names a file of the suite.
        self.read_file: Callable[[str], bytes] = partial(file_named, {})
        self.known_texts: dict[tuple[str, str], Any] = {}
        self.is_mappable = fields.is_mappable
        diagnostics.problems += table.problems
        diagnostics.warnings += table.warnings
        self.chosen = choices.chosen(table, fields)
        nested = {}
        if self.chosen and fields.holds_checks:
            from workflow.formats.columns.nested_checks import checks_beside

            nested = checks_beside(table, self.chosen, fields, diagnostics)
            self.table = table = with_paths(table, nested)
        self.assigned = assign_fields(table, fields, choices, diagnostics, nested)
        self.columns = {name: field for name, field in self.assigned.items() if field != IGNORE}
        self.fields = set(self.columns.values())
        self.unknown = [name for name in table.header if name not in self.columns]
        has_variables = any(field.startswith("__expected") for field in self.fields)
        diagnostics.problems += [
            problem for problem in table.cell_problems if has_variables or problem.field in self.columns
        ]
        if table.unformatted:
            self._read_values_unformatted()

    def _read_values_unformatted(self) -> None:
        names, plain = [name for name, field in self.columns.items() if field in _VALUE_FIELDS], self.table.unformatted
        rows = [
            (line, cells | {name: plain[line, name] for name in names if (line, name) in plain})
            for line, cells in self.table.rows
        ]
        self.table = replace(self.table, rows=rows)

    def names_of(self, field: str) -> list[str]:
        """The columns that are read as this field."""
        return [name for name, its_field in self.columns.items() if its_field == field]

    def likely(self, field: str, least: int = 1) -> str | None:
        """The unused column that probably holds the `question`, the `answer` or the `reference`."""
        # Mapping one path into a column sets that column aside, but not its other paths.
        holders = [name for name in self.unknown if any(path.startswith(f"{name}.") for path in self.columns)]
        unused = [name for name in self.unknown if name not in self.assigned or name in holders]
        return likely_column(self.table, unused, field, self.assigned, least) if self.is_mappable else None

    def require(self, *fields: str) -> bool:
        """Whether there is a column for one of the fields; if not, that is a problem."""
        if self.table.problems and not self.table.header:
            return False  # Nothing could be read, and the reason is noted already.
        if self.fields.isdisjoint(fields):
            written = self.table.as_written or self.table
            found = f"Its columns are {quoted(written.header[:12])}" if written.header else "It is empty"
            renamed = [name for name in written.header if name not in self.table.header]
            hint = "Add the column."
            for field in ("question", "answer"):
                if field not in fields:
                    continue
                if name := likely_column(written, renamed, field, self.assigned) or self.likely(field):
                    hint = f"Add the column or, if “{name}” holds the {field}, use {MAP_COLUMN(name, field)}."
            self.diagnostics.add(self.table.file, None, f"it has no `{'` or `'.join(fields)}` column. {found}. {hint}")
            return False
        return True

    def set_aside(self, names: Iterable[str], *, keep: bool) -> None:
        """Stops reading these columns as fields. With `keep`, they stay as unknown columns."""
        for name in list(names):
            del self.columns[name]
            if keep:
                del self.assigned[name]
                self.unknown.append(name)
        self.fields = set(self.columns.values())

    @cached_property
    def is_foreign(self) -> bool:
        """Whether another tool wrote the table, going by its names for the question and the reference."""
        return any(
            field in ("question", "reference") and squash(name).removesuffix("s") != field
            for name, field in self.columns.items()
        )

    def warn_of_unknown(self, besides: tuple[str, ...] = ()) -> None:
        if names := [name for name in self.unknown if name not in self.assigned and name not in besides]:
            self.diagnostics.warnings.append(f"{self.table.file}: kept, but not used: {quoted(names)}.")

    @cached_property
    def decimal_mark(self) -> str | None:
        """The mark that the table's numbers agree on, if they do."""
        names = [name for name, field in self.columns.items() if field in _NUMBER_FIELDS]
        cells = [row.get(name) for _, row in self.table.rows for name in names]
        return decimal_mark({cell for cell in cells if isinstance(cell, str)})
