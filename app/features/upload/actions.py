"""Bringing files in. They are read first: clean ones go straight to their results, and unclear ones to the preview."""

from app.core import events
from app.core.context import Context
from app.core.opening import commit, drafted
from app.core.state import Notice, State
from app.core.workspace import LIVE, Workspace
from app.features.compare.state import SETS, set_key
from app.features.history.actions import open_history
from app.features.shelf.actions import import_runs
from app.features.upload.state import Dropped, Intake
from app.host import OfferedFile
from app.route import GENERATE, WHOLE_VIEW, updated
from app.storage.shelf import SLOTS
from app.storage.suite_work import put_work, work_in
from workflow.formats.decoding import decode
from workflow.formats.files import check_size, is_clutter, suffix
from workflow.presentation.hints import IGNORE
from workflow.presentation.phrases import count, some
from workflow.runtime.progress import Progress
from workflow.suite.documents import FOLDER
from workflow.suite.writing import EXPECTED, TASKS
from workflow.validation import limits
from workflow.validation.errors import InputError, refuse
from workflow.workspace import changes, uploads
from workflow.workspace.answer_sets import IN_TABLE, WORKFLOW
from workflow.workspace.download import PAGE_RECORDS, WORK
from workflow.workspace.inspection import Examined, examine, losses, screened
from workflow.workspace.preview import tables_of, with_guesses
from workflow.workspace.roles import is_run
from workflow.workspace.source import Source
from workflow.workspace.updates import described
from workflow.workspace.uploads import Arrival, Destination, Upload

_BIG_BYTES = 200_000
_REPLY_SUFFIXES = (".txt", ".md", ".json", ".jsonl")
_NOT_TAKEN = "As answers alone, none of that is taken. To take it, choose “Answers, with its changes to the cases”."
_COLUMN = "column "


async def receive(app: Context, action: events.ReceiveFiles) -> None:
    """Takes files that were dropped or chosen."""
    offered = [file for file in action.files if not is_clutter(file.path)]
    runs = [file for file in offered if file.path.lower().endswith(".json")]
    if await _are_many_runs(app, runs, offered):
        await open_history(app, runs, app.host.read_file)
        return
    _check_sizes(offered)
    if sum(file.size for file in offered) > _BIG_BYTES and not app.jobs.is_working:
        app.state.progress = Progress(f"Reading {count(len(offered), 'file')}", 0, 0)
        app.paint()
    try:
        files = {file.path: await app.host.read_file(file) for file in offered}
        is_reply = app.state.route.judge and await _taken_as_replies(app, files)
        if not (is_reply or await _taken_as_written_cases(app, files)):
            await _take(app, uploads.unpacked(files), as_documents=action.as_documents)
    finally:
        if not app.jobs.is_working:
            app.state.progress = None


async def _taken_as_replies(app: Context, files: dict[str, bytes]) -> bool:
    """False, with nothing done, unless all of them are a chat's replies to packs."""
    from app.features.grading.actions.judge import paste_reply
    from workflow.graders.judge.json_in_chat import objects_in

    texts = [decode(path, data) if suffix(path) in (".txt", ".md") else "" for path, data in files.items()]
    if are_replies := bool(texts) and all(any(objects_in(text)) for text in texts):
        await paste_reply(app, events.PasteReply("\n".join(texts)))
    return are_replies


async def _taken_as_written_cases(app: Context, files: dict[str, bytes]) -> bool:
    """False, with nothing done, unless all of them are worksheets on this suite's documents, or replies with cases."""
    suite = app.state.workspace.suite
    may_be = app.state.route.view == GENERATE or all("worksheet" in path.lower() for path in files)
    if not (files and may_be and suite and suite.corpus.documents) or app.state.workspace.is_built_in:
        return False
    from app.features.generate import actions
    from workflow.generation.worksheet import is_worksheet
    from workflow.graders.judge.json_in_chat import objects_in

    texts = [decode(path, data) if suffix(path) in _REPLY_SUFFIXES else "" for path, data in files.items()]
    if all(any(objects_in(text, "item")) for text in texts):
        await actions.paste_reply(app, events.PasteCases("\n".join(texts)))
        return True
    if are_worksheets := all(
        suffix(path) in (".csv", ".xlsx") and is_worksheet(path, data) for path, data in files.items()
    ):
        await actions.take_written(app, files)
    return are_worksheets


async def _are_many_runs(app: Context, runs: list[OfferedFile], offered: list[OfferedFile]) -> bool:
    """More than the shelf holds, or a folder of them. One damaged file among them must not decide that."""
    is_folder = len(runs) > 1 and all("/" in file.path for file in offered)
    if (
        not (len(runs) > SLOTS or is_folder)
        or 3 * len(runs) < len(offered)
        or any(file.path.endswith("suite.json") for file in runs)
    ):
        return False
    for file in runs[:3]:
        check_size(file.path, file.size)
        if is_run(file.path, await app.host.read_file(file)):
            return True
    return False


