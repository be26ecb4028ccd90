"""`stagecheck run` with a model: as the assistant or, where another candidate answers, as the judge."""

import argparse

from msgspec.structs import replace

from workflow.analysis.budget import read_prices
from workflow.candidates.model import Pricing, live_model, planned_calls
from workflow.candidates.model_prompts import DEFAULT_PROMPT
from workflow.cli.console import warn
from workflow.cli.judge import judge_with_notice
from workflow.cli.model_arguments import caps_from, client_from
from workflow.formats.decoding import decode
from workflow.formats.files import read_file
from workflow.presentation.phrases import call_plan, quoted
from workflow.runs.run import Run
from workflow.session import Session
from workflow.supervision.concurrency import wait_for
from workflow.validation.errors import refuse


def run_with_model(session: Session, options: argparse.Namespace) -> Run:
    caps, job, suite = caps_from(options), session.job, session.suite
    if job.answers or job.rules or job.assistant or not options.model:
        judge = client_from(options, options.judge_model, caps)
        return judge_with_notice(session.run(), judge, session.read_attachment)

    client = client_from(options, caps=caps)
    prompt = (
        decode(str(options.prompt), read_file(options.prompt)).strip()
        if options.prompt
        else suite.prompt or DEFAULT_PROMPT
    )
    settings = replace(
        job.settings,
        model=client.connection.model,
        prompt=prompt,
        critic=options.critic,
        temperature=options.temperature,
        max_reply_tokens=options.max_reply_tokens,
        max_tool_calls=options.max_tool_calls,
        block=tuple(options.block),
    )
    pricing = _pricing(options)
    session.check_column_map()
    tasks = [case.task for case in suite.select(job.split)]
    warn(call_plan(*planned_calls(len(tasks), settings, job.trials), client.connection.endpoint))
    answering = live_model(
        client,
        tasks,
        session.indexes,
        settings,
        suite.policy.labels,
        trials=job.trials,
        pricing=pricing,
        report=session.report,
    )
    run = session.run(wait_for(answering))
    if not options.judge_model:
        return run
    return judge_with_notice(run, client_from(options, options.judge_model, caps), session.read_attachment)


def _pricing(options: argparse.Namespace) -> Pricing | None:
    if not options.prices:
        return None
    prices = {price.model: price for price in read_prices(str(options.prices), read_file(options.prices))}
    if options.model not in prices:
        raise refuse(
            str(options.prices), f"it has no price for “{options.model}”, only for {quoted(prices)}. Add a row."
        )
    return prices[options.model].dollars
