"""What was expected beside what came, and the passages. Each point and claim leads to the sentence that decided it."""

from collections.abc import Mapping, Sequence

from app.features.results.views.verdicts import marked_answer, marked_reference, with_marks
from app.ui.widgets import badge, folded, muted, prose
from workflow.checks.judged import GROUNDED
from workflow.checks.reference import REFERENCE
from workflow.matching.answer_text import without_thinking
from workflow.matching.claims.records import Claim, Meaning, ReferencePoint
from workflow.matching.references.length import is_long
from workflow.presentation.markup import Child, Html, h, join
from workflow.presentation.phrases import count, shorten, some
from workflow.reports.wording import expected_of
from workflow.runs.run import CaseResult, Run
from workflow.trace.passages import passages_in

_LEVELS = {"stated": "ok", "supported": "ok", "unsure": "ungraded"}
_LONGEST_SHOWN = 20_000
_MOST_PASSAGES, _FEW_PASSAGES = 30, 3


def _by_sentence(run: Run, case: CaseResult) -> Meaning | None:
    """The points and claims, where a verdict turns on them. For a short answer they would only repeat it."""
    if not case.meaning or case.trace.answer.is_broken:
        return None
    has_paragraphs = GROUNDED.of(case.expected) or any(map(is_long, REFERENCE.of(case.expected)))
    is_graded = any(verdict.grader for verdict in case.checks)
    return case.meaning if is_graded or (has_paragraphs and run.candidate.kind != "workflow") else None


def _read(meaning: Meaning | None) -> dict[str, str]:
    """An id for each sentence of the passages that bears on the verdict."""
    if meaning is None:
        return {}
    return _ids("read", [*(claim.evidence for claim in meaning.claims), *(point.passage for point in meaning.points)])


def expected_and_answer(run: Run, case: CaseResult) -> Html:
    """The evaluator's part is set apart, since the assistant never saw it."""
    demands, answer = expected_of(case), join(marked_answer(case))
    expected: list[Child] = [h("p", marked_reference(case, line), cls="text") for line in demands]
    if meaning := _by_sentence(run, case):
        texts = [*(claim.text for claim in meaning.claims), *(point.evidence for point in meaning.points)]
        said, read = _ids("said", texts), _read(meaning) if case.trace.retrieve else {}
        answer = join(_answer(case, meaning, said, read)) or answer
        if meaning.points and len(REFERENCE.of(case.expected)) == 1:
            expected[0] = h("ul", (h("li", _point(case, point, said, read)) for point in meaning.points), cls="plain")
    kept = case.expected.other | case.trace.answer.other
    other = [h("p", h("strong", f"{name}: "), value[:300]) for name, value in kept.items()]
    notes = [
        case.expected.note and muted(prose(case.expected.note)),
        other and folded("Other columns in your file", other),
    ]
    title = h("h4", "Expected ", h("span", "the assistant never sees this", cls="muted"))
    return h(
        "div",
        bool(expected) and h("section", title, expected, notes, cls="evaluator stack tight", tabindex="0"),
        h(
            "section",
            h("h4", "Answer"),
            h("p", answer, cls="text"),
            not expected and notes,
            cls="stack tight",
            tabindex="0",
        ),
        cls="evidence",
    )


def _ids(prefix: str, sentences: list[str | None]) -> dict[str, str]:
    return {text: f"{prefix}-{number}" for number, text in enumerate(dict.fromkeys(filter(None, sentences)))}


def _lead(label: str, sentence: str | None, ids: Mapping[str, str]) -> Child:
    """A button that moves the focus to the sentence."""
    if not sentence or sentence not in ids:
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


def passages_read(run: Run, case: CaseResult) -> Html:
    """Those that bear on the verdict come first, with the sentence marked."""
    passages = passages_in(case.trace, run.documents)
    if not passages:
        read = [hit.id for hit in case.trace.retrieve.hits if hit.read] if case.trace.retrieve else []
        return muted(f"It read {some(read)}. Their text was not recorded." if read else "It read nothing.")
    unplaced, used = _read(case.meaning), []
    others: list[Html] = []
    for passage in passages:
        if any(sentence in passage.text for sentence in unplaced):
            used.append(h("li", muted(passage.source), h("p", _marked(passage.text, unplaced, {}), cls="text")))
        elif len(others) < _MOST_PASSAGES:
            others.append(h("li", muted(passage.source), h("p", shorten(passage.text, 2000), cls="text")))
    if not used or len(passages) <= _FEW_PASSAGES:
        return h("ul", used, others, cls="plain")
    rest = others and folded(count(len(passages) - len(used), "other passage"), h("ul", others, cls="plain"))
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
