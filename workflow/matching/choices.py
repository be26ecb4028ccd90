"""Answers that pick: yes or no, or the letter of an option."""

import re
from functools import cache

_YES = (
    "yes yeah yep yup sure certainly absolutely definitely correct true ja oui sí "
    "si sim sì da да evet ναι نعم हाँ 是 はい 네"
)
_NO = "no nope nah false incorrect nein non não nee nej nu нет hayır όχι لا नहीं 否 いいえ 아니요"
YES_OR_NO = dict.fromkeys(_YES.split(), True) | dict.fromkeys(_NO.split(), False)
# "Certainly! Sale items cannot be returned" agrees only to answer.
_ALSO_COURTESIES = ("sure", "certainly", "absolutely", "of course")
_DENIAL = re.compile(r"(?i)\b(?:no|not|cannot|never|unfortunately)\b|n't\b")
_PRONOUNS = "it|i|we|you|they|he|she|there|that|this"


@cache
def _pattern(name: str) -> re.Pattern[str]:
    either = "|".join(YES_OR_NO)
    written = {
        "yes or no": (
            r"(?i)(?:(?:hi|hello|thanks|thank you|(?:that's a )?(?:good|great) question)\b[^.!?\n]{0,30}?[.,!]\s+)*"
            r"(?:(?:unfortunately|sorry|sadly|well|actually|in short|short answer|answer|(?:the|my) "
            rf"(?:short )?answer is|i'm afraid)[\s,:—–-]*)*({either}|of course|not)"
            rf"( not)?(?:\s*(?:[.,;:!—–(，。！、\n]|-\s|$)|\s+(?=(?:{_PRONOUNS})\b))"
        ),
        "option": r"(?i:(?:option|choice|answer)\s+)?\(?([A-Ha-h])[.)]{0,2}",
        "chosen": r"(?i:(?:answer|option|choice)(?: is| would be|:)|choose|pick|select)[\s:]+(?i:option )?\(?([A-H])\b",
        "letter": r"(?<![\w'’/-])([A-H])(?![\w'’+#/-])|(?i:option |choice )\(?([a-h])\b|(?:^|\s)\(?([a-h])\)",
        "article": r"A (?!(?:is|was|and|or|would|seems|because|has|does)\b)[a-z]",
        "rejected": r"(?i:\bnot (?:option )?\(?)([A-H])\b|\b([A-H])\)? (?:is not|isn['’]t|is wrong|is incorrect)\b",
    }
    return re.compile(written[name])


def _plain(text: str) -> str:
    return text.replace("*", "").replace("’", "'").strip(' _#>"“\n')


def yes_or_no(text: str) -> tuple[bool | None, str]:
    """Whether the text opens with a yes or a no, and what it says after that."""
    plain = _plain(text)
    match = _pattern("yes or no").match(plain)
    if not match:
        return None, text
    word = match[1].lower()
    if word in _ALSO_COURTESIES and not match[2] and _DENIAL.search(plain):
        return None, text
    is_yes = YES_OR_NO.get(word, word == "of course") and not match[2]
    return is_yes, plain[match.end() :].strip()


def option_letter(text: str) -> str | None:
    """The letter, if the text is nothing but the name of an option."""
    match = _pattern("option").fullmatch(_plain(text))
    return match[1].upper() if match else None


def letters_in(text: str) -> list[str]:
    """The letters that stand alone in the text, in order. The article in "A dog barks" is none."""
    plain, letters = _plain(text), []
    if whole := option_letter(plain):
        return [whole]
    for match in _pattern("letter").finditer(plain):
        opens_sentence = plain[max(0, match.start() - 3) : match.start()].strip(" ")[-1:] in (
            "",
            ".",
            "!",
            "?",
            "\n",
            ":",
        )
        if not (opens_sentence and _pattern("article").match(plain, match.start())):
            letters.append((match[1] or match[2] or match[3]).upper())
    return list(dict.fromkeys(letters))


def chosen_letters(text: str) -> list[str]:
    """The letters that the text may have chosen. One where it is clear, and several where it is not."""
    plain = _plain(text)
    rejected = {before or after for before, after in _pattern("rejected").findall(plain)}
    declared = [letter for letter in _pattern("chosen").findall(plain) if letter not in rejected]
    if declared:
        return list(dict.fromkeys(declared))
    letters = [letter for letter in letters_in(plain) if letter not in rejected]
    opens_with_it = letters and re.match(rf"\(?{letters[0]}(?:[.:)]|, (?![A-H]\b))", plain)
    # A list of all the options opens with a letter too.
    is_list = len(re.findall(r"(?m)(?:^|\s)\(?[A-H][.)]\s", plain)) > 1
    return letters[:1] if opens_with_it and not is_list else letters
