"""Checks that users write in Python.

`check_tone(answer)` runs on every case. `check_slides(answer, value)` runs on the cases that fill a column named
`check_slides`, and receives the cell. Either returns True or False, or that and a reason.
"""

from collections.abc import Callable, Iterable
from types import ModuleType
from typing import Any

from workflow.assistant.calls import calls_in
from workflow.checks.check import Decision
from workflow.checks.submission import Submission
from workflow.supervision.calling import UserCodeRaised, call_within
from workflow.supervision.timelimit import TimeIsUp
from workflow.supervision.usercode import Record, own_functions
from workflow.validation.errors import describe, refuse

CheckFunction = Callable[..., Any]
FileReader = Callable[[str], bytes]
PREFIX = "check_"
SECONDS = 10


def no_files(name: str) -> bytes:
    """The reader for answers that came with no files."""
    raise FileNotFoundError(f"“{name}” was not given with the answers")


def checks_in(module: ModuleType) -> list[CheckFunction]:
    """The module's functions that are named as checks."""
    checks = [function for name, function in own_functions(module).items() if name.startswith(PREFIX)]
    if not checks:
        raise refuse(module.__file__ or "", "it has no check. Name each function check_something.")
    return checks


class OwnChecks:
    """The user's functions, sorted into those for every case and those for a column."""

    def __init__(self, functions: Iterable[CheckFunction] = (), read_file: FileReader = no_files) -> None:
        self.functions, self.read_file = list(functions), read_file
        self.by_column: dict[str, CheckFunction] = {}
        self.on_every_case: dict[str, CheckFunction] = {}
        for function in self.functions:
            from inspect import signature

            name = PREFIX + getattr(function, "__name__", type(function).__name__).lower().removeprefix(PREFIX)
            if name in self.by_column or name in self.on_every_case:
                raise refuse("", f"Two checks are named `{name}`. Give each function its own name.")
            parameters = signature(function).parameters.values()
            takes_value = sum(parameter.default is parameter.empty for parameter in parameters) > 1
            if takes_value:
                self.by_column[name] = function
            else:
                self.on_every_case[name] = function

    def decide(self, submission: Submission, cells: dict[str, str]) -> dict[str, Decision]:
        decisions = {name: self._call(function, submission) for name, function in self.on_every_case.items()}
        for name, value in cells.items():
            if name in self.by_column:
                decisions[name] = self._call(self.by_column[name], submission, value)
            elif name not in decisions:
                decisions[name] = Decision(None, f"No function `{name}` was given (--checks FILE).")
        return decisions

    def _call(self, function: CheckFunction, submission: Submission, *value: str) -> Decision:
        answer, calls = submission.trace.answer, calls_in(submission.trace)
        given = Record(
            question=submission.question,
            text=submission.whole,
            label=answer.label,
            sources=answer.sources and list(answer.sources),
            tools=None if calls is None else [call.name for call in calls if call.was_made],
            files=list(answer.files),
            read=self.read_file,
        )
        try:
            result = call_within(function, (given, *value), SECONDS)
        except TimeIsUp:
            return Decision(None, f"The check ran for over {SECONDS} s and was stopped.")
        except UserCodeRaised as raised:
            if not isinstance(raised.error, AssertionError):
                return Decision(None, f"The check broke: {raised}")
            if not raised.error.args:
                return Decision(False, str(raised))
            return Decision(False, describe(raised.error).removeprefix("AssertionError: "))
        passed, reason = result if isinstance(result, tuple) and len(result) == 2 else (result, "")
        if not isinstance(passed, bool):
            # A reason returned alone is truthy, and must not read as a pass.
            return Decision(None, str(reason) or f"The check returned {type(passed).__name__}, not True or False.")
        return Decision(passed, str(reason).encode("utf-8", "replace").decode() or f"The check returned {passed}.")
