import pytest

from workflow.presentation import hints


@pytest.mark.parametrize(
    ("hint", "in_the_command", "in_the_page"),
    [
        (hints.MAP_COLUMN("Reply", "answer"), "--map 'Reply=answer'", "“Reply” as `answer`"),
        (hints.MAP_COLUMN("a.csv:Bot's", "ignore"), "--map 'a.csv:Bot'\\''s=ignore'", "“Bot's” as “not used”"),
        (hints.CHOOSE_SHEET("May"), "Choose with --sheet NAME, as in --sheet 'May'.", "Choose one."),
    ],
)
def test_each_front_end_words_a_hint_its_own_way(hint, in_the_command, in_the_page):
    assert (hint, hints.for_page(f"First. {hint}")) == (in_the_command, f"First. {in_the_page}")


def test_a_user_s_own_dashes_are_left_alone():
    assert hints.for_page("It does not say “--force”.") == "It does not say “--force”."
