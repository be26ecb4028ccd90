"""Keeps the live run in step with the suite, the candidate and the settings. No action has to ask for that."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import nullcontext, redirect_stdout

from msgspec.structs import replace

from app.core.code_form import checking_of
from app.core.context import Context
from app.core.ports import PagePorts
from app.core.state import Live, State
from app.core.workspace import LIVE, Workspace
from app.features.assistants.made_with import answers_depend_on, changed_since
from app.features.compare.state import compares_sets
from app.storage.saved_runs import SavedRun
from workflow.candidates.specs import CandidateSpec, PythonFunction
from workflow.pipeline.settings import Settings
from workflow.runner.execute import execute
from workflow.runner.grading import Grading
from workflow.runs.run import STALE, Run
from workflow.suite.suite import Split
from workflow.validation.errors import InputError
from workflow.workspace.answer_sets import spec_of

GRADED = "graded "


async def catch_up(app: Context) -> None:
    """Starts the run for what is on screen, unless it is there or under way."""
    state = app.state
    checking = checking_of(state, state.workspace.key, state.route.grounded)
    if checking != state.workspace.checking:
        state.workspace = Workspace(state.workspace.key, state.workspace.source, checking, state.workspace.indexes)
    if state.split == "dev":  # Any change goes back to the dev cases, and undoing it must not score the others again.
        state.held_out_under = None
    state.stale = changed_since(state, state.answers)
    app.jobs.drop_if_stale()
    suite = state.workspace.suite
    if not (suite and suite.cases):
        return
    is_answered = state.candidate not in LIVE or state.answers is not None
    if is_answered and not (state.live.value or app.jobs.is_working):
        await app.jobs.run(lambda: _run_live(app), state.live.inputs)
    if compares_sets(state) and state.set_runs.value is None and not app.jobs.is_working:
        await app.jobs.run(lambda: _run_sets(app), state.set_runs.inputs)


async def _run_live(app: Context) -> None:
    state, inputs = app.state, app.state.live.inputs()
    try:
        live = await _run_of(app, state.workspace, state.candidate, state.route.settings, state.split)
    except Exception:
        state.live.keep(Live(), inputs)  # Or it would be started again and again.
        raise
    state.live.keep(live, inputs)


async def _run_sets(app: Context) -> None:
    state, inputs = app.state, app.state.set_runs.inputs()
    workspace, settings, runs = state.workspace, state.route.settings, {}
    try:
        for name in workspace.sets:
            runs[name] = await _run_of(app, workspace, name, settings, "dev")
    except Exception:
        state.set_runs.keep({}, inputs)
        raise
    state.set_runs.keep(runs, inputs)


async def _run_of(app: Context, workspace: Workspace, candidate: str, settings: Settings, split: Split) -> Live:
    source, suite, saved = workspace.source, workspace.suite, app.state.answers
    assert suite is not None
    try:
        if candidate in LIVE and saved:
            spec = _earlier_answers(saved, workspace, app.state.stale)
        else:
            spec = spec_of(candidate, source, suite, settings, source.choices())
        run = await _execute(app, workspace, spec, split)
    except InputError as error:
        return Live(problems=tuple(error.problems))
    if reviews := app.state.decisions.get(workspace.key):
        from workflow.runs.review import with_old_keys_replaced

        await app.records.save_decisions(workspace.key, with_old_keys_replaced(run, reviews))
    return Live(run)


def _earlier_answers(saved: SavedRun, workspace: Workspace, stale: Sequence[str]) -> CandidateSpec:
    from workflow.runner.earlier_answers import EarlierAnswers

    cases = [case for case in saved.run.cases if saved.asked.get(case.id) == workspace.asked.get(case.id)]
    holds = {STALE: f"These answers were given before you changed {' and '.join(stale)}."} if stale else {}
    return EarlierAnswers(replace(saved.run, cases=cases, holds=holds))


async def ask_assistant(app: Context, spec: CandidateSpec, on_end: Callable[[], Awaitable[None]] | None = None) -> None:
    """Collects the answers of the chosen function or model, which only a person's request may start."""
    state = app.state
    name, choices, workspace, split = state.answers_name, state.choices, state.workspace, state.split
    made_with, state.notice = answers_depend_on(state), None

    async def work() -> None:
        run = await _execute(app, workspace, spec, split)
        saved = SavedRun(run, made_with, workspace.asked)
        state.saved = state.saved | {name: saved}
        if (state.choices, answers_depend_on(state)) == (choices, made_with):
            state.stale = ()
            state.live.keep(Live(run))
            app.focus = "content" if state.route.view == "workbench" and not state.route.edit else app.focus
        if split == "dev":
            await app.records.keep(workspace.key, name, saved)
        if on_end:
            await on_end()

    await app.jobs.run(work, lambda: (state.workspace.key, state.answers_name), is_requested=True)


async def save_grades(app: Context, suite: str, run: Run) -> None:
    """Stores what a grader said, so that it still holds after an edit to another case, or a reload."""
    await app.records.keep(suite, f"{GRADED}{run.candidate.name} {run.suite.split}", SavedRun(run))


def grading_of(state: State, workspace: Workspace) -> Grading:
    """No grader is asked here. What one has said of an answer that has not changed is applied again."""
    graded = [saved for name, saved in state.saved.items() if name.startswith(GRADED)]
    earlier = [saved.run for saved in sorted(graded, key=lambda saved: saved.made_at)]
    if not state.judgments:
        return Grading(earlier, grounded=workspace.is_grounded)
    from workflow.graders.judge.asking import Judge

    return Grading(earlier, judge=Judge(), grounded=workspace.is_grounded)


async def _execute(app: Context, workspace: Workspace, spec: CandidateSpec, split: Split) -> Run:
    state, suite = app.state, workspace.suite
    if suite is None:
        raise InputError(workspace.problems)
    has_own_code = isinstance(spec, PythonFunction) or workspace.own_checks.functions
    with redirect_stdout(state.printed) if has_own_code else nullcontext():
        run = await execute(
            suite,
            spec,
            grading_of(state, workspace),
            PagePorts(app),
            split=split,
            own_checks=workspace.own_checks.functions,
            indexes=workspace.indexes,
        )
    if run.meaning or run.totals.ungraded or run.totals.provisional:
        state.has_model = await app.host.has_model()
    if split != "dev":
        state.test_scorings = await app.records.count_test_scoring(suite, 1)
    if split == "dev" and not run.suite.not_scored:
        return run
    return replace(run, test_scorings=state.test_scorings)
