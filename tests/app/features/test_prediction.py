"""The first step of Guided practice takes only a score that could happen."""

import pytest

from app.core import events


@pytest.mark.parametrize(
    ("typed", "is_taken"), [("0", True), (" 9 ", True), ("10", False), ("99", False), ("x", False)]
)
def test_a_prediction_is_within_the_cases(tab, typed, is_taken):
    tab.do(events.JumpToStep(0), events.Remember("practice", "prediction", typed), events.CheckStep())
    assert ("Noted." in tab.text, "from 0 to 9" in tab.text) == (is_taken, not is_taken)
