"""The open suite: bringing files, how they were read, and its cases and documents."""

from collections import defaultdict

from app.core import events
from app.core.state import State
from app.core.workspace import URL
from app.features.assistants.views.code import checks_card
from app.features.editor.state.open_form import document_rows
from app.features.editor.views import editor
from app.features.results.views.main import problems_card
from app.features.results.views.verdicts import outcome_badge
from app.features.suite.state import scoring_of
from app.route import GENERATE
from app.ui.widgets import (
    badge,
    button,
    callout,
    card,
    file_button,
    folded,
    link,
    muted,
    paged,
    prose,
    row,
    table,
    text_field,
    view_link,
)
from workflow.formats.columns.faulty_rows import FLAGGED
from workflow.presentation.hints import IGNORE
from workflow.presentation.markup import Child, Html, h, join
from workflow.presentation.phrases import count, shorten, some
from workflow.suite.documents import FOLDER
from workflow.suite.suite import Suite
from workflow.trace.task import Document
from workflow.workspace.download import commands
from workflow.workspace.preview import Preview
from workflow.workspace.source import Source

_LISTED_DOCUMENTS = 200
_EDITABLE_DOCUMENTS = 2000


def main(state: State) -> Html:
    workspace, suite = state.workspace, state.workspace.suite
    actions = row(
        button("Download suite", events.DownloadSuite()),
        button("Copy", events.CopySuite(), disabled=suite is None),
        button("Start an empty suite", events.StartEmpty()),
        suite is not None and button("Suite settings", events.OpenForm("suite")),
        not workspace.is_built_in and button("Remove suite", events.RemoveSuite()),
    )
    warnings = [warning for warning in suite.warnings if not warning.startswith(FLAGGED)] if suite else []
    about = suite is not None and f"{_size(suite)}. {suite.description}"
    return join(
        card(
            suite.name if suite else workspace.source.name,
            about and h("p", about),
            _next_step(state),
            workspace.is_built_in and muted("This suite is built in. Your first edit makes a copy of it."),
            actions,
            commands_for(state),
            (callout(prose(warning)) for warning in warnings[:5]),
        ),
        problems_card(state),
        editor(state),
        suite is not None and _cases(state, suite),
        _files(state),
        suite is not None and _documents(state, suite),
        _bring(state),
        checks_card(state),
    )


def _size(suite: Suite) -> str:
    passages = len(suite.corpus.documents)
    parts = [bool(suite.cases) and count(len(suite.cases), "case"), bool(passages) and count(passages, "passage")]
    return ", ".join(part for part in parts if isinstance(part, str)) or "Empty"


def _next_step(state: State) -> Html | None:
    suite = state.workspace.suite
    if state.run:
        return h("p", f"It scores {state.run.score}. ", view_link(state.route, "See the results", "workbench"))
    if state.progress or state.problems or suite is None:
        return None
    if not suite.cases:
        writes = bool(suite.corpus.documents) and [
            view_link(state.route, "Have them written from your documents", GENERATE),
            ". ",
        ]
        return callout("It has no cases yet. ", writes, "Drop a table of questions, or add a case below.")
    connect = link(state.route, "connect your assistant", {"view": "workbench", "candidate": URL, "edit": ""})
    return callout("Nothing has answered these cases yet. Drop a file of answers or some documents, or ", connect, ".")


def _bring(state: State) -> Html:
    label = "Or paste cells from a spreadsheet, with the header row"
    box = text_field("cells", label, state.typed.get("paste/cells", ""), rows=2, wrap="off")
    sent = {"data_input": events.Remember("paste").json, "data_submit": events.Paste().json}
    return card(
        "Bring your own",
        h(
            "p",
            "Drop files anywhere on this page: a table of questions, recorded answers, documents, "
            "or a whole suite as a folder or a zip.",
        ),
        muted(
            prose(
                "A table of questions needs `question` and one check, such as `must_say` or `reference`. "
                "Answers need `id` and `answer`. CSV, xlsx, JSON and files from Ragas, DeepEval, Azure, "
                "promptfoo and OpenTelemetry all open."
            )
        ),
        row(
            file_button("Choose files", events.ReceiveFiles(), "choose-files", multiple=True),
            file_button("Choose a folder", events.ReceiveFiles(), "choose-folder", webkitdirectory=True),
        ),
        h("form", box, h("p", h("button", "Read pasted cells")), cls="stack tight", **sent),
    )


