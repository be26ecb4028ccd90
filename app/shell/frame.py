"""The regions of the page, by the ids that they have in `index.html`."""

from importlib import import_module

from app.core import events
from app.core.state import State
from app.features.compare.state import compares_sets
from app.features.shelf.views import shelf
from app.route import HISTORY, VIEWS
from app.shell.settings_panel import controls
from app.storage.undo import Direction
from app.ui.widgets import button, callout, file_button, link, problem_list, prose, view_link
from workflow.presentation.markup import Html, h, join

# The module under `app.features` that draws each view. It is imported when it is first shown.
_SCREENS = {
    "workbench": "results.views.main",
    "compare": "compare.views.main",
    "model": "assistants.views.model",
    **{name: f"{name}.views" for name in ("review", "diagnose", "decide", "suite", "history", "generate")},
}


def regions(state: State) -> dict[str, Html]:
    """The HTML of each. A view is a module with `main`, and perhaps `detail`."""
    route = state.route
    view = import_module(f"app.features.{'upload.views' if state.intake else _SCREENS[route.view]}")
    has_shelf = route.view in ("workbench", "compare") and not (state.intake or compares_sets(state))
    return {
        "nav": _navigation(state),
        "controls": controls(state),
        "practice": join(
            _storage_warning(state), route.practice and import_module("app.features.practice.views").panel(state)
        ),
        "main": view.main(state),
        "shelf": shelf(state) if has_shelf else join(),
        "detail": view.detail(state) if hasattr(view, "detail") else join(),
        "job": _job(state),
        "notice": _notice(state),
    }


def _navigation(state: State) -> Html:
    route = state.route
    tabs = (
        view_link(route, label, view, id=f"tab-{view}", aria_current="page" if view == route.view else None)
        for view, label in (VIEWS | ({HISTORY: "History"} if state.run_files else {})).items()
    )
    practice = link(route, "Close practice", {"practice": False}, cls="button", id="practice-toggle")
    if not route.practice:
        opens = events.ResetStep(keeps_work=True).json
        practice = h("a", "Guided practice", href="#practice=1", data_click=opens, cls="button", id="practice-toggle")
    has_history = state.history.label("undo") or state.history.label("redo")
    return join(
        h("div", tabs, cls="tabs"),
        has_history and [_history_button(state, "undo"), _history_button(state, "redo")],
        practice,
        file_button("Open your files", events.ReceiveFiles(), "open-files", multiple=True),
    )


def _history_button(state: State, direction: Direction) -> Html:
    label, is_undo = state.history.label(direction), direction == "undo"
    return button(
        "↶" if is_undo else "↷",
        events.Undo() if is_undo else events.Redo(),
        id=direction,
        title=f"{direction.title()} {label}" if label else f"Nothing to {direction}",
        aria_label=direction.title(),
        # Not `disabled`, which would drop the focus when the last step is taken.
        aria_disabled=None if label else "true",
        aria_keyshortcuts="Control+Z" if is_undo else "Control+Shift+Z",
        data_repeats=True,
        cls="step",
    )


def _storage_warning(state: State) -> Html | None:
    if not state.store.fault:
        return None
    advice = "Work that is not stored lasts only until this tab closes. Export JSON and Download suite still work."
    return h("div", callout(f"Browser storage is full or unavailable ({state.store.fault}). {advice}"), role="alert")


def _job(state: State) -> Html:
    if not (progress := state.progress):
        return join()
    text = (
        f"{progress.activity}: {progress.done:,} of {progress.total:,}" if progress.total else f"{progress.activity}…"
    )
    bar = h(
        "progress", max=progress.total or None, value=progress.done if progress.total else None, aria_label="Progress"
    )
    return h(
        "div", h("div", h("p", text), bar), button("Cancel", events.Cancel(), id="cancel", data_stops=True), cls="toast"
    )


def _notice(state: State) -> Html:
    if not (notice := state.notice):
        return join()
    return h(
        "div",
        h(
            "div",
            h("p", notice.is_error and "✕ ", prose(notice.text)),
            problem_list(notice.problems or []),
            tabindex="0" if notice.problems else None,
        ),
        notice.offers_undo and button("Undo", events.Undo()),
        button("Dismiss", events.Dismiss()),
        # A new element for each notice, so that each takes its own time to fade.
        id=f"notice-{id(notice)}",
        cls="toast fault" if notice.is_error else "toast fades",
        role="alert" if notice.is_error else "status",
    )
