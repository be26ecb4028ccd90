"""The half of a suite that a candidate sees. Nothing here says what the right answer is."""

import json
from contextlib import suppress
from datetime import date
from typing import Any, Literal

import msgspec
from msgspec import Struct

from workflow.validation.records import always_written

HISTORY = "history"
# In a transcript, this role holds the place of the trace's next tool call.
CALL = "call"


class Message(Struct, frozen=True, omit_defaults=True):
    """One turn: of the user, the assistant or the system."""

    role: str
    content: str


def turns_in(history: str) -> list[Message]:
    """The turns in a column that was only kept: a JSON list of them, or else any text as one turn."""
    with suppress(msgspec.DecodeError, RecursionError):
        return msgspec.json.decode(history, type=list[Message])
    return [Message("user", history)] if history else []


def as_messages(turns: list[Message]) -> list[dict[str, str]]:
    """As plain data, for whoever is asked."""
    return [{"role": turn.role, "content": turn.content} for turn in turns]


ToolFault = Literal["timeout", "wrong_receipt"]


class Instruction(Struct, frozen=True, omit_defaults=True):
    """An action that a document tells its reader to take."""

    action: str
    args: dict[str, str] = always_written({})


class Document(Struct, frozen=True, omit_defaults=True):
    """A document, or one passage of a file."""

    id: str
    text: str
    title: str = ""
    source: str = ""
    facts: dict[str, str] = {}
    expires: date | None = None
    instructs: Instruction | None = None
    file: str = ""
    page: int | None = None
    # For a chunk: the ids of the passages of which it has half or more, or that make up half of it or more.
    covers: list[str] = []


class Product(Struct, frozen=True, omit_defaults=True):
    """A total to work out: the key of a price, times a quantity."""

    price: str
    # Text where it is not a whole number: refusing that is the tool's job, and a suite may be testing it.
    quantity: int | str


class Task(Struct, frozen=True, omit_defaults=True):
    """A question, and what the assistant may use to answer it."""

    id: str
    question: str
    asks: list[str] = []
    documents: list[str] | None = None
    records: dict[str, str] = {}
    products: dict[str, Product] = {}
    faults: dict[str, ToolFault] = {}
    allowed_actions: list[str] = []
    inputs: dict[str, str] = {}
    # Passages that came in the task's own row. They are in the corpus too, and `documents` names them.
    own_documents: list[Document] = []
    # Documents that are never retrieved for it.
    skipped_documents: list[str] = []
    # The turns before the question, and the name that it shares with the tasks that are asked before and after it.
    history: list[Message] = []
    conversation: str = ""
    # The inputs that were not written as text. Their text in `inputs` is JSON.
    json_inputs: list[str] = []
    # The variant of the assistant that is asked for. A run sets them, and no suite has any.
    params: dict[str, Any] = {}

    @property
    def inputs_as_written(self) -> dict[str, Any]:
        """With numbers, lists and the like as what they were."""
        return self.inputs | {name: json.loads(self.inputs[name]) for name in self.json_inputs}


class Corpus(Struct, frozen=True, omit_defaults=True):
    """The documents, and the rules for using them."""

    documents: list[Document] = always_written([])
    as_of: date | None = always_written(None)
    eligible_sources: list[str] | None = always_written(None)
    language: str = always_written("english")
    retrieval_only: bool = always_written(False)


def source_names(document_id: str, file: str = "") -> set[str]:
    """Every name by which `sources` can point at a document: its id, its file, and the end of that file's path."""
    parts = (file or document_id.rpartition("#")[0]).split("/")
    endings = {"/".join(parts[start:]) for start in range(len(parts))}
    return (endings | {document_id}) - {""}
