"""Running the variants. Nothing is asked or downloaded until the user presses a button."""

from contextlib import redirect_stdout

from msgspec.structs import replace

from app.core import events
from app.core.context import Context
from app.core.ports import PagePorts
from app.core.workspace import LIVE, MODEL, PYTHON, URL
from app.features.assistants.made_with import answers_depend_on
from app.features.results.live_run import grading_of
from app.features.variants.state import runs_of, saved_prefix, searches_by_meaning, table_for, typed_grid
from app.storage.saved_runs import SavedRun
from workflow.candidates.params import Params, settings_with
from workflow.candidates.specs import BuiltInWorkflow
from workflow.runner.variants import Variant, VariantRunner
from workflow.runs.run import Run
from workflow.runs.storage import Noted, export_runs
from workflow.suite.suite import Split


async def _variants(app: Context, grid: list[Params]) -> list[Variant]:
    state = app.state
    if state.candidate == PYTHON:
        from app.features.assistants.actions.code import function_spec

        function = await function_spec(app)
        return [Variant(function, params) for params in grid]
    if state.candidate == URL:
        from app.features.assistants.actions.url import url_spec

        return [Variant(url_spec(state), params) for params in grid]
    if state.candidate == MODEL:
        from app.features.assistants.actions.model import model_spec

        return [Variant(model_spec(state, params), params) for params in grid]
    return [Variant(BuiltInWorkflow(settings_with(state.route.settings, params)), params) for params in grid]


async def _run(app: Context, grid: list[Params], split: Split) -> None:
    state, workspace = app.state, app.state.workspace
    if (suite := workspace.suite) is None:
        return
    runner = VariantRunner(suite, await _variants(app, grid), workspace.indexes, split)
    state.allows_search_model |= searches_by_meaning(state, grid)  # The form has said what that downloads.
    made_with, state.notice = answers_depend_on(state), None

    async def work() -> None:
        with redirect_stdout(state.printed):
            runs = await runner.run(grading_of(state, workspace), PagePorts(app), workspace.own_checks.functions)
        if split == "test":
            state.test_scorings = await app.records.count_test_scoring(suite, 1)
            runs = [replace(run, test_scorings=state.test_scorings) for run in runs]
        await _keep(app, runs, split, made_with)

    await app.jobs.run(work, lambda: (state.workspace, state.candidate), is_requested=True)


async def _keep(app: Context, runs: list[Run], split: Split, made_with: dict[str, str]) -> None:
    """A new sweep replaces the last, with its confirmation. The built-in workflow's is cheap to make again."""
    state = app.state
    if state.candidate not in LIVE:
        state.variant_runs.keep({"dev": (state.variant_runs.value or {}).get("dev", []), split: runs})
        return
    prefixes = saved_prefix(state, split), saved_prefix(state, "test")
    saved: dict[str, SavedRun | None] = {name: None for name in state.saved if name.startswith(prefixes)}
    saved |= {f"{prefixes[0]}{number:03}": SavedRun(run, made_with) for number, run in enumerate(runs)}
    await app.records.keep_all(state.workspace.key, saved)


async def sweep(app: Context, action: events.TryVariants) -> None:
    """Runs every combination on the dev cases."""
    await _run(app, typed_grid(app.state), "dev")


async def confirm(app: Context, action: events.ConfirmVariant) -> None:
    """Runs the best variant and its rival on the held-out cases."""
    if runs := runs_of(app.state):
        best = table_for(app.state, runs).recommendation
        await _run(app, [runs[best.against].params, runs[best.point].params], "test")


async def download(app: Context, action: events.DownloadVariants) -> None:
    """One export with every variant's run."""
    app.host.download("variants.json", "application/json", export_runs([Noted(run) for run in runs_of(app.state)]))
