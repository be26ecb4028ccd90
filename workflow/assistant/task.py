"""The half of a suite that a candidate sees. Nothing here says what the right answer is."""

from datetime import date
from typing import Literal

from msgspec import Struct

ToolFault = Literal["timeout", "wrong_receipt"]


class Instruction(Struct, frozen=True):
    action: str
    args: dict[str, str] = {}


class Document(Struct, frozen=True, omit_defaults=True):
    id: str
    text: str
    title: str = ""
    source: str = ""
    facts: dict[str, str] = {}
    expires: date | None = None
    instructs: Instruction | None = None
    file: str = ""
    page: int | None = None


class Product(Struct, frozen=True):
    price: str
    # Text where it is not a whole number: refusing that is the tool's job, and a suite may be testing it.
    quantity: int | str


class Task(Struct, frozen=True, omit_defaults=True):
    id: str
    question: str
    asks: list[str] = []
    documents: list[str] | None = None
    records: dict[str, str] = {}
    products: dict[str, Product] = {}
    faults: dict[str, ToolFault] = {}
    allowed_actions: list[str] = []
    inputs: dict[str, str] = {}


class Corpus(Struct, frozen=True):
    documents: list[Document] = []
    as_of: date | None = None
    eligible_sources: list[str] | None = None
    language: str = "english"
    retrieval_only: bool = False


def source_names(document_id: str, file: str = "") -> set[str]:
    """Every name by which `sources` can point at a document: its id, its file, and the end of that file's path."""
    parts = (file or (document_id.rpartition("#")[0] if "#" in document_id else "")).split("/")
    return {document_id, *("/".join(parts[start:]) for start in range(len(parts)))} - {""}
