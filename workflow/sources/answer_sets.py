"""Who can answer a suite out of its own files: its table, the built-in workflow, or a file of answers or rules."""

from workflow.candidates.specs import BuiltInWorkflow, CandidateSpec, KeywordRules, RecordedAnswers
from workflow.formats.columns import ColumnMap
from workflow.pipeline.settings import Settings
from workflow.sources.source import Source
from workflow.suite.loading import tables_named
from workflow.suite.model import Suite

WORKFLOW, IN_TABLE = "workflow", "table"


def answer_sets(source: Source, suite: Suite | None) -> dict[str, str]:
    """Each one's name with its label, the likeliest first."""
    found = {}
    if suite and suite.answers:
        found[IN_TABLE] = "Answers in the table"
    if suite and (suite.corpus.documents or any(case.task.asks for case in suite.cases)):
        found[WORKFLOW] = "Built-in workflow"
    answers = source.having("answers")
    plainly_named = [name for name in tables_named(source.files, "answers") if name in answers]
    return found | {name: name for name in [*plainly_named, *source.having("rules"), *answers]}


def obvious_set(source: Source, suite: Suite) -> str | None:
    """The likeliest, unless choosing it would be a guess between files."""
    names = list(answer_sets(source, suite))
    if not names:
        return None
    is_obvious = names[0] in (IN_TABLE, WORKFLOW) or len(names) == 1 or len(tables_named(source.files, "answers")) == 1
    return names[0] if is_obvious else None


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
