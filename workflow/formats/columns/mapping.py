"""Which column of a table means which field."""

import re
from collections.abc import Collection, Mapping

from workflow.formats.columns.fields import Fields, Spelling, squash
from workflow.formats.columns.headings import sounds_expected
from workflow.formats.columns.near_misses import note_near_misses
from workflow.formats.tables.paths import root_of
from workflow.formats.tables.table import Table
from workflow.presentation.hints import IGNORE, MAP_COLUMN
from workflow.presentation.phrases import quoted
from workflow.validation.errors import Diagnostics

# These are everyday words too. A column of that name with plain cells, such as a score for relevance, is not the field.
_STRUCTURED = ("relevance", "other", "inputs", "spans", "transcript", "assertions", "unreadable")
_PLAIN_NUMBER = re.compile(r"\d[\d.,\s]*(e[-+]?\d+)?", re.IGNORECASE)
_SAID = ("answer", "predicted_label")


class ColumnMap:
    """The user's own choices, as `COLUMN=FIELD` in either order, and the sheets to read in a workbook."""

    def __init__(self, choices: Mapping[str, str] | None = None, sheets: Collection[str] = ()) -> None:
        self.choices = dict(choices or {})
        self.sheets = sheets
        self.unused = set(self.choices)
        # The names of the sheets that were found, and of those that were read.
        self.sheets_found: list[str] = []
        self.sheets_read: list[str] = []

    def names(self, file: str) -> list[str]:
        """Whatever may be a column of this file, or a path into one."""
        return [name for left, right in self.choices.items() for name in (left.removeprefix(f"{file}:"), right)]

    def mentions(self, name: str, file: str = "") -> bool:
        """Whether a choice names this column, or a path that starts in it."""
        return any(squash(name) == squash(choice) or choice.startswith(f"{name}.") for choice in self.names(file))

    def wants_sheet(self, name: str) -> bool:
        """Whether the user chose this sheet. `FILE:SHEET` is one of that workbook alone."""
        return any(_is_same_sheet(name, chosen) for chosen in self.sheets)

    @property
    def unread_sheets(self) -> list[str]:
        """The sheets that the user chose, and that nothing was read from."""
        return [chosen for chosen in self.sheets if not any(_is_same_sheet(chosen, name) for name in self.sheets_read)]

    def chosen(self, table: Table, fields: Fields) -> dict[str, str]:
        """The field, or `IGNORE`, of each column of this table that the user chose one for."""
        columns = {squash(name): name for name in table.header}
        chosen = {}
        for left, right in self.choices.items():
            for column, target in ((left.removeprefix(f"{table.file}:"), right), (right, left)):
                field = IGNORE if target == IGNORE else fields.listed_as(target)
                name = column if column in table.header else columns.get(squash(column))
                # `answer=reference` is meant for the suite. Read backwards, it would grade the reference.
                is_backwards = column == right and field in _SAID and sounds_expected(column)
                if field and name and not is_backwards:
                    chosen[name] = field
                    self.unused.discard(left)
                    break
        return chosen


def _is_same_sheet(first: str, second: str) -> bool:
    return first.strip().casefold() == second.strip().casefold()


def assign_fields(
    table: Table, fields: Fields, choices: ColumnMap, diagnostics: Diagnostics, nested: Mapping[str, str] | None = None
) -> dict[str, str]:
    """The field of each column that has one, or `IGNORE`. Rival columns are problems, as are some near misses.

    `nested` are the checks that were found beside a mapped path.
    """
    chosen = choices.chosen(table, fields)
    assigned = {**chosen, **(nested or {})}
    for path, field in chosen.items():
        if field != "question" and (root := root_of(path, table.header)):
            assigned.setdefault(root, IGNORE)  # Or `inputs` would show the assistant what is expected.
    spellings = _spellings(table, fields, assigned)
    open_to = {
        name: spelling for name, spelling in spellings.items() if spelling and spelling.field not in chosen.values()
    }
    assigned |= {name: spelling.field for name, spelling in open_to.items() if not spelling.gives_way}
    for name, spelling in open_to.items():
        if spelling.gives_way and not spelling.is_guess and spelling.field not in assigned.values():
            assigned[name] = spelling.field
    _assign_guesses(
        table,
        {name: spelling for name, spelling in open_to.items() if spelling.is_guess},
        assigned,
        fields,
        diagnostics,
    )
    has_spare = len(set(assigned.values()) - {"predicted_label"}) < len(table.header)
    if table.file and has_spare:  # What a function returns has no expected answer in it.
        from workflow.formats.columns.ambiguous_answers import settle_answer

        settle_answer(table, spellings, assigned, fields, diagnostics)
    _refuse_rivals(table, assigned, fields, diagnostics)
    unknown = [name for name, spelling in spellings.items() if spelling is None]
    note_near_misses(table, unknown, set(assigned.values()), fields, diagnostics)
    return assigned


