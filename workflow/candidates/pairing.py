"""Finds the case that a recorded answer belongs to."""

from collections import defaultdict
from functools import cached_property

from workflow.formats.columns.cells import Cells
from workflow.presentation.hints import IGNORE, MAP_COLUMN
from workflow.presentation.phrases import quoted, shorten
from workflow.text.folding import value_key
from workflow.text.tokens import wording
from workflow.trace.task import Task


class TaskFinder:
    """Pairs rows with tasks. Where the suite's ids are only row numbers, the question decides."""

    def __init__(self, tasks: list[Task], *, has_automatic_ids: bool) -> None:
        self._has_automatic_ids = has_automatic_ids
        # The lines of the rows that were paired by their id, though their question is worded otherwise.
        self.reworded: list[str] = []
        self.has_stray_questions = False
        self._tasks = tasks
        self._by_id = {task.id: task for task in tasks}
        self._is_numbered = all(task.id == str(number) for number, task in enumerate(tasks, 1))

    @cached_property
    def _by_question(self) -> dict[object, list[Task]]:
        found: dict[object, list[Task]] = defaultdict(list)
        for task in self._tasks:
            found[wording(task.question)].append(task)
            found[task.question].append(task)
        return dict(found)

    @cached_property
    def _by_value(self) -> dict[object, list[Task]]:
        """A spreadsheet turns the id 007 into 7, and pandas turns 7 into 7.0."""
        found: dict[object, list[Task]] = defaultdict(list)
        for task in self._tasks:
            found[value_key(task.id)].append(task)
        return dict(found)

    def asking(self, question: str) -> list[Task]:
        """The tasks with this question."""
        return self._by_question.get(question) or self._by_question.get(wording(question), [])

    def find(self, cells: Cells) -> Task | None:
        """The row's task. If it has none, that is noted as a problem."""
        name, question = cells.identifier(required=False), cells.text("question")
        task = self._by_id.get(name)
        if task and question in ("", task.question):
            return task
        if name and not task and len(same := self._by_value.get(value_key(name), [])) == 1:
            task = same[0]
        if "transcript" in cells.values:  # Its last question may be no more than "Yes", and any turn may be the case's.
            if task and not self._has_automatic_ids:
                return task
            turns = (turn for turn in cells.items("transcript") or [] if isinstance(turn, dict))
            asked = [str(turn.get("content")) for turn in turns if turn.get("role") == "user"]
            question = next(filter(self.asking, [question, *asked]), question)
        asking = self.asking(question) if question else []
        if task and (not question or task in asking):
            return task
        if task and not asking and not self._has_automatic_ids:
            self.reworded.append(str(cells.line))
            return task
        if len(asking) == 1 and (not name or (self._is_numbered and not task)):
            return asking[0]
        self.has_stray_questions |= bool(question)
        if task and asking:
            column = f"{cells.sheet.table.file}:{cells.sheet.names_of('id')[0]}"
            hint = f"Correct one of them, or use {MAP_COLUMN(column, IGNORE)} to pair by the questions alone."
            cells.problem("id", f"the id is “{name}”, but the question is that of “{asking[0].id}”. {hint}")
        elif question and not asking and self._has_automatic_ids:
            hint = "Use the suite's wording, or give the suite an `id` column too."
            cells.problem("id", f"the question “{shorten(question)}” is unknown, and the suite has no ids. {hint}")
        elif name:
            cells.problem(
                "id", f"the id “{name}” is unknown: the suite has no such case. Correct it, or remove the row."
            )
        elif asking:
            cells.problem(
                "id", f"the cases {quoted(task.id for task in asking[:5])} all ask this question. Add an `id` column."
            )
        elif question:
            cells.problem(
                "id", f"the question “{shorten(question)}” is unknown. Use the suite's wording, or add its `id`."
            )
        else:
            cells.problem("id", "the `id` is missing. Fill it in.")
        return None
