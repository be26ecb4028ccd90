"""From paths on disk to a run. The command and the Python API share this."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from msgspec import Struct, field

from workflow.candidates.base import Candidate, built_in_workflow
from workflow.candidates.recorded import has_answer_column, read_answers, recorded_answers
from workflow.evaluation.own_checks import OwnChecks
from workflow.formats.columns import ColumnMap
from workflow.formats.files import Folder, read_file, read_inside
from workflow.pipeline.index_cache import IndexCache
from workflow.pipeline.settings import Settings
from workflow.presentation.phrases import quoted
from workflow.runs.making import make_run
from workflow.runs.run import Run
from workflow.suite.loading import tables_named
from workflow.suite.model import Split, Suite
from workflow.suite.opening import files_at, locate, open_suite
from workflow.supervision.progress import Reporter, finish
from workflow.validation.errors import refuse

Location = str | Path


class Job(Struct, kw_only=True):
    suite: Location
    settings: Settings = field(default_factory=Settings)
    answers: Location | None = None
    rules: Location | None = None
    assistant: Callable[[Any], Any] | None = None
    checks: Iterable[Callable[..., Any]] = ()
    documents: Iterable[Location] = ()
    columns: Mapping[str, str] = {}
    sheets: list[str] = []
    split: Split = "dev"
    trials: int = 1
    timeout: float = 60
    concurrency: int = 4


class Session:
    def __init__(self, job: Job, report: Reporter | None = None) -> None:
        if sum(given is not None for given in (job.answers, job.rules, job.assistant)) > 1:
            raise refuse("", "Choose one candidate: recorded answers, keyword rules or a Python function.")
        self.job, self.report = job, report
        self.choices = ColumnMap(job.columns, job.sheets)
        self.home = locate(job.suite)
        self.own_checks = OwnChecks(job.checks, self.read_attachment)
        self.suite: Suite = open_suite(
            job.suite, self.choices, job.documents, needs_checks=not self.own_checks.on_every_case
        )
        self.indexes = IndexCache(self.suite.corpus)
        # Where an answer's `files` are looked for.
        self._attachments = Path.cwd()

    def beside_suite(self, given: Location) -> Path:
        """A built-in suite's own files can be named without a path."""
        path = Path(given)
        return self.home / path if self.suite.built_in and not path.exists() and (self.home / path).exists() else path

    def read_attachment(self, name: str) -> bytes:
        return read_file(Path(name)) if self.job.assistant else read_inside(self._attachments, name)

    def run(self, candidate: Candidate | None = None) -> Run:
        candidate = candidate or self.candidate()
        self.check_column_map()
        return finish(make_run(self.suite, candidate, self.job.split, self.own_checks), self.report)

    def check_column_map(self) -> None:
        if unused := [f"{name}={self.choices.choices[name]}" for name in sorted(self.choices.unused)]:
            cure = "Write each as COLUMN=FIELD, with a column of your file and one of the fields in the manual."
            raise refuse("--map", f"{quoted(unused)} fits no column. {cure}")

    def candidate(self) -> Candidate:
        job, suite = self.job, self.suite
        wanted, labels = [case.task for case in suite.select(job.split)], suite.policy.labels
        if job.assistant:
            from workflow.candidates.function import python_function
            from workflow.supervision.concurrency import wait_for

            limits: dict[str, Any] = {"timeout": job.timeout, "concurrency": job.concurrency, "trials": job.trials}
            return wait_for(python_function(job.assistant, wanted, labels, report=self.report, **limits))
        if job.trials > 1:
            raise refuse(
                "--trials", "only a Python function or a model can answer differently each time. Leave it out."
            )
        if job.rules:
            from workflow.candidates.rules import keyword_rules

            path = self.beside_suite(job.rules)
            return keyword_rules(path.name, read_file(path), labels)

        tasks = [case.task for case in suite.cases]
        answers = self.beside_suite(job.answers) if job.answers else None
        is_own_table = answers is not None and self._holds_the_questions(answers)
        if suite.answers and (answers is None or is_own_table):
            self._attachments = self.home if self.home.is_dir() else self.home.parent
            return recorded_answers(suite.answers, ColumnMap(), tasks, wanted, labels)
        if answers is None and (suite.corpus.documents or any(task.asks for task in tasks)):
            return built_in_workflow(self.indexes, job.settings)
        name, data = (answers.name, read_file(answers)) if answers else self._only_answers()
        table = read_answers(name, data, self.choices)
        # A workbook may have the answers on another sheet. Otherwise the expected labels would be graded as answers.
        if is_own_table and not (table.sheet and has_answer_column(table, self.choices)):
            raise refuse(
                str(answers), "this is the suite itself, and it has no `answer` column. Name the file of answers."
            )
        self._attachments = answers.parent if answers else self.home
        return recorded_answers(table, self.choices, tasks, wanted, labels)

    def _holds_the_questions(self, path: Path) -> bool:
        own = (
            [self.home / name for name in tables_named(Folder(self.home), "questions")]
            if self.home.is_dir()
            else [self.home]
        )
        return path.is_file() and any(
            path.stat().st_size == table.stat().st_size and read_file(path) == read_file(table) for table in own
        )

    def _only_answers(self) -> tuple[str, bytes]:
        files = files_at(self.home)[0]
        if len(found := tables_named(files, "answers")) == 1:
            return found[0], files[found[0]]
        nearby = [name for name in files if name.startswith(("answers", "candidate", "rules"))]
        hint = f" Its folder has {quoted(nearby)}." if nearby else ""
        cure = f"Name one with --answers, --rules, --python or --endpoint, or add --documents.{hint}"
        raise refuse(
            str(self.job.suite), f"the suite has no documents to search and no answers, so it needs a candidate. {cure}"
        )
