"""What the user wants varied, and the runs that came of it."""

from app.core.state import State
from app.core.workspace import LIVE, MODEL, PYTHON, URL
from app.features.assistants.made_with import changed_since
from workflow.analysis.variants.table import Variants, tabulate
from workflow.candidates.params import Params, grid_of, read_axes
from workflow.retrieval import BY_MEANING
from workflow.runs.run import Run
from workflow.suite.suite import Split
from workflow.workspace.answer_sets import WORKFLOW

_SEARCHES = "retriever=bm25,dense,hybrid\nchunk_size=400,1200\nk=2,4,8"


def can_vary(state: State) -> bool:
    """Where the answers are already given, the built-in search is varied, and they are its yardstick."""
    suite = state.workspace.suite
    if state.candidate in (*LIVE, WORKFLOW):
        return True
    return bool(suite and suite.corpus.documents and any(case.expected.evidence for case in suite.cases))


def form_name(state: State) -> str:
    return state.own_form(f"variants {state.candidate if state.candidate in LIVE else WORKFLOW}")


def typed_axes(state: State) -> str:
    """It starts with a grid that suits who answers."""
    suite, example = state.workspace.suite, ""
    if state.candidate == MODEL:
        example = "temperature=0,0.7"
    elif state.candidate not in LIVE:
        has_facts = suite and any(case.task.asks for case in suite.cases)
        example = "k=1,2,3\ntools=false,true" if has_facts else _SEARCHES
    return state.form(form_name(state), {"axes": example})["axes"]


def typed_grid(state: State) -> list[Params]:
    """Raises `InputError` if it cannot be used."""
    return grid_of(read_axes(typed_axes(state).splitlines()))


def searches_by_meaning(state: State, grid: list[Params]) -> bool:
    """Whether some variant needs the search model."""
    retrievers = [str(params.get("retriever", state.route.settings.retriever)) for params in grid]
    return state.candidate not in (PYTHON, URL) and not BY_MEANING.keys().isdisjoint(retrievers)


def saved_prefix(state: State, split: Split) -> str:
    """How the names of a live assistant's saved variants begin."""
    return f"variant {state.candidate} {split} "


def runs_of(state: State, split: Split = "dev") -> list[Run]:
    """Those of the latest sweep, with the user's decisions."""
    if state.candidate in LIVE:
        runs = [state.saved[name].run for name in sorted(state.saved) if name.startswith(saved_prefix(state, split))]
    else:
        runs = (state.variant_runs.value or {}).get(split, [])
    return [state.reviewed(run, state.workspace.key, f"variant {split} {number}") for number, run in enumerate(runs)]


def changed_since_sweep(state: State) -> tuple[str, ...]:
    """Its variants were all made with the same assistant, so the first speaks for them."""
    return changed_since(state, state.saved.get(f"{saved_prefix(state, 'dev')}000"))


def table_for(state: State, runs: list[Run]) -> Variants:
    """It is worked out once for the same runs."""
    own_bot = state.live_run if state.candidate not in (*LIVE, WORKFLOW) else None
    inputs, known = [*runs, *filter(None, [own_bot])], state.variant_table
    if not (known and list(map(id, known[0])) == list(map(id, inputs))):
        known = state.variant_table = inputs, tabulate(runs, own_bot=own_bot)
    return known[1]
