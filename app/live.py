"""Keeps the live run in step with the suite, the candidate and the settings. No action has to ask for that."""

from msgspec.structs import replace

from app.context import Context
from app.ports import PagePorts
from app.state import Live
from app.workspace import MODEL, PYTHON, Workspace
from workflow.candidates.specs import CandidateSpec
from workflow.execution.execute import EarlierAnswers, execute
from workflow.runs.run import Run
from workflow.sources.answer_sets import spec_of
from workflow.suite.model import Split
from workflow.validation.errors import InputError


async def catch_up(app: Context) -> None:
    """Starts the run for what is on screen, unless it is there or under way."""
    state, workspace = app.state, app.state.workspace
    if state.split == "dev":  # Any change goes back to the dev cases, and undoing it must not score the others again.
        state.held_out_under = None
    app.jobs.drop_if_stale()
    suite = workspace.suite
    if state.live.value or app.jobs.is_working or not (suite and suite.cases):
        return
    candidate, settings, split = state.candidate, state.route.settings, state.split
    earlier = state.answers.value if candidate in (PYTHON, MODEL) else None
    if candidate in (PYTHON, MODEL) and not earlier:
        return
    inputs = state.live.inputs()

    async def work() -> None:
        source = workspace.source
        try:
            spec = EarlierAnswers(earlier) if earlier else spec_of(candidate, source, suite, settings, source.choices())
            state.live.keep(Live(await _execute(app, workspace, spec, split)), inputs)
        except InputError as error:
            state.live.keep(Live(problems=tuple(error.problems)), inputs)

    await app.jobs.run(work, state.live.inputs)


async def ask_assistant(app: Context, spec: CandidateSpec) -> None:
    """Collects the answers of the chosen function or model, which only a person's request may start."""
    state = app.state
    answers, workspace, split = state.answers, state.workspace, state.split
    state.notice = None

    async def work() -> None:
        state.live.keep(Live(answers.keep(await _execute(app, workspace, spec, split))))

    await app.jobs.run(work, lambda: (state.choices, answers.inputs()))


async def _execute(app: Context, workspace: Workspace, spec: CandidateSpec, split: Split) -> Run:
    state, suite = app.state, workspace.suite
    if suite is None:
        raise InputError(workspace.problems)
    checks = workspace.own_checks.functions
    grounded, ports = state.route.grounded or workspace.is_log, PagePorts(app)
    run = await execute(
        suite, spec, [], ports, split=split, own_checks=checks, indexes=workspace.indexes, grounded=grounded
    )
    if run.meaning or run.totals.ungraded:
        state.has_model = await app.host.has_model()
    if split != "dev":
        state.test_scorings = await app.records.count_test_scoring(suite, 1)
    if split == "dev" and not run.suite.not_scored:
        return run
    return replace(run, test_scorings=state.test_scorings)
