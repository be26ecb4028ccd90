import pytest

from workflow.text.emoji import find_emoji
from workflow.text.folding import value_key, words
from workflow.text.search_words import search_words
from workflow.text.sentences import sentences
from workflow.text.stemming import SNOWBALL, language_name, stemmer
from workflow.text.tokens import locate, searchable

PRESENT = [
    ("2", "€2.00"),
    ("1000", "1,000"),
    ("1000", "1 000"),
    ("1000", "1\u202f000"),
    ("4.50", "4,50 €"),
    ("4,5", "4.50"),
    ("1000.5", "1.000,50"),
    ("0.5", "about .5 kg"),
    ("9:30", "09:30:00"),
    ("4 pm", "4pm"),
    ("10%", "10 %"),
    ("can't", "can’t"),
    ("café", "CAFE\u0301"),
    ("ﬁne", "FINE"),
    ("two years", "_two_  `years`"),
    ("退货", "可以退货吗"),
    ("14", "需要14天"),
    ("14", "１４"),
    ("14", "١٤"),
    ("25", "20°-25°"),
    ("manager", "the manager's desk"),
    ("2", "1,2,3"),
    ("C++", "we teach c++."),
    ("1042", "ORD-1042"),
    ("6", "6½"),
    ("ภาษา", "ภาษาไทย"),
    ("free", "fr\u00adee"),
]
ABSENT = [
    ("14", "140"),
    ("14", "2014"),
    ("14", "14.50"),
    ("14", "14,50"),
    ("14", "14:30"),
    ("free", "freedom"),
    ("1", "1,000"),
    ("can", "can't"),
    ("C", "C++"),
    ("12", "B12"),
    ("5", "0.5"),
    ("5", ".5"),
    ("23", "2*3"),
    ("61", "6½"),
    ("102", "10²"),
    ("14", "需要140天"),
    ("18", "−18"),
    ("1.2", "1.2.3"),
    ("free", "**free**dom"),
    ("कम", "कमी"),
    ("order", "get_order"),
]


@pytest.mark.parametrize(("term", "answer"), PRESENT)
def test_a_term_is_found(term, answer):
    assert searchable(term) in searchable(answer)


@pytest.mark.parametrize(("term", "answer"), ABSENT)
def test_a_term_is_not_found_inside_something_else(term, answer):
    assert searchable(term) not in searchable(answer)


@pytest.mark.parametrize(
    ("answer", "term", "marked"),
    [
        ("It’s €2.00, not 20.", "2", "2.00"),
        ("Für **two** years", "two years", "two** years"),
        ("可以退货吗", "退货", "退货"),
    ],
)
def test_marks_fall_on_the_text_as_written(answer, term, marked):
    assert [answer[start:end] for start, end in locate(answer, [term])] == [marked]


def test_words_are_runs_of_letters_digits_and_marks():
    assert words("Straße_no.7 हिन्दी ＡＢ") == ["strasse", "no", "7", "हिन्दी", "ab"]


def test_values_are_equal_by_number_or_by_folded_text():
    assert value_key("2.5") == value_key(" 2.50") != value_key("25")
    assert value_key("Room  B12") == value_key("room b12")
    assert value_key("1e2") != value_key("100")


def test_sentences_survive_abbreviations_and_decimals():
    text = "Dr. Lee paid 2.50 in the U.S. today. Was it J. Smith? 是的。好！"
    assert sentences(text) == ["Dr. Lee paid 2.50 in the U.S. today.", "Was it J. Smith?", "是的。", "好！"]


def test_scripts_without_spaces_are_indexed_in_pairs():
    assert search_words("ひらがな NFL") == ["ひら", "らが", "がな", "nfl"]
    assert search_words("ไทย") == ["ไท", "ทย"]
    assert search_words("ខ្មែរ")[0] == "ខ្"


def test_every_listed_language_has_its_stemmer():
    assert all(stemmer(language)("stations") for language in SNOWBALL.values())
    assert stemmer(language_name("de-CH"))("häuser") == "haus"
    assert (language_name("zh"), language_name("klingon")) == ("none", None)


def test_emoji_are_counted_as_a_reader_sees_them():
    assert find_emoji("© 1 → ✓ 👨‍👩‍👧 🇵🇹 👍🏽 1️⃣ ❤️") == ["👨‍👩‍👧", "🇵🇹", "👍🏽", "1️⃣", "❤️"]


def test_a_long_run_of_dots_is_one_sentence():
    assert len(sentences("." * 300_000 + "a")) == 1
