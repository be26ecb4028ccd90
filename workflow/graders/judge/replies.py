"""Reads a reply as judgments. A line counts only if both controls of its pack were judged rightly."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple, get_args

from workflow.graders.judge.controls import Control, IdRange, control_named
from workflow.graders.judge.json_in_chat import objects_in
from workflow.graders.judge.requests import CORRECT, GROUNDED, PASS_MARK, SCALE, Choice, Judgment, Request, Scale
from workflow.presentation.phrases import count, shorten

_SCORE = re.compile(r"(-?\d{1,9})(?:\.0+)?(?: ?/ ?\d+)?")
_SCORE_KEYS = (CORRECT, GROUNDED, "rubric", "better")
_LONGEST_REASON, _MOST_QUOTES = 1_000, 20
_PASTE = 'Paste the chat\'s whole reply, with its lines that begin {"case"'
NO_LINES = f"there is no verdict in it. {_PASTE}."
ONLY_THE_PACK = f"this is the pack, and not the reply to it. Send it to a chat. {_PASTE}."
OTHER_RUN = "it judges other answers than this run's. Paste the reply to a pack of this run."


class ReadReply(NamedTuple):
    """The judgments by request, and why any other lines gave none."""

    judgments: dict[str, Judgment]
    faults: list[str]


def read_reply(text: str, requests: Mapping[str, Request]) -> ReadReply:
    """Takes every line that can be read, in any order."""
    found, quoted = list(objects_in(text)), _quoted_lines(requests)
    lines: dict[str, list[dict[str, Any]]] = defaultdict(list)
    for line in found:
        if not _is_from_the_pack(line) and _fingerprint(line) not in quoted:
            lines[line["case"].strip().lower()].append(line)
    controls = {control: lines[name] for name in lines if name not in requests and (control := control_named(name))}
    if not controls and requests.keys().isdisjoint(lines):
        is_pack = any(map(_is_from_the_pack, found))
        return ReadReply({}, [OTHER_RUN if lines.keys() - {"id"} else ONLY_THE_PACK if is_pack else NO_LINES])
    ours = [name for name in lines if name in requests]
    if not ours:
        is_cut_off = len(lines.keys() - {"id"}) == len(controls)
        return ReadReply({}, [f"it ends before any verdict on your answers. {_PASTE}." if is_cut_off else OTHER_RUN])
    return _checked(ours, lines, requests, controls)


def _checked(
    ours: list[str],
    lines: Mapping[str, list[dict[str, Any]]],
    requests: Mapping[str, Request],
    controls: Mapping[Control, list[dict[str, Any]]],
) -> ReadReply:
    trusted, distrusted = _check_controls(controls)
    judgments, rejected, unchecked, unreadable = {}, 0, 0, 0
    for name in ours:
        if any(span.holds(name) for span in distrusted):
            rejected += 1
        elif not any(span.holds(name) for span in trusted):
            unchecked += 1
        elif judgment := _agreed(lines[name], requests[name]):
            judgments[name] = judgment
        else:
            unreadable += 1
    faults = []
    if rejected:
        faults.append(
            f"the judge got a control wrong, which is a hidden case with a known verdict, so its "
            f"{count(rejected, 'verdict')} cannot be trusted. Give the pack to a stronger model, in a new chat."
        )
    if unchecked:
        faults.append(
            f"it lacks a control, which is a hidden case with a known verdict, so its {count(unchecked, 'verdict')} "
            "cannot be checked. Paste the reply from its first line, or ask again in a new chat."
        )
    if unreadable:
        faults.append(f"for {count(unreadable, 'case')}, a score is missing, off the scale, or given in two ways.")
    return ReadReply(judgments, faults)


def _check_controls(controls: Mapping[Control, list[dict[str, Any]]]) -> tuple[set[IdRange], set[IdRange]]:
    """The packs whose two controls are right, and those with one that is wrong."""
    met: dict[IdRange, set[bool]] = defaultdict(set)
    distrusted = set()
    for control, lines in controls.items():
        for judgment in (_judgment(line, {}) for line in lines):
            if control.is_met_by(judgment):
                met[control.vouches_for].add(control.is_right)
            elif judgment.correct or judgment.grounded or judgment.better:
                distrusted.add(control.vouches_for)
    return {span for span, sides in met.items() if len(sides) == 2}, distrusted


def _agreed(lines: list[dict[str, Any]], request: Request) -> Judgment | None:
    """A case may be given twice, but not with two different verdicts."""
    judgments = [judgment for line in lines if _is_complete(judgment := _judgment(line, request.rubric), request)]
    verdicts = {verdicts_of(judgment) for judgment in judgments}
    return judgments[-1] if len(verdicts) == 1 else None


def verdicts_of(judgment: Judgment) -> object:
    """Equal for two judgments that decide alike."""
    passes = [(score or 0) >= PASS_MARK for score in (judgment.correct, judgment.grounded)]
    return *passes, *judgment.rubric.values(), judgment.better


def _is_complete(judgment: Judgment, request: Request) -> bool:
    if request.is_pair:
        return judgment.better is not None
    if "reference" in request.shown and judgment.correct is None:
        return False
    if "passages" in request.shown and judgment.grounded is None and not request.rubric:
        return False
    return judgment.rubric.keys() == request.rubric.keys()


def _judgment(line: dict[str, Any], rubric: Mapping[str, Scale]) -> Judgment:
    better = next((choice for choice in get_args(Choice) if choice == str(line.get("better")).strip().lower()), None)
    return Judgment(
        correct=_score(line.get(CORRECT), SCALE),
        grounded=_score(line.get(GROUNDED), SCALE),
        rubric=_rubric_scores(line.get("rubric"), rubric),
        better=better,
        in_passages={"true": True, "false": False}.get(str(line.get("in_passages")).lower()),
        missing=_quotes(line.get("missing")),
        unsupported=_quotes(line.get("unsupported")),
        reason=shorten(_storable(str(line.get("reason") or "")), _LONGEST_REASON),
    )


def _rubric_scores(given: Any, rubric: Mapping[str, Scale]) -> dict[str, int]:
    if len(rubric) == 1:  # With one criterion, a judge often leaves out its name or changes it.
        only = next(iter(given.values())) if isinstance(given, dict) and len(given) == 1 else given
        given = dict.fromkeys(rubric, only)
    by_name = {name.casefold(): score for name, score in given.items()} if isinstance(given, dict) else {}
    scores = {name: _score(by_name.get(name.casefold()), scale) for name, scale in rubric.items()}
    return {name: score for name, score in scores.items() if score is not None}


def _score(given: Any, scale: Scale) -> int | None:
    found = _SCORE.fullmatch(str(given.get("score") if isinstance(given, dict) else given).strip())
    if not found or ("/" in found[0] and not found[0].endswith(str(scale[1]))):
        return None
    return int(found[1]) if scale[0] <= int(found[1]) <= scale[1] else None


def _quotes(given: Any) -> list[str]:
    listed = given if isinstance(given, list) else [given]
    return [_storable(quote.strip()) for quote in listed if isinstance(quote, str) and quote.strip()][:_MOST_QUOTES]


def _storable(text: str) -> str:
    """JSON can spell half of a character, which cannot be saved."""
    return text.encode(errors="replace").decode()


def _is_from_the_pack(line: dict[str, Any]) -> bool:
    has_scores = any(key in line for key in _SCORE_KEYS if key != "rubric") or "reason" in line
    return "question" in line and not has_scores


def _quoted_lines(requests: Mapping[str, Request]) -> set[str]:
    """The lines that stand inside the material. A reply that repeats one is quoting it."""
    texts = (text for request in requests.values() for text in _texts_in(request.shown) if "{" in text)
    return {_fingerprint(line) for text in texts for line in objects_in(text)}


def _texts_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts_in(item)


def _fingerprint(line: dict[str, Any]) -> str:
    return re.sub(r"[\W_]", "", " ".join(str(line.get(key)) for key in ("case", *_SCORE_KEYS, "reason")).lower())
