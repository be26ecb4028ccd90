"""The public Python API. Each function does what the command of its name does; docs/commands.md describes them."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import wraps
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar, overload

from workflow.analysis.compare import Comparison
from workflow.analysis.compare import compare as compare_two
from workflow.api.decisions import budget, gate, priced_month, review, sample
from workflow.api.job import KEYWORDS, Location, job_from
from workflow.api.one_answer import Checked, check_answer
from workflow.api.rows import TableInput, holds_rows, is_path
from workflow.api.session import Session
from workflow.candidates.call_options import CALL_OPTIONS, FOR_THE_ASSISTANT
from workflow.reports.rendering import MEDIA_TYPES, render
from workflow.runs.run import Notes, Run
from workflow.runs.storage import Noted, open_run
from workflow.runtime.user_code import process_guarded
from workflow.suite.policy import BLOCKABLE
from workflow.validation.errors import InputError, refuse

if TYPE_CHECKING:
    from workflow.analysis.diagnosis.sweep import Sweep
    from workflow.analysis.history import RunHistory
    from workflow.analysis.trust import Pairwise
    from workflow.analysis.variants.table import Variants
    from workflow.api.diagnosis import Audited, Explained
    from workflow.api.generation import Generated

__all__ = ["InputError", "Run", "budget", "gate", "review", "sample"]

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
Program = str | Sequence[str]

_READING = ("documents", "columns", "sheets", "checks", "keep_faulty")
_ON_EVERY_CASE = [name for name in KEYWORDS if name not in ("split", "name", "only", "only_failed")]
_JUDGING = (
    "endpoint",
    "model",
    "protocol",
    "cache",
    "max_reply_tokens",
    "replies",
    "pack_size",
    *(name for name in CALL_OPTIONS if name not in FOR_THE_ASSISTANT),
)


def _taking(*names: str) -> Callable[[Callable[Arguments, Result]], Callable[Arguments, Result]]:
    """Gives a function these keywords of a job in place of its `**options`, so that `help` lists them."""

    def decorate(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
        signature = inspect.signature(function)
        declared = list(signature.parameters.values())[:-1]
        taken = [inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=KEYWORDS[name]) for name in names]
        signature = signature.replace(parameters=declared + taken)

        @wraps(function)
        def checked(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
            signature.bind(*arguments, **keywords)
            with process_guarded():
                return function(*arguments, **keywords)

        checked.__signature__ = signature  # type: ignore[attr-defined]
        return checked

    return decorate


@_taking(*KEYWORDS)
def run(suite: TableInput, **options: Any) -> Run:
    """Runs and evaluates a suite: a path, a list of dicts or a DataFrame. Raises `InputError` for bad input."""
    return Session(suite, job_from(options)).run()


def check(answer: object, **expected: Any) -> Checked:
    """Grades one answer, as in `check(text, reference="14 days")`. The result is true only for a pass.

    The keywords are a table's columns (`question`, `contexts`, any check), and the options that choose a grader.
    """
    with process_guarded():
        return check_answer(
            answer, expected, ("checks", "meaning", "model_folder", "judge_via", "judge_model", *_JUDGING)
        )


def load_run(path: Location) -> Run:
    """A stored run. For an export that holds several, add `#2` to the path to take the second."""
    return open_run(path)


@_taking(*_ON_EVERY_CASE)
def explain(suite: TableInput | Run, *, all_retrievers: bool = False, **options: Any) -> "Explained":
    """For each failed case of a suite, a run or a run's file: which stage is to blame, and what would fix it."""
    from workflow.api.diagnosis import explain_given

    return explain_given(suite, job_from(options), all_retrievers)


