"""The user's own Python, as typed into the page. It runs only when they press the button beside it."""

from app.core.state import State
from app.core.workspace import PageChecks
from workflow.candidates.call_options import CALL_OPTIONS
from workflow.validation.options import defaults_of

ASSISTANT = '''\
def assistant(task):
    """Return a string, or a dict with answer, sources, tools, tokens_in and so on. It may be async."""
    return f"You asked: {task['question']}"
'''
CHECKS = '''\
def check_no_apology(answer):
    """Runs on every case. Add a second argument, and it runs where a column of its name is filled."""
    return "sorry" not in answer.text.lower(), "It should not apologise."
'''


FUNCTION_OPTIONS = ("timeout", "concurrency", "trials")


def code_form(state: State) -> dict[str, str]:
    """The suite's two boxes of code, and how the function is called."""
    call_options = defaults_of(CALL_OPTIONS[name] for name in FUNCTION_OPTIONS)
    # Version 1.0 had one such form for all suites.
    return state.form(
        state.own_form("code"), state.form("code", {"assistant": ASSISTANT, "checks": CHECKS, **call_options})
    )


def checks_in_use(state: State, suite: str) -> str:
    """The code of the suite's own checks, as it was when they were put into use."""
    return state.typed.get(f"code {suite}/in_use", "")


def checking_of(state: State, suite: str, grounded: bool) -> PageChecks:
    """Stored code is not run for this: it has functions only if the user has had it run in this tab."""
    needed = tuple(state.typed.get(f"code {suite}/names", "").split())
    return PageChecks(needed, state.loaded_checks.get(checks_in_use(state, suite), ()), grounded)
