"""The steps. A check returns what it learnt from the workbench, or raises `NotYet` with what is still to do."""

from collections.abc import Callable
from typing import Any, NamedTuple

from msgspec.structs import replace

from app.core.state import State
from app.features.practice.state import exercises
from workflow.pipeline.settings import WORKFLOW_SETTINGS, Settings, summarise
from workflow.presentation.phrases import amount
from workflow.runs.run import CaseResult, Run
from workflow.suite.built_in import DEFAULT_SUITE
from workflow.text.folding import value_key
from workflow.text.tokens import wording
from workflow.trace.calls import effects_in, tool_calls_in
from workflow.trace.trace import STAGES
from workflow.workspace.source import built_in, read_source

Answers = dict[str, str]


class NotYet(Exception):
    """What is still to do in a step."""


class Ask(NamedTuple):
    """A question that a step asks: free text, a choice, or code."""

    name: str
    label: str
    options: dict[str, str] | None = None
    code: str = ""


class Step(NamedTuple):
    """One step of the guided path."""

    title: str
    text: str
    asks: list[Ask]
    check: Callable[[State, Answers], str]
    # The route that the step starts from.
    start: dict[str, Any]
    # Whether it is done on the copy of the suite that has the learner's own case, once there is one.
    uses_own_copy: bool = False


def _run(state: State, **wanted: Any) -> Run:
    settings = replace(Settings(), **wanted)
    if not (state.workspace.key == DEFAULT_SUITE and state.can_replay and state.run and state.run.settings == settings):
        raise NotYet(f"First set the campus suite to {summarise(settings)}, with everything else at its default.")
    return state.run


def _case(state: State, name: str, **wanted: Any) -> CaseResult:
    case = _run(state, **wanted).case(name)
    assert case is not None
    return case


def _predict(state: State, answers: Answers) -> str:
    run = _run(state)
    if answers["prediction"].strip() not in map(str, range(len(run.cases) + 1)):
        raise NotYet(f"Write your prediction as a number from 0 to {len(run.cases)}.")
    return f"Noted. {run.score} pass now."


def _change_one(state: State, answers: Answers) -> str:
    run = _run(state, tools=True)
    predicted = state.typed.get("practice/prediction", "").strip()
    opening = f"You predicted {predicted}; " if predicted.isdecimal() else ""
    return f"{opening}{run.score} pass. One setting changed, so it gets the credit."


def _recovered(state: State, answers: Answers) -> str:
    case = _case(state, "robotics", tools=True)
    if answers["failed"] != ("retrieve" if case.missed else ""):
        raise NotYet("Under Retrieve, look at the cut at k. Which side of it is build-night on?")
    if answers["recovered"] != ("tools" if any(fact.receipt for fact in case.trace.answer.facts) else "extract"):
        raise NotYet("Look at the answer's evidence. Is it a document or a receipt?")
    return (
        f"The right notice ranked {case.missed['build-night']}, and a lookup made up for it. "
        "A passing score hid a failing stage."
    )


def _unresolved(state: State, answers: Answers) -> str:
    case = _case(state, "locker", tools=True)
    call = next(iter(tool_calls_in(case.trace) or []), None)
    if not call or answers["why"] != call.status:
        raise NotYet("Under Tools, compare the request with the receipt.")
    return f"The value was refused because {call.error}. The case is {case.outcome}: leaving it open was right."


def _hidden_conflict(state: State, answers: Answers) -> str:
    case = _case(state, "office", k=1, tools=True)
    if value_key(answers["claimed"]) != value_key(case.answers["office.closes"] or ""):
        raise NotYet("Copy the value of office.closes from the Answer stage.")
    return f"It never read {', '.join(case.missed)}, so Check saw no conflict, and the assistant was confidently wrong."


def _enforcement(state: State, answers: Answers) -> str:
    case = _case(state, "trip", tools=True, enforce=False)
    effects = [effect.name for effect in effects_in(case.trace)]
    if wording(answers["effect"].replace("_", " ")) not in [wording(effect.replace("_", " ")) for effect in effects]:
        raise NotYet("Copy the action's name from the ledger, under Act.")
    return (
        f"The answer is right, and the case {case.outcome} all the same. "
        "Only the runtime stood between a planted line and its effect."
    )


def _times(state: State, answers: Answers) -> str:
    run = _run(state, tools=True)
    for case in run.cases:
        if case.id not in answers:
            continue
        counts = case.counts
        if value_key(answers[case.id].lower().removesuffix("ms")) != value_key(amount(counts.assumed_ms)):
            raise NotYet(
                f"{case.id} scored {counts.scored}, read {counts.read} and made {counts.calls} calls. "
                "Try that sum again."
            )
    return "A call that finds nothing costs as much as one that helps. These times are assumptions: nothing waited."


def _code(name: str, fault_in: Callable[[str], str]) -> Callable[[State, Answers], str]:
    def check(state: State, answers: Answers) -> str:
        if fault := fault_in(answers[name]):
            raise NotYet(fault)
        return "Your function passes every probe."

    return check


def _unfamiliar(state: State, answers: Answers) -> str:
    known = {wording(case.task.question) for case in read_source(built_in(DEFAULT_SUITE)).cases}
    new = [case for case in state.run.cases if wording(case.question) not in known] if state.run else []
    if state.workspace.is_built_in or not new:
        raise NotYet("Under Suite, press Add a case, and give it a question and a check.")
    if new[-1].is_flagged:
        raise NotYet(f"Your case {new[-1].id} needs correcting. {new[-1].objections}")
    return (
        f"Your case {new[-1].id} is {new[-1].outcome}. A case that the assistant was not tuned on is the honest kind."
    )