def _spellings(table: Table, fields: Fields, assigned: dict[str, str]) -> dict[str, Spelling | None]:
    """What each remaining name means, or None. A column whose cells do not fit its name is left out."""
    spellings = {name: fields.spelling_of(name) for name in table.header if name not in assigned}
    # In promptfoo's tables any other heading is a variable, whatever it sounds like.
    has_variables = any(known and known.field.startswith("__expected") for known in spellings.values())
    fitting: dict[str, Spelling | None] = {}
    for name, spelling in spellings.items():
        if spelling is None:
            fitting[name] = None
        elif spelling.field == "answers" and not holds_structure(table, name, "{") and _filled(table, name):
            fitting[name] = Spelling("reference", gives_way=True, is_guess=True)
        elif spelling.is_guess and (has_variables or not _can_be(spelling.field, table, name)):
            continue
        elif spelling.field not in _STRUCTURED or holds_structure(table, name):
            fitting[name] = spelling
    return fitting


def _filled(table: Table, name: str) -> list[str]:
    return [str(cells[name]) for _, cells in table.rows if cells.get(name) not in (None, "")]


def _can_be(field: str, table: Table, name: str) -> bool:
    """Whether the cells bear out a guess. A guess must never be the reason that a file is refused."""
    texts = _filled(table, name)
    if field == "id":
        return len(set(texts)) == len(table.rows)
    return not field.startswith("latency_") or all(_PLAIN_NUMBER.fullmatch(text.strip()) for text in texts)


def holds_structure(table: Table, name: str, openings: str = "{[") -> bool:
    """Whether a cell of the column is an object or a list, as `openings` say, or the JSON text of one."""
    for _, row in table.rows:
        cell = row.get(name)
        if isinstance(cell, dict) or (isinstance(cell, list) and "[" in openings):
            return True
        if isinstance(cell, str) and cell.lstrip().startswith(tuple(openings)):
            return True
    return False


def _assign_guesses(
    table: Table, guesses: dict[str, Spelling], assigned: dict[str, str], fields: Fields, diagnostics: Diagnostics
) -> None:
    """Most guesses take only a field that is still free, and a weak one only where nothing else is checked."""
    # A second column of terms is a second check. As a rival it is refused, where unused it would be lost.
    assigned |= {name: guess.field for name, guess in guesses.items() if guess.field.startswith("must_")}
    for is_weak in (False, True):
        taken = set(assigned.values())
        if is_weak and any(map(fields.is_check, taken)):
            return
        free = {
            name: guess.field
            for name, guess in guesses.items()
            if guess.is_weak == is_weak and guess.field not in taken
        }
        for name, field in free.items():
            rivals = [other for other in free if free[other] == field]
            if len(rivals) == 1 or fields.is_check(field):
                assigned[name] = field
            elif name == rivals[0]:
                doubt = f"{quoted(rivals, ' and ')} could each be the `{field}`, so none is used"
                diagnostics.warnings.append(
                    f"{table.file}: {doubt}. To choose the first, use {MAP_COLUMN(name, field)}."
                )


def _refuse_rivals(table: Table, assigned: dict[str, str], fields: Fields, diagnostics: Diagnostics) -> None:
    for field in sorted(set(assigned.values()) - {IGNORE}):
        rivals = [name for name, its_field in assigned.items() if its_field == field]
        # JSON rows may each use another name, which is no rivalry.
        if len(rivals) > 1 and any(sum(name in cells for name in rivals) > 1 for _, cells in table.rows):
            flags = " ".join(MAP_COLUMN(name, IGNORE) for name in rivals[1:])
            hint = f"Keep one, or use {flags}." if fields.is_mappable else "Keep one."
            diagnostics.add(table.file, None, f"the columns {quoted(rivals, ' and ')} both mean `{field}`. {hint}")
