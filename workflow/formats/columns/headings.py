"""What an ordinary heading means, by its words: who says it, and what it is.

"Ideal answer" and "Bot said" are on no list of names. A heading counts only if every one of its words is understood.
"""

import re
from functools import lru_cache

from workflow.text.folding import words

_EXPECTED = (
    "expected|expect|ideal|gold|golden|correct|true|right|reference|ref|target|desired|wanted|accepted|acceptable|"
    "approved|canonical|official|ground truth|groundtruth|truth|gt"
)
MODEL_NAMES = "gpt|chatgpt|claude|gemini|gemma|copilot|llama|mistral|mixtral|qwen|deepseek|grok|sonnet|opus|haiku"
_ASSISTANT = (
    "bot|chatbot|chat bot|assistant|model|ai|llm|agent|system|rag|app|generated|actual|observed|predicted|pred|"
    rf"candidate|chat gpt|(?:{MODEL_NAMES})\w*"
)
_VERSION = r"(?: v?\d\w*)*"
_PERSON = "user|customer|client|student|human|test|input"
_SAID = "answers?|responses?|reply|replies|outputs?|results?|completions?|said|says|answered|replied"
_CLASS = "labels?|class|category|intent|route"
_TERMS = "keywords?|key words?|words|terms?|phrases?|strings?|substrings?"
_INCLUDE = "contains?|includes?|say|mentions?|have|state"
_FORBIDDEN = (
    "forbidden|banned|prohibited|disallowed|excluded?|avoid|avoided|unwanted|blacklist|blacklisted|blocklist|denylist|"
    "taboo|not allowed"
)
_REQUIRED = "required|expected|mandatory|essential|necessary|must have"
_WRONG = (
    "incorrect|uncorrect|wrong|bad|rejected|distractors?|false|unexpected|unacceptable|invalid|negative|hallucinated|"
    "(not|non) (correct|expected|right)"
)
# A column with one of these says something about an answer, and is none.
_ABOUT = (
    "id|name|type|kind|format|style|tone|version|language|lang|category|status|code|time|date|at|latency|tokens?|"
    "length|count|cost|score|rating|grade|verdict|quality|confidence|found|matched|missing|ok|is|has|url|link|file|"
    "notes?|comments?|feedback|reason|reasoning|rationale|explanation|judge|grader|prompt|instructions?|"
    "sources?|contexts?|citations?|choices|options|role|model used|metadata|config|settings"
)
_SPEAKER = rf"bot|chatbot|assistant|student|ai|llm|generated|actual|pred|predicted|predictions?|({MODEL_NAMES})\w*"
_EARLIER = "previous|prev|prior|old|older|earlier|last|before|baseline|original|draft"
_FILLERS = frozenset(("the", "s", "text", "final", "what", "of"))

# The first that fits decides. A field that ends in "?" is a weak guess: it counts only in a table with no other check.
_RULES = (
    (rf"((?:{_SAID}) )?(must|should|does|do) (not|never) ({_INCLUDE})|(not|never) ({_INCLUDE})", "must_not_say"),
    (rf"(mustn|shouldn) t ({_INCLUDE})", "must_not_say"),
    (rf"((?:{_SAID}) )?(must|should|expected) ({_INCLUDE})", "must_say"),
    (rf"({_FORBIDDEN}) ({_TERMS}|content)|({_TERMS}) (to (avoid|exclude|omit)|{_FORBIDDEN})", "must_not_say"),
    (rf"(must|should|to) (avoid|exclude|omit)|({_TERMS}) (not to|to not) (use|{_INCLUDE})", "must_not_say"),
    (rf"({_REQUIRED}) ({_TERMS})|({_TERMS}) (to ({_INCLUDE})|{_REQUIRED})", "must_say"),
    (r"expected (source|citations?)", "expected_sources"),
    (
        r"retrieved( (passages?|chunks?|documents?|docs|contexts?))?|passages|chunks|contexts? (used|retrieved)",
        "contexts",
    ),
    (r"(actual|cited) (sources?|citations?)", "sources"),
    (r"(expected|required) (tools?|tool calls?)", "must_call"),
    (rf"(({_EXPECTED}) )+(({_ASSISTANT}) )?({_SAID})|ideal|ground truth", "reference"),
    (rf"({_SAID}) (expected|ideal|gold|reference|ground truth|gt|key)", "reference"),
    (r"targets?|gold|golden|solution|expected value", "reference?"),
    (rf"(({_EXPECTED}) )+({_CLASS})|label (true|gold|expected)|y true", "label?"),
    (rf"(({_ASSISTANT}) )+({_CLASS})|label (pred|predicted)|y pred", "predicted_label"),
    (rf"(({_ASSISTANT}){_VERSION} )+({_SAID})|({_SAID}) (from |by )?({_ASSISTANT}){_VERSION}", "answer"),
    (rf"(?!(?:{_EXPECTED}|is|has|correctly) )(\w+ )+(pred|predictions?)", "answer"),
    (r"pred|predictions|completion|generation|generated", "answer"),
    (rf"({_PERSON}) (questions?|query|message|prompt|input|utterance|said|says|asks|asked)", "question"),
    (r"question( asked)?|query|utterance", "question"),
    (r"(latency|response time|elapsed)( in)? (ms|millis|milliseconds)", "latency_ms"),
    (r"(latency|response time|elapsed)( in)? (s|secs?|seconds)", "latency_s"),
)
_NUMBERED = frozenset(("question", "q", "test", "case", "test case"))
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")


