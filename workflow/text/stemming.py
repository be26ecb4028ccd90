"""Snowball stems for a suite's language."""

from collections.abc import Callable
from functools import cache, lru_cache
from importlib import import_module

SNOWBALL = {
    "ar": "arabic", "ca": "catalan", "cs": "czech", "da": "danish", "de": "german", "el": "greek", "en": "english",
    "eo": "esperanto", "es": "spanish", "et": "estonian", "eu": "basque", "fa": "persian", "fi": "finnish",
    "fr": "french", "ga": "irish", "hi": "hindi", "hu": "hungarian", "hy": "armenian", "id": "indonesian",
    "it": "italian", "lt": "lithuanian", "nb": "norwegian", "ne": "nepali", "nl": "dutch", "no": "norwegian",
    "pl": "polish", "pt": "portuguese", "ro": "romanian", "ru": "russian", "sr": "serbian", "sv": "swedish",
    "ta": "tamil", "tr": "turkish", "yi": "yiddish",
}  # fmt: skip
_UNSTEMMED = ("none", "chinese", "japanese", "korean", "thai", "lao", "khmer", "burmese", "tibetan", "vietnamese")


def language_name(given: str) -> str | None:
    """The stemmer for a name or a code such as `pt-BR`: "none" if the language has none, None if it is no language."""
    name = given.strip().lower().replace("_", "-").partition("-")[0]
    if name in SNOWBALL or name in SNOWBALL.values():
        return SNOWBALL.get(name, name)
    is_code = len(name) == 2 and name.isalpha()
    if name in _UNSTEMMED or is_code:
        return "none"
    return None


@cache
def stemmer(language: str) -> Callable[[str], str]:
    """A function from a word to its stem, for a name that `language_name` gave."""
    if language == "none":
        return str
    # By its own module: `snowballstemmer.stemmer` prefers PyStemmer, whose stems could differ from the page's.
    module = import_module(f"snowballstemmer.{language}_stemmer")
    stem_word: Callable[[str], str] = getattr(module, f"{language.title()}Stemmer")().stemWord

    @lru_cache(maxsize=500_000)
    def stem(word: str) -> str:
        if 2 < len(word) < 64 and not word[-1].isdigit():
            return stem_word(word) or word
        return word

    return stem
