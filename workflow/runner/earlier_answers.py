"""An earlier run's answers, checked again under today's suite with no assistant asked."""

from msgspec import Struct

from workflow.candidates.base import Assignment, Candidate, no_answer
from workflow.candidates.ports import Ports
from workflow.candidates.searching import searchable
from workflow.presentation.phrases import some
from workflow.runs.run import STALE, Run
from workflow.trace.task import Task
from workflow.trace.trace import Trace
from workflow.validation.errors import refuse


class EarlierAnswers(Struct, frozen=True, tag="earlier"):
    """The traces of a run on the same questions."""

    run: Run

    async def candidate(self, assignment: Assignment, ports: Ports) -> Candidate:
        run = self.run
        earlier = {(case.id, case.question): case for case in run.cases}
        missing = [task.id for task in assignment.tasks if (task.id, task.question) not in earlier]
        if missing and not assignment.keeps_faulty:
            raise refuse("", f"The earlier run did not ask {some(missing)}. Ask the assistant again.")
        trials = [attempt.trace.trial for attempt in run.cases[0].attempts] if run.cases else [""]

        def traces(task: Task) -> list[Trace]:
            case = earlier.get((task.id, task.question))
            return [attempt.trace for attempt in case.attempts] if case else list(map(no_answer, trials))

        searched = None
        if run.has_stages and assignment.indexes.documents:
            searched = await searchable(run.settings, assignment.indexes, assignment.tasks, ports)
        who, stale = run.candidate, run.holds.get(STALE, "")
        return Candidate(
            who.kind, who.name, traces, run.settings, searched, (), run.measured_ms, run.spending, stale, run.params
        )
