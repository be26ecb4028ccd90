"""Keeps the live run in step with the suite, the candidate and the settings."""

from msgspec.structs import replace

from app.controller import App
from app.host import Event
from app.state import Notice
from app.workspace import IN_TABLE, MODEL, PYTHON, WORKFLOW, Workspace
from workflow.candidates.base import Candidate, built_in_workflow
from workflow.formats.columns import ColumnMap
from workflow.runs.making import make_run
from workflow.runs.run import Run
from workflow.suite.model import Split, Suite
from workflow.validation.errors import InputError


async def rerun(app: App, split: Split = "dev") -> None:
    """Any change goes back to the dev cases, so the held-out ones are never scored by accident."""
    state = app.state
    state.split, state.unreviewed, state.run, state.run_problems, state.explanations = split, None, None, [], {}
    await app.run_job(lambda: make_live_run(app))


async def make_live_run(app: App) -> None:
    state, workspace = app.state, app.state.workspace
    suite = workspace.suite
    if not suite or not suite.cases:
        return
    try:
        candidate = _candidate(app, workspace, suite)
        if candidate is None:
            return
        run = await app.drive(make_run(suite, candidate, state.split, workspace.own_checks))
    except InputError as error:
        state.run_problems = error.problems
        return
    if state.split != "dev":
        state.test_scorings = await app.records.count_test_scoring(suite, 1)
    show(app, replace(run, test_scorings=state.test_scorings) if run.suite.not_scored or state.split != "dev" else run)


def show(app: App, unreviewed: Run | None) -> None:
    state = app.state
    state.unreviewed = state.run = unreviewed
    if unreviewed and state.reviews:
        from workflow.runs.review import apply_reviews

        state.run = apply_reviews(unreviewed, state.reviews)


def _candidate(app: App, workspace: Workspace, suite: Suite) -> Candidate | None:
    name, split = app.state.candidate, app.state.split
    if name == WORKFLOW and workspace.indexes:
        return built_in_workflow(workspace.indexes, app.state.route.settings)
    if name in (PYTHON, MODEL):
        return workspace.collected.get((name, split))
    source, labels = workspace.source, suite.policy.labels
    if source.roles.get(name) == "rules":
        from workflow.candidates.rules import keyword_rules

        return keyword_rules(name, source.files[name], labels)
    from workflow.candidates.recorded import read_answers, recorded_answers

    tasks, wanted = [case.task for case in suite.cases], [case.task for case in suite.select(split)]
    if name == IN_TABLE and suite.answers:
        return recorded_answers(suite.answers, ColumnMap(), tasks, wanted, labels)
    return recorded_answers(
        read_answers(name, source.files[name], source.choices()), source.choices(), tasks, wanted, labels
    )


async def again(app: App, event: Event) -> None:
    await rerun(app)


async def score_held_out(app: App, event: Event) -> None:
    app.state.go(case="", page=1)
    app.state.workspace.collected = {key: own for key, own in app.state.workspace.collected.items() if key[1] == "dev"}
    await rerun(app, "test")


async def cancel(app: App, event: Event) -> None:
    app.cancel_job()
    app.state.notice = Notice("Cancelled. No score is given for part of a suite.")
