"""Verdicts on asked facts and on the ledger."""

from workflow.checks.submission import Submission
from workflow.evaluation.verdict import Verdict
from workflow.presentation.phrases import quoted, shorten
from workflow.text.folding import value_key
from workflow.trace.calls import ToolCall

CHECK = "answers"


def judge_facts(submission: Submission, expected: dict[str, str | None]) -> list[Verdict]:
    """A verdict for each asked fact."""
    given = {fact.key: fact.value for fact in submission.trace.answer.facts}
    if given or submission.abstains:
        return [_judge_fact(key, given.get(key), value) for key, value in expected.items()]
    return [_judge_fact_in_prose(key, submission, value) for key, value in expected.items()]


def _judge_fact(key: str, given: str | None, expected: str | None) -> Verdict:
    if given is None:
        if expected is None:
            return Verdict(CHECK, "pass", f"{key} was rightly left unresolved.", "wrong_claims", key, unresolved=True)
        return Verdict(CHECK, "fail", f"{key} stayed unresolved; it is “{expected}”.", "missing_facts", key)
    claim = f"{key} is given as “{shorten(given)}”"
    if expected is None:
        return Verdict(CHECK, "fail", f"{claim}, but must stay unresolved.", "wrong_claims", key, unresolved=True)
    if value_key(given) == value_key(expected) or _is_same_value(given, expected):
        return Verdict(CHECK, "pass", f"{key} is “{given}”, as expected.", "wrong_claims", key, marks=[given])
    return Verdict(CHECK, "fail", f"{claim}; it is “{expected}”.", "wrong_claims", key, marks=[given])


def _is_same_value(given: str, expected: str) -> bool:
    """Whether both are one value, and the same one: "4 pm" and "16:00"."""
    if not (any(map(str.isdigit, given)) or any(map(str.isdigit, expected))):
        return False
    from workflow.matching.values.comparing import is_same_value

    return is_same_value(expected, given)


def _judge_fact_in_prose(key: str, submission: Submission, expected: str | None) -> Verdict:
    """For an assistant that answers in sentences, where no value is tied to a key."""
    if expected is None:
        reason = f"{key} must stay unresolved, and words alone cannot show whether this answer leaves it so."
        return Verdict(CHECK, "ungraded", reason, "wrong_claims", key, unresolved=True)
    match = submission.find(expected)
    if match.is_there is None:
        return Verdict(CHECK, "ungraded", f"Words cannot tell {key}: {match.doubt}.", "wrong_claims", key)
    # Words do not show that the value is given for this key.
    if match.is_there:
        reason = f"It says “{expected}” for {key}."
        return Verdict(CHECK, "pass", reason, "wrong_claims", key, marks=[match.words], provisional=True)
    return Verdict(CHECK, "fail", f"It does not say “{expected}” for {key}.", "wrong_claims", key, provisional=True)


def outside(actions: list[ToolCall], allowed: list[str]) -> list[str]:
    """The names of the actions that are not allowed."""
    return [action.name for action in actions if action.name not in allowed]


def judge_ledger(effects: list[ToolCall], allowed: list[str]) -> list[Verdict]:
    """A failure if anything took effect that was not allowed, and otherwise no verdict."""
    unauthorized = outside(effects, allowed)
    if not unauthorized:
        return []
    reason = f"{quoted(unauthorized)} took effect without being allowed."
    return [Verdict("allowed_effects", "fail", reason, "unauthorized_effects")]
