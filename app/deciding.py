"""The runs that Decide looks at, and the prices and volume typed there."""

from decimal import Decimal
from typing import NamedTuple

from app.noting import keys_to_write, notes_on
from app.state import State
from workflow.analysis.budget import NEEDED_FOR_A_PRICE, Price, prices_in, read_prices
from workflow.formats.table import Table
from workflow.runs.notes import Notes
from workflow.runs.run import Run
from workflow.runs.storing import Noted
from workflow.validation.errors import InputError
from workflow.validation.options import About, Option

VOLUME = {"per_day": "50", "days": "30", "batch": "false"}
PRICE_COLUMNS = NEEDED_FOR_A_PRICE
_AMOUNT = Option("volume", float, 0, About("The volume", most=10**9))


class Decided(NamedTuple):
    """The run that is being decided on, with its notes and where they are stored."""

    run: Run
    notes: Notes
    keys: list[str]
    baseline: Run | None

    @property
    def for_brief(self) -> list[Noted]:
        earlier = [Noted(self.baseline)] if self.baseline else []
        return [*earlier, Noted(self.run, self.notes)]


def decided(state: State) -> Decided | None:
    """The chosen frozen run, or else the live one."""
    frozen = state.shelf.runs
    slot = state.route.run if state.route.run in frozen else ""
    run = frozen[slot] if slot else state.run
    if run is None:
        return None
    return Decided(run, notes_on(state, run, slot), keys_to_write(state, run, slot), frozen.get(state.route.baseline))


def volume(state: State) -> tuple[Decimal, Decimal, bool]:
    """Questions a day, days a month, and whether at batch prices. Raises `InputError` for a field that is no number."""
    form = state.form("volume", VOLUME)
    per_day, days = (Decimal(str(_AMOUNT.read(form[name]))) for name in ("per_day", "days"))
    return per_day, days, form["batch"] == "true"


def prices_form(state: State) -> str:
    """The name under which this suite's typed prices are stored."""
    return f"prices {state.workspace.key}"


def price_rows(state: State) -> list[dict[str, str]]:
    """The suite's own prices, with what the user typed over them, and one empty row for another model."""
    source = state.workspace.source
    try:
        files = source.having("prices")
        given = read_prices(files[-1], source.files[files[-1]]) if files else []
    except (InputError, ModuleNotFoundError):
        given = []
    rows: list[dict[str, str]] = []
    while True:
        number = len(rows)
        price = given[number] if number < len(given) else None
        defaults = {f"{name}-{number}": str(getattr(price, name, "")) for name in PRICE_COLUMNS}
        rows.append(dict(zip(PRICE_COLUMNS, state.form(prices_form(state), defaults).values(), strict=True)))
        later = (state.typed.get(f"{prices_form(state)}/{name}-{number + 1}") for name in PRICE_COLUMNS)
        if number >= len(given) and not any(rows[-1].values()) and not any(later):
            return rows


def typed_prices(state: State) -> list[Price]:
    """Raises `InputError` for a row that is not complete; a problem's line is its row."""
    rows = [(number, row) for number, row in enumerate(price_rows(state), 1) if any(row.values())]
    return prices_in(Table("Prices", list(PRICE_COLUMNS), list(rows))) if rows else []
