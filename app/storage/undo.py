"""Undo and redo. A step holds the stored records as they were, so every kind of change is taken back in one way."""

import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Literal, NamedTuple

import msgspec

from app.route import Route, fields_of, query
from app.storage.shelf import REVISION, RUN, check_room
from app.storage.store import Changes, Store

Direction = Literal["undo", "redo"]
_DEPTH = 50
# A larger step lasts only as long as the tab, so that removing a large suite frees its room.
_LARGEST_STORED = 2_000_000
_TYPING_SECONDS = 20
_PLACE = ("suite", "candidate", "view", "case", "edit", "run")


class UndoStep(msgspec.Struct):
    """The records to put back, and fields of the route: where that leads, and where the opposite step does."""

    records: Changes
    to: str
    back: str


class _Typing(NamedTuple):
    """The step that further typing in the same field joins."""

    field: tuple[str, str]
    until: float
    key: str
    step: UndoStep


class History:
    """A step's key is `undo/TIME/LABEL`, so that the buttons need no step to be read."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._keys: dict[Direction, list[str]] = {"undo": [], "redo": []}
        self._typing: _Typing | None = None

    async def load(self) -> None:
        for direction in self._keys:
            self._keys[direction] = await self._store.keys(f"{direction}/")

    def label(self, direction: Direction) -> str:
        """What the next step would take back or do again. Empty if there is none."""
        keys = self._keys[direction]
        return keys[-1].split("/", 2)[2] if keys else ""

    @asynccontextmanager
    async def step(self, label: str, route: Callable[[], Route], field: str, leads_back: bool) -> AsyncIterator[None]:
        """Makes one step of whatever is stored meanwhile. With `leads_back`, undoing it shows where it was made."""
        started, typing = route(), self._typing
        if not (typing and field and typing.field == (started.suite, field) and time.monotonic() < typing.until):
            typing = None
        step = typing.step if typing else UndoStep({}, "", "")
        known = len(step.records)
        with self._store.noting(step.records):
            yield
        step.records.pop(REVISION, None)
        before, after = fields_of(started), fields_of(route())
        changed = [name for name in before if before[name] != after[name]]
        if not (step.records or changed):
            return
        names = [*changed, *(_PLACE if leads_back else ())]
        step.back = query({name: after[name] for name in names})
        key = typing.key if typing else self._next_key("undo", label)
        if not typing:
            step.to = query({name: before[name] for name in names})
        if not typing or len(step.records) > known or changed:
            outdated = [*self._keys["redo"], *self._keys["undo"][:-_DEPTH]]
            await self._put("undo", key, step, dict.fromkeys(outdated))
        self._typing = _Typing((route().suite, field), time.monotonic() + _TYPING_SECONDS, key, step)

    async def take(self, direction: Direction) -> UndoStep | None:
        """Puts the records back. What they hold now becomes the opposite step, so nothing is lost either way."""
        self._typing, label = None, self.label(direction)
        if not label:
            return None
        key = self._keys[direction][-1]
        try:
            step = msgspec.msgpack.decode(await self._store.get(key) or b"", type=UndoStep)
        except (msgspec.DecodeError, UnicodeDecodeError):  # Another tab has taken it.
            self._keys[direction].pop()
            await self._store.write({key: None})
            return await self.take(direction)
        now = await self._store.get_all(step.records)
        if added := sum(1 for name, data in step.records.items() if name.startswith(RUN) and data and not now[name]):
            check_room(len(await self._store.keys(RUN)), added)
        opposite: Direction = "redo" if direction == "undo" else "undo"
        await self._put(
            opposite, self._next_key(opposite, label), UndoStep(now, step.back, step.to), step.records | {key: None}
        )
        return step

    def _next_key(self, direction: Direction, label: str) -> str:
        latest = max((int(key.split("/")[1], 16) for key in self._keys[direction]), default=0)
        return f"{direction}/{max(latest + 1, time.time_ns() // 1000):016x}/{label}"

    async def _put(self, direction: Direction, key: str, step: UndoStep, beside: Changes) -> None:
        data = msgspec.msgpack.encode(step)
        if step.records and len(data) <= _LARGEST_STORED:
            await self._store.write(beside | {key: data})
        else:
            await self._store.write(beside)
            self._store.hold({key: data})
        for keys in self._keys.values():
            keys[:] = [other for other in keys if other not in beside and other != key]
        self._keys[direction].append(key)
