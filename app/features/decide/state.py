"""The runs that Decide looks at, their notes, and the prices and volume typed there."""

from decimal import Decimal
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from app.core.state import State, frozen_scope
from app.features.compare.state import frozen_names
from workflow.analysis.budget import NEEDED_FOR_A_PRICE, Budget, Price, budget, prices_in, read_prices
from workflow.formats.tables.table import Table
from workflow.reports.brief import gate_with
from workflow.runs.run import Notes, Run
from workflow.runs.storage import Noted
from workflow.suite.built_in import built_in_names
from workflow.validation.errors import InputError, Problem, refuse
from workflow.validation.options import About, Option


def suite_notes(key: str) -> str:
    """The key of a suite's notes."""
    return f"suite:{key}"


def notes_on(state: State, run: Run, slot: str = "") -> Notes:
    """The notes on a frozen run or, without a slot, on the live one."""
    # Version 1.0 kept notes under a run's digest. Those still show on that run.
    keys = [frozen_scope(slot), run.digest] if slot else [run.digest, suite_notes(state.workspace.key)]
    return next((state.notes[key] for key in keys if key in state.notes), Notes())


def keys_to_write(state: State, run: Run, slot: str = "") -> list[str]:
    """Where a change to those notes goes. While the live run is the very one that was frozen, they share it."""
    if slot:
        return [frozen_scope(slot)]
    keys = [suite_notes(state.workspace.key)]
    if run.digest in state.notes:
        keys.append(run.digest)
    for own_slot, frozen in state.shelf.runs.items():
        if frozen.digest == run.digest and notes_on(state, frozen, own_slot) == notes_on(state, run):
            keys.append(frozen_scope(own_slot))
    return keys


VOLUME = {"per_day": "50", "days": "30", "batch": "false"}
PRICE_COLUMNS = NEEDED_FOR_A_PRICE
_PER_DAY = Option("per_day", float, 0, About("Questions a day", most=10**9))
_DAYS = Option("days", float, 0, About("Days a month", most=31))
TOKENS = {
    name: Option(name, int, 0, About(label, most=10**9))
    for name, label in (("tokens_in", "Input tokens a question"), ("tokens_out", "Output tokens a question"))
}


class Decided(NamedTuple):
    """The run that is being decided on, with its notes and where they are stored."""

    run: Run
    notes: Notes
    keys: list[str]
    baseline: Run | None
    # What the page calls the two.
    names: tuple[str, str]

    @property
    def for_brief(self) -> list[Noted]:
        earlier = [Noted(replace(self.baseline, name=self.names[1]))] if self.baseline else []
        return [*earlier, Noted(replace(self.run, name=self.names[0]), self.notes)]


def decided(state: State) -> Decided | None:
    """The open run."""
    run, slot, baseline = state.run, state.slot, state.route.baseline
    if run is None:
        return None
    if baseline == slot:  # Against itself, a run could never break a case.
        baseline = ""
    names = frozen_names(state)
    notes, keys = notes_on(state, run, slot), keys_to_write(state, run, slot)
    return Decided(run, notes, keys, state.frozen.get(baseline), (names.get(slot, ""), names.get(baseline, "")))


def volume(state: State) -> tuple[Decimal, Decimal, bool]:
    """Questions a day, days a month, and whether at batch prices. Raises `InputError` for a number out of range."""
    form = state.form("volume", VOLUME)
    per_day, days = (Decimal(str(option.read(form[option.name]))) for option in (_PER_DAY, _DAYS))
    return per_day, days, form["batch"] == "true"


def _is_of_another_suite(state: State) -> bool:
    return bool(state.slot) and state.all_frozen[state.slot].suite.name != state.workspace.source.name


def prices_form(state: State) -> str:
    """A frozen run has the prices of its own suite, whichever suite is open."""
    if not _is_of_another_suite(state):
        return state.own_form("prices")
    keys = {name: name for name in built_in_names()} | {name: key for key, name in state.suites.items()}
    return f"prices {keys.get(state.all_frozen[state.slot].suite.name, frozen_scope(state.slot))}"


def _given_prices(state: State) -> list[dict[str, str]]:
    """Those in the suite's file. Another suite's files are not at hand, so its run keeps a copy from when it froze."""
    if _is_of_another_suite(state):
        copy = state.typed.get(f"prices {frozen_scope(state.slot)}/given", "[]")
        return msgspec.json.decode(copy, type=list[dict[str, str]])
    source = state.workspace.source
    try:
        files = source.having("prices")
        prices = read_prices(files[-1], source.files[files[-1]]) if files else []
    except (InputError, ModuleNotFoundError):
        return []
    return [{name: str(getattr(price, name)) for name in PRICE_COLUMNS} for price in prices]


def price_rows(state: State) -> list[dict[str, str]]:
    """The suite's own prices, with what the user typed over them, and one empty row for another model."""
    form, given = prices_form(state), _given_prices(state)
    rows: list[dict[str, str]] = []
    while True:
        number = len(rows)
        price = given[number] if number < len(given) else {}
        defaults = {f"{name}-{number}": price.get(name, "") for name in PRICE_COLUMNS}
        rows.append(dict(zip(PRICE_COLUMNS, state.form(form, defaults).values(), strict=True)))
        later = (state.typed.get(f"{form}/{name}-{number + 1}") for name in PRICE_COLUMNS)
        if number >= len(given) and not any(rows[-1].values()) and not any(later):
            return rows


def typed_prices(state: State) -> tuple[list[Price], list[Problem]]:
    """The rows that are complete, and what the others lack. A problem's line is its row."""
    prices: dict[str, Price] = {}
    problems = []
    for number, row in enumerate(price_rows(state), 1):
        try:
            for price in prices_in(Table("Prices", list(PRICE_COLUMNS), [(number, row)])) if any(row.values()) else []:
                if prices.setdefault(price.model, price) is not price:
                    raise refuse("Prices", f"“{price.model}” is priced twice. Keep one row.", number)
        except InputError as error:
            problems += error.problems
    return list(prices.values()), problems


def priced_month(state: State, decision: Decided) -> Budget | None:
    """None while the volume cannot be read."""
    gate = gate_with(decision.run, decision.notes)
    typed = state.form(prices_form(state), dict.fromkeys(TOKENS, ""))
    try:
        tokens_in, tokens_out = (option.read(typed[name] or "0") for name, option in TOKENS.items())
        guess = (tokens_in, tokens_out) if all(typed.values()) else None
        return budget(decision.run, typed_prices(state)[0], *volume(state), decision.baseline, gate, guess)
    except InputError:
        return None