@overload
def sweep(suite: TableInput, *, vary: Mapping[str, Sequence[Any]], **options: Any) -> "Variants": ...
@overload
def sweep(suite: TableInput, **options: Any) -> "Sweep | Variants": ...
@_taking(*_ON_EVERY_CASE)
def sweep(
    suite: TableInput,
    *,
    max_k: int | None = None,
    vary: Mapping[str, Sequence[Any]] | None = None,
    output: Location | None = None,
    packs: Location | None = None,
    force: bool = False,
    confirm: int | None = None,
    **options: Any,
) -> "Sweep | Variants":
    """Every combination of the values in `vary`. Without it, the built-in workflow under a grid of its settings."""
    from workflow.api.diagnosis import sweep_given
    from workflow.api.variants import SweepPlan

    return sweep_given(suite, job_from(options), max_k, SweepPlan(vary or {}, output, packs, force, confirm))


@overload
def compare(first: Run, second: Run) -> Comparison: ...
@overload
def compare(first: Run, second: Run, third: Run, /, *more: Run) -> "Variants": ...
def compare(first: Run, second: Run, *more: Run) -> "Comparison | Variants":
    """What the second run fixed and broke. For more than two, the table and the advice that a sweep gives."""
    if not more:
        return compare_two(first, second)
    from workflow.analysis.variants.table import tabulate

    return tabulate([first, second, *more])


@_taking(*_READING)
def audit(suite: TableInput, *, runs: Sequence[Run] = (), **options: Any) -> "Audited":
    """Wrong answers that the suite's checks would pass, and checks that pass in all of `runs`."""
    from workflow.api.diagnosis import audit_suite

    return audit_suite(Session(suite, job_from(options)), runs)


@_taking(*_JUDGING, "meaning", "model_folder", "grounded")
def judge(
    run: Run, *, via: Program | None = None, packs: Location | None = None, files: Location = ".", **options: Any
) -> Run:
    """A new run in which a judge has settled the ungraded and provisional cases. `packs` gets prompts for the rest."""
    from workflow.api.judging import judge_run

    return judge_run(run, job_from(options | {"judge_via": via}), files, packs)


@_taking(*_JUDGING)
def pairwise(
    first: Run,
    second: Run,
    *,
    via: Program | None = None,
    packs: Location | None = None,
    files: Location = ".",
    **options: Any,
) -> "Pairwise":
    """A model's preference between two runs' answers. Wins and losses are the second run's."""
    from workflow.api.judging import judge_pairwise

    return judge_pairwise(first, second, job_from(options | {"judge_via": via}), files, packs)


@_taking(*_JUDGING)
def generate(
    documents: TableInput | Iterable[Location],
    *,
    output: Location | None = None,
    n: int | None = None,
    about: str = "",
    like: TableInput | None = None,
    seed: int = 0,
    via: Program | None = None,
    packs: Location | None = None,
    **options: Any,
) -> "Generated":
    """Writes a suite from documents, or adds to one. With no model, it takes FAQs and writes a worksheet."""
    from workflow.api.generation import Wishes, generate_suite

    given: Any = documents
    places = [given] if is_path(given) or holds_rows(given) else list(given)
    wishes = Wishes(n=n, output=output, packs=packs, about=about, like=like, seed=seed)
    return generate_suite(places, wishes, job_from(options | {"judge_via": via}))


def history(*runs: Location) -> "RunHistory":
    """The runs in these files and folders in time order, and when each failing case began to fail."""
    from workflow.api.history import history_of

    return history_of(runs)


def report(
    run: Run,
    *,
    baseline: Run | None = None,
    format: str = "html",
    block_on: Iterable[str] | None = None,
    prices: TableInput | None = None,
    per_day: float | None = None,
    days: float = 30,
    batch: bool = False,
) -> str:
    """The brief as `html` or `md`, or the run as `csv`, `junit` or `json`."""
    if format not in MEDIA_TYPES:
        raise refuse("", f"Use one of {', '.join(MEDIA_TYPES)} for `format`.")
    blocking = None if block_on is None else list(block_on)
    if not set(blocking or []) <= set(BLOCKABLE):
        raise refuse("", f"`block_on` takes a list of counts. Use {', '.join(BLOCKABLE)}.")
    earlier = [Noted(baseline)] if baseline else []
    return render([*earlier, Noted(run, Notes(blocking))], format, priced_month(run, prices, per_day, days, batch))
