"""The fields that a kind of table can have, and the names by which people and other tools call them."""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property, lru_cache
from typing import NamedTuple

from workflow.formats.columns.headings import is_numbering, meaning_of
from workflow.text.folding import words

# These hold the question only where their cells are lists of messages.
CHAT_NAMES = ("messages", "conversation", "chat", "dialogue", "trajectory")
# Squashed names under which a log says which conversation a row belongs to.
SESSION_NAMES = ("conversation", "conversationid", "session", "sessionid", "thread", "threadid", "chatid")

# Ragas, DeepEval, Azure AI evaluation, promptfoo, BEIR and everyday names. A check has its own aliases. A name that
# ends in "?" has other uses too, so it counts only when no other column claims the field.
ALIASES = {
    "id": "_id case_id? question_id? query_id? test_id? doc_id? document_id?",
    "question": "questions query? user_input input? prompt? user_question",
    "answer": "response actual_output output? prediction? actual_answer generated_answer model_answer __providerOutput "
    "reply? bot_answer bot_response assistant_answer assistant_response",
    "predicted_label": "actual_label predicted",
    "contexts": "retrieved_contexts retrieval_context context?",
    "sources": "citations retrieved_context_ids? source?",
    "expected_sources": "reference_context_ids",
    "tools": "tools_called tool_calls",
    "files": "file images image attachments",
    "tokens_in": "input_tokens prompt_tokens input_token_count?",
    "tokens_out": "output_tokens completion_tokens output_token_count?",
    "note": "notes? __description?",
    "text": "content? body? passage? page_content",
    "title": "heading?",
    "history": "chat_history conversation_history message_history previous_turns earlier_turns",
    "conversation": "conversation_id",
}

# One underscore is a slip, and must not lose the assertion.
_PROMPTFOO_ASSERTION = re.compile(r"__+expected(?![ _-]?(?:output|answer)$)\w*|_expected_?\d+", re.IGNORECASE)
_BESIDE_CHECKS = frozenset(
    "id question asks documents records products faults allowed_actions inputs own_documents skipped_documents "
    "history conversation group allowed_effects note split other unreadable sources source_quotes ignore".split()
)
_OWN_CHECK = re.compile(r"check[ _-]+(\w.*)", re.IGNORECASE)
# Azure AI evaluation prefixes the columns of its result files.
_AZURE_PREFIX = re.compile(r"^(inputs|outputs)\.")


@lru_cache(maxsize=4096)
def squash(name: str) -> str:
    """A column's name without case, spaces or punctuation."""
    return "".join(words(_AZURE_PREFIX.sub("", name.strip())))


class Spelling(NamedTuple):
    """What a known column name means."""

    field: str
    # Whether it counts only when no other column claims the field.
    gives_way: bool = False
    # Whether it is on no list and was understood by its words, and whether those often mean something else.
    is_guess: bool = False
    is_weak: bool = False


class Fields:
    """A set of fields, in order. `names` take their aliases from `ALIASES`, and `others` bring their own."""

    def __init__(self, names: str, others: Mapping[str, str] | None = None) -> None:
        self._aliases = {name: ALIASES.get(name, "") for name in names.split()} | dict(others or {})

    def __iter__(self) -> Iterator[str]:
        return iter(self._aliases)

    def __contains__(self, field: object) -> bool:
        return field in self._aliases

    def __or__(self, other: "Fields") -> "Fields":
        joined = dict(self._aliases)
        for field, aliases in other._aliases.items():
            joined[field] = f"{joined.get(field, '')} {aliases}"
        return Fields("", joined)

    @cached_property
    def spellings(self) -> dict[str, Spelling]:
        """Every known name, squashed."""
        spellings = {}
        for field, aliases in self._aliases.items():
            for alias in aliases.split():
                spellings[squash(alias)] = Spelling(field, alias.endswith("?"))
        return spellings | {squash(field): Spelling(field) for field in self}

    @property
    def holds_checks(self) -> bool:
        """Whether these are the fields of a suite's cases."""
        return "assertions" in self

    @property
    def is_mappable(self) -> bool:
        """Whether these are the fields of cases or of answers, which `--map` applies to."""
        return self.holds_checks or "predicted_label" in self

    def is_check(self, field: str) -> bool:
        """Whether the field says what is expected of an answer."""
        return self.holds_checks and field not in _BESIDE_CHECKS and (field == "label" or field not in ANSWER_FIELDS)

    def spelling_of(self, name: str) -> Spelling | None:
        """What a column's name means. Users' own checks and promptfoo's assertions each keep a field of their own."""
        if self.holds_checks:
            if _PROMPTFOO_ASSERTION.fullmatch(name.strip()):
                return Spelling("__" + name.strip().lower().lstrip("_"))
            if custom := _OWN_CHECK.fullmatch(name.strip()):
                return Spelling("check_" + "_".join(words(custom[1])))
        if self.is_mappable and is_numbering(name):
            return Spelling("id", gives_way=True, is_guess=True)
        return self.spellings.get(squash(name)) or self._guess(name)

    def _guess(self, name: str) -> Spelling | None:
        meaning = meaning_of(name) if self.is_mappable else None
        if meaning is None or meaning.removesuffix("?") not in self:
            return None
        return Spelling(meaning.removesuffix("?"), gives_way=True, is_guess=True, is_weak=meaning.endswith("?"))

    def listed_as(self, name: str) -> str | None:
        """The field that has this name or alias, with no guessing."""
        spelling = self.spelling_of(name)
        return spelling.field if spelling and not spelling.is_guess else None

    def named(self, name: str) -> str | None:
        """The field that a column's name stands for."""
        spelling = self.spelling_of(name)
        return spelling.field if spelling else None


ANSWER_FIELDS = Fields(
    "id question answer label predicted_label facts sources contexts tools blocked files "
    "tokens_in tokens_out cost_cents human_s latency_ms latency_s model trial error spans transcript other unreadable"
)
