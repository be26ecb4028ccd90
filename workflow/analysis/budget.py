"""What a month would cost at a run's mean tokens. Only the prices that the user gives are used."""

from datetime import date
from decimal import Decimal

from msgspec import Struct

from workflow.analysis.gate import decide
from workflow.evaluation.cost import NOT_INCLUDED
from workflow.formats.columns.cells import rows_of
from workflow.formats.columns.fields import Fields
from workflow.formats.columns.mapping import ColumnMap
from workflow.formats.columns.sheet import Sheet
from workflow.formats.tables.reading import read_table
from workflow.formats.tables.table import Table
from workflow.runs.run import Run
from workflow.suite.policy import Gate
from workflow.text.folding import tidy_decimal
from workflow.validation.errors import Diagnostics, InputError

NEEDED_FOR_A_PRICE = ("model", "usd_per_million_in", "usd_per_million_out", "read_on")
PRICE_FIELDS = Fields(" ".join([*NEEDED_FOR_A_PRICE, "note"]))
_MILLION = 1_000_000


class Price(Struct, frozen=True):
    """What a model's tokens cost, and when the user read that price."""

    model: str
    usd_per_million_in: Decimal
    usd_per_million_out: Decimal
    read_on: date
    note: str = ""

    def dollars(self, tokens_in: int, tokens_out: int) -> Decimal:
        return (self.usd_per_million_in * tokens_in + self.usd_per_million_out * tokens_out) / _MILLION


class ModelBudget(Struct, frozen=True):
    """What the questions would cost at one model's price."""

    model: str
    # US dollars; None where the run's tokens are unknown.
    per_question: Decimal | None
    per_month: Decimal | None
    read_on: date
    note: str


class Budget(Struct, frozen=True):
    """A month's cost for each model, with the assumptions behind it."""

    models: list[ModelBudget]
    mean_tokens_in: Decimal | None
    mean_tokens_out: Decimal | None
    questions: Decimal
    batch: bool
    score: str
    warnings: list[str]
    remarks: list[str]


def read_prices(file: str, data: bytes) -> list[Price]:
    """The prices in a file of any table format."""
    return prices_in(read_table(file, data, PRICE_FIELDS, ColumnMap(), ("usd_per_million_in",)))


def prices_in(table: Table) -> list[Price]:
    """One price for each model. Raises `InputError` with every problem in the table."""
    diagnostics = Diagnostics()
    sheet = Sheet(table, PRICE_FIELDS, ColumnMap(), diagnostics)
    missing = [field for field in NEEDED_FOR_A_PRICE if not sheet.require(field)]
    if missing:
        diagnostics.raise_problems()
    prices: dict[str, Price] = {}
    for cells in rows_of(sheet):
        known = len(diagnostics.problems)
        model, day = cells.text("model", required=True), cells.day("read_on")
        price_in, price_out = cells.number("usd_per_million_in"), cells.number("usd_per_million_out")
        if model in prices:
            cells.problem("model", f"“{model}” is priced twice. Keep one row.")
        elif price_in is not None and price_out is not None and day:
            prices[model] = Price(model, price_in, price_out, day, cells.text("note"))
        elif len(diagnostics.problems) == known:
            cells.problem("model", "a price, or the date it was read on, is missing. Fill in all three.")
    if not table.rows:
        diagnostics.add(table.file, None, "it has no prices. Add a row for each model.")
    diagnostics.raise_problems()
    return list(prices.values())


def budget(
    run: Run,
    prices: list[Price],
    per_day: Decimal,
    days: Decimal,
    batch: bool,
    baseline: Run | None = None,
    gate: Gate | None = None,
    guessed_tokens: tuple[int, int] | None = None,
) -> Budget:
    """Prices `per_day` questions over `days` days. Batch processing costs half. `gate` replaces the suite's.

    `guessed_tokens`, in and out for one question, serve only where the run has no count.
    """
    answers = run.totals.cases
    if run.trials:
        answers *= run.trials.k
    tokens_in, tokens_out = run.cost.tokens_in, run.cost.tokens_out
    if guessed_tokens and (tokens_in is None or tokens_out is None):
        answers, (tokens_in, tokens_out) = 1, guessed_tokens
    questions = per_day * days

    def cost(price: Price, volume: Decimal) -> Decimal | None:
        if tokens_in is None or tokens_out is None:
            return None
        total = price.dollars(tokens_in, tokens_out) * volume / answers
        if batch:
            total /= 2
        return tidy_decimal(round(total, 12))

    def mean(tokens: int | None) -> Decimal | None:
        if tokens is None:
            return None
        return tidy_decimal(round(Decimal(tokens) / answers, 2))

    warnings = []
    if tokens_in is None or tokens_out is None:
        warnings.append("The cost is unknown, because `tokens_in` and `tokens_out` are not recorded for every answer.")
    try:
        result = decide(run, baseline, gate)
        if not result.passed:
            warnings.append(
                f"This run does not pass its gate ({result.verdict}). A low price for wrong answers is no saving."
            )
    except InputError:
        warnings.append("This run has not passed its gate, which needs a baseline of the same cases.")
    return Budget(
        models=[
            ModelBudget(item.model, cost(item, Decimal(1)), cost(item, questions), item.read_on, item.note)
            for item in prices
        ],
        mean_tokens_in=mean(tokens_in),
        mean_tokens_out=mean(tokens_out),
        questions=tidy_decimal(questions),
        batch=batch,
        score=run.score,
        warnings=warnings,
        remarks=["The score belongs to the answers in this run; another model would answer differently.", NOT_INCLUDED],
    )


def dollars(value: Decimal | None) -> str:
    """To the cent, or to two significant digits where that is finer."""
    if value is None:
        return "unknown"
    if value >= Decimal("0.1") or not value:
        return f"${value:,.2f}"
    return f"${value:.{1 - value.adjusted()}f}"
