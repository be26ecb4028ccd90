"""What counts as a point or a claim."""

import pytest

from workflow.matching.claims.splitting import claims_of, is_bare, points_of


@pytest.mark.parametrize(
    ("reference", "points"),
    [
        ("No.", ["No."]),
        ("Not yet. Wait a week.", ["Not yet. Wait a week."]),
        ("Not just yet. Wait a week.", ["Not just yet.", "Wait a week."]),
    ],
)
def test_a_short_opening_joins_its_sentence(reference, points):
    assert points_of(reference) == points


@pytest.mark.parametrize(
    ("claim", "says_nothing"),
    [
        ("No.", True),
        ("**Run this**:", True),
        ("Do it just like this:", True),
        ("Do it all just like this:", False),
        ("Run 2:", False),
    ],
)
def test_a_bare_claim(claim, says_nothing):
    assert is_bare(claim) is says_nothing


@pytest.mark.parametrize(
    ("piece", "is_claim"),
    [
        ("Source: the handbook", False),
        ("# How to send books", False),
        ("# Books go back by post", True),
        ("Feel free to write to help@shop.example.", True),
        ("Feel free to ring 555.", True),
        ("Feel free to ring.", False),
        ("I'm so sorry to hear that, I know how frustrating a late parcel is.", False),
        ("That must be really annoying!", False),
        ("Thanks for reaching out, and I apologise for the trouble.", False),
        ("If you have any other questions, just let me know!", False),
        ("I'm sorry, but sale items are final.", True),
        ("I understand your frustration, and we will send a new one today.", True),
        ("Sorry for the wait - your parcel has shipped.", True),
        ("Sorry, I don't know about magazines.", False),
    ],
)
def test_what_counts_as_a_claim(piece, is_claim):
    rest = "Books can be returned within 14 days. Refunds take 5 days. Postage is $2."
    assert (piece in claims_of(f"{piece}\n{rest}", "Returns?")) is is_claim
