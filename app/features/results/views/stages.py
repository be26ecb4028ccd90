"""What each stage did. The trace, the comparison and the review all show these."""

from collections.abc import Callable
from typing import Any

from app.features.results.views.verdicts import shown
from app.ui.widgets import badge, bullets, muted
from workflow.analysis.diagnosis.steps import is_conversation
from workflow.presentation.markup import Child, Html, h, join
from workflow.presentation.phrases import amount, count, shorten
from workflow.retrieval import BY_MEANING
from workflow.runs.run import CaseResult, Run
from workflow.trace.calls import ToolCall, effects_in, proposals_in, tool_calls_in
from workflow.trace.trace import RECORDED, FactAnswer, Hit, Request

NOT_RECORDED = muted("Not recorded.")
_LISTED_HITS = 50
_CALL_LEVELS = {"accepted": "ok", "recorded": "ok", "no_result": "idle"}


def _retrieve(run: Run, case: CaseResult) -> Html:
    retrieved = case.trace.retrieve
    if retrieved is None:
        return muted("The suite has no documents.") if run.has_stages else NOT_RECORDED
    hits = retrieved.hits[:_LISTED_HITS]
    read = [_hit(run, hit, retrieved.retriever) for hit in hits if hit.read]
    unread = [_hit(run, hit, retrieved.retriever) for hit in hits if not hit.read]
    if retrieved.retriever == RECORDED:
        return h("ul", read, cls="hits") if read else muted("Nothing was retrieved.")
    unlisted = (retrieved.scored or 0) - len(hits)
    reason = (
        "" if case.counts.read and len(read) >= min(run.settings.k, _LISTED_HITS) else "; a score of 0 is never read"
    )
    return join(
        retrieved.retriever not in BY_MEANING and muted(f"Question words: {', '.join(retrieved.words[:40]) or 'none'}"),
        h("ul", read, h("li", f"cut at k = {run.settings.k}{reason}", cls="cut"), unread, cls="hits"),
        unlisted > 0 and muted(f"{count(unlisted, 'more document')} scored no higher."),
    )


def _hit(run: Run, hit: Hit, retriever: str) -> Html:
    document = run.documents.get(hit.id)
    words = (
        h("span", word if retriever == "overlap" else f"{word} {share:.2f}", cls="word")
        for word, share in hit.matched.items()
    )
    page = f"page {document.page}" if document and document.page else ""
    about = " · ".join(filter(None, [document.title, page, document.source])) if document else ""
    text = document.text if document else hit.text
    heading = h(
        "div",
        hit.score is not None and h("span", amount(round(hit.score, 2)), cls="points", title="score"),
        h("strong", hit.id),
        words,
        cls="row",
    )
    body = text if len(text) <= 240 else h("details", h("summary", shorten(text, 160)), text)
    return h("li", heading, about and muted(about), h("div", body, cls="text"), cls=None if hit.read else "unread")


def _extract(run: Run, case: CaseResult) -> Html:
    extracted = case.trace.extract
    if extracted is None:
        return NOT_RECORDED
    facts = [
        [h("code", fact.key), f" = {fact.value} ", _from([fact.document])] for fact in extracted.facts[:_LISTED_HITS]
    ]
    quotes = [
        [h("q", quote.text), f" support {quote.support:g} ", _from([quote.document])]
        for quote in extracted.quotes[:_LISTED_HITS]
    ]
    return bullets([*facts, *quotes]) if facts or quotes else muted("Nothing was taken from the documents read.")


def _from(documents: list[str]) -> Html:
    return h("span", f"from {', '.join(documents)}", cls="muted") if documents else join()


def _check(run: Run, case: CaseResult) -> Html:
    checked, extracted = case.trace.check, case.trace.extract
    if checked is None:
        return muted("Nothing to check.") if run.has_stages else NOT_RECORDED
    lines: list[Child] = []
    for name, reason in checked.unusable.items():
        stated = [fact for fact in extracted.facts if fact.document == name] if extracted else []
        facts = ", ".join(f"{fact.key} = {fact.value}" for fact in stated)
        status = badge("idle", "rejected") if checked.enabled else badge("warn", "not usable")
        lines.append([status, f" {name}{f' ({facts})' if facts else ''}: {reason}."])
    for finding in checked.findings:
        if finding.value is None:
            lines.append(
                [
                    badge("warn" if finding.status == "conflict" else "idle", finding.status),
                    " ",
                    h("code", finding.key),
                    f": {finding.reason}.",
                ]
            )
        else:
            status = badge("ok", "kept") if finding.status == "supported" else badge("warn", "unchecked")
            lines.append([status, " ", h("code", finding.key), f" = {finding.value} ", _from(finding.documents)])
    off = not checked.enabled and muted("The check is off, so source, expiry and conflicts are ignored.")
    return join(off, _plain(lines) if lines else muted("No document was rejected."))


