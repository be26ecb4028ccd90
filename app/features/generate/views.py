"""From documents to a test set: the pack and its reply, and then each case beside its source."""

from app.core import events
from app.core.state import State
from app.core.workspace import URL
from app.features.editor.views import editor
from app.features.generate import state as writing
from app.features.results.views.main import no_run
from app.route import WHOLE_VIEW
from app.ui.widgets import badge, button, callout, card, file_button, folded, link, muted, prose, row, text_field
from workflow.analysis.coverage import name_of
from workflow.checks.reference import REFERENCE
from workflow.checks.unanswerable import UNANSWERABLE
from workflow.generation.drafts import flattery_warning, shared_words
from workflow.generation.packs import Pack
from workflow.presentation.markup import Child, Html, h, join
from workflow.presentation.phrases import count, shorten, some
from workflow.retrieval.index import IndexCache
from workflow.runner.evidence import nearest
from workflow.suite.fields import groups_of
from workflow.suite.suite import Case, Suite
from workflow.text.quotes import find_verbatim
from workflow.trace.task import Document

_NEAREST, _MOST_PASSAGES = 3, 4


def main(state: State) -> Html:
    suite = state.workspace.suite
    if suite is None:
        return no_run(state)
    if not suite.corpus.documents:
        choose = file_button(
            "Choose documents", events.ReceiveFiles(as_documents=True), "first-documents", "primary", multiple=True
        )
        return card("Write a test set from your documents", h("p", "This suite has none yet."), h("p", choose))
    # While cases are still wanted, that comes first. Otherwise, checking those that came does.
    is_under_way = bool(writing.ledger(state).still_wanted) or not suite.cases
    parts = [_checking(state, suite), _writing(state, suite)]
    return join(bool(suite.cases) and _summary(state, suite), reversed(parts) if is_under_way else parts)


def _summary(state: State, suite: Suite) -> Html:
    written = writing.model_written(suite)
    done = sum(written.values())
    checked = bool(done) and f" A model wrote {len(written):,}, and you have checked {done:,} of those."
    held_out = sum(case.expected.held_out for case in suite.cases)
    asked = [(task.question, expected.source_quotes) for task, expected in suite.cases if expected.source_quotes]
    flattery, untouched = (
        flattery_warning(shared_words(asked, state.workspace.indexes)),
        writing.untouched(state, suite),
    )
    is_ready = writing.next_to_check(suite) is None and not writing.ledger(state).still_wanted
    running = WHOLE_VIEW | {"view": "workbench", "candidate": URL}
    steps = row(
        button("Download suite", events.DownloadSuite()),
        link(state.route, "Test your assistant on them", running, cls="button primary" if is_ready else "button"),
    )
    return card(
        None,
        h("div", h("h2", h("strong", count(len(suite.cases), "case"))), steps, cls="score"),
        h(
            "p",
            prose(state.messages.get(writing.READ, "")),
            checked,
            bool(held_out) and f" {held_out:,} are held out, for a last test.",
            role="status",
        ),
        bool(untouched) and muted(f"No case is about {some(untouched, 5)}. More cases go to those first."),
        flattery and callout(flattery),
        aria_label="Test set",
        id="test-set",
    )


def _writing(state: State, suite: Suite) -> Html:
    typed, left, wanted = writing.form(state), writing.packs(state, suite), writing.ledger(state).still_wanted
    documents = count(len({name_of(passage) for passage in suite.corpus.documents}), "document")
    title = f"Write a test set from your {documents}" if not suite.cases else "Write more cases"
    wishes = h(
        "form",
        text_field("n", writing.NUMBER.about.label, typed["n"], type="number", min=1),
        text_field("about", "Who asks the questions?", typed["about"], "Such as: customers of a bicycle shop"),
        text_field("like", "Real questions to imitate", typed["like"], "If you have some: one on each line", rows=1),
        data_input=events.ChangeWishes(state.own_form("generate")).json,
        cls="fields",
    )
    no_model = row(
        h("span", "With no model:", cls="muted"),
        button("Use an FAQ's own questions", events.UseFaq(), cls="small"),
        button("Download a worksheet", events.DownloadWorksheet(), cls="small"),
    )
    return card(
        f"{count(wanted, 'case is', 'cases are')} still to be written" if wanted else title,
        wishes,
        callout(prose(left), level="fault") if isinstance(left, str) else _copy_and_paste(state, left),
        h("div", _endpoint(state), no_model, cls="row others"),
        id="writing",
    )