def words_of(heading: str) -> list[str]:
    """The words of a heading, also where they are run together as in `goldAnswer`."""
    return words(_CAMEL_HUMP.sub(" ", heading))


@lru_cache(maxsize=4096)
def meaning_of(heading: str) -> str | None:
    """The field that the heading describes, with "?" after it if the guess is weak."""
    found = words_of(heading)
    if not 0 < len(found) <= 6:
        return None
    phrases = " ".join(found), " ".join(word for word in found if word not in _FILLERS)
    for pattern, field in _RULES:
        if any(re.fullmatch(pattern, phrase) for phrase in phrases):
            return field
    return None


def is_numbering(heading: str) -> bool:
    """Whether it is like "Question #", which numbers the questions and does not hold them."""
    return ("#" in heading or "№" in heading) and " ".join(words(heading.replace("№", " "))) in _NUMBERED


def sounds_expected(heading: str) -> bool:
    """Whether any of its words says that the column holds what is right."""
    return _has(f"({_EXPECTED}|solution)s?", heading)


def sounds_prescribed(heading: str) -> bool:
    """Whether it says what ought to be answered, as "What we should say" does. That is enough for a guess alone."""
    return _has("(should|ought to|supposed to|meant to)( have)? (say|said|answer|reply|respond|tell|be)", heading)


def sounds_predicted(heading: str) -> bool:
    """Whether any of its words says that an assistant wrote the column."""
    return _has(f"{_ASSISTANT}|predictions?", heading) and not sounds_expected(heading)


def sounds_wrong(heading: str) -> bool:
    """Whether any of its words says that the column holds an answer known to be wrong."""
    return _has(_WRONG, heading)


def may_be_ideal(heading: str) -> bool:
    """Whether a name for the answer can mean the right one too, as "model answer" does in British schools."""
    phrase = "".join(word for word in words_of(heading) if word not in _FILLERS)
    return bool(re.fullmatch("answers?|(model|sample|example)(answers?|responses?|reply)", phrase))


def may_be_prediction(heading: str) -> bool:
    """Whether one of its words suggests an assistant's answer, and none says that it is something else."""
    said = "answers?|answered|responses?|reply|replies|replied|outputs?|completions?|generations?|said|says"
    if not _has(rf"({said}|{_SPEAKER})\d*", heading):
        return False
    return not (_has(_ABOUT, heading) or sounds_expected(heading) or sounds_wrong(heading))


def names_the_assistant(heading: str) -> bool:
    """Whether it says that the assistant under test wrote the column, and not an earlier version."""
    return _has(rf"({_SPEAKER}|{_ASSISTANT})\d*", heading) and not _has(_EARLIER, heading)


def check_suggested_by(heading: str) -> str | None:
    """The check of terms that a heading seems to ask for, though not all of its words are understood."""
    if _has(_ABOUT, heading):
        return None
    has_terms = _has(_TERMS, heading)
    if _has(f"(must not|must never|should not|should never|mustn t|shouldn t) (use|{_INCLUDE})", heading):
        return "must_not_say"
    if has_terms and _has(_FORBIDDEN, heading):
        return "must_not_say"
    if _has("(must|should) (contain|include|say|mention)", heading) or (has_terms and _has(_REQUIRED, heading)):
        return "must_say"
    return None


def _has(pattern: str, heading: str) -> bool:
    return bool(re.search(rf"\b({pattern})\b", " ".join(words_of(heading))))
