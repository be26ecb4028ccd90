"""Which column of a table means which field."""

from collections.abc import Collection, Mapping

from workflow.formats.fields import Fields, squash
from workflow.formats.table import Table
from workflow.presentation.phrases import quoted
from workflow.text.spelling import near_miss
from workflow.validation.errors import Findings

IGNORE = "ignore"

# These are everyday words too. A column of that name with plain cells, such as a score for relevance, is not the field.
_STRUCTURED = ("relevance", "other", "inputs", "spans", "assertions")
_SHORTEST_MISSABLE_ALIAS = 9


class ColumnMap:
    """The user's own choices, as `COLUMN=FIELD` in either order, and the sheets to prefer in a workbook."""

    def __init__(self, choices: Mapping[str, str] | None = None, sheets: Collection[str] = ()) -> None:
        self.choices = dict(choices or {})
        self.sheets = sheets
        self.unused = set(self.choices)

    def mentions(self, name: str) -> bool:
        return any(squash(name) in (squash(left), squash(right)) for left, right in self.choices.items())

    def chosen(self, table: Table, fields: Fields) -> dict[str, str]:
        """The field, or `IGNORE`, of each column of this table that the user chose one for."""
        columns = {squash(name): name for name in table.header}
        chosen = {}
        for left, right in self.choices.items():
            for column, target in ((left.removeprefix(f"{table.file}:"), right), (right, left)):
                field = IGNORE if target == IGNORE else fields.named(target)
                name = column if column in table.header else columns.get(squash(column))
                if field and name:
                    chosen[name] = field
                    self.unused.discard(left)
                    break
        return chosen


def assign_fields(table: Table, fields: Fields, choices: ColumnMap, findings: Findings) -> dict[str, str]:
    """The field of each column that has one, or `IGNORE`. Near misses and rival columns are problems."""
    assigned = choices.chosen(table, fields)
    chosen_fields = set(assigned.values())
    fallbacks, unknown = {}, []
    for name in table.header:
        if name in assigned:
            continue
        spelling = fields.spelling_of(name)
        if spelling is None:
            unknown.append(name)
        elif spelling.field in chosen_fields or (spelling.field in _STRUCTURED and not _holds_structure(table, name)):
            continue
        elif spelling.gives_way:
            fallbacks[name] = spelling.field
        else:
            assigned[name] = spelling.field
    for name, field in fallbacks.items():
        if field not in assigned.values():
            assigned[name] = field
    _refuse_rivals(table, assigned, findings)
    _refuse_near_misses(table, unknown, fields, findings)
    return assigned


def _holds_structure(table: Table, name: str) -> bool:
    for _, row in table.rows:
        cell = row.get(name)
        if isinstance(cell, dict | list) or (isinstance(cell, str) and cell.lstrip().startswith(("{", "["))):
            return True
    return False


def _refuse_rivals(table: Table, assigned: dict[str, str], findings: Findings) -> None:
    for field in sorted(set(assigned.values()) - {IGNORE}):
        rivals = [name for name, its_field in assigned.items() if its_field == field]
        # JSON rows may each use another name, which is no rivalry.
        if len(rivals) > 1 and any(sum(name in cells for name in rivals) > 1 for _, cells in table.rows):
            cure = f"Remove one, or map it away (--map '{rivals[-1]}={IGNORE}')."
            findings.add(table.file, None, f"the columns {quoted(rivals, ' and ')} both mean `{field}`. {cure}")


def _refuse_near_misses(table: Table, unknown: list[str], fields: Fields, findings: Findings) -> None:
    known = {squash(field): field for field in fields}
    for name, spelling in fields.spellings.items():
        if len(name) >= _SHORTEST_MISSABLE_ALIAS and not spelling.gives_way:
            known[name] = spelling.field
    for name in unknown:
        if meant := near_miss(squash(name), known):
            line = next((line for line, cells in table.rows if name in cells), None) if table.is_json else None
            cure = f"Rename it, or keep it as it is with --map '{name}={IGNORE}'."
            findings.add(table.file, line, f"“{name}” is not a known column. Did you mean `{known[meant]}`? {cure}")
