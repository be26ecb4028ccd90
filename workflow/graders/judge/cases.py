"""What a judge is asked about a case: its open checks, as one line of a pack."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from msgspec.structs import replace

from workflow.checks.judged import GROUNDED
from workflow.checks.reference import REFERENCE
from workflow.evaluation.own_checks import FileReader
from workflow.graders.grader import OpenCheck, is_waiting, judgeable_checks
from workflow.graders.judge.requests import Request, Scale, UnseenFile, images_of, request_for
from workflow.matching.answer_text import without_thinking
from workflow.runs.run import Attempt, CaseResult, Run
from workflow.suite.expectation import Dimension, Rubric
from workflow.trace.calls import calls_in, described
from workflow.trace.passages import passages_in
from workflow.trace.task import as_messages


class Question(NamedTuple):
    """A request, and the checks of one attempt that its judgment decides."""

    request: Request
    checks: Sequence[OpenCheck]


def rubric_for(written: str, run: Run) -> Rubric:
    """One of the suite's rubrics by name, or else the cell's own words as one dimension."""
    dimension = Dimension("rubric", written, low="It plainly breaks this.", high="It meets this in full.")
    return run.suite.policy.rubrics.get(written) or Rubric([dimension])


def dimensions_of(checks: Sequence[OpenCheck], run: Run) -> Iterator[tuple[OpenCheck, str, Dimension]]:
    """Each dimension of the checks' rubrics, with a name that no other has."""
    names: set[str] = set()
    for check in checks:
        for dimension in rubric_for(check.criterion.rubric, run).dimensions if check.criterion.rubric else ():
            name = f"{dimension.name} {len(names) + 1}" if dimension.name in names else dimension.name
            names.add(name)
            yield check, name, dimension


def open_requests(run: Run, read_file: FileReader, warnings: list[str] | None = None) -> list[Request]:
    """One for each different answer that is ungraded or provisional, on a check that a judge can decide."""
    requests = {}
    for case in run.cases:
        for attempt in filter(is_waiting, case.attempts):
            checks = [check for check in judgeable_checks(case, attempt) if check.verdict.is_open]
            try:
                if checks:
                    request = _request(run, case, attempt, checks, read_file)
                    requests[request.id] = request
            except UnseenFile as fault:
                if warnings is not None:
                    warnings.append(f"{case.id} cannot be judged: {fault}.")
    return list(requests.values())


def possible_questions(run: Run, case: CaseResult, attempt: Attempt, read_file: FileReader) -> list[Question]:
    """Each way in which a pack may have asked about it, with or without its claims, and before or after a judgment."""
    checks = [check for check in judgeable_checks(case, attempt) if check.verdict.is_open or check.verdict.judge]
    on_claims = [check for check in checks if check.verdict.check == GROUNDED.column]
    ways: list[list[OpenCheck]] = []
    for way in (
        [check for check in checks if check.verdict.is_open],
        checks,
        [check for check in checks if check not in on_claims],
        on_claims,
    ):
        if way and way not in ways:
            ways.append(way)
    try:
        return [Question(_request(run, case, attempt, way, read_file), way) for way in ways]
    except UnseenFile:
        return []


def _request(run: Run, case: CaseResult, attempt: Attempt, checks: list[OpenCheck], read_file: FileReader) -> Request:
    trace, names = attempt.trace, {check.verdict.check for check in checks}
    scales: dict[str, Scale] = {}
    criteria = {}
    for check, name, dimension in dimensions_of(checks, run):
        low, high = scales[name] = rubric_for(check.criterion.rubric, run).scale
        criteria[name] = f"{dimension.question} Score from {low} ({dimension.low}) to {high} ({dimension.high})"
    shown: dict[str, Any] = {
        "history": as_messages(trace.earlier_turns or case.history),
        "question": case.question,
        "reference": _reference(case, checks),
        "rubric": criteria,
        "calls": [described(call) for call in calls_in(trace) or []] if criteria else [],
    }
    shown = {field: value for field, value in shown.items() if value}
    # A tool's result counts as a passage, unless it is there already among the calls.
    passages = passages_in(trace if GROUNDED.column in names else replace(trace, tools=None), run.documents)
    if GROUNDED.column in names or (criteria and passages):
        shown["passages"] = [passage.text for passage in passages or []]
    shown["answer"] = without_thinking(trace.answer.text or trace.answer.label or "")
    if images := images_of(trace.answer, read_file):
        shown["images"] = len(images)
    return request_for(shown, scales, images)


def _reference(case: CaseResult, checks: list[OpenCheck]) -> str | list[str]:
    """The accepted answers, with whatever else the open checks ask of a right answer put into words."""
    is_asked = any(check.verdict.check == REFERENCE.column for check in checks)
    demands = " ".join(f"A right answer {check.criterion.demand}." for check in checks if check.criterion.demand)
    accepted = [f"{text} {demands}".strip() for text in REFERENCE.of(case.expected)] if is_asked else [demands]
    return accepted[0] if len(accepted) == 1 else accepted
