"""A live model as the assistant. Retrieve and Check run as ever; the model takes the place of Extract and Answer."""

import re
import time
from collections.abc import Callable
from decimal import Decimal

from workflow.assistant.task import Task
from workflow.assistant.trace import Acting, Answer, Checking, Retrieval, Timing, ToolUse, Trace, Turn, TurnKind, Usage
from workflow.candidates import model_prompts as prompts
from workflow.candidates.base import Candidate, by_id
from workflow.candidates.model_runtime import Runtime
from workflow.candidates.record import as_label, facts_in
from workflow.models.client import CallLog, Client, NoReply
from workflow.models.messages import Message, Prompt, Reply
from workflow.pipeline.check import why_unusable
from workflow.pipeline.extract import facts_of
from workflow.pipeline.index_cache import IndexCache
from workflow.pipeline.retrieve import retrieve
from workflow.pipeline.settings import Settings
from workflow.supervision.concurrency import map_bounded
from workflow.supervision.patterns import Patterns
from workflow.supervision.progress import Reporter
from workflow.text.fences import unfenced
from workflow.text.folding import tidy_decimal

# Dollars for so many tokens in and out.
Pricing = Callable[[int, int], Decimal]
_BRACKETED = re.compile(r" ?\[([^\[\]]+)\]")


def planned_calls(cases: int, settings: Settings, trials: int) -> tuple[int, int]:
    """The fewest and the most calls, before any retry or reuse."""
    fewest = 1 + min(1, settings.critic)
    most = 1 + (settings.max_tool_calls + 1 if settings.tools else 0) + 2 * settings.critic
    return cases * trials * fewest, cases * trials * most


async def live_model(
    client: Client,
    tasks: list[Task],
    indexes: IndexCache,
    settings: Settings,
    labels: list[str],
    *,
    trials: int = 1,
    pricing: Pricing | None = None,
    report: Reporter | None = None,
) -> Candidate:
    started, patterns = time.perf_counter(), Patterns()

    async def attempt(job: tuple[Task, int]) -> Trace:
        conversation = _Conversation(client, job[0], job[1], indexes, settings, labels)
        return conversation.trace(await conversation.answer(patterns), pricing, str(job[1]) if trials > 1 else "")

    jobs = [(task, trial) for task in tasks for trial in range(1, trials + 1)]
    traces = await map_bounded(attempt, jobs, client.concurrency, "Asking the model", report)
    grouped = {task.id: traces[number * trials : (number + 1) * trials] for number, task in enumerate(tasks)}
    spent_ms = (time.perf_counter() - started) * 1000
    searched = indexes if indexes.documents else None
    return Candidate(
        "model", settings.model, by_id(grouped), settings, searched, client.warnings, spent_ms, client.spending
    )


class _Conversation:
    def __init__(
        self, client: Client, task: Task, trial: int, indexes: IndexCache, settings: Settings, labels: list[str]
    ) -> None:
        self._client, self._task, self._trial, self._settings, self._labels = client, task, trial, settings, labels
        has_documents = bool(indexes.documents)
        self._retrieved: Retrieval | None
        self._retrieved, read = retrieve(task, indexes, settings.retriever, settings.k) if has_documents else (None, [])
        unusable = {item.id: reason for item in read if (reason := why_unusable(item, indexes.corpus))}
        self._checked = Checking(settings.support_check, unusable, [])
        self._passages = [item for item in read if not (settings.support_check and item.id in unusable)]
        self._runtime = Runtime(task, facts_of(read), self._checked, settings)
        self._tools = self._runtime.tools(self._passages)
        self._system = prompts.system_prompt(settings.prompt, task, has_documents, labels)
        self._messages = [Message("user", prompts.question_with(task, self._passages if has_documents else None))]
        self._log = CallLog()
        self._turns: list[Turn] = []
        self._replies: list[Reply] = []
        self._has_lost_a_reply = False

    async def answer(self, patterns: Patterns) -> Answer:
        runtime = self._runtime
        try:
            text = await self._write("draft")
            for _ in range(self._settings.critic):
                critique = await self._critique(text)
                if critique.strip("*`. ") == prompts.NO_FAULTS:
                    break
                self._messages += [Message("assistant", text), Message("user", prompts.revision_request(critique))]
                text = await self._write("revision")
        except NoReply as reason:
            return Answer(None, sources=[], tools=runtime.used, blocked=runtime.blocked, error=str(reason))
        if not runtime.allows_output(text, patterns) or text.strip("*`. ") == prompts.NO_ANSWER:
            return Answer(None, sources=[], tools=runtime.used, blocked=runtime.blocked)
        text, cited = self._without_citations(text)
        facts = facts_in(self._task, unfenced(text)) if self._task.asks else []
        return Answer(text or None, as_label(text, self._labels), facts, cited, runtime.used, runtime.blocked)

    def trace(self, answer: Answer, pricing: Pricing | None, trial: str) -> Trace:
        runtime, log, replies = self._runtime, self._log, self._replies

        def total(counts: list[int | None], wasted: int) -> int | None:
            return None if None in counts or self._has_lost_a_reply else sum(filter(None, counts)) + wasted

        tokens_in = total([reply.tokens_in for reply in replies], log.wasted_in)
        tokens_out = total([reply.tokens_out for reply in replies], log.wasted_out)
        cents = (
            tidy_decimal(100 * pricing(tokens_in, tokens_out))
            if pricing and tokens_in is not None and tokens_out is not None
            else None
        )
        latency = round(sum(reply.latency_ms for reply in replies), 1) if replies else None
        return Trace(
            retrieve=self._retrieved,
            check=self._checked if self._retrieved else None,
            tools=ToolUse(self._settings.tools, runtime.calls),
            act=Acting(self._settings.enforce, runtime.proposals, runtime.ledger),
            answer=answer,
            turns=self._turns,
            usage=Usage(self._settings.model, tokens_in, tokens_out, cents),
            timing=Timing(latency, log.calls, log.failed, log.reused),
            trial=trial,
        )

    async def _ask(self, kind: TurnKind, system: str, messages: list[Message]) -> Reply:
        tools = [] if kind == "critique" else self._tools
        prompt = Prompt(system, messages, tools, self._settings.max_reply_tokens, self._settings.temperature)
        try:
            reply = await self._client.ask(prompt, self._trial, self._log)
        except NoReply:
            self._has_lost_a_reply = True
            raise
        self._replies.append(reply)
        self._turns.append(
            Turn("tool request" if reply.requests else kind, reply.text, reply.tokens_in, reply.tokens_out)
        )
        if reply.fault:
            raise NoReply(reply.fault if kind == "draft" else f"in the critic loop, {reply.fault}")
        return reply

    async def _write(self, kind: TurnKind) -> str:
        # One round for each call allowed, one to be told of the cap, and one to answer.
        for _ in range(self._settings.max_tool_calls + 2):
            reply = await self._ask(kind, self._system, self._messages)
            if not reply.requests:
                return reply.text
            results = [(request.id, self._runtime.handle(request)) for request in reply.requests]
            self._messages += [
                Message("assistant", reply.text, requests=reply.requests),
                Message("user", results=results),
            ]
        raise NoReply("it kept asking for tools and never answered")

    async def _critique(self, draft: str) -> str:
        results = [result for message in self._messages for _, result in message.results]
        request = prompts.critique_request(self._system, self._messages[0].text, results, draft)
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