def _check_sizes(offered: list[OfferedFile]) -> None:
    for file in offered:
        check_size(file.path, file.size)
    if sum(file.size for file in offered) > limits.UNPACKED_BYTES or len(offered) > limits.ARCHIVE_MEMBERS:
        limit = f"{limits.UNPACKED_BYTES // limits.MEGABYTE} MB or {limits.ARCHIVE_MEMBERS:,} files"
        raise refuse("", f"Together these files are past the limit of {limit}. Bring fewer.")


async def paste(app: Context, action: events.Paste) -> None:
    """Takes pasted cells as a file."""
    cells = action.fields["cells"]
    if not cells.strip():
        raise refuse("", "Nothing is pasted yet. Copy the cells, with their header row, into the box.")
    await _take(app, Upload({"pasted.tsv": cells.encode()}), is_pasted=True)


async def _take(app: Context, upload: Upload, *, as_documents: bool = False, is_pasted: bool = False) -> None:
    state, workspace = app.state, app.state.workspace
    if all(is_run(path, data) for path, data in upload.files.items()):
        await import_runs(app, upload.files)
        return
    if all(path.endswith(".py") for path in upload.files):
        hint = "Choose “Your Python function” under Answered by, and load it there."
        raise refuse("", f"Code never runs by being dropped. {hint}")
    files, work = dict(upload.files), {}
    if PAGE_RECORDS in files:
        work = work_in(files[PAGE_RECORDS])
        files = {path: data for path, data in files.items() if not path.startswith(WORK)}
    files, left_out = screened(files, workspace.source, is_folder=bool(upload.folder), as_documents=as_documents)
    if not files:
        raise InputError(left_out)
    upload, state.notice = upload._replace(files=files), None
    if as_documents:
        dropped, is_clear = Dropped(upload, ["join"], left_out, work, is_pasted), True
        intake = _examined(state, dropped, "join", uploads.as_documents(upload, workspace.source), [])
    else:
        destinations, is_clear = uploads.destinations(
            upload, workspace.source, workspace.suite, _chosen_columns(state), is_built_in=workspace.is_built_in
        )
        intake = _guessed(state, Dropped(upload, destinations, left_out, work, is_pasted), destinations[0])
    problems, doubts, _ = intake.examined
    if is_clear and not (problems or doubts or intake.guesses):
        await _store(app, intake)
    elif any(table.columns and table.file in intake.arrival.files for table in intake.draft.previews):
        state.intake, app.focus = intake, "content"
    elif problems:
        raise InputError([*left_out, *problems])
    else:
        await _store(app, intake)


def _chosen_columns(state: State) -> dict[str, str]:
    """An edit rewrites the suite's tables under our names, so the choices are also stored beside it."""
    prefix = f"{state.own_form('suite')}/{_COLUMN}"
    stored = {key.removeprefix(prefix): field for key, field in state.typed.items() if key.startswith(prefix)}
    return uploads.chosen_columns(state.workspace.source) | stored


def _guessed(state: State, dropped: Dropped, destination: Destination) -> Intake:
    arrival = uploads.arrival_at(
        destination, dropped.upload, state.workspace.source, state.workspace.suite, _chosen_columns(state)
    )
    return _with_guesses(state, dropped, destination, arrival)


def _with_guesses(state: State, dropped: Dropped | None, destination: Destination, arrival: Arrival) -> Intake:
    source, guesses = arrival.source, []
    for file, role in tables_of(source).items():
        if file in arrival.files:
            source, more = with_guesses(source, file, role)
            guesses += more
    return _examined(state, dropped, destination, arrival._replace(source=source), guesses)


def _examined(
    state: State, dropped: Dropped | None, destination: Destination, arrival: Arrival, guesses: list[str]
) -> Intake:
    draft = drafted(state, arrival.source, is_new=arrival.is_new)
    examined = examine(draft.source, draft.suite, arrival.files) if draft.suite else Examined(draft.problems, [], [])
    earlier = state.workspace.suite
    if dropped and earlier and destination in ("answers", "update") and "update" in dropped.destinations:
        told = described(uploads.updates_brought(dropped.upload, earlier, _chosen_columns(state)), earlier)
        examined.doubts.insert(0, told if destination == "update" else f"{told} {_NOT_TAKEN}")
    elif dropped and not arrival.is_new and draft.suite and earlier:
        examined.doubts.extend(losses(state.workspace.source, earlier, draft.source, draft.suite))
    return Intake(dropped, destination, arrival, draft, examined, guesses)


def _revise(app: Context, source: Source) -> None:
    if intake := app.state.intake:
        arrival = intake.arrival._replace(source=source)
        app.state.intake = _examined(app.state, intake.dropped, intake.destination, arrival, [])


async def read_again(app: Context, action: events.ReadAgain) -> None:
    """Opens the preview on one of the suite's own tables."""
    arrival = Arrival(app.state.workspace.source, False, [action.file], [])
    app.state.intake, app.focus = _examined(app.state, None, "join", arrival, []), "content"


async def choose_destination(app: Context, action: events.ChooseDestination) -> None:
    """Shows what the files would be there."""
    if (intake := app.state.intake) and intake.dropped and action.value in intake.dropped.destinations:
        app.state.intake = _guessed(app.state, intake.dropped, action.value)


