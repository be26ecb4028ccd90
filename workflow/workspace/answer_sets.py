"""Who can answer a suite out of its own files: its table, the built-in workflow, or a file of answers or rules."""

import re

from workflow.candidates.specs import BuiltInWorkflow, CandidateSpec, KeywordRules, RecordedAnswers
from workflow.formats.columns.mapping import ColumnMap
from workflow.pipeline.settings import Settings
from workflow.suite.loading import tables_named
from workflow.suite.suite import Suite
from workflow.workspace.source import Source

WORKFLOW, IN_TABLE = "workflow", "table"
_KEY_NAME = re.compile(r"gold|expected|reference|truth|ideal|correct|solution|(?<![a-z])key")


def answer_sets(source: Source, suite: Suite | None) -> dict[str, str]:
    """Each one's name with its label, the likeliest first."""
    found = {}
    if suite and suite.answers:
        found[IN_TABLE] = f"Answers in {suite.answers.file}"
    if suite and (suite.corpus.documents or any(case.task.asks for case in suite.cases)):
        found[WORKFLOW] = "Built-in workflow"
    answers = source.having("answers")
    plainly_named = [name for name in tables_named(source.files, "answers") if name in answers]
    found |= {name: name for name in [*plainly_named, *source.having("rules"), *answers]}
    if suite and suite.answered_by in found:
        return {suite.answered_by: found[suite.answered_by]} | found
    return found


def obvious_set(source: Source, suite: Suite) -> str | None:
    """The likeliest, unless choosing it would be a guess between files."""
    names = list(answer_sets(source, suite))
    if not names:
        return None
    if suite.answered_by and suite.answered_by not in names:
        return None
    if names[0] in (IN_TABLE, WORKFLOW, suite.answered_by) or len(tables_named(source.files, "answers")) == 1:
        return names[0]
    return names[0] if len(names) == 1 and not _may_be_something_else(names[0], source) else None


def _may_be_something_else(name: str, source: Source) -> bool:
    """An answer key, or our own report of an earlier run, would score well and mean nothing."""
    if name.startswith("answers in "):
        return False
    return bool(_KEY_NAME.search(name.lower())) or b"outcome,answer,reason" in source.files[name][:200]


def spec_of(name: str, source: Source, suite: Suite, settings: Settings, choices: ColumnMap) -> CandidateSpec:
    """The candidate that one of `answer_sets` stands for."""
    if name == WORKFLOW:
        return BuiltInWorkflow(settings)
    if name == IN_TABLE and suite.answers:
        return RecordedAnswers(suite.answers)
    if source.roles[name] == "rules":
        return KeywordRules(name, source.files[name])
    from workflow.candidates.recorded import read_answers

    return RecordedAnswers(read_answers(name, source.files[name], choices), choices)
