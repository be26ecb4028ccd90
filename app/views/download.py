"""The commands that give the page's score from its download."""

from app.downloading import scoring_of
from app.state import State
from app.views.widgets import muted
from workflow.presentation.markup import Html, h
from workflow.sources.download import commands


def commands_for(state: State) -> Html | None:
    """Nothing while there is no live score."""
    suite = state.workspace.suite
    lines = commands(suite, scoring_of(state)) if suite else []
    if not lines:
        return None
    about = muted("In the folder of the downloaded suite, these give the same score, in CI too:")
    return h("div", about, h("pre", "\n".join(lines), id="commands"), cls="stack tight")