async def map_column(app: Context, action: events.MapColumn) -> None:
    """Reads a column as another field."""
    if (intake := app.state.intake) and action.value:
        _revise(app, changes.with_column(intake.arrival.source, action.file, action.column, action.value))


async def choose_sheet(app: Context, action: events.ChooseSheet) -> None:
    """Reads this sheet of a workbook, with new guesses for its columns."""
    if intake := app.state.intake:
        arrival = intake.arrival._replace(source=changes.with_sheet(intake.arrival.source, action.file, action.value))
        app.state.intake = _with_guesses(app.state, intake.dropped, intake.destination, arrival)


async def set_role(app: Context, action: events.SetRole) -> None:
    """Says what a file holds."""
    if (intake := app.state.intake) and action.file in intake.arrival.source.files:
        _revise(app, changes.with_role(intake.arrival.source, action.file, action.value))


async def accept(app: Context, action: events.AcceptFiles) -> None:
    """Stores the files as the preview shows them."""
    if (intake := app.state.intake) and not intake.examined.problems:
        await _store(app, intake)


async def discard(app: Context, action: events.DiscardFiles) -> None:
    """Closes the preview. Nothing was stored."""
    app.state.intake, app.focus = None, "content"


async def _store(app: Context, intake: Intake) -> None:
    state, before, dropped, arrival = app.state, app.state.workspace, intake.dropped, intake.arrival
    answered_by = state.candidate if before.sets else state.route.candidate
    label = f"adding {some(arrival.files, 2)}" if dropped else f"the new reading of {arrival.files[0]}"
    async with app.change(label):
        if dropped and dropped.work and arrival.is_new:
            await put_work(app.store, intake.draft.key, dropped.work)
            await app.records.load()
        if dropped and dropped.is_pasted:
            await app.records.remember("paste", {"cells": None})
        await commit(app, intake.draft, is_new=arrival.is_new)
        chosen = uploads.chosen_columns(intake.draft.source)
        if dropped and not arrival.is_new:  # A table of answers sets its references aside, which is no new choice.
            chosen = {column: field for column, field in chosen.items() if field != IGNORE}
        await app.records.remember(state.own_form("suite"), {_COLUMN + name: field for name, field in chosen.items()})
        state.intake, app.focus = None, "content"
        state.go(**WHOLE_VIEW, case="", run="")
        _show_results(state, intake, before, answered_by)
    if dropped and dropped.left_out:
        state.notice = Notice("The rest was added. Left out:", True, dropped.left_out)
    elif arrival.replaced:
        replaced = ["the cases" if name in (TASKS, EXPECTED) else name for name in arrival.replaced]
        state.notice = Notice(f"Replaced {some(list(dict.fromkeys(replaced)), 3)}.", offers_undo=True)
    elif dropped and not arrival.is_new and not state.notice:
        state.notice = Notice(f"Added {some(arrival.files, 3)} to {state.workspace.source.name}.", offers_undo=True)


def _show_results(state: State, intake: Intake, before: Workspace, answered_by: str) -> None:
    workspace, arrival = state.workspace, intake.arrival
    was_writing = state.route.view == GENERATE
    new_sets = [name for name in arrival.files if name in workspace.sets]
    if IN_TABLE in workspace.sets and set(workspace.source.having("questions")) & set(arrival.files):
        new_sets.insert(0, IN_TABLE)
    if arrival.is_new:
        state.go(candidate=answered_by if answered_by in LIVE and not workspace.sets else "", grounded=False, among="")
        state.go(practice=False)
        if intake.dropped and intake.dropped.work:
            state.route = updated(state.route, state.typed.get(f"{state.own_form('suite')}/chosen", ""))
        elif new_sets and not (workspace.suite and workspace.suite.answered_by):
            state.go(candidate=new_sets[0])
    elif new_sets and intake.dropped:
        state.go(candidate=new_sets[0])
    is_answered = bool(workspace.suite and workspace.suite.cases) and (
        workspace.sets or state.answers or state.route.candidate
    )
    is_about_documents = not arrival.is_new and all(name.startswith(FOLDER) for name in arrival.files)
    stays = is_about_documents and state.route.view == "suite"
    state.go(view="workbench" if is_answered and not stays else "suite")
    has_only_documents = workspace.suite and workspace.suite.corpus.documents and not workspace.suite.cases
    if intake.dropped and ((has_only_documents and not stays) or (is_about_documents and was_writing)):
        state.go(view=GENERATE)
    earlier = [name for name in before.sets if name != WORKFLOW and name in workspace.sets and name not in new_sets]
    if intake.destination == "update":  # The earlier sets were written again, under other names.
        earlier = [name for name in workspace.sets if name != WORKFLOW and name not in new_sets][-1:]
    if intake.dropped and is_answered and new_sets and earlier and not arrival.is_new:
        baseline = answered_by if answered_by in earlier else earlier[0]
        without = [set_key(name) for name in workspace.sets if name not in (baseline, *new_sets)]
        state.go(view="compare", among=SETS, baseline=set_key(baseline), without=" ".join(without))
