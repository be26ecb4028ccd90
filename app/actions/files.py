"""Bringing files in, and managing the suites that they make."""

from pathlib import PurePosixPath

import msgspec
from msgspec.structs import replace

from app.actions.navigation import adopt, move_to
from app.actions.running import rerun
from app.actions.shelf import import_runs
from app.arranging import arrange, is_run
from app.controller import App
from app.host import Event
from app.preview import previews
from app.route import Route
from app.shelf import new_key
from app.source import Role, Source
from app.state import Notice
from workflow.formats.files import check_size, is_clutter, make_zip, unzip, without_wrapper
from workflow.presentation.phrases import count, some
from workflow.suite.documents import FOLDER
from workflow.suite.loading import has_cases
from workflow.suite.opening import DEFAULT_SUITE
from workflow.suite.writing import config_of, editable_files, with_config
from workflow.supervision.progress import Progress
from workflow.validation import limits
from workflow.validation.errors import refuse

_BIG_BYTES = 200_000


async def commit(app: App, source: Source, *, is_new: bool = False) -> None:
    """Stores a source and runs it. A built-in suite is never changed: a copy takes its place."""
    state = app.state
    key = new_key() if is_new or state.workspace.is_built_in else state.workspace.key
    if state.workspace.is_built_in and not is_new and config_of(source.files).get("name") == source.name:
        name = f"{source.name} (copy)"
        source = replace(source, name=name, files=with_config(source.files, name, {"name": name}))
    await adopt(app, key, source)
    suite = state.workspace.suite
    source = state.workspace.source = replace(source, name=suite.name if suite else source.name)
    state.previews = previews(source)
    state.workspace.key = await app.records.save_suite(key, source)
    if state.workspace.key != key:
        state.notice = Notice("Another tab changed this suite too, so your version was saved as a separate one.")
    state.go(suite=state.workspace.key)
    await rerun(app)


async def receive(app: App, event: Event) -> None:
    offered = [file for file in event.files if not is_clutter(file.path)]
    for file in offered:
        check_size(file.path, file.size)
    size = sum(file.size for file in offered)
    if size > limits.UNPACKED_BYTES or len(offered) > limits.ARCHIVE_MEMBERS:
        raise refuse(
            "",
            f"Together these files are past the limit of {limits.UNPACKED_BYTES // limits.MEGABYTE} MB or "
            f"{limits.ARCHIVE_MEMBERS:,} files. Bring fewer.",
        )
    if size > _BIG_BYTES:
        app.cancel_job()
        app.state.progress = Progress(f"Reading {count(len(offered), 'file')}", 0, 0)
        app.paint()
    try:
        dropped: dict[str, bytes] = {}
        name = ""
        for file in offered:
            data = await app.host.read_file(file)
            is_zip = file.path.lower().endswith(".zip") and "/" not in file.path
            dropped |= unzip(file.path, data) if is_zip else {file.path: data}
            name = name or (PurePosixPath(file.path).stem if is_zip else "")
        folder, dropped = without_wrapper(dropped)
        await _take(app, folder or name, dropped, as_documents=event.arg == "documents")
    finally:
        if not app.is_working:
            app.state.progress = None


async def paste(app: App, event: Event) -> None:
    if not event.fields["cells"].strip():
        raise refuse("", "Nothing is pasted yet. Copy the cells, with their header row, into the box.")
    taken = app.state.workspace.source.files
    name = next(name for number in range(1, len(taken) + 2) if (name := f"pasted {number}.tsv") not in taken)
    await _take(app, "", {name: event.fields["cells"].encode()})


