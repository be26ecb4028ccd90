"""The two routes that send a pack by themselves. By the third, a person carries it to their chat and back."""

import os
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from msgspec.structs import replace

from workflow.candidates.call_options import CallOptions
from workflow.candidates.ports import Ports
from workflow.graders.judge.packs import PACK_SIZE
from workflow.models.chat.messages import Image, Message, Prompt
from workflow.runtime.retries import Outage, ServiceFault
from workflow.runtime.sending import Sender

if TYPE_CHECKING:
    from workflow.models.chat.connection import Connection

_LEAST_REPLY_TOKENS = 2048
# Judging a pack takes much longer than giving one answer.
_PACK_SECONDS = 600.0


class Pack(Protocol):
    """A prompt: of answers to judge, or of passages to write questions on."""

    @property
    def id(self) -> str: ...
    @property
    def text(self) -> str: ...
    @property
    def images(self) -> list[Image]: ...
    @property
    def reply_tokens(self) -> int: ...


class Route(Protocol):
    """Sends a prompt, and gives the text that comes back."""

    kind: str
    # The judge's name on its verdicts, and where the packs go.
    name: str
    address: str
    pack_size: int
    concurrency: int
    sender: Sender

    async def send(self, pack: Pack) -> str:
        """Raises `Outage` if no reply comes, or `InputError` if going on is no use."""


def _for_packs(call_options: CallOptions) -> CallOptions:
    is_default = call_options.timeout == CallOptions().timeout
    return replace(call_options, timeout=_PACK_SECONDS) if is_default else call_options


class EndpointRoute:
    """A chat service. It alone can be shown images."""

    kind = "endpoint"
    # A local server often has a context of 4,096 tokens, and silently drops the start of a longer prompt.
    pack_size = 7_000

    def __init__(self, connection: "Connection", call_options: CallOptions, reply_tokens: int, ports: Ports) -> None:
        self._client, self._reply_tokens = ports.client(connection, _for_packs(call_options)), reply_tokens
        self.name, self.address = connection.model, connection.endpoint
        self.sender, self.concurrency = self._client.sender, call_options.concurrency

    async def send(self, pack: Pack) -> str:
        message = Message("user", pack.text, pack.images)
        tokens = max(self._reply_tokens, _LEAST_REPLY_TOKENS, pack.reply_tokens)
        # The judgments are cached one by one, and a reply that gave none has to be asked for again.
        reply = await self._client.ask(Prompt("", [message], max_tokens=tokens), usable=lambda reply: False)
        if not reply.text:
            raise Outage(ServiceFault("skip", reply.fault or "the reply was empty"))
        return reply.text


class ProgramRoute:
    """A program that reads a prompt and prints a reply. It starts in an empty folder, so it finds no labels there."""

    kind = "program"
    pack_size = PACK_SIZE

    def __init__(self, command: str | Sequence[str], started_in: Path, call_options: CallOptions, ports: Ports) -> None:
        from workflow.candidates.remote.command import Command, words_of

        self._words = [_absolute(word, started_in) for word in words_of(command, "--via")]
        self._timeout, self._ports = _for_packs(call_options).timeout, ports
        self.name = self.address = Command(self._words, started_in).name
        self.sender, self.concurrency = ports.sender(self.name, self.name, call_options), call_options.concurrency
        self.sender.is_reachable = True

    async def send(self, pack: Pack) -> str:
        from workflow.candidates.remote.command import Command

        async def attempt() -> str | ServiceFault:
            folder = Path(tempfile.mkdtemp(prefix="stagecheck-judge-"))
            try:
                received = await Command(self._words, folder).send(pack.text, self._timeout, self._ports)
            finally:
                shutil.rmtree(folder, ignore_errors=True)
            if isinstance(received, ServiceFault):
                return received
            self.sender.spending.add_tokens(None, None)
            return ServiceFault("give_up", received.error) if received.error else received.text

        return await self.sender.send(pack.id, attempt)


def _absolute(word: str, folder: Path) -> str:
    """A script that is named by a relative path has to be found from the empty folder too."""
    is_path = "/" in word or "\\" in word or bool(Path(word).suffix)
    return str(folder.absolute() / word) if is_path and os.path.isfile(folder / word) else word
