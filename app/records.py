"""Everything else that the page stores. docs/architecture.md lists the keys, which are part of the stored format."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from hashlib import sha256
from typing import Any

import msgspec

from app.host import Host
from app.shelf import new_key
from app.state import State
from workflow.runs.notes import Notes
from workflow.sources.source import Source
from workflow.suite.model import Suite
from workflow.validation.errors import refuse


class Records:
    """Reads and writes them, and keeps the state's copies in step."""

    def __init__(self, host: Host, state: State) -> None:
        self._host, self._state = host, state
        self._revisions: dict[str, str] = {}
        # Suites that storage would not take, so that they at least last as long as the tab.
        self._unstored: dict[str, Source] = {}

    @contextmanager
    def reporting_faults(self) -> Iterator[None]:
        """Work goes on in memory when storage fails, and the page says so."""
        try:
            yield
        except OSError as error:
            self._state.storage_fault = str(error)

    async def _decoded(self, prefix: str, kind: Any) -> dict[str, Any]:
        found = {}
        for key, data in (await self._host.read(prefix)).items():
            with suppress(msgspec.DecodeError, UnicodeDecodeError):  # One damaged record must not hide the others.
                found[key.removeprefix(prefix)] = msgspec.json.decode(data, type=kind)
        return found

    async def load(self, kinds: Sequence[str] = ("suite-name", "typed", "notes", "review")) -> None:
        state = self._state
        with self.reporting_faults():
            if "suite-name" in kinds:
                unstored = {key: source.name for key, source in self._unstored.items()}
                state.suites = await self._decoded("suite-name/", str) | unstored
            if "typed" in kinds:
                state.typed = state.typed | await self._decoded("typed/", str)
            if "notes" in kinds:
                state.notes |= await self._decoded("notes/", Notes)
            if "review" in kinds and (state.reviews or await self._host.keys("review/")):
                from workflow.runs.review import Review

                state.reviews = await self._decoded("review/", list[Review])

    async def save(self, prefix: str, values: Mapping[str, object]) -> None:
        """None removes a record."""
        put = {f"{prefix}/{key}": msgspec.json.encode(value) for key, value in values.items() if value is not None}
        with self.reporting_faults():
            await self._host.write(put, [f"{prefix}/{key}" for key, value in values.items() if value is None])

    async def remember(self, form: str, fields: Mapping[str, str]) -> None:
        """Stores what was typed into a form."""
        typed = {f"{form}/{field}": text for field, text in fields.items()}
        changed = {key: text for key, text in typed.items() if self._state.typed.get(key) != text}
        self._state.typed = self._state.typed | changed
        if changed:
            await self.save("typed", changed)

    async def save_notes(self, keys: Sequence[str], notes: Notes) -> None:
        """Stores the same notes under each key."""
        self._state.notes |= dict.fromkeys(keys, notes)
        await self.save("notes", dict.fromkeys(keys, notes))

    async def open_suite(self, key: str) -> Source | None:
        if key in self._unstored:
            return self._unstored[key]
        with self.reporting_faults():
            self._revisions[key] = await self._text(f"suite-revision/{key}")
            if data := (await self._host.read(f"suite/{key}")).get(f"suite/{key}"):
                try:
                    return msgspec.msgpack.decode(data, type=Source)
                except (msgspec.DecodeError, UnicodeDecodeError):
                    raise refuse(
                        "", "That suite is damaged, or from a newer version of Stagecheck. It was left as it is."
                    ) from None
        return None

    async def save_suite(self, key: str, source: Source) -> str:
        """Returns its key, which is a new one if another tab has changed the suite meanwhile."""
        self._unstored[key] = source
        with self.reporting_faults():
            revision, guard = new_key(), f"suite-revision/{key}"
            records = {
                f"suite/{key}": msgspec.msgpack.encode(source),
                f"suite-name/{key}": msgspec.json.encode(source.name),
            }
            is_saved = await self._host.write(
                records | {guard: revision.encode()}, guard=(guard, self._revisions.get(key, ""))
            )
            del self._unstored[key]
            if not is_saved:
                return await self.save_suite(new_key(), source)
            self._revisions[key] = revision
        self._state.suites[key] = source.name
        return key

    async def remove_suite(self, key: str) -> None:
        with self.reporting_faults():
            await self._host.write({}, [f"{kind}/{key}" for kind in ("suite", "suite-name", "suite-revision")])
        for known in (self._unstored, self._revisions, self._state.suites):
            known.pop(key, None)

    async def count_test_scoring(self, suite: Suite, add: int) -> int:
        """Counted by the held-out questions themselves, so that copying the suite does not start it again."""
        held_out = sorted(case.task.question for case in suite.cases if case.expected.held_out)
        key = f"test-scorings/{sha256(msgspec.json.encode(held_out)).hexdigest()[:32]}"
        with self.reporting_faults():
            while held_out:
                stored = await self._text(key)
                count = (int(stored) if stored.isdecimal() else 0) + add
                if not add or await self._host.write({key: str(count).encode()}, guard=(key, stored)):
                    return count
        return self._state.test_scorings + add if held_out else 0

    async def _text(self, key: str) -> str:
        return (await self._host.read(key)).get(key, b"").decode("utf-8", "replace")
