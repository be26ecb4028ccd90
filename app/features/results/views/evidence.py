"""The reference, the answer and the passages together. Each point and claim leads to the sentence that decided it."""

from collections.abc import Mapping, Sequence

from app.features.results.views.verdicts import marked_reference, with_marks
from app.ui.widgets import badge, muted
from workflow.matching.answer_text import without_thinking
from workflow.matching.claims.records import Claim, Meaning, ReferencePoint
from workflow.presentation.markup import Child, Html, h, join
from workflow.presentation.phrases import count, shorten
from workflow.runs.run import CaseResult, Run
from workflow.trace.passages import Passage, passages_in

_LEVELS = {"stated": "ok", "supported": "ok", "unsure": "ungraded"}
_LONGEST_SHOWN = 20_000
_MOST_PASSAGES = 30


def is_about_meaning(run: Run, case: CaseResult) -> bool:
    """False for the built-in workflow until it is graded, and for an agent whose words are held against no text."""
    if any(verdict.grader or verdict.judge for verdict in case.checks):
        return True
    checks = {check.column: check.stage for check in case.expected.checks}
    return not run.has_stages and ("tools" not in checks.values() or "reference" in checks or "grounded" in checks)


def side_by_side(run: Run, case: CaseResult) -> Html | None:
    """Nothing for a case that has no meaning."""
    meaning = case.meaning
    if not (meaning and (meaning.points or meaning.claims)):
        return None
    passages = passages_in(case.trace, run.documents)
    said = _ids("said", [*(claim.text for claim in meaning.claims), *(point.evidence for point in meaning.points)])
    read = _ids("read", [*(claim.evidence for claim in meaning.claims), *(point.passage for point in meaning.points)])
    points = [h("li", _point(case, point, said, read)) for point in meaning.points]
    return h(
        "div",
        points and h("section", h("h4", "Reference"), h("ul", points, cls="plain")),
        h("section", h("h4", "Answer"), h("p", _answer(case, meaning, said, read) or "No answer", cls="text")),
        h("section", h("h4", "Passages"), _passages(passages, read)),
        cls="evidence",
    )


def _ids(prefix: str, sentences: list[str | None]) -> dict[str, str]:
    return {text: f"{prefix}-{number}" for number, text in enumerate(dict.fromkeys(filter(None, sentences)))}


def _lead(label: str, sentence: str | None, ids: Mapping[str, str]) -> Child:
    """A button that moves the focus to the sentence."""
    if not sentence:
        return None
    return h("button", label, type="button", data_focus=ids[sentence], title=shorten(sentence, 300), cls="lead")


def _status(sentence: ReferencePoint | Claim) -> Html:
    return badge(_LEVELS.get(sentence.status, "fault"), sentence.status)


def _point(case: CaseResult, point: ReferencePoint, said: Mapping[str, str], read: Mapping[str, str]) -> Child:
    in_answer = _lead("in the answer" if point.status == "stated" else "closest in the answer", point.evidence, said)
    in_passages = _lead("closest passage", point.passage, read)
    if point.reachable is False:
        in_passages = badge("warn", "not found in the passages")
    return [
        h("p", marked_reference(case, point.text)),
        h("p", _status(point), in_answer, in_passages, cls="row"),
        point.reason and muted(point.reason),
    ]


def _answer(case: CaseResult, meaning: Meaning, said: Mapping[str, str], read: Mapping[str, str]) -> list[Child]:
    claims = {claim.text: claim for claim in meaning.claims}
    notes: dict[str, Child] = {}
    for sentence, claim in claims.items():
        label = "closest" if claim.status == "unsupported" else "evidence"
        notes[sentence] = [" ", _status(claim), " ", _lead(label, claim.evidence, read)]
    quotes = [quote for verdict in case.checks if verdict.judge for quote in verdict.marks]
    return _marked(without_thinking(case.trace.answer.text or ""), dict(said), notes, quotes)


def _passages(passages: list[Passage] | None, read: Mapping[str, str]) -> Html:
    if not passages:
        return muted("Not recorded." if passages is None else "It read nothing.")
    unplaced, used = dict(read), []
    others: list[Html] = []
    for passage in passages:
        if any(sentence in passage.text for sentence in unplaced):
            used.append(h("li", muted(passage.source), h("p", _marked(passage.text, unplaced, {}), cls="text")))
        elif len(others) < _MOST_PASSAGES:
            others.append(h("li", muted(passage.source), h("p", shorten(passage.text, 2000), cls="text")))
    rest = others and h(
        "details", h("summary", count(len(passages) - len(used), "other passage")), h("ul", others, cls="plain")
    )
    return join(h("ul", used, cls="plain"), rest)


def _marked(text: str, unplaced: dict[str, str], notes: Mapping[str, Child], quotes: Sequence[str] = ()) -> list[Child]:
    """The text with a judge's `quotes` marked, and each sentence of `unplaced` as a target, which takes it out."""
    found = sorted((text.find(sentence), sentence) for sentence in unplaced if sentence in text)
    parts: list[Child] = []
    done = 0
    for start, sentence in found:
        start = start if start >= done else text.find(sentence, done)
        if start < 0:
            continue
        mark = h(
            "span",
            with_marks(sentence, {"bad": list(quotes)}),
            id=unplaced.pop(sentence),
            tabindex="-1",
            cls="sentence",
        )
        parts += [_between(text[done:start]), mark, notes.get(sentence)]
        done = start + len(sentence)
    return [*parts, _between(text[done:])] if text else []


def _between(text: str) -> str:
    return text if len(text) <= _LONGEST_SHOWN else f"{text[:500]} … {text[-500:]}"
