"""The six frozen runs. Each has its own record, and adding checks a shared revision, so two tabs lose nothing."""

import os
import re
from itertools import count
from typing import NamedTuple

from msgspec.structs import replace

from app.storage.store import Store, new_key
from workflow.runs.run import Run, encode
from workflow.validation.errors import InputError, refuse

SLOTS = 6
RUN, _NAME, _NUMBER, REVISION = "run/", "name/", "number/", "shelf-revision"


def check_room(used: int, wanted: int) -> None:
    """Refuses more runs than there are slots."""
    free = SLOTS - used
    if wanted > free:
        room = "All six slots are full" if free <= 0 else f"That is {wanted} runs, and there is room for {free}"
        hint = "Remove a frozen run first" if wanted <= SLOTS else "Use an export of six runs or fewer"
        raise refuse("", f"{room}. {hint}; nothing was changed.")


class Slot(NamedTuple):
    """One place on the shelf."""

    key: str
    # None for a record that cannot be read; its bytes are kept, so that it can be saved as it is.
    run: Run | None
    damage: str = ""
    data: bytes = b""


class Shelf:
    """The slots, in the order in which they were filled."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._slots: dict[str, Slot] = {}
        self._stored_numbers: dict[str, int] = {}

    @property
    def numbers(self) -> dict[str, int]:
        """Each run keeps its number while others come and go. One that has none takes the lowest that is free."""
        numbers: dict[str, int] = {}
        for key in sorted(self._slots):
            if (stored := self._stored_numbers.get(key)) and stored not in numbers.values():
                numbers[key] = stored
        free = (number for number in count(1) if number not in numbers.values())
        for key in sorted(self._slots.keys() - numbers.keys()):
            numbers[key] = next(free)
        return numbers

    @property
    def slots(self) -> list[Slot]:
        return sorted(self._slots.values(), key=lambda slot: slot.key)

    @property
    def runs(self) -> dict[str, Run]:
        return {slot.key: slot.run for slot in self.slots if slot.run}

    def is_stored(self, key: str) -> bool:
        return self._store.is_stored(RUN + key)

    async def refresh(self) -> None:
        """Takes up what is stored, which another tab or an undo may have changed."""
        keys = [key.removeprefix(RUN) for key in await self._store.keys(RUN)]
        self._slots = {key: slot for key, slot in self._slots.items() if key in keys}
        for key in keys:
            if key not in self._slots and (data := await self._store.get(RUN + key)) is not None:
                self._slots[key] = _read_slot(key, data)
        for key, name in (await self._store.read(_NAME) if keys else {}).items():
            self._name(key.removeprefix(_NAME), name.decode("utf-8", "replace"))
        stored = (await self._store.read(_NUMBER) if keys else {}).items()
        self._stored_numbers = {key.removeprefix(_NUMBER): int(number) for key, number in stored if number.isdigit()}

    async def reload(self) -> None:
        """Forgets the names that were given since, too."""
        self._slots = {}
        await self.refresh()

    def new_slots(self, runs: list[Run]) -> list[Slot]:
        """Keys after every one on the shelf, even if the clock has gone back."""
        start = 1 + max(int(key[:12], 16) for key in [new_key(), *self._slots] if re.match("[0-9a-f]{12}", key))
        return [Slot(f"{start + number:012x}{os.urandom(3).hex()}", run) for number, run in enumerate(runs)]

    async def add(self, slots: list[Slot]) -> None:
        """Adds all or none."""
        records = {RUN + slot.key: encode(slot.run) for slot in slots}
        while True:
            revision = await self._store.text(REVISION)
            await self.refresh()
            check_room(len(self._slots), len(slots))
            if await self._store.write(records | {REVISION: new_key().encode()}, guard=(REVISION, revision)):
                break
        self._slots |= {slot.key: slot for slot in slots}

    async def remove(self, key: str) -> None:
        self._stored_numbers = {other: number for other, number in self.numbers.items() if other != key}
        numbers = {_NUMBER + other: str(number).encode() for other, number in self._stored_numbers.items()}
        await self._store.write({**numbers, RUN + key: None, _NAME + key: None, _NUMBER + key: None})
        self._slots.pop(key, None)

    async def rename(self, key: str, name: str) -> None:
        if key in self._slots:
            self._name(key, name)
            await self._store.write({_NAME + key: name.encode()})

    def _name(self, key: str, name: str) -> None:
        if (slot := self._slots.get(key)) and slot.run and slot.run.name != name:
            self._slots[key] = slot._replace(run=replace(slot.run, name=name))


def _read_slot(key: str, data: bytes) -> Slot:
    from workflow.runs.storage import read_runs

    try:
        return Slot(key, read_runs("", data)[0].run)
    except InputError as error:
        return Slot(key, None, damage=error.problems[0].message.partition(". Use ")[0], data=data)