def _files(state: State) -> Html | None:
    """Every file can be removed here, even from a suite that cannot be read."""
    workspace = state.workspace
    rows: list[list[Child]] = []
    tables = {preview.file: preview for preview in workspace.previews}
    for name in workspace.source.files:
        is_own_table = name in tables and name not in ("tasks.jsonl", "expected.jsonl")
        if workspace.suite and not (is_own_table or name in workspace.source.roles):
            continue
        shown, role = tables.get(name), workspace.source.roles.get(name, "questions" if name in tables else "")
        read = button("Columns and sheet", events.ReadAgain(name), cls="small", aria_label=f"Change how {name} is read")
        remove = button("Remove", events.RemoveFile(name), cls="small", aria_label=f"Remove {name}")
        rows.append([name, role, _reading(shown) if shown else "", row(is_own_table and read, remove)])
    if not rows:
        return None
    return card("Files", table("Files", ["File", "Holds", "Read as", "Change"], rows[:_LISTED_DOCUMENTS]))


def _reading(table: Preview) -> str:
    used = [f"{name}: {field}" if name != field else name for name, field in table.columns.items() if field != IGNORE]
    sheet = f" of the sheet “{table.sheet}”" if table.sheet else ""
    return f"{count(table.rows, 'row')}{sheet}. {some(used, 8)}"


def _cases(state: State, suite: Suite) -> Html:
    shown, pager = paged(state.route, range(len(suite.cases)))
    run = state.run
    results = {case.id: case for case in run.cases} if run else {}
    rows: list[list[Child]] = []
    for position in shown:
        task, expected = suite.cases[position]
        unscored = "held out" if expected.held_out else "only asked" if task.id in suite.lead_ins else "not run"
        outcome: Child = badge("flagged", "to correct") if task.id in suite.faulty else unscored
        if run and task.id in results:
            outcome = outcome_badge(run, results[task.id])
        edit = button("Edit", events.OpenForm("case", str(position)), cls="small", aria_label=f"Edit case {task.id}")
        rows.append([task.id, shorten(task.question, 140), outcome, edit])
    listing = muted("None yet. Write one, or drop a table of questions.")
    if rows:
        listing = table("Cases", ["Case", "Question", "Outcome", "Change"], rows)
    return card("Cases", listing, pager, h("p", button("Add a case", events.OpenForm("case"), cls="primary")))


def _file_rows(source: Source, suite: Suite) -> list[list[Child]]:
    passages: dict[str, list[Document]] = defaultdict(list)
    for document in suite.corpus.documents:
        passages[document.file].append(document)
    rows: list[list[Child]] = []
    for path in source.files:
        if not path.startswith(FOLDER):
            continue
        file = path.removeprefix(FOLDER)
        first = passages[file][0] if passages[file] else Document("", "")
        label = f"Source and expiry of {file}"
        edit = button("Source and expiry", events.OpenForm("file", file), cls="small", aria_label=label)
        remove = button("Remove", events.RemoveFile(path), cls="small", aria_label=f"Remove {file}")
        changes = row(bool(passages[file]) and edit, remove)
        rows.append([file, count(len(passages[file]), "passage"), first.source, str(first.expires or ""), changes])
    return rows


def _written_rows(source: Source) -> list[list[Child]]:
    rows: list[list[Child]] = []
    for position, written in enumerate(document_rows(source)):
        name = str(written.get("id", position + 1))
        form = events.OpenForm("document", str(position))
        edit = button("Edit", form, cls="small", aria_label=f"Edit document {name}")
        text = shorten(str(written.get("text")), 100)
        rows.append([name, text, str(written.get("source") or ""), str(written.get("expires") or ""), edit])
    return rows


def _documents(state: State, suite: Suite) -> Html:
    source = state.workspace.source
    is_too_large = sum(not document.file for document in suite.corpus.documents) > _EDITABLE_DOCUMENTS
    rows = _file_rows(source, suite) + ([] if is_too_large else _written_rows(source))
    header = ["Document", "Content", "Source", "Expires", "Change"]
    listing = bool(rows) and table("Documents", header, rows[:_LISTED_DOCUMENTS])
    is_partial = is_too_large or len(rows) > _LISTED_DOCUMENTS
    return card(
        "Documents",
        listing,
        is_partial
        and muted("Not every document is listed. Change a large collection in its own files, and drop them again."),
        row(
            file_button("Add files", events.ReceiveFiles(as_documents=True), "add-documents", multiple=True),
            button("Write a document", events.OpenForm("document")),
            bool(suite.corpus.documents) and view_link(state.route, "Write cases from them", GENERATE, cls="button"),
        ),
        muted(
            "Markdown, text, HTML, DOCX, PDF, CSV or JSON Lines. "
            "Files are split into passages along headings and paragraphs."
        ),
    )


def commands_for(state: State, download: Child = None) -> Html | None:
    """Nothing while there is no live score."""
    suite = state.workspace.suite
    lines = commands(suite, scoring_of(state)) if suite else []
    if not lines:
        return None
    about = muted("In the folder of the downloaded suite, these give the same score, in CI too:")
    return folded("The same from the command line", about, h("pre", "\n".join(lines), id="commands"), download)
