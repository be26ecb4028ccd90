"""What the assistant has to have done: the documents that it cites, and the tools that it calls."""

from workflow.checks.check import ALTERNATIVES, Check
from workflow.checks.submission import Submission
from workflow.matching.decision import Decision
from workflow.presentation.phrases import quoted
from workflow.text.folding import collapse
from workflow.trace.calls import NAMELESS, calls_in
from workflow.trace.task import source_names


def _cites_all(submission: Submission, documents: list[list[str]]) -> Decision:
    sources, retrieved = submission.trace.answer.sources, submission.trace.retrieve
    if sources is None:
        return Decision(None, "The answer's `sources` were not recorded.")
    files = {hit.id: hit.file for hit in retrieved.hits} if retrieved else {}
    names: set[str] = set()
    for source in sources:
        names |= source_names(source, files.get(source) or source.partition("#")[0])
    return _has_each(documents, names, "cite")


def _calls_all(submission: Submission, tools: list[list[str]]) -> Decision:
    calls = calls_in(submission.trace)
    if calls is None:
        return Decision(None, "The answer's `tools` were not recorded.")
    names = {call.name for call in calls if call.was_made and call.status != "not_run"}
    decision = _has_each(tools, names, "call")
    if not decision.passed and NAMELESS in names:
        return Decision(None, "The record of one of its calls shows no name.")
    if not decision.passed and (held := [call.name for call in calls if call.status == "not_run"]):
        return Decision(False, f"{decision.reason} Its call of {quoted(held)} did not run.")
    return decision


def _has_each(wanted: list[list[str]], names: set[str], verb: str) -> Decision:
    folded = set(map(collapse, names))
    absent = [" | ".join(alternatives) for alternatives in wanted if folded.isdisjoint(map(collapse, alternatives))]
    if absent:
        return Decision(False, f"It does not {verb} {quoted(absent)}.")
    return Decision(True, f"It {verb}s {quoted(' | '.join(alternatives) for alternatives in wanted)}.")


MUST_CITE = Check(
    column="must_cite",
    reader=ALTERNATIVES,
    label="Must cite",
    decide=_cites_all,
    misconduct="a required document was not cited",
)
MUST_CALL = Check(
    column="must_call",
    aliases="expected_tools",
    reader=ALTERNATIVES,
    label="Must call",
    stage="tools",
    glance="not called",
    decide=_calls_all,
    misconduct="a required tool was not called",
)
