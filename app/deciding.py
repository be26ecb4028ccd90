"""The runs that Decide looks at, and the prices and volume typed there."""

from typing import NamedTuple

from app.state import State
from workflow.analysis.budget import PRICE_FIELDS, Price, prices_in, read_prices
from workflow.formats.table import Table
from workflow.runs.notes import Notes
from workflow.runs.run import Run
from workflow.runs.storing import Noted
from workflow.validation.errors import InputError

VOLUME = {"per_day": "50", "days": "30", "batch": "false"}
PRICE_COLUMNS = PRICE_FIELDS[:4]


class Decided(NamedTuple):
    run: Run
    notes: Notes
    baseline: Run | None

    @property
    def for_brief(self) -> list[Noted]:
        return [*([Noted(self.baseline)] if self.baseline else []), Noted(self.run, self.notes)]


def subject(state: State) -> Decided | None:
    frozen = state.shelf.runs
    run = frozen.get(state.route.run) or state.run
    return Decided(run, state.notes.get(run.digest, Notes()), frozen.get(state.route.baseline)) if run else None


def prices_form(state: State) -> str:
    return f"prices {state.workspace.key}"


def price_rows(state: State) -> list[dict[str, str]]:
    """The suite's own prices, with what the user typed over them, and one empty row for another model."""
    source = state.workspace.source
    try:
        given = [price for name in source.having("prices")[-1:] for price in read_prices(name, source.files[name])]
    except (InputError, ModuleNotFoundError):
        given = []
    rows: list[dict[str, str]] = []
    while True:
        number = len(rows)
        defaults = {
            f"{name}-{number}": str(getattr(given[number], name)) if number < len(given) else ""
            for name in PRICE_COLUMNS
        }
        rows.append(dict(zip(PRICE_COLUMNS, state.form(prices_form(state), defaults).values(), strict=True)))
        later = (state.typed.get(f"{prices_form(state)}/{name}-{number + 1}") for name in PRICE_COLUMNS)
        if number >= len(given) and not any(rows[-1].values()) and not any(later):
            return rows


def typed_prices(state: State) -> list[Price]:
    """Raises `InputError` for a row that is not complete; a problem's line is its row."""
    rows = [(number, row) for number, row in enumerate(price_rows(state), 1) if any(row.values())]
    return prices_in(Table("Prices", list(PRICE_COLUMNS), list(rows))) if rows else []