async def _take(app: App, name: str, dropped: dict[str, bytes], *, as_documents: bool = False) -> None:
    state, workspace = app.state, app.state.workspace
    if not dropped:
        raise refuse("", "There is no file in that. Choose a folder or a zip that holds the suite.")
    if all(is_run(path, data) for path, data in dropped.items()):
        await import_runs(app, dropped)
        return
    if all(path.endswith(".py") for path in dropped):
        raise refuse(
            "", "Code never runs by being dropped. Choose “Your Python function” under Answered by, and load it there."
        )
    own = workspace.source
    has_questions = (
        bool(workspace.suite.cases) if workspace.suite else has_cases(own.files) or bool(own.having("questions"))
    )
    if as_documents:
        new = Source("", {FOLDER + path.removeprefix(FOLDER): data for path, data in dropped.items()})
    else:
        new = arrange(name, dropped, has_questions=has_questions and not workspace.is_built_in)
    brings_questions = has_cases(new.files) or bool(new.having("questions"))
    answers = new.having("answers") + new.having("rules")
    # A corrected file replaces its namesake. Otherwise questions start a suite, and the rest joins the open one.
    is_correction = not workspace.is_built_in and new.files.keys() <= own.files.keys() and not name
    joins = is_correction or (not has_questions if brings_questions else as_documents or not workspace.is_built_in)
    joins = joins or (not brings_questions and workspace.key != DEFAULT_SUITE and bool(answers or new.having("prices")))
    if joins:
        roles = new.roles | {
            path: role
            for path, role in own.roles.items()
            if path in new.files or role != "questions" or not brings_questions
        }
        kept = {
            path: data
            for path, data in own.files.items()
            if not (brings_questions and not has_questions and path in ("tasks.jsonl", "expected.jsonl"))
        }
        source = replace(own, files=kept | new.files, roles=roles)
    else:
        source = replace(new, name=name or PurePosixPath(next(iter(new.having("questions")), "my suite")).stem)
    replaced = [path for path, data in new.files.items() if joins and own.files.get(path, data) != data]
    state.notice, state.draft = None, None
    state.go(
        candidate=answers[0] if answers else state.route.candidate if joins else "", case="", show="", search="", page=1
    )
    await commit(app, source, is_new=not joins)
    suite = state.workspace.suite
    is_ready = suite and suite.cases and (state.run or app.is_working) and not as_documents
    state.go(view="workbench" if is_ready else "suite")
    app.focus = "content"
    if replaced:
        state.notice = Notice(f"Replaced {some(replaced, 3)}.", undo=lambda: commit(app, own))


async def map_column(app: App, event: Event) -> None:
    source = app.state.workspace.source
    await commit(app, replace(source, columns=source.columns | {event.arg: event.value}))


async def choose_sheet(app: App, event: Event) -> None:
    source = app.state.workspace.source
    await commit(app, replace(source, sheets=[*source.sheets, event.value]))


async def set_role(app: App, event: Event) -> None:
    source, file = app.state.workspace.source, event.arg
    roles, files = {name: role for name, role in source.roles.items() if name != file}, dict(source.files)
    if event.value == "documents":
        files[FOLDER + file] = files.pop(file)
    else:
        role: Role = msgspec.convert(event.value, Role)
        roles = {name: "answers" if role == own == "questions" else own for name, own in roles.items()} | {file: role}
    await commit(app, replace(source, files=files, roles=roles))


async def remove_file(app: App, event: Event) -> None:
    source = app.state.workspace.source
    files = {name: data for name, data in source.files.items() if name != event.arg}
    await commit(
        app, replace(source, files=with_config(files, source.name, {}, forget_file=event.arg.removeprefix(FOLDER)))
    )
    app.state.notice, app.focus = Notice(f"Removed {event.arg}.", undo=lambda: commit(app, source)), "undo"


async def start_empty(app: App, event: Event) -> None:
    app.state.go(candidate="", case="")
    await commit(app, Source("my suite", with_config({}, "my suite", {"name": "my suite"})), is_new=True)


async def copy(app: App, event: Event) -> None:
    source = app.state.workspace.source
    name = f"{source.name} (copy)"
    await commit(app, replace(source, name=name, files=with_config(source.files, name, {"name": name})), is_new=True)


async def remove_suite(app: App, event: Event) -> None:
    state = app.state
    source = state.workspace.source
    await app.records.remove_suite(state.workspace.key)
    await move_to(app, Route(view="suite", settings=state.route.settings))
    state.notice, app.focus = (
        Notice(f"Removed the suite {source.name}.", undo=lambda: commit(app, source, is_new=True)),
        "undo",
    )


async def download(app: App, event: Event) -> None:
    source, suite = app.state.workspace.source, app.state.workspace.suite
    # The command knows nothing of the columns mapped here, so such a suite is written out in the standard layout.
    needs_layout = suite and (
        source.having("questions") or source.columns or source.sheets or not has_cases(source.files)
    )
    files = editable_files(source.files, suite, source.having("questions")) if suite and needs_layout else source.files
    app.host.download(f"{source.name}.zip", "application/zip", make_zip(files))
