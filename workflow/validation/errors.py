"""Bad input. Every problem names its file and row and says how to cure it, and all are reported together."""

from collections.abc import Iterable
from typing import NamedTuple


class Problem(NamedTuple):
    """One thing that is wrong with an input: where, what, and the cure."""

    file: str
    line: int | None
    message: str
    field: str = ""

    def __str__(self) -> str:
        place = f"{self.file}, line {self.line}" if self.line else self.file
        return f"{place}: {self.message}" if place else self.message


class InputError(ValueError):
    """Raised for input that cannot be used; `problems` lists everything that is wrong with it."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = list(problems)
        super().__init__("\n".join(map(str, self.problems)))


def refuse(file: str, message: str, line: int | None = None) -> InputError:
    """The error for a single problem."""
    return InputError([Problem(file, line, message)])


class Findings:
    """Collects problems and warnings while input is read, so that one attempt reports them all."""

    def __init__(self) -> None:
        self.problems: list[Problem] = []
        self.warnings: list[str] = []

    def add(self, file: str, line: int | None, message: str, field: str = "") -> None:
        self.problems.append(Problem(file, line, message, field))

    def raise_problems(self) -> None:
        if self.problems:
            unique = dict.fromkeys(self.problems)
            raise InputError(sorted(unique, key=lambda problem: (problem.file, problem.line or 0)))


def describe(error: BaseException) -> str:
    """An exception from the user's code, in one line that can always be stored."""
    return f"{type(error).__name__}: {error}".removesuffix(": ").encode("utf-8", "replace").decode()[:500]
