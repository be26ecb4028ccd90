"""An assistant that is a program. It gets the task on standard input, so no user's text reaches its arguments."""

import asyncio
import json
import os
import shlex
import shutil
import signal
from asyncio.subprocess import PIPE, Process
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal

from workflow.candidates.function import task_record, with_own_documents
from workflow.candidates.ports import Ports
from workflow.candidates.remote.target import Received, Turn, timed_out
from workflow.formats.decoding import decode
from workflow.presentation.phrases import shorten
from workflow.runtime.retries import ServiceFault
from workflow.runtime.transport import TooLarge
from workflow.trace.task import Task
from workflow.validation import limits
from workflow.validation.errors import InputError, refuse

_PIECE = 65_536


def words_of(command: str | Sequence[str], flag: str) -> list[str]:
    """The program and its arguments, split as a shell would."""
    try:
        words = shlex.split(command, posix=os.name != "nt") if isinstance(command, str) else list(command)
    except ValueError:
        raise refuse(flag, "a quote is not closed. Close it.") from None
    if not words:
        raise refuse(flag, "it is empty. Name a program, such as 'node bot.js'.")
    return [str(word).strip('"') if os.name == "nt" else str(word) for word in words]


class Command:
    """Started once for each answer, with no shell."""

    kind: Literal["command"] = "command"
    body = ""

    def __init__(self, command: str | Sequence[str], folder: Path) -> None:
        self._words, self._folder = words_of(command, "--command"), folder
        # Later arguments may be secrets.
        script = [word for word in self._words[1:2] if Path(word).suffix and not word.startswith("-")]
        self.name = " ".join(Path(word).name for word in [self._words[0], *script])
        self.identity = self._words, str(folder)

    def check(self, tasks: list[Task]) -> None:
        """Any task can be sent."""

    def request(self, task: Task, turn: Turn) -> str:
        record = task_record(task)
        record["inputs"] = task.inputs_as_written
        return str(with_own_documents(json.dumps)(record)) + "\n"

    async def send(self, request: str, timeout: float, ports: Ports) -> Received | ServiceFault:
        program, *arguments = self._words
        if os.name == "nt":  # Only a shell would find npx.cmd for npx.
            program = shutil.which(program) or program
        try:
            process = await asyncio.create_subprocess_exec(
                program, *arguments, stdin=PIPE, stdout=PIPE, stderr=PIPE, cwd=self._folder, start_new_session=True
            )
        except OSError as error:
            return ServiceFault("stop", f"it cannot be started ({error.strerror}). Check the program's name and path")
        try:
            return await asyncio.wait_for(_exchange(process, request), timeout)
        except TimeoutError:
            return timed_out(timeout)
        except (TooLarge, InputError) as fault:
            return Received("", error=str(fault))
        finally:
            await _end(process)


async def _exchange(process: Process, request: str) -> Received:
    assert process.stdin and process.stdout and process.stderr
    process.stdin.write(request.encode())
    process.stdin.close()
    complaints = asyncio.ensure_future(_last_piece(process.stderr))
    try:
        output = bytearray()
        while piece := await process.stdout.read(_PIECE):
            output += piece
            if len(output) > limits.REPLY_BYTES:
                raise TooLarge
        if status := await process.wait():
            last = (await complaints).decode(errors="replace").strip().rpartition("\n")[2]
            return Received("", error=f"it ended with status {status}: {shorten(last, 300)}".removesuffix(": "))
        return Received(decode("its output", bytes(output)))
    finally:
        complaints.cancel()


async def _last_piece(stream: asyncio.StreamReader) -> bytes:
    kept = b""
    while piece := await stream.read(_PIECE):
        kept = (kept + piece)[-_PIECE:]
    return kept


async def _end(process: Process) -> None:
    """With whatever it started, since a script's child would otherwise go on acting."""
    if process.returncode is not None:
        return
    with suppress(OSError):
        if hasattr(os, "killpg"):
            os.killpg(process.pid, signal.SIGKILL)
        else:
            killer = await asyncio.create_subprocess_exec("taskkill", "/F", "/T", "/PID", str(process.pid), stdout=PIPE)
            await killer.communicate()
    with suppress(TimeoutError):
        await asyncio.wait_for(process.communicate(), 1)
