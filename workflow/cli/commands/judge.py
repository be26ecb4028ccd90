import argparse
import shlex

from workflow.api.judging import judge_run
from workflow.cli.arguments import job_of
from workflow.cli.candidate_arguments import add_connection, add_judging, add_meaning
from workflow.cli.console import say, warn
from workflow.cli.run_output import add_run_output, check_run_output, deliver
from workflow.graders.grader import waiting_for_a_judge
from workflow.presentation.phrases import count
from workflow.runs.storage import open_run


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", metavar="RUN")
    add_judging(parser)
    add_run_output(parser)
    add_connection(parser, required=False)
    add_meaning(parser)


def execute(options: argparse.Namespace) -> None:
    run = open_run(options.run)
    answers = (attempt.trace.answer for case in run.cases for attempt in case.attempts)
    check_run_output(options, (options.files / name for answer in answers for name in answer.files))
    judged = judge_run(run, job_of(options), options.files, options.packs)
    is_wanted = options.output or options.json or options.csv or options.junit
    saving = "-o judged.json"
    if options.packs and not (is_wanted or options.replies) and waiting_for_a_judge(judged):
        say(f"Next: stagecheck judge {shlex.quote(options.run)} --replies FILE… {saving}")
        return
    deliver(judged, options)
    if options.replies:
        warn(f"{count(len(waiting_for_a_judge(judged)), 'case is', 'cases are')} left to judge.")
    if not is_wanted and judged.digest != run.digest:
        warn(f"warning: {options.run} is unchanged. To keep these verdicts, repeat this with {saving}.")
