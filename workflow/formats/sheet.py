"""A table whose columns have been matched to fields."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

from workflow.formats.columns import IGNORE, ColumnMap, assign_fields
from workflow.formats.fields import Fields, squash
from workflow.formats.numbers import decimal_mark
from workflow.formats.table import Table
from workflow.presentation.phrases import quoted
from workflow.validation.errors import Findings

_NUMBER_FIELDS = ("cost_cents", "human_s", "latency_ms", "usd_per_million_in", "usd_per_million_out")


class Sheet:
    """A table, the field of each of its columns, and where its problems are noted. `rows_of` reads it."""

    def __init__(self, table: Table, fields: Fields, choices: ColumnMap, findings: Findings) -> None:
        self.table, self.findings = table, findings
        self.known_texts: dict[tuple[str, str], Any] = {}
        findings.problems += table.problems
        self.assigned = assign_fields(table, fields, choices, findings)
        self.columns = {name: field for name, field in self.assigned.items() if field != IGNORE}
        self.fields = set(self.columns.values())
        self.unknown = [name for name in table.header if name not in self.columns]

    def require(self, *fields: str) -> bool:
        """Whether there is a column for one of the fields; if not, that is a problem."""
        if self.table.problems and not self.table.header:
            return False  # Nothing could be read, and the reason is noted already.
        if self.fields.isdisjoint(fields):
            found = f"Its columns are {quoted(self.table.header[:12])}" if self.table.header else "It is empty"
            cure = f"Add the column, or map one (--map 'COLUMN={fields[0]}')."
            self.findings.add(self.table.file, None, f"it has no `{'` or `'.join(fields)}` column. {found}. {cure}")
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

    def warn_of_unknown(self) -> None:
        if names := [name for name in self.unknown if name not in self.assigned]:
            self.findings.warnings.append(f"{self.table.file}: kept, but not used: {quoted(names)}.")

    @cached_property
    def decimal_mark(self) -> str | None:
        """The mark that the table's numbers agree on, if they do."""
        names = [name for name, field in self.columns.items() if field in _NUMBER_FIELDS]
        cells = [row.get(name) for _, row in self.table.rows for name in names]
        return decimal_mark({cell for cell in cells if isinstance(cell, str)})
