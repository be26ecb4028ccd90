"""What the person has asked to be written, the packs for it, and the cases that wait to be checked."""

import msgspec

from app.core.state import State
from workflow.analysis.coverage import uncovered
from workflow.generation.generator import DEFAULT_NUMBER, MOST, Generator, Ledger
from workflow.generation.packs import Audience, Pack, make_packs
from workflow.suite.fields import BY_A_MODEL, CHECKED_BY, WRITTEN_BY
from workflow.suite.suite import Suite
from workflow.validation.errors import InputError
from workflow.validation.options import About, Option

_FORM = {"n": str(DEFAULT_NUMBER), "about": "", "like": ""}
NUMBER = Option("n", int, DEFAULT_NUMBER, About("Cases to write", least=1, most=MOST))
# The messages beside the button that copies, beside the box for the reply, and on the latest reply.
COPIED, FAULT, READ = "generate copied", "generate fault", "generate read"


def form(state: State) -> dict[str, str]:
    """It is stored with the suite's own forms, so it follows the suite into a copy."""
    return state.form(state.own_form("generate"), _FORM)


def ledger(state: State) -> Ledger:
    """What earlier replies answered."""
    return msgspec.json.decode(state.typed.get(f"{state.own_form('generate')}/ledger", "{}"), type=Ledger)


def audience(state: State) -> Audience:
    """Who the users are."""
    typed = form(state)
    return Audience(typed["about"], [line.strip() for line in typed["like"].splitlines() if line.strip()])


def generator(state: State, suite: Suite) -> Generator:
    """It goes on with what is still wanted, or else starts on the number in the form. Raises `InputError` for that."""
    started = Generator(suite.cases, state.workspace.indexes, ledger(state))
    started.ledger.still_wanted = started.ledger.still_wanted or NUMBER.read(form(state)["n"])
    return started


def packs(state: State, suite: Suite) -> list[Pack] | str:
    """Or why there are none."""
    if (known := state.writing_packs.value) is not None:
        return known
    try:
        started = generator(state, suite)
        wanted = started.ledger.still_wanted
        is_asked_for = wanted != DEFAULT_NUMBER and not ledger(state).still_wanted
        items = started.enough_items(wanted) if is_asked_for else started.items(wanted) or started.enough_items(1)
    except InputError as error:
        return state.writing_packs.keep(str(error))
    return state.writing_packs.keep(make_packs(items, audience(state)))


def untouched(state: State, suite: Suite) -> list[str]:
    """The documents that no case is about."""
    known = state.uncovered.value
    return state.uncovered.keep(uncovered(suite.cases, state.workspace.indexes)) if known is None else known


def model_written(suite: Suite) -> dict[int, bool]:
    """By the case's position, whether a person has checked it."""
    marks = {position: case.expected.other for position, case in enumerate(suite.cases)}
    written = (position for position, other in marks.items() if other.get(WRITTEN_BY) == BY_A_MODEL)
    return {position: bool(marks[position].get(CHECKED_BY, "").strip()) for position in written}


def next_to_check(suite: Suite) -> int | None:
    """The position of the first that nobody has."""
    return next((position for position, is_checked in model_written(suite).items() if not is_checked), None)