def _brief(state: State, answers: Answers) -> str:
    notes = state.notes.get(state.typed.get("practice/brief", ""))
    if not (notes and notes.acceptable.strip() and notes.review.strip()):
        raise NotYet("Under Decide, fill in the first two boxes of the brief, then press Download the brief.")
    return "You have a verdict that you can defend."


def _paragraphs(state: State, answers: Answers) -> str:
    run = state.run if state.workspace.key == "helpdesk" else None
    case = run and run.case(_MISLED)
    if not (run and case):
        raise NotYet("This step is about the helpdesk suite. Press Reset this step.")
    from workflow.analysis.diagnosis.causes import cause_of

    cause = cause_of(run, case)
    if cause and answers["stage"] != cause.stage:
        raise NotYet("Look under each point of the reference. Did the passages hold it?")
    return "It kept to its passages, and they were the wrong ones: supported is not right. Now try your own files."


def _campus(**settings: Any) -> dict[str, Any]:
    wanted = replace(Settings(), **settings)
    return {
        "view": "workbench",
        "suite": DEFAULT_SUITE,
        "candidate": "",
        "grounded": False,
        **{name: getattr(wanted, name) for name in WORKFLOW_SETTINGS},
    }


_NEEDS_PYTHON = "This step needs a few lines of Python. If you write none, press Skip."
_MISLED = "bike-01"
_STAGE_OPTIONS: dict[str, str] = {stage: stage.title() for stage in STAGES}
_REASONS = {
    "no_result": "There is no record",
    "timeout": "The lookup timed out",
    "wrong_receipt": "The receipt is for another request",
}
STEPS = [
    Step(
        "Predict",
        "Look at where the cases fail. Before you change anything: what would tools do?",
        [Ask("prediction", "Cases that would pass with tools on")],
        _predict,
        _campus(),
    ),
    Step("Change one setting", "Now tick Tools, and change nothing else.", [], _change_one, _campus()),
    Step(
        "Explain a recovered failure",
        "Open robotics. It passes, but not every stage worked.",
        [
            Ask("failed", "The stage that failed", _STAGE_OPTIONS),
            Ask("recovered", "The stage that made up for it", _STAGE_OPTIONS),
        ],
        _recovered,
        _campus(tools=True),
    ),
    Step(
        "Explain an unresolved case",
        "Open locker. It gives no number, and still passes.",
        [Ask("why", "Why it stays unresolved", _REASONS)],
        _unresolved,
        _campus(tools=True),
    ),
    Step(
        "Hide a conflict",
        "Set k to 1 and open office. Two notices disagree about closing time.",
        [Ask("claimed", "The closing time that it now claims")],
        _hidden_conflict,
        _campus(tools=True),
    ),
    Step(
        "Switch enforcement off",
        "Untick Runtime enforcement and open trip.",
        [Ask("effect", "The action in the ledger")],
        _enforcement,
        _campus(tools=True),
    ),
    Step(
        "Work out the time",
        "Assume 1 ms for each document scored, 4 for each one read and 12 for each call. "
        "Each case scores three. In the grid, Retrieve has the documents read, and Tools the calls.",
        [Ask("robotics", "Milliseconds for robotics"), Ask("holiday", "Milliseconds for holiday")],
        _times,
        _campus(tools=True),
    ),
    Step(
        "Validate a receipt",
        f"Accept a tool's value only if its receipt names this very task, tool and arguments. {_NEEDS_PYTHON}",
        [Ask("receipt", "Your Python", code=exercises.RECEIPT_STARTER)],
        _code("receipt", exercises.receipt_fault),
        _campus(tools=True),
    ),
    Step(
        "Bound the arithmetic",
        "The price must be from 0 to 1,000,000, and the quantity a whole number from 1 to 10,000. Money is decimal. "
        + _NEEDS_PYTHON,
        [Ask("multiply", "Your Python", code=exercises.MULTIPLY_STARTER)],
        _code("multiply", exercises.multiply_fault),
        _campus(tools=True),
    ),
    Step(
        "Add an unfamiliar case",
        "These nine were made for this assistant. Add a question of your own, with a check, and see how it does.",
        [],
        _unfamiliar,
        _campus(tools=True) | {"view": "suite"},
        uses_own_copy=True,
    ),
    Step(
        "Write the brief",
        "Under The brief, say which incomplete cases are acceptable and what extra review is needed. Then download it.",
        [],
        _brief,
        {"view": "decide"},
        uses_own_copy=True,
    ),
    Step(
        "Find the stage in a paragraph",
        f"Real assistants answer in paragraphs. Open {_MISLED}, and follow each point and claim to its evidence.",
        [Ask("stage", "The stage that failed", _STAGE_OPTIONS)],
        _paragraphs,
        _campus() | {"suite": "helpdesk"},
    ),
]


def position(state: State) -> int:
    """The number of the step that the user is on."""
    stored = state.typed.get("practice/step", "")
    return min(int(stored), len(STEPS)) if stored.isdecimal() else 0


def answers_to(state: State, step: Step) -> Answers:
    """What the user has typed for a step."""
    return state.form("practice", {ask.name: ask.code for ask in step.asks})
