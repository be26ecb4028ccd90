"""A pack goes out by the clipboard or to an endpoint, and what comes back joins the suite, to be kept or dropped."""

import msgspec

from app.core import events
from app.core.context import Context
from app.core.opening import commit, drafted
from app.core.ports import PagePorts
from app.core.state import Notice
from app.features.generate.state import COPIED, FAULT, NUMBER, READ, audience, form, generator, ledger, packs
from app.route import GENERATE, WHOLE_VIEW
from workflow.generation import worksheet
from workflow.generation.adding import as_written
from workflow.generation.drafts import placed
from workflow.generation.generator import Generator, dropped_line
from workflow.presentation.phrases import count, shorten
from workflow.runs.review import UNNAMED
from workflow.suite.fields import CHECKED_BY
from workflow.validation.errors import InputError, refuse


async def change_form(app: Context, action: events.ChangeWishes) -> None:
    """Another number starts the count afresh."""
    state, changes = app.state, {action.name: action.value}
    if action.name == "n":
        changes["ledger"] = msgspec.json.encode(msgspec.structs.replace(ledger(state), still_wanted=0)).decode()
    await app.records.remember(action.form, changes)
    state.messages.pop(COPIED, None)


async def pack_copied(app: Context, action: events.WritingPackCopied) -> None:
    """The bridge has put it on the clipboard."""
    app.state.messages[COPIED] = "Copied. Paste it into a new chat."


async def download_pack(app: Context, action: events.DownloadWritingPack) -> None:
    """For a chat that takes a file."""
    if (suite := app.state.workspace.suite) and isinstance(left := packs(app.state, suite), list):
        app.host.download("stagecheck-pack.txt", "text/plain", left[0].text.encode())


async def paste_reply(app: Context, action: events.PasteCases) -> None:
    """Reads a chat's reply."""
    state, suite = app.state, app.state.workspace.suite
    if not (suite and action.value.strip()):
        return
    started, state.messages[FAULT] = generator(state, suite), ""
    try:
        started.read("", action.value)
        if not (started.drafts or started.dropped):
            raise refuse("", "That reply has been read before. Copy the next pack.")
        started.want_no_more_than_there_is()
        await _add(app, started)
    except InputError as error:
        state.messages[FAULT] = str(error)
    state.messages.pop(COPIED, None)
    state.pastes += 1  # A new box, so that the next reply is not added to this one.
    app.focus = f"cases-{state.pastes}" if state.messages[FAULT] else "content"


async def _add(app: Context, done: Generator) -> None:
    state, workspace = app.state, app.state.workspace
    assert workspace.suite is not None and workspace.editable is not None
    drafts = placed(done.drafts, workspace.suite.cases, done.ledger.still_wanted)
    async with app.change(f"adding {count(len(drafts), 'case')}"):
        if drafts:
            await commit(app, drafted(state, workspace.editable.with_new_cases(list(map(as_written, drafts))).source))
        await app.records.remember(state.own_form("generate"), {"ledger": msgspec.json.encode(done.ledger).decode()})
        state.go(**WHOLE_VIEW, view=GENERATE, case="", run="")
    told = [f"Added {count(len(drafts), 'case')}.", dropped_line(done.dropped), *done.warnings]
    state.messages[READ] = " ".join(filter(None, told))


async def ask_endpoint(app: Context, action: events.WriteWithModel) -> None:
    """Has the connected model write them. What has come is kept if it is stopped."""
    from app.features.assistants.actions.model import endpoint_route

    state, workspace = app.state, app.state.workspace
    if workspace.suite is None:
        return
    started, ports = generator(state, workspace.suite), PagePorts(app)
    route = endpoint_route(state, ports)

    async def keep() -> None:
        if state.workspace.key == workspace.key and (started.drafts or started.dropped):
            await _add(app, started)
            app.paint()

    async def work() -> None:
        try:
            await started.ask(route, audience(state), route.pack_size, ports)
        except BaseException:
            app.jobs.wind_up(keep)
            raise
        if not (started.drafts or started.dropped):
            raise refuse("", " ".join(["No case was written.", *dict.fromkeys(started.warnings)]))
        await keep()

    await app.jobs.run(work, lambda: ())


async def use_faq(app: Context, action: events.UseFaq) -> None:
    """Makes cases of the questions that the documents ask and answer themselves."""
    await take_written(app, {})


async def take_written(app: Context, worksheets: dict[str, bytes]) -> None:
    """From worksheets if any are given, and else from FAQs."""
    state, suite = app.state, app.state.workspace.suite
    if suite is None:
        return
    started = Generator(suite.cases, state.workspace.indexes, ledger(state))
    started.take_written(worksheets, 0 if worksheets else None)
    if not started.drafts:
        lacks = "No row of it has a new question." if worksheets else "No FAQ with a new question was found in them."
        raise refuse("", f"{lacks} Fill in a worksheet, or have a chat write the cases.")
    await _add(app, started)


async def download_worksheet(app: Context, action: events.DownloadWorksheet) -> None:
    """Passages to write questions for."""
    state, suite = app.state, app.state.workspace.suite
    if suite is None:
        return
    started = Generator(suite.cases, state.workspace.indexes, ledger(state))
    if not (passages := started.worksheet_passages(NUMBER.read(form(state)["n"]))):
        raise refuse("", "No passage is left to write about, beside those of an FAQ. Add documents.")
    app.host.download(worksheet.FILE, "text/csv", worksheet.worksheet(passages))
    state.notice = Notice("Fill in `question` and `reference` for any of its rows, and drop the file here.")


async def decide(app: Context, action: events.CheckCase) -> None:
    """Keeps a case as checked, or drops it."""
    state, workspace = app.state, app.state.workspace
    cases = workspace.suite.cases if workspace.suite else []
    position = next((number for number, case in enumerate(cases) if case.task.id == action.case), None)
    if position is None or workspace.editable is None:  # It was pressed twice.
        return
    row, name = workspace.editable.case(position), state.typed.get("review/by", "").strip() or UNNAMED
    async with app.change(f"{'keeping' if action.keeps else 'dropping'} {shorten(action.case, 40)}"):
        if action.keeps:
            rewritten = workspace.editable.with_case(
                position, row | {"other": row.get("other", {}) | {CHECKED_BY: name}}
            )
        else:
            rewritten = workspace.editable.without_case(position)
        await commit(app, drafted(state, rewritten.source))
        state.go(edit="")
    state.notice = None if action.keeps else Notice(f"Dropped {shorten(action.case, 40)}.", offers_undo=True)
    app.focus = "check-case"
