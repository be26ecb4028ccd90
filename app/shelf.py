"""The six frozen runs. Each has its own record, and adding checks a shared revision, so two tabs lose nothing."""

import os
import re
import time
from typing import NamedTuple

from msgspec.structs import replace

from app.host import Host
from workflow.runs.run import Run, encode
from workflow.validation.errors import InputError, refuse

SLOTS = 6
_RUN, _NAME, _REVISION = "run/", "name/", "shelf-revision"


def new_key() -> str:
    """Sorts by time, and differs between tabs."""
    return f"{time.time_ns() // 1_000_000:012x}{os.urandom(3).hex()}"


class Slot(NamedTuple):
    """One place on the shelf."""

    key: str
    # None for a record that cannot be read; its bytes are kept, so that it can be saved as it is.
    run: Run | None
    is_stored: bool = True
    damage: str = ""
    data: bytes = b""


class Shelf:
    """The slots, in the order in which they were filled."""

    def __init__(self, host: Host) -> None:
        self._host = host
        self._slots: dict[str, Slot] = {}

    @property
    def slots(self) -> list[Slot]:
        return sorted(self._slots.values(), key=lambda slot: slot.key)

    @property
    def runs(self) -> dict[str, Run]:
        return {slot.key: slot.run for slot in self.slots if slot.run}

    async def refresh(self) -> None:
        """Takes up what other tabs have stored."""
        keys = [key.removeprefix(_RUN) for key in await self._host.keys(_RUN)]
        self._slots = {key: slot for key, slot in self._slots.items() if key in keys or not slot.is_stored}
        for key in keys:
            if key in self._slots:
                continue
            data = (await self._host.read(_RUN + key)).get(_RUN + key)
            if data is not None:
                self._slots[key] = _read_slot(key, data)
        for key, name in (await self._host.read(_NAME) if keys else {}).items():
            self._name(key.removeprefix(_NAME), name.decode("utf-8", "replace"))

    def new_slots(self, runs: list[Run]) -> list[Slot]:
        """Keys after every one on the shelf, even if the clock has gone back."""
        start = 1 + max(int(key[:12], 16) for key in [new_key(), *self._slots] if re.match("[0-9a-f]{12}", key))
        return [Slot(f"{start + number:012x}{os.urandom(3).hex()}", run) for number, run in enumerate(runs)]

    async def add(self, slots: list[Slot]) -> None:
        """Adds all or none. If storage fails they stay in this tab, and the OSError is raised."""
        records = {_RUN + slot.key: encode(slot.run) if slot.run else slot.data for slot in slots}
        try:
            while True:
                revision = (await self._host.read(_REVISION)).get(_REVISION, b"").decode("utf-8", "replace")
                await self.refresh()
                self._check_room(len(slots))
                if await self._host.write(records | {_REVISION: new_key().encode()}, guard=(_REVISION, revision)):
                    break
        except OSError:
            self._check_room(len(slots))
            self._slots |= {slot.key: slot._replace(is_stored=False) for slot in slots}
            raise
        self._slots |= {slot.key: slot._replace(is_stored=True) for slot in slots}

    def _check_room(self, wanted: int) -> None:
        free = SLOTS - len(self._slots)
        if wanted > free:
            room = "All six slots are full" if free <= 0 else f"That is {wanted} runs, and there is room for {free}"
            cure = "Remove a frozen run first" if wanted <= SLOTS else "Use an export of six runs or fewer"
            raise refuse("", f"{room}. {cure}; nothing was changed.")

    async def remove(self, key: str) -> Slot | None:
        if (slot := self._slots.get(key)) and slot.is_stored:
            await self._host.write({}, [_RUN + key, _NAME + key])
        return self._slots.pop(key, None)

    async def rename(self, key: str, name: str) -> None:
        self._name(key, name)
        if key in self._slots and self._slots[key].is_stored:
            await self._host.write({_NAME + key: name.encode()})

    def _name(self, key: str, name: str) -> None:
        if (slot := self._slots.get(key)) and slot.run:
            self._slots[key] = slot._replace(run=replace(slot.run, name=name))


def _read_slot(key: str, data: bytes) -> Slot:
    from workflow.runs.storing import read_runs

    try:
        return Slot(key, read_runs("", data)[0].run)
    except InputError as error:
        return Slot(key, None, damage=error.problems[0].message.partition(". Use ")[0], data=data)
