"""What was sent, and the caps on it. Failed attempts count; reused replies do not."""

from collections.abc import Callable
from decimal import Decimal

from msgspec import Struct

from workflow.validation.errors import InputError, Problem

# Dollars for so many tokens in and out.
Pricing = Callable[[int, int], Decimal]


class Stopped(InputError):
    """The run cannot go on. No score is given for part of a suite."""

    def __init__(self, message: str) -> None:
        super().__init__([Problem("", None, message)])


class Spending(Struct):
    """What was sent to one model."""

    model: str
    calls: int = 0
    failed: int = 0
    timed_out: int = 0
    reused: int = 0
    # Of the calls that were sent. None if a reply did not report them.
    tokens: int | None = 0

    def add_tokens(self, tokens_in: int | None, tokens_out: int | None) -> None:
        """Counts one call's tokens. One unknown count makes the total unknown."""
        if self.tokens is None or tokens_in is None or tokens_out is None:
            self.tokens = None
        else:
            self.tokens += tokens_in + tokens_out

    @property
    def may_be_billed(self) -> bool:
        return bool(self.tokens or self.timed_out)

    def describe(self) -> str:
        tokens = "unknown" if self.tokens is None else f"{self.tokens:,}"
        unbilled = f" {self.timed_out} timed out, and may have been billed." if self.timed_out else ""
        return (
            f"{self.model}: calls sent {self.calls:,} (failed {self.failed:,}), replies reused {self.reused:,}, "
            f"tokens {tokens}.{unbilled}"
        )


class Caps:
    """Shared by the assistant and the judge. Calls under way finish, so tokens can pass the cap by that much."""

    def __init__(self, calls: int | None = None, tokens: int | None = None) -> None:
        self._calls, self._tokens = calls, tokens
        self._spendings: list[Spending] = []

    def account(self, model: str) -> Spending:
        self._spendings.append(Spending(model))
        return self._spendings[-1]

    def check(self) -> None:
        resume = "The replies so far are kept: run it again to go on from here."
        if self._calls is not None and sum(item.calls for item in self._spendings) >= self._calls:
            raise Stopped(f"Stopped at your cap of {self._calls:,} calls. {resume}")
        if self._tokens is None:
            return
        if any(item.tokens is None for item in self._spendings):
            raise Stopped(
                f"The server does not report tokens, so their cap cannot be kept. Cap the calls instead. {resume}"
            )
        if sum(item.tokens or 0 for item in self._spendings) >= self._tokens:
            raise Stopped(f"Stopped at your cap of {self._tokens:,} tokens. {resume}")
