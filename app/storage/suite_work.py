"""What a person did with a suite. It follows the suite into a copy, into its download, and out of storage."""

import msgspec

from app.storage.store import Store
from workflow.validation.errors import refuse
from workflow.workspace.download import PAGE_RECORDS

# The start of each record's key, with `*` for the suite's own. No endpoint and no key is among them.
_PREFIXES = (
    "notes/suite:*",
    "decision/*/",
    "kept/*/",
    *(f"typed/{form} */" for form in ("suite", "prices", "assistant", "code", "edit", "note", "generate")),
)
# This follows a suite into a copy, but not into a download: no file may choose where questions are sent.
_URL = "typed/url */"
Work = dict[str, bytes]


async def work_on(store: Store, suite: str) -> Work:
    """The records, with `*` in place of the suite's key."""
    work: Work = {}
    for prefix in (*_PREFIXES, _URL):
        start = prefix.replace("*", suite)
        work |= {prefix + key.removeprefix(start): data for key, data in (await store.read(start)).items()}
    return work


async def put_work(store: Store, suite: str, work: Work) -> None:
    """Gives a suite these records."""
    await store.write({key.replace("*", suite, 1): data for key, data in work.items()})


async def remove_work(store: Store, suite: str) -> None:
    """Removes a suite's records."""
    await store.write({key.replace("*", suite, 1): None for key in await work_on(store, suite)})


def work_as_json(work: Work) -> bytes:
    """For the download."""
    records = {key: msgspec.Raw(data) for key, data in work.items() if not key.startswith(_URL)}
    return msgspec.json.encode({"format": 1, "records": records})


class _Saved(msgspec.Struct):
    format: int
    records: dict[str, msgspec.Raw]


def work_in(data: bytes) -> Work:
    """The records in a download. Its code is only stored, as ever."""
    try:
        kept = msgspec.json.decode(data, type=_Saved)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        raise refuse(PAGE_RECORDS, "it is damaged. Remove it, and the suite opens without your decisions.") from None
    if kept.format != 1:
        raise refuse(PAGE_RECORDS, "it is from a newer version. Update Stagecheck.")
    return {key: bytes(record) for key, record in kept.records.items() if key.startswith(_PREFIXES)}
