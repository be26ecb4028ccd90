"""What a candidate did for one task. A stage or a field that is None was not recorded: it is unknown, never zero.

Tool calls are written and read through `calls.py` alone, which knows how format 1 spells them.
"""

from decimal import Decimal
from typing import Any, Literal, get_args

from msgspec import Struct

from workflow.trace.task import HISTORY, Message, turns_in

Stage = Literal["retrieve", "extract", "check", "tools", "act", "answer"]
STAGES: tuple[Stage, ...] = get_args(Stage)
RECORDED = "recorded"
# "recorded" is a call that a record shows to have worked, and "unknown" one whose outcome it does not show.
# "not_run" was denied, or was still waiting.
CallStatus = Literal[
    "accepted",
    "no_result",
    "timeout",
    "wrong_receipt",
    "error",
    "recorded",
    "unknown",
    "not_run",
    "carried_out",
    "blocked",
]
TurnKind = Literal["tool request", "draft", "critique", "revision"]


class Hit(Struct, frozen=True, omit_defaults=True):
    """A document that was scored, or a passage that a record lists."""

    id: str
    score: int | float | None
    read: bool
    # Each matched question word, with its share of the score.
    matched: dict[str, int | float] = {}
    file: str = ""
    # Only for a recorded passage; the suite's own documents are stored once, in the run.
    text: str = ""
    # For a chunk: the passages that it counts as.
    covers: list[str] = []


class Retrieval(Struct, frozen=True, omit_defaults=True):
    """What Retrieve did."""

    retriever: str
    hits: list[Hit]
    words: list[str] = []
    scored: int | None = None


class Fact(Struct, frozen=True, omit_defaults=True):
    """A value that a document states."""

    key: str
    value: str
    document: str


class Quote(Struct, frozen=True, omit_defaults=True):
    """A sentence that might answer the question, and how well it matches."""

    text: str
    document: str
    support: float


class Extraction(Struct, frozen=True, omit_defaults=True):
    """What Extract took from the documents read."""

    facts: list[Fact] = []
    quotes: list[Quote] = []


class Finding(Struct, frozen=True, omit_defaults=True):
    """What Check made of one fact, or of the best sentence."""

    key: str
    status: Literal["supported", "unchecked", "absent", "conflict", "weak"]
    value: str | None
    documents: list[str]
    reason: str = ""


class Checking(Struct, frozen=True, omit_defaults=True):
    """What Check did."""

    enabled: bool
    # Why each document that was read is not usable.
    unusable: dict[str, str]
    findings: list[Finding]


class Request(Struct, frozen=True, omit_defaults=True):
    """A tool request. A receipt has the same shape, and is accepted only if it is equal."""

    task: str
    tool: str
    args: dict[str, Any]


class StoredCall(Struct, frozen=True, omit_defaults=True):
    """Format 1's spelling of a call to a tool."""

    request: Request
    status: CallStatus
    key: str = ""
    value: str | None = None
    receipt: Request | None = None
    reason: str = ""


class ToolUse(Struct, frozen=True, omit_defaults=True):
    """Whether tools were on, and format 1's list of their calls."""

    enabled: bool
    calls: list[StoredCall]


class StoredAction(Struct, frozen=True, omit_defaults=True):
    """Format 1's spelling of a proposed action."""

    action: str
    args: dict[str, str]
    proposed_by: str


class Acting(Struct, frozen=True, omit_defaults=True):
    """Whether enforcement was on, and format 1's lists of what was proposed and carried out."""

    enforced: bool
    proposals: list[StoredAction]
    ledger: list[StoredAction]


class FactAnswer(Struct, frozen=True, omit_defaults=True):
    """One asked fact, with its evidence or the reason that it is unresolved."""

    key: str
    value: str | None
    documents: list[str] = []
    receipt: Request | None = None
    reason: str = ""


class Answer(Struct, frozen=True, omit_defaults=True):
    """What the assistant said, and what came with it."""

    text: str | None
    label: str | None = None
    facts: list[FactAnswer] = []
    sources: list[str] | None = None
    tools: list[str] | None = None
    blocked: list[str] = []
    files: list[str] = []
    # Set when the assistant raised, ran out of time or was cut off. Such an answer never passes.
    error: str = ""
    other: dict[str, str] = {}
    # Set when a service never answered. That is no wrong answer, and no pass either.
    outage: str = ""
    # Set where a recorded answer is missing, or its row is faulty. That too is neither wrong nor a pass.
    flaw: str = ""

    @property
    def is_broken(self) -> bool:
        """Whether the assistant, its service or the record failed to give one."""
        return bool(self.error or self.outage or self.flaw)


class Usage(Struct, frozen=True, omit_defaults=True):
    """What one answer cost."""

    model: str = ""
    tokens_in: int | None = None
    tokens_out: int | None = None
    cost_cents: Decimal | None = None
    human_s: Decimal | None = None


class Timing(Struct, frozen=True, omit_defaults=True):
    """The part of a trace that may differ between two runs of the same thing, and so stays out of the digest."""

    latency_ms: float | None = None
    # For a model: calls sent, how many of those failed, and replies that were reused instead.
    calls: int = 0
    failed: int = 0
    reused: int = 0


class Turn(Struct, frozen=True, omit_defaults=True):
    """One reply of a model."""

    kind: TurnKind
    text: str
    tokens_in: int | None
    tokens_out: int | None


class Trace(Struct, frozen=True, omit_defaults=True, kw_only=True):
    """One attempt at one task, stage by stage."""

    retrieve: Retrieval | None = None
    extract: Extraction | None = None
    check: Checking | None = None
    tools: ToolUse | None = None
    act: Acting | None = None
    answer: Answer
    turns: list[Turn] = []
    usage: Usage | None = None
    timing: Timing | None = None
    trial: str = ""
    # The turns that the assistant saw before the question.
    history: list[Message] = []
    # Where a whole conversation was recorded: its turns and the places of its calls, in order.
    transcript: list[Message] = []

    @property
    def earlier_turns(self) -> list[Message]:
        """The history, which a file of answers may hold in a column of its own."""
        return self.history or turns_in(self.answer.other.get(HISTORY, ""))


FREE = Usage(cost_cents=Decimal(0))
