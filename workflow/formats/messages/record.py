"""The one record of what an assistant said and called. Every dialect is converted into it."""

from typing import Any

from workflow.formats.columns.fields import squash
from workflow.formats.messages.calls import SpottedCall, arguments_in
from workflow.formats.messages.outcomes import NOT_RUN, WAITING, Outcome, fault_of_ending
from workflow.trace.calls import NAMELESS
from workflow.trace.task import CALL, Message

_TOKENS_IN = ("inputtokens", "prompttokens", "prompttokencount", "promptevalcount", "requesttokens")
_TOKENS_OUT = ("outputtokens", "completiontokens", "candidatestokencount", "evalcount", "responsetokens")
# These are counted apart from the two above, and billed.
_MORE_IN, _MORE_OUT = ("cachecreationinputtokens", "cachereadinputtokens"), ("thoughtstokencount",)


class Record:
    """`turns` has one with the role `CALL` for each of `calls`, which are objects as in a `tools` cell."""

    def __init__(self) -> None:
        self.turns: list[Message] = []
        self.calls: list[SpottedCall] = []
        # Each is as in a `contexts` cell. None where the dialect shows no retrieval.
        self.passages: list[Any] | None = None
        # False for a reply that would look the same whatever tools ran.
        self.shows_calls = True
        self.model = ""
        # Why the last thing that the assistant said is not whole.
        self.fault = ""
        self._sources: list[str] = []
        self._by_id: dict[Any, SpottedCall] = {}
        # The calls with no result yet, by `id()`, each with its own id.
        self._open: dict[int, tuple[Any, SpottedCall]] = {}
        # Each request's place among the turns, and its tokens in and out.
        self._usage: list[tuple[int, int, int]] = []

    def say(self, role: str, text: str) -> None:
        if text:
            self.turns.append(Message(role, text))
            self.fault = "" if role == "user" else self.fault

    def call(self, call_id: Any, name: Any, arguments: Any = None) -> SpottedCall:
        """Streams and approvals name a call more than once. Some records use an id again once it has its result."""
        given, name = arguments_in({"arguments": arguments}), str(name or NAMELESS)
        known = self._by_id.get(call_id) if isinstance(call_id, str | int) else None
        is_open = known and id(known) in self._open and name in (known["name"], NAMELESS)
        if known and is_open and (not (given and known["arguments"]) or given == known["arguments"]):
            known["arguments"] = given or known["arguments"]
            return known
        call: SpottedCall = {"name": name, "arguments": given}
        self.calls.append(call)
        self.turns.append(Message(CALL, ""))
        self._open[id(call)] = call_id, call
        if call_id and isinstance(call_id, str | int):
            self._by_id[call_id] = call
        return call

    def settle(self, call_id: Any, outcome: Outcome, name: Any = None) -> None:
        """Ties a result to its call by id. Where one of the two has none, its name or else its order has to do."""
        call = self._by_id.get(call_id) if isinstance(call_id, str | int) else None
        if call is None:
            unnamed = [call for given, call in self._open.values() if not (given and call_id)]
            call = next((call for call in unnamed if call["name"] == name), unnamed[0] if unnamed else None)
        if call is None:  # A result shows that there was a call.
            if not call_id and any(call["name"] == name or not name for call in self.calls):
                return
            call = self.call(call_id, name)
        self.conclude(call, outcome)

    def conclude(self, call: SpottedCall, outcome: Outcome) -> None:
        """A call that was waiting may yet run. One that failed or was denied stays so, whatever the model is told."""
        if not outcome or ("error" in call and call["error"] != WAITING["error"]):
            return
        for key in ("status", "error", "result"):
            call.pop(key, None)
        call.update(outcome)
        if outcome != WAITING:
            self._open.pop(id(call), None)

    def hold_open_calls(self) -> None:
        """For a dialect that shows the result of every call that ran."""
        for _, call in self._open.values():
            call.update({} if call.get("status") == NOT_RUN else WAITING)

    def end_turn(self, reason: Any, usage: Any = None, model: Any = None) -> None:
        """After each reply of a model. Only the last one has to be whole."""
        self.fault = fault_of_ending(reason)
        self.model = model if isinstance(model, str) and model else self.model
        counts = (
            {squash(name): value for name, value in usage.items() if type(value) is int}
            if isinstance(usage, dict)
            else {}
        )
        tokens_in, tokens_out = (
            next((counts[name] for name in names if name in counts), None) for names in (_TOKENS_IN, _TOKENS_OUT)
        )
        if tokens_in is not None and tokens_out is not None and tokens_in + tokens_out:
            more_in, more_out = (sum(counts.get(name, 0) for name in names) for names in (_MORE_IN, _MORE_OUT))
            self._usage.append((len(self.turns), tokens_in + more_in, tokens_out + more_out))

    def retrieve(self, text: Any, source: Any = None, score: Any = None) -> None:
        """A source with no text is only cited: as a passage, it would seem to support nothing."""
        self._sources += [str(source)] if source else []
        if not text:
            return
        self.passages = self.passages or []
        self.passages.append({"text": str(text), "metadata": {"source": source}, "score": score})

    def last_question(self, *, answered: bool) -> int:
        """The position of the last turn of the user, or of the last that something follows."""
        asked = [position for position, turn in enumerate(self.turns) if turn.role == "user"]
        replied = [position for position, turn in enumerate(self.turns) if turn.role in ("assistant", CALL)]
        before = [position for position in asked if replied and position < replied[-1]]
        return ((answered and before) or asked or [0])[-1]

    def history(self, end: int) -> list[dict[str, str]]:
        """The words before that position."""
        return [{"role": turn.role, "content": turn.content} for turn in self.turns[:end] if turn.role != CALL]

    def as_answer(self, *, is_whole: bool) -> dict[str, Any]:
        """The cells of a recorded answer. Unless it `is_whole`, only what follows the last question counts."""
        asked = self.last_question(answered=is_whole)
        said = [turn.content for turn in self.turns[asked:] if turn.role == "assistant"]
        cells: dict[str, Any] = {"answer": said[-1] if said else ""}
        if self.shows_calls or self.calls:
            earlier = 0 if is_whole else sum(turn.role == CALL for turn in self.turns[:asked])
            turns = [turn for place, turn in enumerate(self.turns) if is_whole or place >= asked or turn.role != CALL]
            cells["tools"] = self.calls[earlier:]
            cells["transcript"] = [{"role": turn.role, "content": turn.content} for turn in turns]
        if usage := [counts for place, *counts in self._usage if is_whole or place > asked or not asked]:
            cells["tokens_in"], cells["tokens_out"] = map(sum, zip(*usage, strict=True))
        others = {
            "contexts": self.passages,
            "sources": list(dict.fromkeys(self._sources)) or None,
            "model": self.model or None,
            "error": self.fault or None,
        }
        return cells | {name: value for name, value in others.items() if value is not None}
