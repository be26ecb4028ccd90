"""One sitting of writing cases with a model: what to ask for, and what came of the replies."""

from collections import Counter
from collections.abc import Mapping, Sequence
from hashlib import sha256
from itertools import islice
from typing import TYPE_CHECKING

from msgspec import Struct

from workflow.analysis.coverage import name_of, touched
from workflow.candidates.ports import Ports
from workflow.checks.reference import REFERENCE
from workflow.generation import kinds
from workflow.generation.checking import MENDABLE, Checker, Dropped, Repeats
from workflow.generation.drafts import Draft
from workflow.generation.faq import faq_drafts, faq_names
from workflow.generation.packs import Audience, Item, Pack, make_packs, parts_of
from workflow.generation.passages import Chooser
from workflow.generation.worksheet import filled_in
from workflow.graders.judge.json_in_chat import objects_in
from workflow.presentation.phrases import count, quoted
from workflow.retrieval.index import IndexCache
from workflow.suite.fields import BY_A_MODEL, WRITTEN_BY, groups_of
from workflow.suite.suite import Case
from workflow.trace.task import Document
from workflow.validation.errors import InputError, refuse

if TYPE_CHECKING:
    from workflow.graders.judge.routes import Route

DEFAULT_NUMBER, MOST = 40, 2_000
_ROUNDS = 3


class Ledger(Struct):
    """What is remembered between sittings, so that no reply counts twice and a dropped case never comes back."""

    answered: list[str] = []
    still_wanted: int = 0
    # Those of the answered items that may be answered again, each with a hash of the line that was dropped.
    mendable: dict[str, str] = {}


