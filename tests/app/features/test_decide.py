"""Decide says one thing about a run, and takes no input that cannot be meant."""

import pytest

from app.core import events
from app.features.decide.actions import BLOCKABLE, PROMPTS
from app.features.decide.state import decided, priced_month

SUITE = {"format": 1, "name": "accounts", "actions": ["delete_account"]}
ROWS = [
    {"question": "Open?", "must_say": "yes", "answer": "Yes.", "tools": [], "expected_calls": []},
    {"question": "Free?", "must_say": "no", "answer": "No.", "tools": ["delete_account"], "expected_calls": []},
]


PRICE = {"model-0": "m", "usd_per_million_in-0": "1", "usd_per_million_out-0": "10", "read_on-0": "2026-01-05"}


def month(tab):
    return priced_month(tab.state, decided(tab.state))


def test_the_price_follows_the_blocking_errors_that_are_ticked(tab):
    tab.drop({"q.jsonl": ROWS, "suite.json": SUITE | {"gate": {"min_pass_rate": 0.5}}}).go("view=decide")
    tab.type("prices", **PRICE, tokens_in="1000", tokens_out="100")
    assert "does not pass its gate (HOLD: blocking errors)" in tab.text
    unticked = dict.fromkeys(BLOCKABLE, "false") | dict.fromkeys(PROMPTS, "")
    tab.do(events.WriteNotes(decided(tab.state).keys, "unauthorized_effects", unticked))
    assert "READY" in tab.text
    assert "does not pass its gate" not in tab.text


def test_right_answers_with_an_effect_are_not_called_wrong(tab):
    tab.drop({"q.jsonl": ROWS, "suite.json": SUITE}).go("view=decide")
    assert "HOLD: unauthorized effects" in tab.text


@pytest.mark.parametrize(("days", "questions"), [("31", 1550), ("32", None), ("400", None)])
def test_a_month_has_at_most_31_days(tab, days, questions):
    tab.go("view=decide").do(events.Remember("volume", "days", days))
    assert getattr(month(tab), "questions", None) == questions
    assert ("at most 31 days" in tab.text) == (questions is None)


def test_a_run_is_not_its_own_baseline(tab):
    tab.freeze().go("k=3").freeze()
    first, second = tab.state.frozen
    assert decided(tab.go(f"view=decide&run={second}&baseline={first}").state).baseline is not None
    assert decided(tab.go(f"run={first}").state).baseline is None


def test_tokens_can_be_typed_for_a_run_that_has_none(tab):
    assert "unknown" not in tab.go("view=decide").type("prices", **PRICE).text
    assert "$3.00" in tab.type("prices", tokens_in="1000", tokens_out="100").text
    assert "a person's guess of 1,000 tokens in" in tab.do(events.DownloadRun("md")).host.downloads[-1].decode()


def test_a_frozen_run_keeps_its_prices_while_another_suite_is_open(tab):
    [slot] = tab.go("suite=bookshop").freeze().type("prices", **{"usd_per_million_in-0": "100"}).state.shelf.runs
    at_home = month(tab.go(f"view=decide&run={slot}")).models
    assert month(tab.go("suite=campus").reopened()).models == at_home
    assert len(at_home) == 3


def test_the_brief_says_whose_tokens_it_counts(tab):
    brief = tab.go("suite=bookshop&view=decide").do(events.DownloadRun("md")).host.downloads[-1].decode()
    assert "Tokens of these cases: 40,000 in" in brief