def _copy_and_paste(state: State, left: list[Pack]) -> Html:
    cases = count(sum(len(pack.items) for pack in left), "case")
    copy = button("Copy for your chat", events.WritingPackCopied(), cls="primary", data_copy="pack")
    return join(
        h(
            "p",
            f"Your own chat, such as ChatGPT, writes them: {count(len(left), 'prompt')} for {cases}.",
            id="packs-left",
        ),
        row(
            copy,
            button("Download it", events.DownloadWritingPack()),
            h("span", state.messages.get(writing.COPIED, ""), role="status"),
        ),
        folded(
            "It holds parts of your documents, which go where you paste it. Read it",
            h("pre", left[0].text, id="pack", tabindex="0", cls="printed"),
        ),
        text_field(
            f"cases-{state.pastes}",
            "Paste the chat's reply here",
            "",
            "Every quote in it is checked against your documents.",
            state.messages.get(writing.FAULT, ""),
            key="reply",
            rows=2,
            data_input=events.PasteCases().json,
        ),
    )


def _endpoint(state: State) -> Html:
    endpoint, model = (state.typed.get(f"connection/{name}", "").strip() for name in ("endpoint", "model"))
    if not (endpoint and model):
        return link(state.route, "Connect a model's endpoint", WHOLE_VIEW | {"view": "model"})
    start = button(f"Write them with {model}", events.WriteWithModel(), cls="small", disabled=bool(state.progress))
    return row(start, h("span", f"The passages go to {endpoint}.", cls="muted"))


def _key(label: str, key: str) -> list[Child]:
    return [label, " ", h("kbd", key, aria_hidden="true")]


def _checking(state: State, suite: Suite) -> Html | None:
    if (position := writing.next_to_check(suite)) is None:
        return editor(state)
    case, written = suite.cases[position], writing.model_written(suite)
    name = case.task.id
    keys = h(
        "div",
        button(_key("Keep", "K"), events.CheckCase(name, keeps=True), cls="yes", aria_keyshortcuts="K"),
        link(state.route, _key("Edit", "E"), {"edit": f"case:{position}"}, cls="button", aria_keyshortcuts="E"),
        button(_key("Drop", "D"), events.CheckCase(name, keeps=False), cls="no", aria_keyshortcuts="D"),
        cls="row keys",
    )
    left = len(written) - sum(written.values())
    title = [f"Is this a fair question, with the right answer? {left:,} to go "]
    title_badges = [badge("idle", group) for group in groups_of(case.expected)]
    shown = h("div", _written(case), _source(case, state.workspace.indexes), cls="evidence")
    return join(card([title, title_badges], keys, shown, id="check-case", tabindex="-1"), editor(state))


def _written(case: Case) -> Html:
    task, expected = case
    answer = (
        "It should decline, as the documents have no answer."
        if UNANSWERABLE.of(expected)
        else " or ".join(REFERENCE.of(expected))
    )
    return h(
        "section",
        (muted(f"{turn.role.title()}: {turn.content}") for turn in task.history),
        h("h3", h("span", f"{task.id}: ", cls="id"), task.question, cls="question"),
        h("h4", "Expected"),
        h("p", answer, cls="text"),
        cls="stack tight",
        tabindex="0",
    )


def _source(case: Case, indexes: IndexCache) -> Html:
    quotes = case.expected.source_quotes
    title, positions = "Its source", [position for quote in quotes for position in indexes.positions_of(quote)[:2]]
    if UNANSWERABLE.of(case.expected):
        title = "The nearest passages. If one of them answers it, edit or drop the case"
        positions = nearest(case.task.question, indexes, _NEAREST)
    passages = [indexes.documents[position] for position in dict.fromkeys(positions)][:_MOST_PASSAGES]
    listed = [
        h("li", muted(_place(passage)), h("p", _highlighted(passage.text, quotes), cls="text")) for passage in passages
    ]
    return h(
        "section",
        h("h4", title),
        h("ul", listed, cls="plain") if listed else muted("No passage fits it."),
        cls="stack tight",
        tabindex="0",
    )


def _place(passage: Document) -> str:
    page = f"page {passage.page}" if passage.page else ""
    return " · ".join(dict.fromkeys(filter(None, [name_of(passage), shorten(passage.title, 120), page])))


def _highlighted(text: str, quotes: list[str]) -> list[Child]:
    parts: list[Child] = []
    done = 0
    for start, end in sorted(filter(None, (find_verbatim(quote, text) for quote in quotes))):
        if start >= done:
            parts += [text[done:start], h("mark", text[start:end], cls="quote")]
            done = end
    return [*parts, text[done:]]
