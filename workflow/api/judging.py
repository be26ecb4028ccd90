"""A model as the judge of runs that are already made."""

from functools import partial
from pathlib import Path

from workflow.analysis.trust import Pairwise, tally_pairs
from workflow.api.job import Job, Location
from workflow.formats.files import read_inside
from workflow.graders.grader import open_questions
from workflow.graders.judge import ModelJudge
from workflow.graders.pairwise import judge_pairs
from workflow.graders.requests import Judging
from workflow.presentation.phrases import call_plan
from workflow.runner.local_ports import complete
from workflow.runs.pairing import pair_cases
from workflow.runs.run import Run
from workflow.validation.errors import refuse


def judge_run(run: Run, job: Job, files: Location) -> Run:
    """Settles the run's rubrics and long references. `files` is the folder of the answers' images."""
    ports = job.ports(partial(read_inside, Path(files)))
    graders = job.graders_of_meaning()
    if not graders or (job.endpoint and any(question.criterion.rubric for question in open_questions(run))):
        graders.append(ModelJudge(job.connection(), job.call_options, job.settings.max_reply_tokens))
    for grader in graders:
        run = complete(grader.grade(run, ports))
    return run


def judge_pairwise(first: Run, second: Run, job: Job, files: Location) -> Pairwise:
    """Compares the two runs' answers, case by case."""
    ports = job.ports(partial(read_inside, Path(files)))
    client, pairs = ports.client(job.connection(), job.call_options), len(pair_cases(first, second).pairs)
    if not pairs:
        raise refuse("", "The two runs share no question. Use two runs of one suite.")
    if pairs < max(first.totals.cases, second.totals.cases):
        ports.announce(f"warning: only {pairs} cases are in both runs; the others cannot be paired.")
    ports.announce(call_plan(0, 2 * pairs, client.connection.endpoint))
    judging = Judging(client, job.settings.max_reply_tokens)
    preferences = complete(ports.wait(judge_pairs(first, second, judging, ports.read_file, ports.report)))
    for notice in [client.spending.describe(), *client.sender.warnings]:
        ports.announce(notice)
    return tally_pairs(preferences, first)
