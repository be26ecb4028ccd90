"""When to call a service again, how long every caller waits for it, and when to give up on it."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Literal, NamedTuple, TypeVar

from workflow.validation.errors import InputError, refuse

Result = TypeVar("Result")
# "skip" is for a request that is turned down for what it holds, and "give_up" for a fault that others may share.
Remedy = Literal["retry", "slow_down", "skip", "give_up", "stop"]

# How often a wait that the service names is honoured, however long its limit has lasted.
_ASKED_WAITS = 2
FIRST_WAIT_SECONDS = 0.5
# How long a rate limit is waited out while nothing is answered.
PATIENCE_SECONDS = 60.0
CASES_IN_A_ROW = 5
_MOST_DOUBLINGS = 4
_LONGEST_ASKED_WAIT_SECONDS = 300


class ServiceFault(NamedTuple):
    """A failed call, and what to do about it. `wait` is the seconds that the service asked for."""

    remedy: Remedy
    message: str
    wait: float | None = None


class Outage(Exception):
    """The service never answered this request; it may answer others."""

    def __init__(self, fault: ServiceFault) -> None:
        super().__init__(fault.message)
        self.is_about_the_request = fault.remedy == "skip"


def passing_fault(status: int, headers: Mapping[str, str], said: str) -> ServiceFault | None:
    """The fault for an HTTP status that time may cure, or None. The headers' names are in lower case."""
    if status == 429:
        return ServiceFault("slow_down", f"the server is limiting requests ({said})", _retry_after(headers))
    if status in (408, 409) or status >= 500:
        return ServiceFault("retry", f"the server is failing or overloaded ({said})", _retry_after(headers))
    return None


def _retry_after(headers: Mapping[str, str]) -> float | None:
    with suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after-ms"]) / 1000)
    with suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after"]))
    with suppress(KeyError, ValueError, OverflowError):
        return max(0.0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    return None


class Retrier:
    """One for each service in a run, shared by all its callers. It raises `InputError` to stop the run."""

    def __init__(self, address: str, retries: int) -> None:
        self._address, self._retries = address, retries
        self._stop: InputError | None = None
        self._not_before = 0.0
        self._limited_since: float | None = None
        self._pauses = 0
        self._answered: set[int] = set()
        self._unanswered: dict[int, Outage] = {}

    async def until_answered(self, call: Callable[[], Awaitable[Result | ServiceFault]]) -> Result:
        """Repeats the call for as long as that may help. Raises `Outage` if it never brings a result."""
        retries = limits = 0
        while True:
            await self._take_turn()
            result = await call()
            if not isinstance(result, ServiceFault):
                self._limited_since, self._pauses = None, 0
                return result
            self._stop_if_final(result)
            if result.remedy == "slow_down" and self._is_patient(result, limits):
                self._slow_down(result)
                limits += 1
            elif result.remedy == "retry" and retries < self._retries:
                await self._back_off(result, retries)
                retries += 1
            else:
                raise Outage(result)

    def note(self, position: int, outage: Outage | None) -> None:
        """Records how a case ended, and stops the run when several neighbours went unanswered.

        Neighbours go by position, not by time: quick rejections bunch at the start, and time-outs at the end.
        """
        if outage is None:
            self._answered.add(position)
            return
        self._unanswered[position] = outage
        first = last = position
        while self._suggests_outage(first - 1):
            first -= 1
        while self._suggests_outage(last + 1):
            last += 1
        if self._suggests_outage(position) and last - first + 1 >= CASES_IN_A_ROW:
            raise self.stop(f"{CASES_IN_A_ROW} cases in a row went unanswered, so there is no score: {outage}")

    def stop_if_none_answered(self) -> None:
        """For the end of a run too short to have been stopped earlier."""
        if self._unanswered and not self._answered:
            raise self.stop(f"no case was answered, so there is no score: {self._unanswered[min(self._unanswered)]}")

    def stop(self, reason: str) -> InputError:
        """The error that ends the run. No further call is made."""
        self._stop = self._stop or refuse("", f"{self._address}: {reason}.")
        return self._stop

    def _suggests_outage(self, position: int) -> bool:
        outage = self._unanswered.get(position)
        return outage is not None and not outage.is_about_the_request and position not in self._answered

    async def _take_turn(self) -> None:
        while not self._stop and (wait := self._not_before - time.monotonic()) > 0:
            await asyncio.sleep(wait)
        if self._stop:
            raise self._stop

    def _stop_if_final(self, fault: ServiceFault) -> None:
        if fault.remedy == "stop":
            raise self.stop(fault.message)
        if fault.wait and fault.wait > _LONGEST_ASKED_WAIT_SECONDS:
            raise self.stop(f"{fault.message}, and asks for a wait of {fault.wait:,.0f} s. Run it again then")

    def _is_patient(self, fault: ServiceFault, limits: int) -> bool:
        if self._limited_since is None or (fault.wait and limits < _ASKED_WAITS):
            return True
        return time.monotonic() - self._limited_since < PATIENCE_SECONDS

    def _slow_down(self, fault: ServiceFault) -> None:
        now = time.monotonic()
        if self._limited_since is None:
            self._limited_since = now
        if now >= self._not_before:  # Calls that met the limit together lengthen the pause once.
            self._not_before = now + FIRST_WAIT_SECONDS * 2 ** min(self._pauses, _MOST_DOUBLINGS)
            self._pauses += 1
        self._not_before = max(self._not_before, now + (fault.wait or 0))

    async def _back_off(self, fault: ServiceFault, retries: int) -> None:
        if fault.wait is None:
            await asyncio.sleep(FIRST_WAIT_SECONDS * 2**retries)
        else:  # The wait is asked of the whole client, not of this request alone.
            self._not_before = max(self._not_before, time.monotonic() + fault.wait)
