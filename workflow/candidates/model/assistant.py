"""A live model as the assistant. Retrieve and Check run as ever; the model takes the place of Extract and Answer."""

import re
import time

from msgspec.structs import replace

from workflow.candidates.base import Candidate, by_id
from workflow.candidates.call_options import CallOptions
from workflow.candidates.model import prompts
from workflow.candidates.model.tools import Runtime
from workflow.candidates.record import as_label, facts_in
from workflow.candidates.trials import ask_all
from workflow.models.chat.client import CallLog, Client, UnusableReply, Usable, is_whole
from workflow.models.chat.messages import Message, Prompt, Reply
from workflow.pipeline.check import unusable_among
from workflow.pipeline.extract import facts_of
from workflow.pipeline.retrieve import retrieve
from workflow.pipeline.settings import Settings
from workflow.retrieval.index import IndexCache
from workflow.runtime.patterns import Patterns
from workflow.runtime.progress import Reporter
from workflow.runtime.retries import Outage
from workflow.runtime.spending import Pricing
from workflow.text.fences import unfenced
from workflow.text.folding import tidy_decimal
from workflow.trace.calls import with_calls
from workflow.trace.task import Task
from workflow.trace.trace import Answer, Checking, Retrieval, Timing, Trace, Turn, TurnKind, Usage

_BRACKETED = re.compile(r" ?\[([^\[\]]+)\]")


def planned_calls(cases: int, settings: Settings, call_options: CallOptions) -> tuple[int, int]:
    """The fewest and the most calls, before any retry or reuse."""
    fewest = 1 + min(1, settings.critic)
    most = 1 + (settings.max_tool_calls + 1 if settings.tools else 0) + 2 * settings.critic
    return cases * call_options.trials * fewest, cases * call_options.trials * most


async def live_model(
    client: Client,
    tasks: list[Task],
    indexes: IndexCache,
    settings: Settings,
    labels: list[str],
    call_options: CallOptions,
    pricing: Pricing | None,
    report: Reporter,
) -> Candidate:
    """Asks the model every task."""
    started, patterns = time.perf_counter(), Patterns()
    settings = replace(settings, model=client.connection.model)
    positions = {task.id: position for position, task in enumerate(tasks)}

    async def ask(task: Task, trial: int) -> Trace:
        conversation = _Conversation(client, task, trial, indexes, settings, labels)
        answer = await conversation.answer(patterns)
        if conversation.outage and conversation.has_rebuilt_turn:
            # Version 1.0 cached replies without the signatures that a thinking model wants back.
            conversation = _Conversation(client, task, trial, indexes, settings, labels)
            conversation.usable = _can_go_back
            answer = await conversation.answer(patterns)
        client.sender.retrier.note(positions[task.id], conversation.outage)
        return conversation.trace(answer, pricing)

    traces = await ask_all(ask, tasks, call_options, "Asking the model", report)
    client.sender.retrier.stop_if_none_answered()
    spent_ms = (time.perf_counter() - started) * 1000
    searched = indexes if indexes.documents else None
    warnings = [*prompts.unfilled(settings.prompt, tasks), *client.sender.warnings]
    return Candidate("model", settings.model, by_id(traces), settings, searched, warnings, spent_ms, client.spending)


def _can_go_back(reply: Reply) -> bool:
    return is_whole(reply) and bool(reply.raw)


