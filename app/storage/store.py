"""Bytes by key. What the browser will not take stays in memory, so that it lasts as long as the tab."""

import asyncio
import os
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager

from app.host import Host

# None stands for a record that is not there.
Changes = dict[str, bytes | None]


def new_key() -> str:
    """Sorts by time, and differs between tabs."""
    return f"{time.time_ns() // 1_000_000:012x}{os.urandom(3).hex()}"


class Store:
    """Never raises for storage that is full or unavailable: `fault` then says so."""

    def __init__(self, host: Host) -> None:
        self._host = host
        self.fault = ""
        self._unstored: Changes = {}
        self._noting: dict[object, Changes] = {}

    def is_stored(self, key: str) -> bool:
        return key not in self._unstored

    async def keys(self, prefix: str) -> list[str]:
        try:
            stored = await self._host.keys(prefix)
        except OSError as error:
            self.fault, stored = str(error), []
        return list(self._with_unstored(prefix, dict.fromkeys(stored, b"")))

    async def read(self, prefix: str) -> dict[str, bytes]:
        try:
            stored = await self._host.read(prefix)
        except OSError as error:
            self.fault, stored = str(error), {}
        return self._with_unstored(prefix, stored)

    def _with_unstored(self, prefix: str, stored: Mapping[str, bytes]) -> dict[str, bytes]:
        found = {**stored, **{key: data for key, data in self._unstored.items() if key.startswith(prefix)}}
        return {key: data for key, data in sorted(found.items()) if data is not None}

    async def get(self, key: str) -> bytes | None:
        return (await self.read(key)).get(key)

    async def text(self, key: str) -> str:
        return (await self.get(key) or b"").decode("utf-8", "replace")

    async def get_all(self, keys: Iterable[str]) -> Changes:
        """With one read for each kind of record."""
        kinds = defaultdict(list)
        for key in keys:
            kinds[key.partition("/")[0]].append(key)
        found: Changes = {}
        for kind, of_kind in kinds.items():
            if kind in ("run", "suite", "kept"):  # These are large, so no neighbour is read.
                found |= {key: await self.get(key) for key in of_kind}
                continue
            stored = await self.read(os.path.commonprefix(of_kind))  # noqa: RUF071
            found |= {key: stored.get(key) for key in of_kind}
        return found

    async def write(self, changes: Mapping[str, bytes | None], guard: tuple[str, str] | None = None) -> bool:
        """All or nothing. With a guard, it writes only if that key still holds that text."""
        if not changes:
            return True
        noted = self._noting.get(asyncio.current_task())
        before = {} if noted is None else await self.get_all(key for key in changes if key not in noted)
        put = {key: data for key, data in changes.items() if data is not None}
        try:
            if not await self._host.write(put, [key for key in changes if key not in put], guard):
                return False
            for key in changes:
                self._unstored.pop(key, None)
        except OSError as error:
            self.fault = str(error)
            # A guard has to go on showing what other tabs see.
            self.hold({key: data for key, data in changes.items() if not (guard and key == guard[0])})
        if noted is not None:
            noted |= {key: data for key, data in before.items() if data != changes[key]}
        return True

    def hold(self, changes: Mapping[str, bytes | None]) -> None:
        """Keeps records in this tab alone."""
        self._unstored |= changes

    @contextmanager
    def noting(self, before: Changes) -> Iterator[None]:
        """Fills `before` with what each record held until this task changed it."""
        task = asyncio.current_task()
        self._noting[task] = before
        try:
            yield
        finally:
            del self._noting[task]
