"""Runs as JSON, out and in. A file is validated whole before any of it is used."""

from pathlib import Path
from typing import Any, Literal, NamedTuple

import msgspec

from workflow.formats.decoding import decode
from workflow.formats.files import check_size, read_file
from workflow.runs.digest import DIGEST_NOTE, digest_of, digest_of_stored, sealed
from workflow.runs.review import Reviews
from workflow.runs.run import Notes, Run, encode
from workflow.runs.summary import totals_of
from workflow.suite.suite import FORMAT
from workflow.validation.errors import Diagnostics, refuse

_HINT = "Use a file from `stagecheck run -o` or from Export JSON, unedited."


class Export(msgspec.Struct, kw_only=True):
    """What Export JSON saves."""

    format: Literal[1]
    about: str = DIGEST_NOTE
    runs: list[Run]
    # In the order of `runs`.
    notes: list[Notes] = []
    # Made after each run was frozen, and so not in its score.
    decisions: list[Reviews] | msgspec.UnsetType = msgspec.UNSET


class Noted(NamedTuple):
    """A run with what a person wrote about it."""

    run: Run
    notes: Notes = Notes()
    decisions: Reviews | None = None


class _Unsound(Exception):
    """What is wrong with one run of a file."""


class _Envelope(msgspec.Struct):
    format: Any = None
    runs: list[msgspec.Raw] | None = None
    # A single run has its own beside its keys.
    notes: list[Notes] | Notes = []
    decisions: list[Reviews] = []


class _Version(msgspec.Struct):
    format: Any = None


def export_runs(runs: list[Noted]) -> bytes:
    """The runs as one file."""
    notes, decisions = [item.notes for item in runs], [item.decisions or {} for item in runs]
    later = decisions if any(decisions) else msgspec.UNSET
    return encode(Export(format=1, runs=[item.run for item in runs], notes=notes, decisions=later))


def run_with_notes(run: Run, notes: Notes) -> bytes:
    """One run, with any notes under one more key."""
    if notes == Notes():
        return encode(run)
    return encode(run).removesuffix(b"}") + b',"notes":' + encode(notes) + b"}"


def read_runs(file: str, data: bytes) -> list[Noted]:
    """The runs of an export, or a single run."""
    check_size(file, len(data))
    if not data.startswith(b'{"'):  # An editor or a shell may have saved it another way.
        data = decode(file, data).encode()
    try:
        _check_format(file, data)
        envelope = msgspec.json.decode(data, type=_Envelope)
    except (msgspec.DecodeError, RecursionError, UnicodeDecodeError) as error:
        raise refuse(file, f"this is not a run ({error}). {_HINT}") from None
    if envelope.runs == []:
        raise refuse(file, "it holds no run. Freeze one before you export.")
    diagnostics, found = Diagnostics(), []
    noted = [envelope.notes] if isinstance(envelope.notes, Notes) else envelope.notes
    for number, source in enumerate(envelope.runs or [msgspec.Raw(data)], 1):
        try:
            run = _read_run(file, source)
        except _Unsound as fault:
            diagnostics.add(file, None, f"{f'run {number}' if envelope.runs else 'the run'} {fault}. {_HINT}")
            continue
        notes = noted[number - 1] if number <= len(noted) else Notes()
        decisions = envelope.decisions[number - 1] if number <= len(envelope.decisions) else None
        found.append(Noted(run, notes, decisions or None))
    diagnostics.raise_problems()
    return found


def _check_format(file: str, data: bytes | msgspec.Raw) -> None:
    version = msgspec.json.decode(data, type=_Version).format
    if type(version) is int and version > FORMAT:
        raise refuse(
            file, f"it has format {version}, and this version reads format {FORMAT}. Update Stagecheck to open it."
        )
    if type(version) is not int or version != FORMAT:
        raise refuse(file, f'this is not a run: it has no "format": {FORMAT}. {_HINT}')


def _read_run(file: str, source: msgspec.Raw) -> Run:
    try:
        _check_format(file, source)
        run = msgspec.json.decode(source, type=Run)
    except (msgspec.DecodeError, RecursionError, UnicodeDecodeError) as error:
        raise _Unsound(f"is damaged ({error})") from None
    # Usually this version writes the run just as it was stored, which is the quicker thing to check.
    if digest_of(run) != run.digest:
        if digest_of_stored(source) != run.digest:
            raise _Unsound("was changed after it was made: its digest does not match")
        # It is sound, and has been migrated to records with other fields. It must open again once it is saved.
        run = sealed(run)
    if not run.cases or len({case.id for case in run.cases}) < len(run.cases):
        raise _Unsound("has no cases, or the same case twice")
    if totals_of(run.cases) != run.totals:
        raise _Unsound("has totals that are not the sum of its cases")
    return run


def open_runs(source: str | Path) -> list[Noted]:
    """Every run in the file, or the one that `#N` names."""
    file, _, number = str(source).rpartition("#")
    if Path(source).exists() or not (file and number.isdecimal()):
        return read_runs(str(source), read_file(Path(source)))
    runs = read_runs(file, read_file(Path(file)))
    if not 1 <= int(number) <= len(runs):
        raise refuse(file, f"it has no run {number}. Choose from 1 to {len(runs)}.")
    return [runs[int(number) - 1]]


def open_run(source: str | Path) -> Run:
    """The file's only run, or the one that `#N` names."""
    runs = open_runs(source)
    if len(runs) > 1:
        choices = "; ".join(f"{source}#{number} ({item.run.title})" for number, item in enumerate(runs, 1))
        raise refuse(str(source), f"it holds {len(runs)} runs. Choose one: {choices}.")
    return runs[0].run