class Generator:
    """`drafts`, `dropped` and `ledger` grow as replies come, so whatever stops it, they can be saved."""

    def __init__(self, cases: Sequence[Case], indexes: IndexCache, ledger: Ledger, seed: int = 0) -> None:
        self._cases, self._indexes, self._seed = cases, indexes, seed
        self._checker = Checker(cases, indexes)
        self._chosen: dict[tuple[int, int], list[Item]] = {}
        self.ledger = ledger
        self.drafts: list[Draft] = []
        self.dropped: list[Dropped] = []
        self.warnings: list[str] = []

    def items(self, number: int) -> list[Item]:
        """Fewer than that only where the documents run out."""
        asked = number, len(self.drafts) + len(self.dropped)
        if asked not in self._chosen:
            self._chosen[asked] = self._choose(number)
        return self._chosen[asked]

    def _choose(self, number: int) -> list[Item]:
        passages, answered = self._indexes.documents, set(self.ledger.answered)
        asked = touched(self._cases, self._indexes)
        asked.update(
            at for draft in self.drafts for quote in draft.source_quotes for at in self._indexes.positions_of(quote)
        )
        tried = Counter(item.passages[0].id for name in answered if (item := self._checker.item_named(name)))
        chooser = Chooser(self._indexes.corpus, asked, self._seed)
        written = (case.expected for case in self._cases if case.expected.other.get(WRITTEN_BY) == BY_A_MODEL)
        present = [
            *(group for expected in written for group in groups_of(expected)),
            *(draft.group for draft in self.drafts),
        ]
        # A question with no answer covers nothing, so the least covered passages go to the others.
        wanted = sorted(kinds.kinds_for(number, present), key=lambda kind: kind == kinds.UNANSWERABLE)
        items: dict[str, Item] = {}
        for kind, position in zip(wanted, chooser.draws(tried), strict=False):
            # The next kind that this passage has not been asked for.
            for choice in dict.fromkeys([kind, *kinds.KINDS]):
                partner = chooser.partner(position) if choice in (kinds.TWO_PASSAGES, kinds.UNANSWERABLE) else None
                item = Item(choice, tuple(passages[at] for at in (position, partner) if at is not None))
                if len(item.passages) > 1 and Item(choice, item.passages[::-1]).id in items:
                    continue
                if (
                    item.id not in answered
                    and item.id not in items
                    and (choice != kinds.TWO_PASSAGES or partner is not None)
                ):
                    items[item.id] = item
                    break
        again = filter(None, map(self._checker.item_named, self.ledger.mendable))
        return [*items.values(), *again][:number]

    def want_no_more_than_there_is(self) -> None:
        """Or the next step would be to ask for cases that no pack can hold."""
        wanted = self.ledger.still_wanted
        self.ledger.still_wanted = len(self.items(wanted))
        if self.ledger.still_wanted < wanted:
            lacking = count(wanted - self.ledger.still_wanted, "more case")
            self.warnings.append(f"The documents have no text left for {lacking}. Add documents to get them.")

    def enough_items(self, number: int) -> list[Item]:
        """Raises `InputError` where the documents have too little text for that many."""
        items = self.items(number)
        if not items:
            more = "more " if self._cases else ""
            raise refuse(
                "", f"These documents have no {more}text to ask about, beside contents pages and small print. Add some."
            )
        if len(items) < number:
            enough = count(len(items), "more case" if self._cases else "case")
            raise refuse(
                "", f"These documents have text for about {enough}, not {number:,}. Ask for fewer, or add documents."
            )
        return items

    def read(self, file: str, reply: str) -> int:
        """Takes a reply's cases, and gives how many items it answered. Raises `InputError` if it has none for us."""
        lines = [line for line in objects_in(reply, "item") if parts_of(line["item"])]
        written = {line["item"]: line for line in lines if "passages" not in line or "question" in line}
        if not written:
            fault = "this is the pack itself" if lines else "there is no case in it"
            raise refuse(file, _told(file, f"{fault}. Give the pack to a chat, and bring its whole reply."))
        known = [(item, line) for name, line in written.items() if (item := self._checker.item_named(name))]
        if not known:
            fault = "this reply is for other documents, or they have changed since. Make a new pack from these."
            raise refuse(file, _told(file, fault))
        if foreign := len(written) - len(known):
            self.warnings.append(f"Left out of {file or 'the reply'}: {count(foreign, 'case')} on other documents.")
        answered = set(self.ledger.answered)
        for item, line in known:
            seen = sha256(ascii(line).encode()).hexdigest()[:12]
            if item.id in answered and self.ledger.mendable.get(item.id, seen) == seen:
                continue
            self.ledger.answered += [] if item.id in answered else [item.id]
            self.ledger.mendable.pop(item.id, None)
            result = self._checker.checked(item, line)
            if isinstance(result, Dropped):
                self.dropped.append(result)
                self.ledger.mendable |= {item.id: seen} if result.reason in MENDABLE else {}
            else:
                self.drafts.append(result)
                self.ledger.still_wanted = max(0, self.ledger.still_wanted - 1)
        return len(known)

    def take_written(self, worksheets: Mapping[str, bytes], most: int | None = None) -> None:
        """Takes the questions that people wrote: in filled-in worksheets, and up to `most` from FAQs."""
        repeats = Repeats(self._cases, self._indexes.corpus.language)
        written = [draft for name, data in worksheets.items() for draft in filled_in(name, data, repeats)]
        self._warn_of_corrections(worksheets)
        taken = set(self.ledger.answered)
        in_faqs = [draft for draft in faq_drafts(self._indexes.documents, repeats) if draft.question not in taken]
        self.drafts += [*(draft for draft in written if draft.question not in taken), *in_faqs[:most]]
        self.ledger.answered += [draft.question for draft in self.drafts]

    def _warn_of_corrections(self, worksheets: Mapping[str, bytes]) -> None:
        """The case may have been edited since, so its row does not replace it."""
        references = {case.task.question: REFERENCE.of(case.expected) for case in self._cases}
        for name, data in worksheets.items():
            rows = filled_in(name, data, Repeats([], ""))
            if changed := [
                row.question for row in rows if row.reference not in references.get(row.question, [row.reference])
            ]:
                cure = "The suite's stands, so edit the case itself."
                self.warnings.append(f"{name} has another answer than the suite for {quoted(changed)}. {cure}")

    def worksheet_passages(self, number: int) -> list[Document]:
        """For a person to write questions on. An FAQ has its own."""
        passages = self._indexes.documents
        faqs = faq_names(passages)
        chooser = Chooser(self._indexes.corpus, touched(self._cases, self._indexes), self._seed)
        drawn = islice((position for position in chooser.draws({}) if name_of(passages[position]) not in faqs), number)
        return [passages[position] for position in sorted(set(drawn))]

    async def ask(self, route: "Route", audience: Audience, pack_size: int, ports: Ports) -> None:
        """Asks for the cases that are still wanted, and then for as many as were dropped."""
        for number in range(_ROUNDS):
            before = len(self.drafts) + len(self.dropped)
            packs = make_packs(self.items(self.ledger.still_wanted), audience, pack_size)
            if packs and not number:
                plan = f"{count(self.ledger.still_wanted, 'case')} in {count(len(packs), 'call')} to {route.address}"
                ports.announce(f"Asking for {plan}, and then for any that are dropped.")
            if packs:
                await ports.wait(self._send(route, packs, ports))
            if len(self.drafts) + len(self.dropped) == before:
                break
        self.warnings += route.sender.warnings

    async def _send(self, route: "Route", packs: list[Pack], ports: Ports) -> None:
        from workflow.runtime.concurrency import map_bounded
        from workflow.runtime.retries import Outage

        async def send(position: int) -> None:
            try:
                reply = await route.send(packs[position])
            except Outage as outage:
                route.sender.retrier.note(position, outage)
                self.warnings.append(f"{route.name} gave no reply: {outage}.")
                return
            route.sender.retrier.note(position, None)
            try:
                self.read("", reply)
            except InputError:
                self.warnings.append(f"A reply of {route.name} had no case in it. Try a stronger model.")

        await map_bounded(send, range(len(packs)), route.concurrency, "Writing cases", ports.report)


def _told(file: str, fault: str) -> str:
    return fault if file else fault[0].upper() + fault[1:]


def dropped_line(dropped: Sequence[Dropped]) -> str:
    """As in "Dropped 3: incomplete (2), repeats another (1)." Empty if none was."""
    reasons = Counter(case.reason for case in dropped).most_common()
    return (
        f"Dropped {len(dropped):,}: {', '.join(f'{reason} ({times:,})' for reason, times in reasons)}."
        if dropped
        else ""
    )
