"""The user's own Python, as typed into the page. It runs only when they press the button beside it."""

from app.state import State
from workflow.validation.errors import refuse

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


def code_form(state: State) -> dict[str, str]:
    return state.form(
        "code", {"assistant": ASSISTANT, "checks": CHECKS, "timeout": "10", "concurrency": "4", "trials": "1"}
    )


def number_in(fields: dict[str, str], name: str, label: str, least: float, most: float) -> float:
    try:
        if least <= (value := float(fields[name].replace(",", "."))) <= most:
            return value
    except ValueError:
        pass
    raise refuse("", f"{label} must be a number from {least:,} to {most:,}.")
