"""The user's own Python, as typed into the page. It runs only when they press the button beside it."""

from app.state import State
from workflow.candidates.pace import PACE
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


FUNCTION_PACE = ("timeout", "concurrency", "trials")


def code_form(state: State) -> dict[str, str]:
    """The two boxes of code, and the pace at which the function is called."""
    pace = defaults_of(PACE[name] for name in FUNCTION_PACE)
    return state.form("code", {"assistant": ASSISTANT, "checks": CHECKS, **pace})
