"""What the page stores beside the shelf. docs/architecture.md lists the keys, which are part of the stored format."""

import asyncio
from collections.abc import Mapping, Sequence
from contextlib import suppress
from hashlib import sha256
from typing import TYPE_CHECKING, Any

import msgspec

from app.core.state import State
from app.storage.saved_runs import SavedRun
from app.storage.store import Changes, Store, new_key
from workflow.runs.run import Notes
from workflow.suite.built_in import built_in_names
from workflow.suite.suite import Suite
from workflow.validation.errors import refuse
from workflow.workspace.source import Source

if TYPE_CHECKING:
    from workflow.runs.review import Reviews

KINDS = ("suite-name", "typed", "notes", "decision", "pairwise", "judgment")
_pack = msgspec.msgpack.Encoder(enc_hook=bytes).encode  # The files of a built-in suite are a subclass of bytes.
_encode = msgspec.json.Encoder(decimal_format="number").encode


class Records:
    """Reads and writes them, and keeps the state's copies in step."""

    def __init__(self, store: Store, state: State) -> None:
        self._store, self._state = store, state
        self._revisions: dict[str, str] = {}

    async def load(self, kinds: Sequence[str] = KINDS) -> None:
        kinds = [kind for kind in KINDS if kind in kinds]
        found = await asyncio.gather(*(self._store.read(f"{kind}/") for kind in kinds))
        for kind, records in zip(kinds, found, strict=True):
            self._take(kind, records)

    def _take(self, kind: str, records: dict[str, bytes]) -> None:
        state = self._state
        if kind == "suite-name":
            state.suites = _decoded(records, str)
        elif kind == "typed":
            state.typed = _decoded(records, str)
        elif kind == "notes":
            state.notes = _decoded(records, Notes)
        elif kind == "decision":
            state.decisions = _by_scope(records)
        elif kind == "judgment":
            state.judgments = {key.partition("/")[2]: data for key, data in records.items()}
        elif records:
            from workflow.analysis.trust import Pairwise

            state.pairwise = _decoded(records, Pairwise)

    async def migrate(self) -> None:
        """Version 1.0 shared decisions among all suites. Each suite that is here gets its own copy of them."""
        shared = await self._store.read("review/")
        changes: Changes = dict.fromkeys(shared)
        for name in [*built_in_names(), *await self._store.keys("suite-name/")] if shared else []:
            scope = name.removeprefix("suite-name/")
            changes |= {f"decision/{scope}/{key.removeprefix('review/')}": data for key, data in shared.items()}
        await self._store.write(changes)

    async def save(self, prefix: str, values: Mapping[str, object]) -> None:
        """None removes a record."""
        await self._store.write(
            {f"{prefix}/{key}": None if value is None else _encode(value) for key, value in values.items()}
        )

    async def remember(self, form: str, fields: Mapping[str, str | None]) -> None:
        """Stores what was typed into a form. None forgets a field."""
        typed = {f"{form}/{field}": text for field, text in fields.items()}
        changed = {key: text for key, text in typed.items() if self._state.typed.get(key) != text}
        self._state.typed = {key: text for key, text in (self._state.typed | changed).items() if text is not None}
        await self.save("typed", changed)

    async def save_notes(self, keys: Sequence[str], notes: Notes) -> None:
        """Stores the same notes under each key."""
        self._state.notes |= dict.fromkeys(keys, notes)
        await self.save("notes", dict.fromkeys(keys, notes))

    async def save_decisions(self, scope: str, reviews: "Reviews") -> None:
        """Makes these the decisions of a suite or a frozen run."""
        before = self._state.decisions.get(scope, {})
        changed = {key: reviews.get(key) for key in {*before, *reviews} if before.get(key) != reviews.get(key)}
        if changed:
            self._state.decisions = self._state.decisions | {scope: reviews}
            await self.save(f"decision/{scope}", changed)

    async def save_judgments(self, judgments: Mapping[str, bytes | None]) -> None:
        """None removes one."""
        known = {**self._state.judgments, **judgments}
        self._state.judgments = {key: data for key, data in known.items() if data is not None}
        await self._store.write({f"judgment/{key}": data for key, data in judgments.items()})

    async def load_saved_runs(self, suite: str) -> None:
        found = _decoded(await self._store.read(f"kept/{suite}/"), SavedRun)
        self._state.saved = {name.removeprefix(f"{suite}/"): saved for name, saved in found.items()}

    async def keep(self, suite: str, name: str, saved: SavedRun) -> None:
        await self.keep_all(suite, {name: saved})

    async def keep_all(self, suite: str, runs: Mapping[str, SavedRun | None]) -> None:
        """None removes one."""
        if suite == self._state.workspace.key:
            self._state.saved = {name: saved for name, saved in {**self._state.saved, **runs}.items() if saved}
        await self.save(f"kept/{suite}", runs)

    async def open_suite(self, key: str) -> Source | None:
        self._revisions[key] = await self._store.text(f"suite-revision/{key}")
        if not (data := await self._store.get(f"suite/{key}")):
            return None
        try:
            return msgspec.msgpack.decode(data, type=Source)
        except (msgspec.DecodeError, UnicodeDecodeError):
            message = "That suite is damaged, or from a newer version of Stagecheck. It was left as it is."
            raise refuse("", message) from None

    async def save_suite(self, key: str, source: Source) -> bool:
        """False, with nothing stored, if another tab has changed the suite meanwhile."""
        guard = f"suite-revision/{key}"
        records = {f"suite/{key}": _pack(source), f"suite-name/{key}": _encode(source.name)}
        revision = new_key()
        if not await self._store.write(records | {guard: revision.encode()}, (guard, self._revisions.get(key, ""))):
            return False
        if self._store.is_stored(f"suite/{key}"):
            self._revisions[key] = revision
        self._state.suites[key] = source.name
        return True

    async def remove_suite(self, key: str) -> None:
        await self._store.write({f"{kind}/{key}": None for kind in ("suite", "suite-name", "suite-revision")})
        self._state.suites.pop(key, None)

    async def count_test_scoring(self, suite: Suite, add: int) -> int:
        """Counted by the held-out questions themselves, so that copying the suite does not start it again."""
        held_out = sorted(case.task.question for case in suite.cases if case.expected.held_out)
        key = f"test-scorings/{sha256(msgspec.json.encode(held_out)).hexdigest()[:32]}"
        while held_out:
            stored = await self._store.text(key)
            count = (int(stored) if stored.isdecimal() else 0) + add
            if not add or await self._store.write({key: str(count).encode()}, guard=(key, stored)):
                return max(count, self._state.test_scorings + add) if self._store.fault else count
        return 0


def _decoded(records: Mapping[str, bytes], kind: Any) -> dict[str, Any]:
    found = {}
    for key, data in records.items():
        with suppress(msgspec.DecodeError, UnicodeDecodeError):  # One damaged record must not hide the others.
            found[key.partition("/")[2]] = msgspec.json.decode(data, type=kind)
    return found


def _by_scope(records: Mapping[str, bytes]) -> dict[str, "Reviews"]:
    scopes: dict[str, Reviews] = {}
    if records:
        from workflow.runs.review import Review

        for name, reviews in _decoded(records, list[Review]).items():
            scope, _, key = name.partition("/")
            scopes.setdefault(scope, {})[key] = reviews
    return scopes
