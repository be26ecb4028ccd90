"""The first screen: the score, and every case."""

from importlib import import_module

from app.core import events
from app.core.state import State
from app.core.workspace import LIVE
from app.features.grading.state import LIVE_RUN
from app.features.results.views.grid import filters, grid
from app.features.results.views.reading import confusions, how_to_read
from app.features.results.views.score import score
from app.route import GENERATE
from app.ui.search_model import ABOUT, download_button
from app.ui.widgets import button, callout, card, muted, problem_list, view_link
from workflow.presentation.markup import Html, h, join
from workflow.retrieval import BY_MEANING


def main(state: State) -> Html:
    """The results, or why there are none."""
    has_form = state.workspace.suite is not None and not state.slot and state.candidate in LIVE
    form = has_form and import_module("app.features.assistants.views.ways").form(state)
    run = state.run
    if run is None and state.route.edit and state.progress and state.live.latest:
        run = state.live.latest.run  # The form that is being typed in must stay on the screen.
    if run is None:
        return join(no_run(state), form)
    is_asking = state.route.judge == LIVE_RUN and not state.slot
    judge = is_asking and import_module("app.features.grading.views.judge").judge_panel(state, run)
    heading = muted("Running again…") if state.run is None else score(state, run, filters(state, run))
    return join(card(None, heading, judge, grid(state, run), aria_label="Results", id="results"), form)


def detail(state: State) -> Html:
    """The groups, and how to read the results."""
    run = state.run
    if run is None:
        return join()
    has_columns = any(case.expected.other for case in run.cases)
    groups = has_columns and import_module("app.features.results.views.groups").scores(state, run)
    fields = bool(run.fields) and import_module("app.features.results.views.groups").fields(run)
    return join(fields, groups, confusions(run), how_to_read(state, run))


def problems_card(state: State) -> Html | None:
    """What is wrong with the files, if anything is."""
    if not (problems := state.problems):
        return None
    if state.lacks_search_model and state.route.settings.retriever in BY_MEANING and not state.workspace.problems:
        return card("This retriever needs a search model", h("p", ABOUT), h("p", download_button()))
    if not (state.workspace.problems or any(problem.file for problem in problems)):
        return card("This cannot be run yet", h("div", callout(problem_list(problems), level="fault"), role="alert"))
    where = state.route.view != "suite" and view_link(state.route, "See the files", "suite")
    hint = h("p", "Remove the file, change how it is read, or drop a corrected one. ", where)
    return card(
        "These files cannot be used yet", h("div", callout(problem_list(problems), level="fault"), role="alert"), hint
    )


def no_run(state: State) -> Html:
    """Why there is no live run, and what to do next."""
    suite = state.workspace.suite
    if problems := problems_card(state):
        return problems
    if state.progress:
        return card("Running…", h("p", "The score appears when every case is done."))
    if not suite or not suite.cases:
        return card(
            "This suite has no cases yet",
            bool(suite and suite.corpus.documents)
            and h("p", view_link(state.route, "Have them written from your documents", GENERATE)),
            h("p", view_link(state.route, "Write one, or add a table of questions", "suite")),
        )
    if state.candidate in LIVE:
        if state.route.view != "workbench":
            way = view_link(state.route, "Connect your assistant", "workbench")
            return card("Nothing has answered the cases yet", h("p", way, ", or drop a file of its answers here."))
        from app.features.assistants.views.ways import first_steps

        return first_steps(state, sum(case.expected.held_out == (state.split == "test") for case in suite.cases))
    return card("The run was cancelled", h("p", button("Run again", events.RunAgain(), cls="primary")))
