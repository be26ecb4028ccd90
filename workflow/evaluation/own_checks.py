"""Checks that users write in Python.

`check_tone(answer)` runs on every case. `check_slides(answer, value)` runs on the cases that fill a column named
`check_slides`, and receives the cell. Either returns True or False, or that and a reason.
"""

from collections.abc import Callable, Iterable, Mapping
from types import ModuleType
from typing import Any

from workflow.checks.submission import Submission
from workflow.matching.decision import Decision
from workflow.presentation.hints import GIVE_CHECKS
from workflow.runtime.timelimit import TimeIsUp
from workflow.runtime.user_calls import UserCodeRaised, call_within
from workflow.runtime.user_code import Record, own_functions
from workflow.trace.calls import calls_in, described
from workflow.trace.passages import passages_in
from workflow.trace.task import Document, as_messages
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

    @property
    def names(self) -> list[str]:
        return [*self.on_every_case, *self.by_column]

    def decide(
        self, submission: Submission, cells: dict[str, str], documents: Mapping[str, Document]
    ) -> dict[str, Decision]:
        """Each function gets a record of its own, so that none can change what the next one sees."""
        decisions = {}
        for name, function in self.on_every_case.items():
            decisions[name] = self._call(function, self._record(submission, documents))
        for name, value in cells.items():
            if name in self.by_column:
                decisions[name] = self._call(self.by_column[name], self._record(submission, documents), value)
            elif name not in decisions:
                decisions[name] = Decision(None, f"No function `{name}` was given{GIVE_CHECKS()}.")
        return decisions

    def _record(self, submission: Submission, documents: Mapping[str, Document]) -> Record:
        answer, calls = submission.trace.answer, calls_in(submission.trace)
        made = [call for call in calls or [] if call.was_made]
        passages = passages_in(submission.trace, documents)
        return Record(
            question=submission.question,
            text=submission.whole,
            label=answer.label,
            sources=answer.sources and list(answer.sources),
            tools=None if calls is None else [call.name for call in made],
            calls=None if calls is None else [Record(**described(call)) for call in made],
            passages=None if passages is None else [passage.text for passage in passages],
            history=[Record(turn) for turn in as_messages(submission.trace.earlier_turns)],
            files=list(answer.files),
            read=self.read_file,
        )

    def _call(self, function: CheckFunction, given: Record, *value: str) -> Decision:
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