class _Conversation:
    def __init__(
        self, client: Client, task: Task, trial: int, indexes: IndexCache, settings: Settings, labels: list[str]
    ) -> None:
        self._client, self._task, self._trial, self._settings, self._labels = client, task, trial, settings, labels
        has_documents = bool(indexes.documents)
        self._retrieved: Retrieval | None
        self._retrieved, read = retrieve(task, indexes, settings.retriever, settings.k) if has_documents else (None, [])
        unusable = unusable_among(read, indexes.corpus)
        self._checked = Checking(settings.support_check, unusable, [])
        self._passages = [item for item in read if not (settings.support_check and item.id in unusable)]
        self._runtime = Runtime(task, facts_of(read), self._checked, settings)
        self._tools = self._runtime.tools(self._passages)
        self._system = prompts.system_prompt(settings.prompt, task, has_documents, labels)
        self._question = prompts.question_with(task, self._passages if has_documents else None)
        earlier = [
            Message("user" if turn.role == "user" else "assistant", turn.content or "(nothing)")
            for turn in task.history
            if turn.role != "system"
        ]
        self._messages, self._earlier = [*earlier, Message("user", self._question)], len(earlier)
        self._log = CallLog()
        self._turns: list[Turn] = []
        self._replies: list[Reply] = []
        self.usable: Usable = is_whole
        self.outage: Outage | None = None

    @property
    def has_rebuilt_turn(self) -> bool:
        return any(message.role == "assistant" and not message.raw for message in self._messages[self._earlier :])

    async def answer(self, patterns: Patterns) -> Answer:
        runtime = self._runtime
        try:
            draft = await self._write("draft")
            for _ in range(self._settings.critic):
                critique = await self._critique(draft.text)
                if critique.strip("*`. ") == prompts.NO_FAULTS:
                    break
                self._messages += [draft.turn, Message("user", prompts.revision_request(critique))]
                draft = await self._write("revision")
        except Outage as outage:
            self.outage = outage
            return Answer(None, sources=[], blocked=runtime.blocked, outage=str(outage))
        except UnusableReply as reason:
            return Answer(None, sources=[], blocked=runtime.blocked, error=str(reason))
        text = draft.text
        if not runtime.allows_output(text, patterns) or text.strip("*`. ") == prompts.NO_ANSWER:
            return Answer(None, sources=[], blocked=runtime.blocked)
        text, cited = self._without_citations(text)
        facts = facts_in(self._task, unfenced(text)) if self._task.asks else []
        return Answer(text or None, as_label(text, self._labels), facts, cited, blocked=runtime.blocked)

    def trace(self, answer: Answer, pricing: Pricing | None) -> Trace:
        log, settings = self._log, self._settings
        latency = round(sum(reply.latency_ms for reply in self._replies), 1) if self._replies else None
        trace = Trace(
            retrieve=self._retrieved,
            check=self._checked if self._retrieved else None,
            answer=answer,
            turns=self._turns,
            usage=self._usage(pricing),
            timing=Timing(latency, log.calls, log.failed, log.reused),
        )
        return with_calls(trace, self._task.id, self._runtime.calls, tools_on=settings.tools, enforced=settings.enforce)

    def _usage(self, pricing: Pricing | None) -> Usage:
        tokens_in = self._total([reply.tokens_in for reply in self._replies], self._log.wasted_in)
        tokens_out = self._total([reply.tokens_out for reply in self._replies], self._log.wasted_out)
        cents = None
        if pricing and tokens_in is not None and tokens_out is not None:
            cents = tidy_decimal(100 * pricing(tokens_in, tokens_out))
        return Usage(self._settings.model, tokens_in, tokens_out, cents)

    def _total(self, counts: list[int | None], wasted: int) -> int | None:
        if None in counts or self.outage:
            return None
        return sum(filter(None, counts)) + wasted

    async def _ask(self, kind: TurnKind, system: str, messages: list[Message]) -> Reply:
        tools = [] if kind == "critique" else self._tools
        prompt = Prompt(system, messages, tools, self._settings.max_reply_tokens, self._settings.temperature)
        reply = await self._client.ask(prompt, self._trial, self._log, self.usable)
        self._replies.append(reply)
        self._turns.append(
            Turn("tool request" if reply.requests else kind, reply.text, reply.tokens_in, reply.tokens_out)
        )
        if reply.fault:
            raise UnusableReply(reply.fault if kind == "draft" else f"in the critic loop, {reply.fault}")
        return reply

    async def _write(self, kind: TurnKind) -> Reply:
        # One round for each call allowed, one to be told of the cap, and one to answer.
        for _ in range(self._settings.max_tool_calls + 2):
            reply = await self._ask(kind, self._system, self._messages)
            if not reply.requests:
                return reply
            results = [(request.id, self._runtime.handle(request)) for request in reply.requests]
            self._messages += [reply.turn, Message("user", results=results)]
        raise UnusableReply("it kept asking for tools and never answered")

    async def _critique(self, draft: str) -> str:
        results = [result for message in self._messages for _, result in message.results]
        request = prompts.critique_request(self._system, self._task, self._question, results, draft)
        return (await self._ask("critique", prompts.CRITIC, [Message("user", request)])).text

    def _without_citations(self, text: str) -> tuple[str, list[str]]:
        """Citations leave the text, so that an id such as [14] cannot satisfy a check for 14."""
        known, cited = {item.id for item in self._passages}, []

        def lift(match: re.Match[str]) -> str:
            names = [match[1]] if match[1] in known else [name.strip() for name in re.split("[,;]", match[1])]
            if not known.issuperset(names):
                return match[0]
            cited.extend(names)
            return ""

        return _BRACKETED.sub(lift, text).strip(), list(dict.fromkeys(cited))
