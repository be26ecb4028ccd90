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
_ASSISTANT = (
    "bot|chatbot|chat bot|assistant|model|ai|llm|agent|system|rag|app|generated|actual|observed|predicted|pred|"
    r"candidate|chat gpt|(?:gpt|chatgpt|claude|gemini|copilot|llama|mistral|qwen|deepseek)\w*"
)
_VERSION = r"(?: v?\d\w*)*"
_PERSON = "user|customer|client|student|human|test|input"
_SAID = "answers?|responses?|reply|replies|outputs?|results?|completions?|said|says|answered|replied"
_CLASS = "labels?|class|category|intent|route"
_TERMS = "keywords?|key words?|words|terms?|phrases?|strings?|substrings?"
_INCLUDE = "contains?|includes?|say|mentions?|have|state"
_FILLERS = frozenset(("the", "s", "text", "final", "what", "of"))

# The first that fits decides. A field that ends in "?" is a weak guess: it counts only in a table with no other check.
_RULES = (
    (rf"((?:{_SAID}) )?(must|should|does|do) (not|never) ({_INCLUDE})|(not|never) ({_INCLUDE})", "must_not_say"),
    (rf"(mustn|shouldn) t ({_INCLUDE})|(forbidden|banned|prohibited|disallowed) ({_TERMS})", "must_not_say"),
    (rf"((?:{_SAID}) )?(must|should|expected) ({_INCLUDE})|(required|expected) ({_TERMS})", "must_say"),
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
    return bool(re.search(rf"\b({_EXPECTED}|solution)s?\b", " ".join(words_of(heading))))


def sounds_predicted(heading: str) -> bool:
    """Whether any of its words says that an assistant wrote the column."""
    is_assistants = re.search(rf"\b({_ASSISTANT}|predictions?)\b", " ".join(words_of(heading)))
    return bool(is_assistants) and not sounds_expected(heading)
