"""Each language's commonest function words: BM25 skips them, and they tell which language a text is in."""

from collections import Counter
from collections.abc import Iterable

from workflow.text.folding import STOP_WORDS, words

_FUNCTION_WORDS = {
    "english": " ".join(STOP_WORDS)
    + (
        " about also am any been being but can could did had has have he her his if into its many much no not our s "
        "shall she should so some such t than that their them then there these they this those was we were whom "
        "whose why will would"
    ),
    "german": (
        "der die das den dem des ein eine einen einer und ist sind war wurde von zu mit im in auf für als auch "
        "nicht sich ich was wer wie wann wo welche welcher welches viele"
    ),
    "french": (
        "le la les l d un une des du de et est sont a à au aux en dans pour par sur que qu qui il elle pas je quel "
        "quelle quels quand où comment combien"
    ),
    "spanish": (
        "el la los las un una de del y es son fue en a al por para con que se su lo como qué quién cuál cuándo "
        "dónde cómo cuántos cuántas"
    ),
    "portuguese": (
        "o a os as um uma de do da dos das e é são foi em no na por para com que se ao não qual quem quando onde "
        "como quantos"
    ),
    "italian": (
        "il lo la i gli le l un una di del della dei e è sono in a al per con che si non da nel qual quale chi "
        "quando dove come quanti"
    ),
    "dutch": (
        "de het een en van is zijn was werd in op te met voor dat die aan niet ik wat wie hoe wanneer waar welke "
        "hoeveel"
    ),
    "swedish": "och att det som en ett är var av för på i med till den har inte jag vad vem hur när vilken",
    "romanian": "și de la în cu un o a al este sunt fost pe din pentru care că se ce cine când unde cum",
    "turkish": "ve bir bu ile için da de olarak olan en çok daha mi mı ne nedir kim kaç hangi nasıl nerede",
    "russian": "и в во на с по к из о от для не что как это был была было кто где когда какой какая какие сколько",
    "greek": (
        "και το η ο τα οι του τησ των την τον σε στο στην με για από που να είναι ήταν τι ποιοσ ποια ποιο πότε πού"
    ),
    "arabic": "في من على إلى عن أن مع التي الذي هو هي كان كانت ما ماذا متى أين كيف كم",
    "hindi": "का की के में है हैं और से को पर ने था थी थे एक यह क्या कौन कब कहाँ कितने किस",
}
FUNCTION_WORDS = {language: frozenset(listed.split()) for language, listed in _FUNCTION_WORDS.items()}
# The words that tell a language from English, and English from others. Its shortest words are in many languages.
_SIGNS = {language: listed - FUNCTION_WORDS["english"] for language, listed in FUNCTION_WORDS.items()}
_SIGNS["english"] = frozenset(word for word in FUNCTION_WORDS["english"] if len(word) > 2).union(
    "is it of or after before until during within without between never always only every each more most".split()
)
_SAMPLE_CHARS = 2000
# Anything less than a clear lead, on enough words, is taken for English.
_FEWEST_WORDS, _LEAD = 8, 2


def guess_language(texts: Iterable[str]) -> str:
    """The language whose function words clearly lead in the texts, or else English."""
    seen = Counter(word for text in texts for word in words(text[:_SAMPLE_CHARS]))
    hits = {language: sum(seen[word] for word in listed) for language, listed in FUNCTION_WORDS.items()}
    best = max(hits, key=hits.__getitem__)
    is_clear = hits[best] >= max(_FEWEST_WORDS, _LEAD * hits["english"], seen.total() / 25)
    return best if is_clear else "english"


def language_of(text: str) -> str:
    """The language of a few sentences. "none" is one that has no stop words here, and shows no sign of English."""
    sample = words(text[:_SAMPLE_CHARS])
    english = sum(map(_SIGNS["english"].__contains__, sample))
    if 5 * english >= len(sample):
        return "english"
    hits = {language: sum(map(signs.__contains__, sample)) for language, signs in _SIGNS.items()}
    best = max(hits, key=hits.__getitem__)
    if hits[best] >= max(2, _LEAD * english):
        return best
    letters = "".join(sample)
    beyond_ascii = len(letters) - len(letters.encode("ascii", "ignore"))
    is_foreign = 4 * beyond_ascii > len(letters) or (12 * english < len(sample) and beyond_ascii > 2)
    return "none" if is_foreign or (not english and (beyond_ascii or len(sample) >= 12)) else "english"