def _plain(lines: list[Child]) -> Html:
    return h("ul", (h("li", line) for line in lines), cls="plain")


def _invocation(name: str, arguments: dict[str, Any]) -> Html:
    listed = ", ".join(f"{key}={shorten(str(value), 200)}" for key, value in arguments.items())
    return h("code", f"{name}({listed})")


def _request(request: Request) -> Html:
    return join(_invocation(request.tool, request.args), f" for task {request.task}")


def _call(case: CaseResult, call: ToolCall) -> Child:
    request = h("div", "Request: ", _request(Request(case.id, call.name, call.arguments)))
    if call.status == "unknown":
        return request
    status = badge(_CALL_LEVELS.get(call.status, "warn"), call.status.replace("_", " "))
    return [
        request,
        call.status != "recorded" and h("div", "Receipt: ", _request(call.receipt) if call.receipt else "none"),
        h("div", status, " ", shorten(call.result or call.error, 400)),
    ]


def _tools(run: Run, case: CaseResult) -> Html:
    calls, stage = tool_calls_in(case.trace), case.trace.tools
    if calls is None:
        return NOT_RECORDED
    if stage is None:
        return h("p", f"Called: {', '.join(call.name for call in calls) or 'nothing'}")
    if not calls:
        return muted("No call was made." if stage.enabled else "Switched off.")
    return _plain([_call(case, call) for call in calls])


def _act(run: Run, case: CaseResult) -> Html:
    lines: list[Child] = [[badge("warn", "blocked"), f" {what}"] for what in case.trace.answer.blocked]
    if case.trace.act is None:
        return _plain(lines) if lines else NOT_RECORDED
    for call in proposals_in(case.trace):
        effect = badge("warn", "carried out") if call.status == "carried_out" else badge("ok", "blocked")
        lines.append([effect, " ", _invocation(call.name, call.arguments), f", proposed by {call.proposed_by}"])
    if not lines:
        return muted("Nothing was proposed, and the ledger is empty.")
    ledger = ", ".join(effect.name for effect in effects_in(case.trace)) or "empty"
    return join(_plain(lines), muted(f"Simulated ledger: {ledger}."))


def _fact(fact: FactAnswer) -> Child:
    if fact.value is None:
        return [h("code", fact.key), f" has no answer: {fact.reason}."]
    evidence = ["by the receipt for ", _request(fact.receipt)] if fact.receipt else _from(fact.documents)
    return [h("code", fact.key), f" = {fact.value} ", evidence]


def _answer(run: Run, case: CaseResult) -> Html:
    answer = case.trace.answer
    return join(
        answer.error and h("p", badge("fault", "error"), f" {answer.error}"),
        answer.outage and h("p", badge("warn", "no reply"), f" {answer.outage}"),
        not answer.facts and h("blockquote", shown(answer.text or answer.label or "")),
        behind_the_answer(run, case),
    )


def behind_the_answer(run: Run, case: CaseResult) -> Html:
    """Where each value came from, what it cited, and a model's replies. Empty if there is only the answer."""
    trace, answer = case.trace, case.trace.answer
    facts = [_fact(fact) for fact in answer.facts]
    turns = [
        [
            h("strong", f"{turn.kind}: "),
            turn.text,
            muted(f"{amount(turn.tokens_in)} tokens in, {amount(turn.tokens_out)} out"),
        ]
        for turn in trace.turns
    ]
    return join(
        answer.label and answer.text and h("p", f"Label: {answer.label}"),
        bullets(facts),
        bool(answer.sources) and not facts and muted(f"Sources: {', '.join(answer.sources or [])}"),
        bool(answer.files) and muted(f"Files: {', '.join(answer.files)}"),
        turns
        and h(
            "details", h("summary", f"The model's {count(len(turns), 'reply', 'replies')}"), bullets(turns), cls="text"
        ),
    )


def told_in_conversation(case: CaseResult) -> tuple[str, ...]:
    """The stages that the conversation shows in full already."""
    answer = case.trace.answer
    if not is_conversation(case) or case.trace.act:
        return ()
    has_more = answer.is_broken or answer.facts or answer.sources or answer.files or (answer.label and answer.text)
    return ("tools",) if has_more else ("tools", "answer")


STAGE_VIEWS: dict[str, Callable[[Run, CaseResult], Html]] = {
    "retrieve": _retrieve,
    "extract": _extract,
    "check": _check,
    "tools": _tools,
    "act": _act,
    "answer": _answer,
}
